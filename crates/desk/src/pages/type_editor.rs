//! Creating or revising a content type.

use fluentcms_core::Fault;
use fluentcms_engine::TypeRevision;
use maud::html;
use serde_json::{Value, json};

use super::type_form::{self, Choices};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{self, Control};
use crate::show::widgets;
use crate::visit::Visit;

struct Editor {
    control: Control,
    name: String,
    /// The version that the form was opened on; absent for a new type.
    base: Option<i64>,
    original: Value,
}

impl Editor {
    async fn open(
        Visit {
            engine,
            actor,
            query,
            ..
        }: &Visit,
        base: Option<usize>,
    ) -> Result<Self, Failure> {
        let slugs = engine
            .content_types(actor)
            .await?
            .into_keys()
            .map(|slug| slug.to_string())
            .collect();
        let control = type_form::definition(Choices {
            slugs,
            field_types: engine
                .settings()
                .field_types
                .all()
                .map(|each| each.name().to_owned())
                .collect(),
        });
        let Some(slug) = query.get("slug") else {
            return Ok(Self {
                control,
                name: String::new(),
                base: None,
                original: json!({"fields": [{"name": "title", "type": "text", "required": true}]}),
            });
        };
        let version = match (query.get("set"), base) {
            (Some(set), None) => engine
                .site_view(actor, Some(set))
                .await?
                .collection(slug)?
                .published
                .version
                .clone(),
            _ => {
                engine
                    .content_type(actor, slug, base.map(|base| base as i64))
                    .await?
                    .version
            }
        };
        let (name, mut original) = version
            .schema()
            .map(|each| (each.name.clone(), each.definition()))
            .unwrap_or_default();
        type_form::remember_names(&mut original);
        Ok(Self {
            control,
            name,
            base: Some(version.number),
            original,
        })
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        typed: &Value,
        faults: &[Fault],
    ) -> PageResult {
        let title = if self.base.is_some() {
            format!("Edit the type {}", self.name)
        } else {
            "New content type".to_owned()
        };
        let destination = visit.destination(fields, html! {}).await?;
        Ok(visit.page(&title, html! {}, faults, html! { form.stack method="post" {
            (form::default_button())
            input type="hidden" name="base" value=[self.base];
            div.card.padded.stack {
                div.inputs {
                    (widgets::input(fields, "name", "Name of the type", "text", true))
                    @if self.base.is_none() { (widgets::input(fields, "slug", "Slug, such as blog-post", "text", true)) }
                }
                (self.control.render("definition", typed, faults))
                @if self.base.is_some() { p.quiet { "A renamed field keeps its values. A removed one keeps them out of sight, for a revert." } }
            }
            (destination)
        } }))
    }
}

pub async fn show(visit: Visit) -> PageResult {
    let editor = Editor::open(&visit, None).await?;
    editor
        .page(
            &visit,
            &Fields::from_iter([("name", editor.name.clone())]),
            &editor.control.typed(&editor.original),
            &[],
        )
        .await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let editor = Editor::open(&visit, fields.number("base")).await?;
    let (typed, mut faults) = (editor.control.sent(&fields, "definition"), Vec::new());
    let definition = fields.get("then").map(|_| {
        editor
            .control
            .value(&typed, &editor.original, "", &mut faults)
    });
    if let Some(mut definition) = definition.filter(|_| faults.is_empty()) {
        type_form::keep_renames(&mut definition);
        let (slug, name) = (
            visit.query.get("slug").unwrap_or(fields.raw("slug").trim()),
            fields.raw("name"),
        );
        let target = visit.target(
            &fields,
            &format!(
                "{} the type {name}",
                if editor.base.is_some() {
                    "Revise"
                } else {
                    "Add"
                }
            ),
        );
        let written = match editor.base {
            Some(base_version) => {
                let revision = TypeRevision {
                    base_version,
                    definition,
                    name: Some(name.to_owned()),
                    amend: true,
                };
                visit
                    .engine
                    .revise_content_type(&visit.actor, &target, slug, revision)
                    .await
            }
            None => {
                visit
                    .engine
                    .create_content_type(&visit.actor, &target, slug, name, definition)
                    .await
            }
        };
        match written {
            Ok(written) => {
                return visit
                    .conclude(&fields, Some(written.change_set), "/types")
                    .await;
            }
            Err(error) => faults = error.into_faults(),
        }
    }
    editor.page(&visit, &fields, &typed, &faults).await
}

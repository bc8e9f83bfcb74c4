//! Creating or revising a content type.

use fluentcms_core::Fault;
use fluentcms_core::item::Version;
use fluentcms_engine::{Error, TypeRevision, WrittenType};
use maud::html;
use serde_json::{Value, json};

use super::type_form::{self, Choices};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{self, Control};
use crate::show::widgets;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let editor = TypeEditor::open(&visit, None).await?;
    let mut fields = Fields::default();
    fields.insert("name", &editor.name);
    let typed = editor.control.typed(&editor.original);
    editor.page(&visit, &fields, &typed, &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let editor = TypeEditor::open(&visit, fields.serial("base")).await?;
    let typed = editor.control.sent(&fields, "definition");
    if !fields.has("then") {
        return editor.page(&visit, &fields, &typed, &[]).await;
    }
    let mut faults = Vec::new();
    let mut definition = editor
        .control
        .value(&typed, &editor.original, "", &mut faults);
    if !faults.is_empty() {
        return editor.page(&visit, &fields, &typed, &faults).await;
    }
    type_form::finish(&mut definition);
    match editor.write(&visit, &fields, definition).await {
        Ok(written) => {
            visit
                .conclude(&fields, Some(written.change_set), "/types")
                .await
        }
        Err(error) => {
            editor
                .page(&visit, &fields, &typed, &error.into_faults())
                .await
        }
    }
}

struct TypeEditor {
    control: Control,
    name: String,
    /// The version that the form was opened on; absent for a new type.
    base: Option<i64>,
    original: Value,
}

impl TypeEditor {
    async fn open(visit: &Visit, base: Option<i64>) -> Result<Self, Failure> {
        let control = type_form::definition(Choices::load(visit).await?);
        let Some(slug) = visit.query.get("slug") else {
            return Ok(Self {
                control,
                name: String::new(),
                base: None,
                original: json!({"fields": [{"name": "title", "type": "text", "required": true}]}),
            });
        };
        let version = edited_version(visit, slug, base).await?;
        let content_type = version.schema();
        let name = content_type.map(|content_type| content_type.name.clone());
        let definition = content_type.map(|content_type| content_type.definition());
        let mut original = definition.unwrap_or_default();
        type_form::remember_names(&mut original);
        Ok(Self {
            control,
            name: name.unwrap_or_default(),
            base: Some(version.number),
            original,
        })
    }

    async fn write(
        &self,
        visit: &Visit,
        fields: &Fields,
        definition: Value,
    ) -> Result<WrittenType, Error> {
        let Visit { engine, actor, .. } = visit;
        let slug = visit.query.get("slug").unwrap_or(fields.raw("slug").trim());
        let name = fields.raw("name");
        let Some(base_version) = self.base else {
            let target = visit.target(fields, &format!("Add the type {name}"));
            return engine
                .create_content_type(actor, &target, slug, name, definition)
                .await;
        };
        let target = visit.target(fields, &format!("Revise the type {name}"));
        let revision = TypeRevision {
            base_version,
            definition,
            name: Some(name.to_owned()),
            amend: true,
        };
        engine
            .revise_content_type(actor, &target, slug, revision)
            .await
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        typed: &Value,
        faults: &[Fault],
    ) -> PageResult {
        let is_new = self.base.is_none();
        let title = if is_new {
            "New content type".to_owned()
        } else {
            format!("Edit the type {}", self.name)
        };
        let slug_label = "Slug, such as blog-post";
        let destination = visit.destination(fields, html! {}).await?;
        let body = html! {
            form.stack method="post" {
                (form::default_button())
                input type="hidden" name="base" value=[self.base];
                div.card.padded.stack {
                    div.inputs {
                        (widgets::input(fields, "name", "Name of the type", "text", true))
                        @if is_new { (widgets::input(fields, "slug", slug_label, "text", true)) }
                    }
                    (self.control.render("definition", typed, faults))
                    @if !is_new {
                        p.quiet {
                            "A renamed field keeps its values. "
                            "A removed one keeps them out of sight, for a revert."
                        }
                    }
                }
                (destination)
            }
        };
        Ok(visit.page(&title, html! {}, faults, body))
    }
}

/// `base` if it is given, or else the type as the set in the query has it, or else its latest.
async fn edited_version(visit: &Visit, slug: &str, base: Option<i64>) -> Result<Version, Failure> {
    if base.is_none() && visit.query.has("set") {
        let view = visit.view().await?;
        return Ok(view.collection(slug)?.published.version.clone());
    }
    let current = visit.engine.content_type(&visit.actor, slug, base).await?;
    Ok(current.version)
}

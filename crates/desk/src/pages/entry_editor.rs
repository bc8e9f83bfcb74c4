//! Writing an entry, with a form made from its type.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::rules::Rule;
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{EntryWrite, Expected, View};
use maud::html;
use serde_json::{Map, Value, json};

use super::destination::for_a_person;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{self, Control, Input, inputs_for};
use crate::show::{text, widgets};
use crate::visit::Visit;

struct Editor {
    view: View,
    content_type: Arc<ContentType>,
    /// The version that the form was opened on.
    base: Option<Arc<Entry>>,
    values: Control,
    facts: Control,
}

impl Editor {
    async fn open(visit: &Visit, slug: &str, base_version: Option<usize>) -> Result<Self, Failure> {
        let view = visit.view().await?;
        let content_type = view.collection(slug)?.content_type.clone();
        let current = visit
            .query
            .get("key")
            .map(|key| view.entry(slug, key))
            .transpose()?;
        let base = match (current, base_version.map(|number| number as i64)) {
            (Some(current), Some(number)) if current.version() != number => Some(
                visit
                    .engine
                    .entry_version(&view, slug, &current.id.key, number)
                    .await?,
            ),
            (current, _) => current,
        };
        let mut inputs = inputs_for(&content_type.fields);
        for (rule, _) in view.rules(Some(slug))? {
            inputs
                .iter_mut()
                .filter(|input| rule.fields().contains(&input.name))
                .for_each(|input| input.rules.push(said(rule)));
        }
        let record = vec![
            Input::new("source", Control::Line),
            Input::new("owner", Control::Line),
            Input::new("valid_from", Control::Date),
            Input::new("valid_until", Control::Date),
            Input::new("confirm", Control::Flag).labelled("I have just verified it"),
        ];
        let facts = content_type
            .fields
            .iter()
            .filter(|_| content_type.entity)
            .map(|field| Input::new(&field.name, Control::Group(record.clone())));
        Ok(Self {
            values: Control::Group(inputs),
            facts: Control::Group(facts.collect()),
            view,
            content_type,
            base,
        })
    }

    /// The values and the facts that the form starts with.
    fn originals(&self) -> [Value; 2] {
        let fields = self.content_type.fields.iter();
        match &self.base {
            Some(entry) => [
                json!(entry.values),
                fields
                    .map(|field| (field.name.clone(), json!(entry.fact(field))))
                    .collect::<Map<_, _>>()
                    .into(),
            ],
            None => [
                fields
                    .map(|field| (field.name.clone(), json!(field.default)))
                    .collect::<Map<_, _>>()
                    .into(),
                Value::Null,
            ],
        }
    }

    /// Only what was changed, so that it merges with others' changes to other fields.
    fn patch(&self, [values, facts]: &[Value; 2], faults: &mut Vec<Fault>) -> Patch {
        let [old_values, old_facts] = self.originals();
        let (values, facts) = (
            self.values.value(values, &old_values, "", faults),
            self.facts.value(facts, &old_facts, "facts", faults),
        );
        let mut patch = Patch::default();
        for name in self.content_type.fields.iter().map(|field| &field.name) {
            patch.values.extend(
                (values[name] != old_values[name]).then(|| (name.clone(), values[name].clone())),
            );
            let changed = ["source", "owner", "valid_from", "valid_until"]
                .into_iter()
                .filter(|key| facts[name][key] != old_facts[name][key]);
            let mut record: Map<_, _> = changed
                .map(|key| (key.to_owned(), facts[name][key].clone()))
                .collect();
            record.extend(
                (facts[name]["confirm"] == true).then(|| ("verified_at".to_owned(), json!("now"))),
            );
            patch
                .facts
                .extend((!record.is_empty()).then(|| (name.clone(), record.into())));
        }
        patch
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        [values, facts]: &[Value; 2],
        faults: &[Fault],
    ) -> PageResult {
        let title = match &self.base {
            Some(entry) => format!("Edit {}", self.view.site().title(entry)),
            None => format!("New entry: {}", self.content_type.name),
        };
        // After a conflict has been shown, saving again lets this person's value stand.
        let seen = self
            .base
            .as_ref()
            .filter(|_| faults.iter().any(|fault| fault.is(Code::VersionConflict)));
        let seen = seen
            .and_then(|base| self.view.site().entry(&base.id))
            .map(|current| current.version() as usize)
            .or(fields.number("seen"));
        let rules = self.view.rules(Some(&self.content_type.slug))?;
        let general: Vec<String> = rules
            .iter()
            .filter(|(rule, _)| rule.fields().is_empty() && !rule.is_routing())
            .map(|(rule, _)| said(rule))
            .collect();
        let destination = visit.destination(fields, html! {}).await?;
        Ok(visit.page(&title, html! {}, faults, html! {
            form.stack method="post" {
                (form::default_button())
                input type="hidden" name="base" value=[self.base.as_ref().map(|base| base.version())];
                input type="hidden" name="seen" value=[seen];
                @if !general.is_empty() { div { @for rule in &general { p.rule { (text::inline(rule)) } } } }
                div.card.padded.stack {
                    @if self.base.is_none() { (widgets::input(fields, "key", "Key: its permanent name, such as a path or a SKU", "text", true)) }
                    (self.values.render("values", values, faults))
                }
                @if self.content_type.entity { details.card.padded open[faults.iter().any(|fault| fault.message.contains("facts."))] {
                    summary { "Sources and validity of its facts" }
                    (self.facts.render("facts", facts, &[]))
                } }
                (destination)
            }
            (form::picker(visit.query.raw("set")))
        }))
    }
}

fn said(rule: &Rule) -> String {
    format!(
        "{}: {}",
        if rule.is_enforced() { "Rule" } else { "Advice" },
        rule.definition.text
    )
}

pub async fn show(visit: Visit) -> PageResult {
    let slug = visit.segments.get("slug").to_owned();
    let editor = Editor::open(&visit, &slug, None).await?;
    let [values, facts] = editor.originals();
    editor
        .page(
            &visit,
            &Fields::default(),
            &[editor.values.typed(&values), editor.facts.typed(&facts)],
            &[],
        )
        .await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let slug = visit.segments.get("slug").to_owned();
    let editor = Editor::open(&visit, &slug, fields.number("base")).await?;
    let (typed, mut faults) = (
        [
            editor.values.sent(&fields, "values"),
            editor.facts.sent(&fields, "facts"),
        ],
        Vec::new(),
    );
    let patch = fields
        .get("then")
        .map(|_| editor.patch(&typed, &mut faults));
    if let Some(patch) = patch.filter(|_| faults.is_empty()) {
        let (key, expected, verb) = match &editor.base {
            Some(base) => (
                &*base.id.key,
                Expected::Version(
                    fields
                        .number("seen")
                        .map_or(base.version(), |seen| seen as i64),
                ),
                "Edit",
            ),
            None => (fields.raw("key").trim(), Expected::Nothing, "Add"),
        };
        let (target, write) = (
            visit.target(&fields, &format!("{verb} {slug}/{key}")),
            EntryWrite {
                key: key.to_owned(),
                expected,
                patch,
            },
        );
        match visit
            .engine
            .write_entry(&visit.actor, &target, &slug, write)
            .await
        {
            Ok(written) => {
                return visit
                    .conclude(
                        &fields,
                        Some(written.change_set),
                        &crate::show::urls::entry(&written.entry.id),
                    )
                    .await;
            }
            Err(error) => faults = error.into_faults().into_iter().map(for_a_person).collect(),
        }
    }
    editor.page(&visit, &fields, &typed, &faults).await
}

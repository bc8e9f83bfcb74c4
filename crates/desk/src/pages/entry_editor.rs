//! Writing an entry, with a form made from its type.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{EntryWrite, Error, Expected, View, WrittenEntry};
use maud::{Markup, html};
use serde_json::{Map, Value, json};

use super::contest::Contest;
use super::destination::faults_for_a_person;
use super::entry_form::{facts_control, record_patch, reminder, values_control};
use super::{history, redirects};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::{self, Control};
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

const KEY_LABEL: &str = "Key: its name in links, such as a path or a SKU";

pub async fn show(visit: Visit) -> PageResult {
    let editor = EntryEditor::open(&visit, None).await?;
    let mut fields = Fields::default();
    if editor.is_new_singleton() {
        let slug = &editor.content_type.slug;
        if let Some(entry) = editor.view.collection(slug)?.entries().next() {
            let item = ItemId::Entry(entry.id.clone());
            return Ok(go(&urls::editor(&item, visit.query.raw("set"))));
        }
        fields.insert("key", slug);
    }
    let original = editor.original();
    let typed = Contents {
        values: editor.values.typed(&original.values),
        facts: editor.facts.typed(&original.facts),
    };
    editor.page(&visit, &fields, &typed, &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let editor = EntryEditor::open(&visit, fields.serial("base")).await?;
    let typed = Contents {
        values: editor.values.sent(&fields, "values"),
        facts: editor.facts.sent(&fields, "facts"),
    };
    let mut faults = Vec::from_iter(editor.news_of_move());
    if !fields.has("then") {
        return editor.page(&visit, &fields, &typed, &faults).await;
    }
    faults.extend(editor.rival_redirect(&fields));
    let patch = editor.patch(&fields, &typed, &mut faults);
    if !faults.is_empty() {
        return editor.page(&visit, &fields, &typed, &faults).await;
    }
    match editor.write(&visit, &fields, patch).await {
        Ok(written) => {
            let back = urls::entry(&written.entry.id);
            visit
                .conclude(&fields, Some(written.change_set), &back)
                .await
        }
        Err(error) => {
            let faults = faults_for_a_person(error);
            editor.page(&visit, &fields, &typed, &faults).await
        }
    }
}

/// The two parts of the form, each by field name.
struct Contents {
    values: Value,
    facts: Value,
}

struct EntryEditor {
    view: View,
    content_type: Arc<ContentType>,
    /// The version that the form was opened on.
    base: Option<Arc<Entry>>,
    /// It has been given another key while the form was open.
    has_moved: bool,
    contest: Option<Contest>,
    values: Control,
    facts: Control,
}

impl EntryEditor {
    async fn open(visit: &Visit, base_version: Option<i64>) -> Result<Self, Failure> {
        let slug = visit.segments.get("slug");
        let view = visit.view().await?;
        let content_type = view.collection(slug)?.content_type.clone();
        let mut base = None;
        let mut contest = None;
        let mut moved_to = None;
        if let Some(key) = visit.query.get("key") {
            if base_version.is_some() && view.entry(slug, key).is_err() {
                moved_to = history::moved_to(visit, &EntryId::new(slug, key)).await?;
            }
            let mut entry = view.entry(slug, moved_to.as_ref().map_or(key, |id| &id.key))?;
            if let Some(number) = base_version
                && number != entry.version()
            {
                entry = visit
                    .engine
                    .entry_version(&view, slug, &entry.id.key, number)
                    .await?;
            }
            contest = Contest::find(visit, &entry).await?;
            base = Some(entry);
        }
        Ok(Self {
            values: values_control(&view, &content_type)?,
            facts: facts_control(&content_type),
            view,
            content_type,
            base,
            has_moved: moved_to.is_some(),
            contest,
        })
    }

    fn news_of_move(&self) -> Option<Fault> {
        let id = &self.base.as_ref().filter(|_| self.has_moved)?.id;
        let message = format!(
            "It has moved to `{id}` since you opened this form. Save again to make your changes \
             there."
        );
        Some(Fault::of(Code::VersionConflict, message))
    }

    fn rival_redirect(&self, sent: &Fields) -> Option<Fault> {
        if !self.is_redirect() || self.base.is_some() {
            return None;
        }
        redirects::taken(self.view.site(), sent.raw("values.from").trim())
    }

    fn is_new_singleton(&self) -> bool {
        let settings = self.view.site().settings();
        self.base.is_none() && settings.of_type(&self.content_type.slug).singleton
    }

    fn is_redirect(&self) -> bool {
        *self.content_type.slug == *REDIRECT
    }

    /// What the form starts with.
    fn original(&self) -> Contents {
        let Some(entry) = &self.base else {
            let mut defaults = Map::new();
            for field in &self.content_type.fields {
                defaults.insert(field.name.clone(), json!(field.default));
            }
            return Contents {
                values: Value::Object(defaults),
                facts: Value::Null,
            };
        };
        let mut facts = Map::new();
        for field in &self.content_type.fields {
            facts.insert(field.name.clone(), json!(entry.fact(field)));
        }
        Contents {
            values: json!(entry.values),
            facts: Value::Object(facts),
        }
    }

    /// The published version whose clashing values the form showed, and their fields.
    fn settled(&self, sent: &Fields) -> Option<(i64, &[String])> {
        let contest = self.contest.as_ref()?;
        Some((contest.version_seen_in(sent)?, &contest.fields))
    }

    /// Only what was changed or settled, so that it merges with others' changes to other fields.
    fn patch(&self, sent: &Fields, typed: &Contents, faults: &mut Vec<Fault>) -> Patch {
        let old = self.original();
        let new = Contents {
            values: self.values.value(&typed.values, &old.values, "", faults),
            facts: self.facts.value(&typed.facts, &old.facts, "facts", faults),
        };
        let (_, settled) = self.settled(sent).unwrap_or_default();
        let mut patch = Patch::default();
        for field in &self.content_type.fields {
            let name = &field.name;
            if new.values[name] != old.values[name] || settled.contains(name) {
                // In a form, emptying a slug asks for it to be made again.
                let values = new.values.as_object();
                let slug = values.and_then(|all| field.slug_among(&self.content_type.fields, all));
                let value = slug.unwrap_or_else(|| new.values[name].clone());
                patch.values.insert(name.clone(), value);
            }
            let record = record_patch(&old.facts[name], &new.facts[name]);
            if !record.is_empty() {
                patch.facts.insert(name.clone(), Value::Object(record));
            }
        }
        patch
    }

    async fn write(
        &self,
        visit: &Visit,
        fields: &Fields,
        patch: Patch,
    ) -> Result<WrittenEntry, Error> {
        let slug = visit.segments.get("slug");
        let (verb, write) = match &self.base {
            Some(base) => {
                let key = base.id.key.to_string();
                let expected = Expected::Version(match self.settled(fields) {
                    Some((published, _)) => published,
                    None => fields.serial("seen").unwrap_or(base.version()),
                });
                (
                    "Edit",
                    EntryWrite {
                        key,
                        expected,
                        patch,
                    },
                )
            }
            None => {
                let key = match fields.get("key") {
                    None if self.is_redirect() => redirects::key_for(fields.raw("values.from")),
                    key => key.unwrap_or_default().to_owned(),
                };
                let expected = Expected::Nothing;
                (
                    "Add",
                    EntryWrite {
                        key,
                        expected,
                        patch,
                    },
                )
            }
        };
        let what = if self.is_redirect() {
            format!("{verb} the redirect from {}", fields.raw("values.from"))
        } else {
            format!("{verb} {slug}/{}", write.key)
        };
        let target = visit.target(fields, &what);
        visit
            .engine
            .write_entry(&visit.actor, &target, slug, write)
            .await
    }

    async fn page(
        &self,
        visit: &Visit,
        fields: &Fields,
        typed: &Contents,
        faults: &[Fault],
    ) -> PageResult {
        let title = match &self.base {
            Some(_) if self.is_redirect() => "Edit the redirect".to_owned(),
            Some(entry) => format!("Edit {}", self.view.site().title(entry)),
            None if self.is_redirect() => "New redirect".to_owned(),
            None => format!("New entry: {}", self.content_type.name),
        };
        let base_version = self.base.as_ref().map(|base| base.version());
        let seen_version = self.conflicting_version(faults).or(fields.serial("seen"));
        let general_rules = self.general_rules()?;
        let has_fact_fault = faults.iter().any(|fault| fault.message.contains("facts."));
        let destination = visit.destination(fields, html! {}).await?;
        let new_url = self
            .base
            .as_ref()
            .filter(|_| self.has_moved)
            .map(|base| urls::editor(&ItemId::Entry(base.id.clone()), visit.query.raw("set")));
        let body = html! {
            form.stack method="post" action=[new_url] {
                (form::default_button())
                input type="hidden" name="base" value=[base_version];
                input type="hidden" name="seen" value=[seen_version];
                @if let Some(contest) = &self.contest { (contest.notice()) }
                (general_rules)
                div.card.padded.stack {
                    @if self.base.is_none() && !self.is_redirect() {
                        (widgets::input(fields, "key", KEY_LABEL, "text", true))
                    }
                    (self.values.render("values", &typed.values, faults))
                    @if self.base.is_none() && self.is_redirect() {
                        (widgets::input(fields, "key", "Key, if not its path", "text", false))
                    }
                }
                @if self.content_type.entity {
                    details.card.padded open[has_fact_fault] {
                        summary { "Sources and validity of its facts" }
                        (self.facts.render("facts", &typed.facts, &[]))
                    }
                }
                (destination)
            }
            (form::picker(visit.query.raw("set")))
        };
        let actions = html! {
            @if self.is_new_singleton() {
                @let list = urls::list(&self.content_type.slug);
                @let url = urls::with(&list, &[("view", "unpublished")]);
                (widgets::button_link(&url, "Unpublished"))
            }
        };
        Ok(visit.page(&title, actions, faults, body))
    }

    /// Once a conflict with this version is shown, saving again lets the person's value stand.
    fn conflicting_version(&self, faults: &[Fault]) -> Option<i64> {
        if !faults.iter().any(|fault| fault.is(Code::VersionConflict)) {
            return None;
        }
        let current = self.view.site().entry(&self.base.as_ref()?.id)?;
        Some(current.version())
    }

    /// The rules that concern no field in particular.
    fn general_rules(&self) -> Result<Markup, Failure> {
        let mut rules = self.view.rules(Some(&self.content_type.slug))?;
        rules.retain(|(rule, _)| rule.fields().is_empty() && !rule.is_routing());
        Ok(html! {
            @if !rules.is_empty() {
                div {
                    @for (rule, _) in &rules {
                        p.rule { (text::inline(&reminder(rule))) }
                    }
                }
            }
        })
    }
}

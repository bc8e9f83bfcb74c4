//! Writing an entry, with a form made from its type.

mod keys;
mod stored;

use std::sync::Arc;

use fluentcms_core::entry::Patch;
use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{EntryWrite, Error, Expected};
use maud::{Markup, html};
use serde_json::Value;

pub(super) use self::stored::Stored;
use super::editor::{self, Dressing, Editor, Preview, Subject, Unsaved, Written};
use super::entry_form::{self, KEY, reminder};
use super::{history, redirects};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::Control;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

/// The form has told the person that saving creates the entry again.
const ANEW: &str = "anew";
const GONE: &str = "Nothing is saved yet: this entry is no longer there.";

pub async fn show(mut visit: Visit) -> PageResult {
    let unsaved = Unsaved::load(&mut visit).await?;
    let editor = EntryEditor::open(&visit).await?;
    if !unsaved.exists()
        && let Some(elsewhere) = editor.better_page(&visit)
    {
        return Ok(go(&elsewhere));
    }
    editor::show(&visit, &editor, unsaved).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let editor = EntryEditor::open(&visit).await?;
    editor::save(&visit, &editor, &fields).await
}

struct EntryEditor {
    subject: Subject,
    content_type: Arc<ContentType>,
    /// Absent for a new entry, and for one that is gone.
    stored: Option<Stored>,
    /// The key in the form's address, which the entry may have lost since.
    asked_for: Option<EntryId>,
    preview_pattern: Option<String>,
}

impl EntryEditor {
    async fn open(visit: &Visit) -> Result<Self, Failure> {
        let slug = visit.segments.get("slug");
        let view = visit.view().await?;
        let content_type = view.collection(slug)?.content_type.clone();
        let key = visit.query.get("key");
        let asked_for = key.map(|key| EntryId::new(slug, &normal_key(key)));
        let mut stored = None;
        if let Some(id) = &asked_for {
            let mut entry = view.site().entry(id);
            if entry.is_none()
                && let Some(new_id) = history::moved_to(visit, id).await?
            {
                entry = view.site().entry(&new_id);
            }
            if let Some(entry) = entry {
                stored = Some(Stored::read(visit, entry).await?);
            }
        }

        let mut inputs = entry_form::inputs(&view, &content_type, &visit.zone)?;
        if asked_for.is_none() {
            inputs.push(entry_form::key_input(&content_type));
        }
        let copied = visit.query.get("copy");
        let present = match (&stored, copied.and_then(|key| view.entry(slug, key).ok())) {
            (Some(stored), _) => entry_form::contents(&stored.entry),
            (None, Some(copied)) => entry_form::copy_of(&copied),
            (None, None) => entry_form::defaults(&content_type),
        };
        let published = visit.engine.published().await?;
        let published_type = published.content_type(slug);
        Ok(Self {
            subject: Subject {
                view,
                control: Control::Group(inputs),
                present,
                is_new: stored.is_none(),
                follows_a_type: true,
                contest: stored
                    .as_ref()
                    .and_then(|stored| stored.contest(entry_form::contents)),
            },
            preview_pattern: published_type.and_then(|live| live.preview_url.clone()),
            content_type,
            stored,
            asked_for,
        })
    }

    /// For an address that names no entry to edit, or a second entry of a singleton.
    fn better_page(&self, visit: &Visit) -> Option<String> {
        let editor_of =
            |id: &EntryId| urls::editor(&ItemId::Entry(id.clone()), visit.query.raw("set"));
        match (&self.asked_for, &self.stored) {
            (Some(id), None) => Some(urls::entry(id)),
            (Some(id), Some(stored)) if *id != stored.entry.id => Some(editor_of(&stored.entry.id)),
            (None, _) if self.is_singleton() => {
                let collection = self
                    .subject
                    .view
                    .site()
                    .collection(&self.content_type.slug)?;
                Some(editor_of(&collection.entries().next()?.id))
            }
            _ => None,
        }
    }

    fn is_singleton(&self) -> bool {
        let settings = self.subject.view.site().settings();
        settings.of_type(&self.content_type.slug).singleton
    }

    fn is_redirect(&self) -> bool {
        *self.content_type.slug == *REDIRECT
    }

    fn is_gone(&self) -> bool {
        self.asked_for.is_some() && self.stored.is_none()
    }

    fn patch(&self, value: &Value) -> Patch {
        let content_type = &self.content_type;
        let Some(stored) = &self.stored else {
            let fields = content_type.fields.iter();
            let with_default = fields.filter(|field| field.default.is_some());
            let named: Vec<_> = with_default.map(|field| field.name.clone()).collect();
            return entry_form::patch(content_type, &Value::Null, value, &named);
        };
        entry_form::patch(
            content_type,
            &self.subject.present,
            value,
            &stored.fields_to_name(),
        )
    }

    fn new_key(&self, sent: &Fields, value: &Value) -> Result<String, Fault> {
        let site = self.subject.view.site();
        if self.is_redirect() {
            let from = value["from"].as_str().unwrap_or_default();
            redirects::taken(site, from).map_or(Ok(()), Err)?;
        }
        match &self.asked_for {
            Some(id) if sent.has(ANEW) => Ok(id.key.to_string()),
            Some(_) => Err(Fault::of(Code::VersionConflict, GONE)),
            None => keys::for_new_entry(site, &self.content_type, value),
        }
    }

    fn title(&self) -> String {
        match &self.stored {
            Some(_) if self.is_redirect() => "Edit the redirect".to_owned(),
            Some(stored) => self.subject.view.site().title(&stored.entry),
            None if self.is_redirect() => "New redirect".to_owned(),
            None => format!("New entry: {}", self.content_type.name),
        }
    }

    fn subtitle(&self) -> Markup {
        let content_type = &self.content_type;
        html! {
            p.row.quiet.subtitle {
                a href=(urls::list(&content_type.slug)) { (text::inline(&content_type.name)) }
                @if let Some(stored) = &self.stored {
                    span.path { (text::inline(stored.entry.url().unwrap_or(&stored.entry.id.key))) }
                    (stored.badge())
                }
            }
        }
    }

    /// The rules that concern no field in particular.
    fn general_rules(&self) -> Markup {
        let rules = self.subject.view.rules(Some(&self.content_type.slug));
        let mut rules = rules.unwrap_or_default();
        rules.retain(|(rule, _)| rule.fields().is_empty() && !rule.is_routing());
        html! {
            @if !rules.is_empty() && !self.is_redirect() {
                details #house-rules {
                    summary { (text::count(rules.len(), "rule applies", "rules apply")) " to all of it" }
                    @for (rule, _) in &rules {
                        p.rule { (text::inline(&reminder(rule))) }
                    }
                }
            }
        }
    }
}

impl Editor for EntryEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn dressing(&self, visit: &Visit) -> Dressing {
        let id = self.stored.as_ref().map(|stored| &stored.entry.id);
        let preview = self.preview_pattern.as_ref().and_then(|pattern| {
            let set = visit.set_id().unwrap_or_default();
            let public_url = &visit.engine.settings().public_url;
            Preview::new(pattern, id.map(|id| &*id.key), set, public_url)
        });
        let intro = html! {
            @if !visit.query.has("inline") {
                (self.subtitle())
                (self.general_rules())
            }
            @if self.is_gone() {
                p.notice.warn {
                    "This entry has been deleted since you opened it, or is in another of your "
                    "drafts. Saving creates it again, with what the form holds."
                    input type="hidden" name=(ANEW) value="on";
                }
            }
        };
        let actions = html! {
            @if let Some(id) = id {
                (widgets::button_link(&urls::entry(id), "History and more"))
            } @else if self.is_singleton() {
                @let list = urls::list(&self.content_type.slug);
                @let url = urls::with(&list, &[("view", "unpublished")]);
                (widgets::button_link(&url, "Unpublished"))
            }
        };
        Dressing {
            title: self.title(),
            actions,
            intro,
            warnings: self.stored.iter().flat_map(Stored::misfit_errors).collect(),
            preview,
            stays: !self.is_redirect(),
            is_checked: !self.is_redirect(),
            ..Dressing::default()
        }
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        let slug = &self.content_type.slug;
        let mut patch = self.patch(&value);
        patch.source = sent.get("source").map(str::to_owned);
        let (verb, key, expected) = match &self.stored {
            Some(stored) => ("Edit", stored.entry.id.key.to_string(), stored.expected()),
            None => ("Add", self.new_key(sent, &value)?, Expected::Nothing),
        };
        let back = if self.is_redirect() {
            urls::list(slug)
        } else {
            let id = EntryId::new(slug, &normal_key(&key));
            urls::editor(&ItemId::Entry(id), visit.query.raw("set"))
        };
        if self.stored.is_some() && patch.values.is_empty() && patch.facts.is_empty() {
            return Ok(Written::Saved { set: None, back });
        }
        let what = if self.is_redirect() {
            let from = value["from"].as_str().unwrap_or_default();
            format!("{verb} the redirect from {from}")
        } else {
            let title = keys::title_in(self.subject.view.site(), &self.content_type, &value);
            format!("{verb} {}", title.unwrap_or(&key))
        };
        let target = visit.target(sent, &clip(&what, 120));
        let write = EntryWrite {
            key,
            expected,
            patch,
        };
        let read = self.stored.as_ref().map(|stored| stored.entry.version());
        let writing = (visit.engine).write_entry_over(&visit.actor, &target, slug, write, read);
        let set = Some(writing.await.map_err(editor::overtaken)?.change_set);
        Ok(Written::Saved { set, back })
    }

    async fn check(&self, visit: &Visit, value: Value) -> Result<Vec<Finding>, Error> {
        let slug = &self.content_type.slug;
        let key = self.stored.as_ref().map(|stored| &*stored.entry.id.key);
        let patch = self.patch(&value);
        (visit.engine)
            .check_draft(&visit.actor, visit.set_id(), slug, key, patch)
            .await
    }

    fn path_of(&self, fault: &Fault) -> Option<String> {
        if fault.is(Code::KeyInvalid) {
            return Some(KEY.to_owned());
        }
        let path = fault.path.as_deref()?;
        match path.strip_prefix("facts.") {
            Some(record) if self.content_type.entity => Some(entry_form::record_name(record)),
            _ => Some(path.to_owned()),
        }
    }
}

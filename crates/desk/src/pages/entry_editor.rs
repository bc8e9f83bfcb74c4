//! Writing an entry, with a form made from its type.

mod dressing;
mod keys;
mod stored;
pub(super) mod translations;

use std::sync::Arc;

use fluentcms_core::entry::Patch;
use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::locale::Locale;
use fluentcms_core::schema::ContentType;
use fluentcms_core::scope::Plot;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{EntryWrite, Error, Expected, UnsavedForm};
use serde_json::Value;
use uuid::Uuid;

pub(super) use self::stored::Stored;
use super::editor::{self, Dressing, Editor, Subject, Unsaved, Written};
use super::entry_form::{self, KEY};
use super::{history, redirects, translation};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::form::Control;
use crate::show::{text, urls};
use crate::visit::{Visit, go};

/// The form has told the person that saving creates the entry again.
const ANEW: &str = "anew";
const GONE: &str = "Nothing is saved yet: this entry is no longer there.";

pub async fn show(mut visit: Visit) -> PageResult {
    // Each new entry gets an address of its own, under which its typing is kept.
    let is_unnamed = ["key", "new", "inline"]
        .iter()
        .all(|name| !visit.query.has(name));
    if is_unnamed {
        visit
            .query
            .insert("new", text::short_id(&Uuid::new_v4().to_string()));
    }
    let unsaved = Unsaved::load(&mut visit).await?;
    let mut opened = EntryEditor::open(&visit).await;
    if let Ok(editor) = &mut opened {
        if !unsaved.exists()
            && let Some(elsewhere) = editor.better_page(&visit)
        {
            return Ok(go(&elsewhere));
        }
        if is_unnamed {
            let start = match &editor.locale {
                Some(locale) => format!("{}?locale={}&new=", visit.path, locale.code()),
                None => format!("{}?new=", visit.path),
            };
            editor.unsaved_others = visit.engine.unsaved_forms(&visit.person).await?;
            editor
                .unsaved_others
                .retain(|other| other.form.starts_with(&start));
        }
    }
    editor::show(&visit, opened, unsaved).await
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
    live: Arc<Snapshot>,
    /// For a new entry that is written in another locale than the base.
    locale: Option<Locale>,
    /// Other new entries of the type that were typed and not saved.
    unsaved_others: Vec<UnsavedForm>,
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
                && let Some(new_id) = moved_to(visit, id).await?
            {
                entry = view.site().entry(&new_id);
            }
            if let Some(entry) = entry {
                stored = Some(Stored::read(visit, entry).await?);
            }
        }

        let locale = visit
            .locale_in(view.site())?
            .filter(|_| key.is_none())
            .cloned();
        let mut inputs = entry_form::inputs(&view, &content_type, &visit.zone, locale.as_ref())?;
        if let Some(stored) = &stored {
            translations::warn_of_outdating(&mut inputs, &stored.entry);
        }
        if asked_for.is_none() {
            inputs.push(entry_form::key_input(&content_type));
        }
        let copied = visit.query.get("copy");
        let present = match (&stored, copied.and_then(|key| view.entry(slug, key).ok())) {
            (Some(stored), _) => entry_form::contents(&stored.entry),
            (None, Some(copied)) => entry_form::copy_of(&copied),
            (None, None) => entry_form::defaults(&content_type, locale.is_some()),
        };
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
            live: visit.engine.published().await?,
            unsaved_others: Vec::new(),
            locale,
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

    fn tag(&self) -> Option<&str> {
        self.locale.as_ref().map(Locale::code)
    }

    fn is_redirect(&self) -> bool {
        *self.content_type.slug == *REDIRECT
    }

    fn is_gone(&self) -> bool {
        self.asked_for.is_some() && self.kept().is_none()
    }

    /// The entry, if a save changes it and does not create it.
    fn kept(&self) -> Option<&Stored> {
        self.stored.as_ref().filter(|stored| !stored.is_unpublished)
    }

    fn patch(&self, value: &Value) -> Patch {
        let content_type = &self.content_type;
        let Some(stored) = self.kept() else {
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
            None => keys::for_new_entry([site, &self.live], &self.content_type, value),
        }
    }
}

impl Editor for EntryEditor {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn plot(&self, visit: &Visit) -> Plot {
        visit.plot(&self.content_type.slug, self.tag())
    }

    fn dressing(&self, visit: &Visit) -> Dressing {
        self.dress(visit)
    }

    async fn write(&self, visit: &Visit, sent: &Fields, value: Value) -> Result<Written, Error> {
        let slug = &self.content_type.slug;
        if let Some(stored) = &self.stored {
            stored.check_misfits_seen(sent)?;
        }
        let mut patch = self.patch(&value);
        patch.source = sent.get("source").map(str::to_owned);
        let (verb, key, expected) = match self.kept() {
            Some(stored) => ("Edit", stored.entry.id.key.to_string(), stored.expected()),
            None => ("Add", self.new_key(sent, &value)?, Expected::Nothing),
        };
        let back = if self.is_redirect() {
            urls::list(slug)
        } else {
            let id = EntryId::new(slug, &normal_key(&key));
            urls::editor_in(&id, self.tag().unwrap_or_default(), visit.query.raw("set"))
        };
        if self.kept().is_some() && patch.values.is_empty() && patch.facts.is_empty() {
            return Ok(Written::saved(None, back));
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
        if let (Some(stored), Some(set)) = (&self.stored, visit.set_id())
            && stored.is_unpublished
        {
            // Its translations are in no form, so nothing may be refused once they are taken out.
            if translations::has_any(&stored.entry) {
                translations::check_form(&stored.entry, &write.patch)?;
            }
            // Its change is to a version that is gone, and the form holds all of it.
            let item = ItemId::Entry(stored.entry.id.clone());
            visit
                .engine
                .remove_operation(&visit.actor, set, &item)
                .await?;
            if translations::has_any(&stored.entry) {
                let set =
                    translations::recreate(visit, &target, &stored.entry, write.patch).await?;
                return Ok(Written::saved(Some(set), back));
            }
        }
        let read = self.kept().map(|stored| stored.entry.version());
        let engine = visit.engine.in_locale(self.tag());
        let written = engine
            .write_entry_over(&visit.actor, &target, slug, write, read)
            .await;
        let written = written.map_err(|error| Stored::refusal_of(self.stored.as_ref(), error))?;
        Ok(Written::saved(Some(written.change_set), back))
    }

    async fn check(&self, visit: &Visit, value: Value) -> Result<Vec<Finding>, Error> {
        let slug = &self.content_type.slug;
        let key = self.stored.as_ref().map(|stored| &*stored.entry.id.key);
        let patch = self.patch(&value);
        let engine = visit.engine.in_locale(self.tag());
        let findings = engine
            .check_draft(&visit.actor, visit.set_id(), slug, key, patch)
            .await?;
        Ok(match &self.locale {
            Some(locale) => translation::findings_in(locale, findings),
            None => findings,
        })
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

/// Where the set has moved the entry, or else its last publish.
pub(super) async fn moved_to(visit: &Visit, id: &EntryId) -> Result<Option<EntryId>, Failure> {
    if let Some(set) = visit.set_id() {
        let review = visit.engine.review(&visit.actor, set).await?;
        if let Some(ItemId::Entry(new_id)) = review.remarks(&ItemId::Entry(id.clone())).moved_to {
            return Ok(Some(new_id));
        }
    }
    history::moved_to(visit, id).await
}

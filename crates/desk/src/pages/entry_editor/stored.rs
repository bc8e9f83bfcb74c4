//! The entry or file that a form edits: as its set has it, and as it is published.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, EntryDoc};
use fluentcms_core::item::{Doc, ItemId, Published, Version};
use fluentcms_core::schema::Field;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Expected;
use maud::{Markup, html};
use serde_json::Value;

use crate::failure::Failure;
use crate::fields::Fields;
use crate::form::{InputError, ROOT};
use crate::pages::editor::Contest;
use crate::show::values::compact;
use crate::visit::Visit;

const MISFITS: &str = "misfits";

pub struct Stored {
    pub entry: Arc<Entry>,
    live: Option<Arc<Entry>>,
    /// The fields that the set changes, and that have been published anew since.
    contested: Vec<String>,
    /// If there are such: the entry that the set changed, and the published one.
    sides: Option<[Entry; 2]>,
    is_in_set: bool,
    /// The set creates it, and another has been published under its key.
    pub is_rival: bool,
    /// The set changes it, and it has been unpublished since.
    pub is_unpublished: bool,
}

impl Stored {
    pub async fn read(visit: &Visit, entry: &Arc<Entry>) -> Result<Self, Failure> {
        let Visit { engine, actor, .. } = visit;
        let mut stored = Self {
            entry: entry.clone(),
            live: engine.published().await?.entry(&entry.id).cloned(),
            contested: Vec::new(),
            sides: None,
            is_in_set: visit.set_id() == Some(&entry.published.version.change_set),
            is_rival: false,
            is_unpublished: false,
        };
        let Some(set) = visit.set_id() else {
            return Ok(stored);
        };
        let item = ItemId::Entry(entry.id.clone());
        for conflict in engine.conflicts_on(actor, set, &item).await? {
            stored.is_unpublished |= stored.live.is_none();
            stored.is_rival |= conflict.is(Code::KeyTaken);
            if conflict.is(Code::BaseVersionStale) {
                stored.contested.extend(conflict.path);
            }
        }
        if let Some(contest) = engine.contest_on(&visit.person, set, &item).await? {
            stored.sides = stored.sides_of(&contest.base, &contest.published);
        }
        Ok(stored)
    }

    /// They differ only in the contested fields, since the form shows the others merged already.
    fn sides_of(&self, base: &Version, published: &Version) -> Option<[Entry; 2]> {
        let content_type = &self.entry.content_type;
        let published = published.entry()?;
        let mut earlier = EntryDoc::clone(published);
        for name in &self.contested {
            if let Some(field) = content_type.field(name) {
                earlier.take_field(base.entry()?, &field.id);
            }
        }
        Some([Arc::new(earlier), published.clone()].map(|doc| {
            let version = Published::draft(Doc::Entry(doc));
            Entry::new(self.entry.id.key.clone(), content_type.clone(), version)
        }))
    }

    /// `contents` gives the form's value for an entry.
    pub fn contest(&self, contents: fn(&Entry) -> Value) -> Option<Contest> {
        let [base, published] = self.sides.as_ref()?;
        Some(Contest {
            base: contents(base),
            published: contents(published),
        })
    }

    /// The form shows the set's changes laid over the published version, so that one has been read.
    pub fn expected(&self) -> Expected {
        let read = match &self.live {
            Some(live) if self.is_in_set && !self.is_rival => live,
            _ => &self.entry,
        };
        Expected::Version(read.version())
    }

    /// Those that a write must name, changed or not, to be accepted.
    pub fn fields_to_name(&self) -> Vec<String> {
        let mut names = self.contested.clone();
        names.extend(self.misfits().map(|(field, _)| field.name.clone()));
        names
    }

    /// The fields whose stored values do not convert to their present type.
    fn misfits(&self) -> impl Iterator<Item = (&Field, &Value)> {
        let doc = self.entry.published.version.entry();
        let fields = self.entry.content_type.fields.iter();
        fields.filter_map(move |field| {
            let stored = doc?.values.get(&field.id)?;
            let is_read = stored.is_null() || self.entry.values.contains_key(&field.name);
            (!is_read).then_some((field, stored))
        })
    }

    /// Tells the next save which of those the form has warned of.
    pub fn misfit_mark(&self) -> Markup {
        let ids: Vec<&str> = self.misfits().map(|(field, _)| &*field.id).collect();
        html! { input type="hidden" name=(MISFITS) value=(ids.join(" ")); }
    }

    /// A save replaces them, so it must come from a form that said so.
    pub fn check_misfits_seen(&self, sent: &Fields) -> Result<(), Fault> {
        let mut misfits = self.misfits();
        if misfits.all(|(field, _)| sent.raw(MISFITS).contains(&*field.id)) {
            return Ok(());
        }
        let message = "Nothing is saved yet: a field has got a type that its value does not fit. \
                       See what is marked, then save again.";
        Err(Fault::of(Code::ValueInvalid, message))
    }

    pub fn misfit_errors(&self) -> Vec<InputError> {
        let errors = self.misfits().map(|(field, stored)| {
            let earlier = self.live.as_ref().and_then(|live| {
                let then = live.content_type.field_by_id(&field.id)?;
                live.values.get(&then.name)
            });
            let held = compact(earlier.unwrap_or(stored)).replace('`', "'");
            InputError {
                name: format!("{ROOT}.{}", field.id),
                message: format!(
                    "It holds `{held}`, which does not fit its new type. What you save replaces that."
                ),
            }
        });
        errors.collect()
    }

    pub fn badge(&self) -> Markup {
        html! {
            @match &self.live {
                None => span.badge.warn { "Not live yet" },
                Some(_) if self.is_in_set => span.badge.warn { "Changed, not live yet" },
                Some(_) => span.badge.good { "Live" },
            }
        }
    }
}

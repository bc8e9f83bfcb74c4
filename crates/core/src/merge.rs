//! Plans a write to one entry: what it builds on, what it would store, and where it conflicts.
//!
//! Entries branch from the published version, so a waiting set never locks them.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use crate::entry::{Entry, EntryDoc, Footing, Patch, Stamp, Writing};
use crate::fault::unless_faults;
use crate::item::{Doc, EntryId, Published, Version, doc_of, valid_key};
use crate::locale::Slot;
use crate::proposal::{Operation, describe_conflict};
use crate::schema::{ContentType, FieldId};
use crate::scope::Scope;
use crate::settings::TypeSettings;
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

const IN_SEVERAL_LOCALES: &str = "The entry conflicts in several locales, and a write settles only \
                                  one. Take it out of the set, and write each locale again.";

/// One entry, as one writer finds it in the site and in the set that it writes to.
pub struct Planner<'a> {
    site: &'a Snapshot,
    /// As the set would leave it, with the fields that the writer may not see.
    content_type: &'a Arc<ContentType>,
    id: &'a EntryId,
    /// The set's operation on the entry so far.
    pending: Option<&'a Operation>,
    scope: &'a Scope,
    writing: Cow<'a, Writing>,
}

/// Which published version the writer has read.
#[derive(Clone)]
#[non_exhaustive]
pub enum Seen {
    Present,
    Earlier(Version),
    /// It knows the entry only as its set creates it.
    Nothing,
}

/// The entry's operation as it should be after the write.
#[non_exhaustive]
pub struct Plan {
    pub base: Option<Version>,
    pub doc: Arc<EntryDoc>,
}

impl Plan {
    /// Whether the write leaves the entry as its base has it, so that no operation is needed.
    pub fn equals_base(&self) -> bool {
        doc_of(self.base.as_ref()) == Some(&self.doc)
    }
}

impl<'a> Planner<'a> {
    pub fn new(
        site: &'a Snapshot,
        content_type: &'a Arc<ContentType>,
        id: &'a EntryId,
        pending: Option<&'a Operation>,
        scope: &'a Scope,
    ) -> Self {
        Self {
            site,
            content_type,
            id,
            pending,
            scope,
            writing: Cow::Owned(Writing::new(site.locales().clone(), None)),
        }
    }

    /// For a write in some locale, or to a set that changes the locales.
    pub fn writing(self, writing: &'a Writing) -> Self {
        Self {
            writing: Cow::Borrowed(writing),
            ..self
        }
    }

    pub fn published(&self) -> Option<&'a Version> {
        self.site
            .entry(self.id)
            .map(|entry| &entry.published.version)
    }

    /// The entry as the set would leave it so far.
    pub fn standing(&self) -> Option<&'a Version> {
        match self.pending {
            Some(pending) => pending.proposed.as_ref(),
            None => self.published(),
        }
    }

    /// What a writer has read who names this version, or none. Of an older one, only the store can
    /// tell.
    pub fn seen(&self, named: Option<i64>) -> Option<Seen> {
        let published = self.published().map(|version| version.number);
        if named.is_none() || named == published {
            return match published {
                Some(_) => Some(Seen::Present),
                None => Some(Seen::Nothing),
            };
        }
        let pending = self.pending?;
        let mut own_versions = pending.base.iter().chain(&pending.proposed);
        if own_versions.any(|version| Some(version.number) == named) {
            return Some(self.seen_through_set());
        }
        None
    }

    /// What a writer has read who names one of the set's own versions.
    pub fn seen_through_set(&self) -> Seen {
        let base = match self.pending {
            Some(pending) => pending.base.as_ref(),
            None => self.published(),
        };
        base.cloned().map_or(Seen::Nothing, Seen::Earlier)
    }

    /// What a writer has read who builds on the entry's present values without looking at them. It
    /// settles no conflict between the set and the site.
    pub fn seen_as_it_stands(&self) -> Seen {
        let published = self.published().map(|version| version.number);
        let base = self.caught_up().and_then(|plan| plan.base);
        match base {
            Some(base) if Some(base.number) == published => Seen::Present,
            _ => self.seen_through_set(),
        }
    }

    pub fn create(&self, patch: &Patch, stamp: &Stamp) -> Result<Plan, Vec<Fault>> {
        self.scope.allows_patch(self.content_type, patch)?;
        // There is a base when the set deletes the entry, and now creates it again.
        let base = self.pending.and_then(|pending| pending.base.as_ref());
        // An entry that the set creates may be created again in each of its locales.
        let created = self.pending.filter(|pending| pending.base.is_none());
        let created = doc_of(created.and_then(|pending| pending.proposed.as_ref()));
        let footing = Footing {
            start: created.filter(|_| self.writing.target().is_some()),
            base: doc_of(base),
            read: None,
            creates: true,
        };
        let (mut doc, faults) = self
            .writing
            .attempt(patch, self.content_type, footing, stamp);
        let locales = &self.writing.locales;
        if let Some(created) = created.filter(|_| footing.start.is_none()) {
            doc.take_translations(created);
            doc.undo_unread_changes(self.content_type, locales, &EntryDoc::default());
        }
        if let Some(base) = doc_of(base) {
            doc.undo_unread_changes(self.content_type, locales, base);
            for field in self.scope.hidden_fields(self.content_type) {
                doc.take_slots(base, field);
            }
        }
        let mut faults = self.writing.validate(&doc, self.content_type, faults);
        if let Err(fault) = valid_key(&self.id.key) {
            faults.insert(0, fault);
        }
        if let Some(fault) = self.key_taken(&doc) {
            faults.insert(0, fault);
        }
        self.conclude(base, doc, faults)
    }

    /// The key is free in a set that deletes the entry, and for a repeat of the set's own write.
    fn key_taken(&self, doc: &EntryDoc) -> Option<Fault> {
        let published = self.published()?;
        if self.pending.is_some() && doc_of(self.standing()).is_none_or(|ours| ours == doc) {
            return None;
        }
        let message = format!(
            "`{}` exists. Choose another key, or update it with base_version: {}.",
            self.id, published.number
        );
        Some(Fault::of(Code::KeyTaken, message).at("key"))
    }

    pub fn update(&self, seen: &Seen, patch: &Patch, stamp: &Stamp) -> Result<Plan, Vec<Fault>> {
        self.scope.allows_patch(self.content_type, patch)?;
        self.scope
            .allows_names(self.content_type, &mut self.writing.still_right.iter())?;
        let empty = EntryDoc::default();
        let present = doc_of(self.published()).unwrap_or(&empty);
        let mut base = self.published();
        let mut start = present.clone();
        let mut conflicts = Vec::new();
        if let Some(pending) = self.pending {
            let ours = doc_of(pending.proposed.as_ref()).unwrap_or(&empty);
            if let Seen::Present = seen {
                let old_base = doc_of(pending.base.as_ref()).unwrap_or(&empty);
                (start, conflicts) = ours.merged(old_base, present);
            } else {
                base = pending.base.as_ref();
                start = ours.clone();
            }
        }
        let locales = &self.writing.locales;
        start.undo_unread_changes(self.content_type, locales, doc_of(base).unwrap_or(&empty));
        let footing = Footing {
            start: Some(&start),
            base: doc_of(base),
            read: match seen {
                Seen::Earlier(earlier) => doc_of(Some(earlier)),
                Seen::Present | Seen::Nothing => None,
            },
            creates: false,
        };
        let (mut doc, faults) = self
            .writing
            .attempt(patch, self.content_type, footing, stamp);
        let faults = self.writing.validate(&doc, self.content_type, faults);
        if !faults.is_empty() {
            return Err(self.masked(faults));
        }
        if self.writing.still_right.is_empty() {
            doc.adopt_same_translations(&start, present);
        }
        // Naming a field settles its conflict only for a writer who has seen the published value.
        let named = self.writing.slots(self.content_type, patch);
        let tags: BTreeSet<_> = conflicts.iter().map(|key| Slot::parse(key).tag).collect();
        let spans_locales = tags.len() > 1;
        conflicts.retain(|field| !named.contains(field));
        let rewritten = doc.changed_fields(present);
        for field in self.changed_since(seen) {
            if named.contains(&field) && rewritten.contains(&field) {
                conflicts.push(field);
            }
        }
        let mut faults = self.conflicts(self.content_type, &conflicts, &empty, Some(&doc));
        if spans_locales {
            faults.insert(0, Fault::of(Code::VersionConflict, IN_SEVERAL_LOCALES));
        }
        self.conclude(base, doc, faults)
    }

    /// The set's version of the entry and its base: the published one, if the set's changes carry
    /// over to that without a conflict.
    pub fn caught_up(&self) -> Option<Plan> {
        let ours = self.standing()?.entry()?;
        let Some(pending) = self.pending else {
            return Some(Plan {
                base: self.published().cloned(),
                doc: ours.clone(),
            });
        };
        if let Some(base) = doc_of(pending.base.as_ref())
            && let Some(present) = doc_of(self.published())
            && let (merged, contested) = ours.merged(base, present)
            && contested.is_empty()
        {
            return Some(Plan {
                base: self.published().cloned(),
                doc: Arc::new(merged),
            });
        }
        Some(Plan {
            base: pending.base.clone(),
            doc: ours.clone(),
        })
    }

    /// An earlier version as the entry's next. `last` is how it was last published, or is now.
    /// A write that names a locale restores that one alone.
    pub fn restore(&self, earlier: &EntryDoc, last: Option<&EntryDoc>) -> Result<Plan, Vec<Fault>> {
        let empty = EntryDoc::default();
        let last = last.unwrap_or(&empty);
        let standing = self.caught_up();
        let standing = standing.as_ref().map_or(last, |plan| &plan.doc);
        let mut doc = earlier.clone();
        let locales = &self.writing.locales;
        if let Some(locale) = &self.writing.locale {
            doc = standing.clone();
            doc.take_locale(earlier, locale);
        }
        doc.undo_unread_changes(self.content_type, locales, last);
        let is_whole = doc.is_whole_somewhere(self.content_type, locales);
        for field in &self.content_type.fields {
            let is_hidden = self
                .scope
                .allows_field(self.content_type, &field.name)
                .is_err();
            // A field may have become required since.
            let is_needed = field.required && !(field.is_localized() && is_whole);
            if is_hidden {
                doc.take_slots(standing, field);
            } else if is_needed && doc.value(field).is_none() {
                doc.take_field(standing, &field.id);
            }
        }
        let doc = Arc::new(doc);
        if self.scope.hides_content() {
            let entry = self.read(doc.clone());
            let before = self.read(Arc::new(standing.clone()));
            self.scope.allows_new_links(self.site, &entry, &before)?;
        }
        Ok(Plan {
            base: self.published().cloned(),
            doc,
        })
    }

    /// The base of the delete. It has none where it only takes back what the set creates.
    pub fn delete(&self, seen: &Seen) -> Result<Option<&'a Version>, Vec<Fault>> {
        match seen {
            Seen::Nothing => Ok(None),
            Seen::Present => Ok(self.published()),
            Seen::Earlier(earlier) => {
                let visible = self.scope.visible_type(self.content_type);
                let empty = EntryDoc::default();
                let read = doc_of(Some(earlier)).unwrap_or(&empty);
                let faults = self.conflicts(&visible, &self.changed_since(seen), read, None);
                unless_faults(self.published(), self.masked(faults))
            }
        }
    }

    /// The fields that have been published anew since the writer read the entry.
    fn changed_since(&self, seen: &Seen) -> Vec<FieldId> {
        if let Seen::Earlier(earlier) = seen
            && let Some(earlier) = earlier.entry()
            && let Some(present) = doc_of(self.published())
        {
            return earlier.changed_fields(present).into_iter().collect();
        }
        Vec::new()
    }

    fn conflicts(
        &self,
        content_type: &ContentType,
        fields: &[FieldId],
        base: &EntryDoc,
        ours: Option<&EntryDoc>,
    ) -> Vec<Fault> {
        let mut faults = Vec::new();
        if let Some(published) = self.published()
            && let Some(present) = published.entry()
        {
            let code = Code::VersionConflict.name();
            let current = (published.number, &**present);
            for field in fields {
                let fault = describe_conflict(code, content_type, field, current, base, ours);
                faults.push(fault);
            }
        }
        faults
    }

    fn conclude(
        &self,
        base: Option<&Version>,
        doc: EntryDoc,
        faults: Vec<Fault>,
    ) -> Result<Plan, Vec<Fault>> {
        if !faults.is_empty() {
            return Err(self.masked(faults));
        }
        let doc = Arc::new(doc);
        if self.scope.hides_content() {
            let standing = self.standing().and_then(Version::entry);
            let earlier = self.read(standing.cloned().unwrap_or_default());
            let entry = self.read(doc.clone());
            self.scope.allows_new_links(self.site, &entry, &earlier)?;
        }
        Ok(Plan {
            base: base.cloned(),
            doc,
        })
    }

    fn masked(&self, faults: Vec<Fault>) -> Vec<Fault> {
        faults
            .into_iter()
            .map(|fault| {
                self.scope
                    .mask_fault(self.content_type, fault)
                    .with_plain_path()
            })
            .collect()
    }

    fn read(&self, doc: Arc<EntryDoc>) -> Entry {
        let published = Published::draft(Doc::Entry(doc));
        let settings = TypeSettings::with_locales(self.writing.locales.clone());
        Entry::new(self.id.key.clone(), self.content_type.clone(), published).under(&settings)
    }
}

//! Staging operations in a draft.

use fluentcms_core::item::{Doc, EntryId, ItemId, Version};
use fluentcms_core::proposal::Operation;
use fluentcms_core::{Code, Fault};

use super::{Draft, Pending};
use crate::stored::StoredNote;

pub(super) struct Staged {
    pub item: ItemId,
    /// Its place in the set, if it amends an operation.
    pub position: Option<i64>,
    pub ai_involved: bool,
    pub base: Option<i64>,
    pub doc: Option<Doc>,
    pub note: Option<StoredNote>,
    /// As stored, if it is not the draft's writer.
    pub author: Option<String>,
}

/// An operation as it should be. With neither a base nor a document, there is none.
pub(crate) struct Wanted {
    pub base: Option<Version>,
    pub doc: Option<Doc>,
    pub note: Option<StoredNote>,
}

impl Wanted {
    pub fn new(base: Option<Version>, doc: Option<Doc>) -> Self {
        Self {
            base,
            doc,
            note: None,
        }
    }

    pub fn noting(self, note: Option<StoredNote>) -> Self {
        Self { note, ..self }
    }

    fn is(&self, pending: &Pending) -> bool {
        let Operation { base, proposed, .. } = &pending.operation;
        base.as_ref().map(|base| base.number) == self.base.as_ref().map(|base| base.number)
            && proposed.as_ref().map(|proposed| &proposed.doc) == self.doc.as_ref()
            && pending.note == self.note
    }
}

impl Draft {
    /// Makes the set's operation on `item` lead from `base` to `doc`. With neither, the set no
    /// longer has one. A moved entry that is written again stays a moved one.
    pub fn stage(
        &mut self,
        item: ItemId,
        pending: Option<&Pending>,
        base: Option<&Version>,
        doc: Option<Doc>,
    ) {
        let note = pending.and_then(|pending| pending.note.clone());
        let note = note.filter(|note| note.is_for_delete() == doc.is_none());
        self.put(item, pending, Wanted::new(base.cloned(), doc).noting(note));
    }

    /// Stages the operation if it changes the set. If it needs no new version, gives the one that
    /// stands.
    pub fn restage(
        &mut self,
        item: ItemId,
        pending: Option<&Pending>,
        wanted: Wanted,
    ) -> Option<i64> {
        if let Some(base) = &wanted.base
            && wanted.doc.as_ref() == Some(&base.doc)
        {
            self.put(item, pending, Wanted::new(None, None));
            return Some(base.number);
        }
        if let Some(pending) = pending
            && wanted.is(pending)
        {
            return pending
                .operation
                .proposed
                .as_ref()
                .map(|version| version.number);
        }
        self.put(item, pending, wanted);
        None
    }

    fn put(&mut self, item: ItemId, pending: Option<&Pending>, wanted: Wanted) {
        if self.denial.is_none() {
            self.denial = self.within_bounds(&item, pending, &wanted).err();
        }
        if wanted.base.is_some() || wanted.doc.is_some() {
            let ai_involved = self.actor.agent().is_some()
                || pending.is_some_and(|pending| pending.operation.ai_involved);
            self.staged.push(Staged {
                item,
                position: pending.map(|pending| pending.position),
                ai_involved,
                base: wanted.base.map(|base| base.number),
                doc: wanted.doc,
                note: wanted.note,
                author: None,
            });
        } else if let Some(pending) = pending {
            let is_helper =
                self.actor.agent().is_some() && self.set.initiator.id != self.actor.id();
            if is_helper && pending.operation.base.is_none() {
                let owner = &self.set.initiator.name;
                let message =
                    format!("`{item}` is only in this draft, so only {owner} can drop it.");
                self.denial = Some(Fault::of(Code::AgentScopeDenied, message));
            }
            self.removed.push(item.to_string());
        }
    }

    /// For a staged item that holds what an agent once wrote, whoever brings it back.
    pub fn mark_ai_involved(&mut self, item: &ItemId) {
        if let Some(staged) = self.staged.iter_mut().find(|staged| staged.item == *item) {
            staged.ai_involved = true;
        }
    }

    /// Stages content that a revert brings back, with its own history of who wrote it.
    pub fn stage_restored(&mut self, operation: Operation, note: Option<StoredNote>) {
        self.stage_copy(operation, note, None);
    }

    /// Stages an operation that was another set's.
    pub fn stage_copy(
        &mut self,
        operation: Operation,
        note: Option<StoredNote>,
        author: Option<String>,
    ) {
        self.staged.push(Staged {
            item: operation.item,
            position: None,
            ai_involved: operation.ai_involved,
            base: operation.base.map(|base| base.number),
            doc: operation.proposed.map(|proposed| proposed.doc),
            note,
            author,
        });
    }

    pub fn staged_entries(&self) -> Vec<(EntryId, Doc)> {
        let mut entries = Vec::new();
        for staged in &self.staged {
            if let Some(id) = staged.item.entry()
                && let Some(doc) = &staged.doc
            {
                entries.push((id.clone(), doc.clone()));
            }
        }
        entries
    }

    pub fn changes_nothing(&self) -> bool {
        self.staged.is_empty() && self.removed.is_empty()
    }
}

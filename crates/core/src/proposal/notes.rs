//! What ties an operation to another entry, or to an earlier life of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Effect, Kind, Proposal};
use crate::entry::Entry;
use crate::item::{EntryId, ItemId, Provenance, Version};

#[derive(Clone)]
#[non_exhaustive]
pub enum Note {
    /// The entry is the one that is published under this key.
    MovedFrom(Arc<str>),
    /// The entry is deleted, and its paths lead to the one with this key.
    ReplacedBy(Arc<str>),
    /// The entry comes back, and this is how it was last published.
    Returns(Version),
}

/// By the entry whose operation has the note.
pub type Notes = BTreeMap<EntryId, Note>;

impl Proposal {
    /// A note lapses with the operations that it is about: a move whose delete is taken out of the
    /// set is a copy.
    pub(super) fn take_notes(&mut self, notes: Notes) {
        for effect in &self.effects {
            if let Some(id) = effect.item.entry()
                && effect.current.is_some()
                && effect.result.is_none()
            {
                self.succession.deletes.insert(id.clone(), None);
            }
        }
        for (id, note) in notes {
            if self.take_note(&id, &note) {
                self.notes.insert(id, note);
            }
        }
        for origin in self.succession.moves.keys() {
            self.succession.deletes.remove(origin);
        }
    }

    /// Says whether it holds.
    fn take_note(&mut self, id: &EntryId, note: &Note) -> bool {
        let Some(effect) = self.effect_on(&ItemId::Entry(id.clone())) else {
            return false;
        };
        let is_written = effect.result.is_some();
        match note {
            Note::Returns(_) => is_written && effect.current.is_none(),
            Note::ReplacedBy(key) => {
                let Some(heir) = self.succession.deletes.get_mut(id) else {
                    return false;
                };
                *heir = Some(EntryId::new(&id.content_type, key));
                true
            }
            Note::MovedFrom(key) => {
                let origin = EntryId::new(&id.content_type, key);
                let left = self.effect_on(&ItemId::Entry(origin.clone()));
                let holds = is_written
                    && left.is_some_and(|left| left.current.is_some())
                    && !self.succession.moves.contains_key(&origin);
                if holds {
                    self.succession.moves.insert(origin, id.clone());
                }
                holds
            }
        }
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    pub fn moved_from(&self, id: &EntryId) -> Option<EntryId> {
        match self.notes.get(id)? {
            Note::MovedFrom(key) => Some(EntryId::new(&id.content_type, key)),
            _ => None,
        }
    }

    /// An entry before and after the set, under whichever keys.
    pub fn sides_across_move(&self, id: &EntryId) -> [Option<&Entry>; 2] {
        let [before, after] = self.sides(id);
        match self.moved_from(id) {
            Some(origin) => [self.before.entry(&origin).map(Arc::as_ref), after],
            None => [before, after],
        }
    }

    pub(crate) fn moves_away(&self, item: &ItemId) -> bool {
        item.entry()
            .is_some_and(|id| self.succession.moves.contains_key(id))
    }

    /// The once published version that a moved or returning entry goes on from. What it carries
    /// over from there unchanged is nobody's new write.
    pub(crate) fn carried_over(&self, id: &EntryId) -> Option<&Version> {
        if let Note::Returns(last) = self.notes.get(id)? {
            return Some(last);
        }
        let position = self.position_of(&ItemId::Entry(self.moved_from(id)?))?;
        self.operations.get(position)?.base.as_ref()
    }

    /// An item's provenance once the set is live. A move keeps that of the values it leaves alone.
    pub fn provenance(&self, effect: &Effect, reviewed: bool) -> Provenance {
        let origin = effect.item.entry().and_then(|id| self.moved_from(id));
        let Some(origin) = origin.and_then(|id| self.before.entry(&id)) else {
            return effect.provenance(reviewed);
        };
        let mut as_update = Effect {
            item: effect.item.clone(),
            kind: Kind::Update,
            current: Some(origin.published.clone()),
            result: effect.result.clone(),
            ..*effect
        };
        as_update.ai_involved &= !as_update.changed_fields().is_empty();
        as_update.provenance(reviewed)
    }
}

//! What one publish did, told of each item whatever its keys.

use std::collections::{BTreeMap, HashMap};

use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::item::{Doc, ItemId, Published};
use fluentcms_core::proposal::{Note, Notes, Proposal};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::undo::History;
use fluentcms_store::Db;

use crate::moves::{self, Moves, Renames};
use crate::{ChangeSet, Engine, Result};

#[derive(Clone)]
pub(super) struct Deed {
    pub lives: Vec<Life>,
    /// Those of the set that it undid, if it was a revert. They hold again when it is undone.
    pub replacements: Notes,
}

#[derive(Clone)]
pub(super) struct Life {
    /// Where it was before the publish.
    pub home: ItemId,
    /// Where the publish left it.
    pub item: ItemId,
    pub before: Option<Published>,
    pub after: Option<Published>,
}

impl Life {
    /// `None` if it is gone, and another entry has been moved to its key.
    pub fn present_item(&self, later: &Moves) -> Option<ItemId> {
        match self.item.entry() {
            Some(id) if self.after.is_some() => later.whereabouts(id).cloned().map(ItemId::Entry),
            _ => Some(self.item.clone()),
        }
    }
}

type States = BTreeMap<ItemId, Option<Published>>;

impl Engine {
    pub(super) async fn stored_deed(&self, db: &mut Db, set: &ChangeSet) -> Result<Deed> {
        let revision = set.revision.unwrap_or_default();
        let after: States = self
            .updates_between(db, revision - 1, revision)
            .await?
            .into_iter()
            .collect();
        let addresses: Vec<String> = after.keys().map(ItemId::to_string).collect();
        let before = self.updates(db.published_at(revision - 1, &addresses).await?)?;
        let rows = db.noted_operations_in(&set.id).await?;
        let notes = self.notes(db, rows.iter().collect()).await?;
        let mut deed = Deed::between(before.into_iter().collect(), after, &notes);
        if let Some(undone) = &set.reverts {
            let rows = db.noted_operations_in(undone).await?;
            deed.replacements = self.notes(db, rows.iter().collect()).await?;
            deed.replacements
                .retain(|_, note| matches!(note, Note::ReplacedBy(_)));
        }
        Ok(deed)
    }
}

impl Deed {
    /// What a set would do that is not published yet.
    pub fn of(proposal: &Proposal) -> Self {
        let mut before = States::new();
        let mut after = States::new();
        for effect in &proposal.effects {
            before.insert(effect.item.clone(), effect.current.clone());
            after.insert(
                effect.item.clone(),
                proposal.after.item(&effect.item).cloned(),
            );
        }
        Self::between(before, after, proposal.notes())
    }

    fn between(mut before: States, mut after: States, notes: &Notes) -> Self {
        let mut lives = Vec::new();
        for moved in moves::among(notes, 0) {
            let home = ItemId::Entry(moved.from);
            let item = ItemId::Entry(moved.to);
            if let Some(left) = before.get_mut(&home).filter(|left| left.is_some())
                && let Some(arrived) = after.get_mut(&item).filter(|arrived| arrived.is_some())
            {
                lives.push(Life {
                    home,
                    item,
                    before: left.take(),
                    after: arrived.take(),
                });
            }
        }
        for (item, after) in after {
            let before = before.remove(&item).flatten();
            if before.is_some() || after.is_some() {
                lives.push(Life {
                    home: item.clone(),
                    item,
                    before,
                    after,
                });
            }
        }
        Self {
            lives,
            replacements: Notes::new(),
        }
    }

    /// The same deed, told in the keys that hold after these later moves.
    pub fn after_moves(mut self, later: &Moves, site: &Snapshot) -> Self {
        let since = later.renames();
        let mut own_and_since = Renames::new();
        for life in self.lives.iter().filter(|life| life.home != life.item) {
            own_and_since.extend(life.home.entry().cloned().zip(life.item.entry().cloned()));
        }
        own_and_since.extend(since.iter().cloned());
        self.lives.retain_mut(|life| {
            let Some(item) = life.present_item(later) else {
                return false;
            };
            if let Some(before) = &mut life.before {
                before.version.doc = moves::renamed(site, &item, before, &own_and_since);
            }
            if let Some(after) = &mut life.after {
                after.version.doc = moves::renamed(site, &item, after, &since);
            }
            life.item = item;
            true
        });
        self
    }

    /// Takes out of what this started from whatever an earlier publish had put there.
    pub fn start_before(&mut self, earlier: &Self, field_types: &FieldTypes) {
        let earlier: HashMap<&ItemId, &Life> = earlier
            .lives
            .iter()
            .map(|life| (&life.item, life))
            .collect();
        for life in &mut self.lives {
            let (Some(start), Some(earlier)) = (&life.before, earlier.get(&life.home)) else {
                continue;
            };
            let Some(first) = &earlier.before else {
                if life.home.plain_entry().is_some() {
                    life.before = None;
                }
                continue;
            };
            let history = History {
                before: Some(&first.version.doc),
                after: doc_of(earlier.after.as_ref()),
                now: Some(&start.version.doc),
                content_type: None,
            };
            if let Some(doc) = history.undo(false, field_types).doc {
                life.before = Some(restored(start, first, doc));
            }
        }
    }
}

/// `start` with the values of `doc`, some of which are those of `first` again.
fn restored(start: &Published, first: &Published, doc: Doc) -> Published {
    if doc == first.version.doc {
        return first.clone();
    }
    let mut restored = start.clone();
    if let (Doc::Entry(old), Doc::Entry(new)) = (&start.version.doc, &doc) {
        let unreviewed = &first.provenance.unreviewed & &old.changed_fields(new);
        restored.provenance.unreviewed.extend(unreviewed);
    }
    restored.version.doc = doc;
    restored
}

pub(super) fn doc_of(published: Option<&Published>) -> Option<&Doc> {
    published.map(|published| &published.version.doc)
}

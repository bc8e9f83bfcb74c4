//! The moves that have been published since some revision, by which an entry is found again.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
use fluentcms_core::links::Relink;
use fluentcms_core::proposal::{Note, Notes};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::Db;

use crate::Result;
use crate::stored::StoredNote;

#[derive(Clone)]
pub(crate) struct Move {
    pub from: EntryId,
    pub to: EntryId,
    pub revision: i64,
}

/// Oldest first.
pub(crate) struct Moves(pub Vec<Move>);

/// From one key to another, in the order in which they are applied.
pub(crate) type Renames = Vec<(EntryId, EntryId)>;

/// What an item held in some state, with its links to the new keys.
pub(crate) fn renamed(site: &Snapshot, item: &ItemId, state: &Published, renames: &Renames) -> Doc {
    let entry = item.plain_entry().filter(|_| !renames.is_empty());
    let entry = entry.and_then(|id| site.read(id, state.clone()));
    let (Some(entry), Some(mut doc)) = (entry, state.version.entry().cloned()) else {
        return state.version.doc.clone();
    };
    let mut targets: BTreeSet<&EntryId> = entry.links.iter().map(|link| &link.target).collect();
    for (from, to) in renames {
        if targets.remove(from) {
            targets.insert(to);
            let relink = Relink::new(site, from, Some(&to.key));
            doc = Arc::new(doc.relinked(&entry.content_type, &relink));
        }
    }
    Doc::Entry(doc)
}

pub(crate) fn among(notes: &Notes, revision: i64) -> Vec<Move> {
    let mut moves = Vec::new();
    for (to, note) in notes {
        if let Note::MovedFrom(key) = note {
            let from = EntryId::new(&to.content_type, key);
            moves.push(Move {
                from,
                to: to.clone(),
                revision,
            });
        }
    }
    moves
}

impl Moves {
    pub async fn after(db: &mut Db, revision: i64, foreseen: &[Move]) -> Result<Self> {
        let mut moves = Vec::new();
        for (revision, row) in db.noted_operations_since(revision + 1).await? {
            if let Some(StoredNote::MovedFrom(key)) = StoredNote::of(&row)?
                && let ItemId::Entry(to) = row.item.parse()?
            {
                let from = EntryId::new(&to.content_type, &key);
                moves.push(Move { from, to, revision });
            }
        }
        // Without a change to the old key in the same publish, it was a copy.
        let origin = |moved: &Move| ItemId::Entry(moved.from.clone()).to_string();
        let origins: Vec<String> = moves.iter().map(origin).collect();
        let changes = db.revisions_since(revision + 1, &origins).await?;
        let changes: HashSet<(String, i64)> = changes.into_iter().collect();
        moves.retain(|moved| changes.contains(&(origin(moved), moved.revision)));

        moves.extend(
            foreseen
                .iter()
                .filter(|moved| moved.revision > revision)
                .cloned(),
        );
        Ok(Self(moves))
    }

    pub fn renames(&self) -> Renames {
        let pair = |moved: &Move| (moved.from.clone(), moved.to.clone());
        self.0.iter().map(pair).collect()
    }

    /// Where the entry that was at `id` is now. `None` if it is gone, and another has been moved
    /// to its key.
    pub fn whereabouts<'a>(&'a self, mut id: &'a EntryId) -> Option<&'a EntryId> {
        for moved in &self.0 {
            if moved.from == *id {
                id = &moved.to;
            } else if moved.to == *id {
                return None;
            }
        }
        Some(id)
    }
}

//! The moves that have been published since some revision, by which an entry is found again.

use std::collections::HashSet;

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::proposal::{Note, Notes};
use fluentcms_store::Db;

use crate::Result;
use crate::stored::StoredNote;

#[derive(Clone)]
pub(super) struct Move {
    pub from: EntryId,
    pub to: EntryId,
    pub revision: i64,
}

/// Oldest first.
pub(super) struct Moves(pub Vec<Move>);

pub(super) fn among(notes: &Notes, revision: i64) -> Vec<Move> {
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

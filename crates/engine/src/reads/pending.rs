//! The changes that wait in undecided sets, item by item.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::proposal::Kind;
use fluentcms_core::state::State;
use fluentcms_store::{Db, OperationRow};

use crate::stored::StoredNote;
use crate::{ChangeSet, Engine, Person, Result};

/// How far an undecided set has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// It is with its author: open, sent back, or failing its checks.
    Draft,
    InReview,
    Scheduled,
}

impl Stage {
    pub fn of(set: &ChangeSet) -> Self {
        match set.state {
            State::Open | State::ChecksFailed => Self::Draft,
            State::Approved if set.publish_at.is_some() => Self::Scheduled,
            _ => Self::InReview,
        }
    }
}

#[non_exhaustive]
pub struct PendingChange {
    pub set: Arc<ChangeSet>,
    pub kind: Kind,
    pub base_version: Option<i64>,
    pub proposed_version: Option<i64>,
    pub moved_from: Option<EntryId>,
    pub moved_to: Option<EntryId>,
}

/// The new key of each entry that a set moves, by the set's id and the old key.
pub(super) type Moves = HashMap<(String, EntryId), EntryId>;

impl Engine {
    /// For each of the items that has any, with the newest set first. It applies no scope, and so
    /// is for people alone.
    pub async fn pending_changes(
        &self,
        _reader: &Person,
        items: &[ItemId],
    ) -> Result<HashMap<ItemId, Vec<PendingChange>>> {
        let addresses: Vec<String> = items.iter().map(ItemId::to_string).collect();
        let states = State::UNDECIDED.map(State::name);
        let mut db = self.0.store.read().await?;
        let rows = db.operations_on_in(&addresses, &states).await?;
        let moves = moves_behind(&mut db, &rows).await?;
        let mut sets: HashMap<String, Arc<ChangeSet>> = HashMap::new();
        let mut pending: HashMap<ItemId, Vec<PendingChange>> = HashMap::new();
        for row in rows {
            let set = match sets.get(&row.change_set_id) {
                Some(set) => set.clone(),
                None => Arc::new(ChangeSet::load(&mut db, &row.change_set_id).await?),
            };
            sets.insert(set.id.clone(), set.clone());
            let item: ItemId = row.item.parse()?;
            let moved_to = item
                .entry()
                .and_then(|id| moves.get(&(set.id.clone(), id.clone())));
            let change = PendingChange {
                kind: Kind::between(row.base_version, row.proposed_version),
                base_version: row.base_version,
                proposed_version: row.proposed_version,
                moved_from: move_in(&row)?.map(|(from, _)| from),
                moved_to: moved_to.cloned(),
                set,
            };
            pending.entry(item).or_default().push(change);
        }
        for changes in pending.values_mut() {
            changes.sort_by_key(|change| -change.set.number);
        }
        Ok(pending)
    }
}

/// A delete does not say that it is half of a move: the other half does.
async fn moves_behind(db: &mut Db, rows: &[OperationRow]) -> Result<Moves> {
    let deletes = rows.iter().filter(|row| row.proposed_version.is_none());
    let mut set_ids: Vec<&str> = deletes.map(|row| row.change_set_id.as_str()).collect();
    set_ids.sort_unstable();
    set_ids.dedup();
    let mut noted = Vec::new();
    for id in set_ids {
        noted.extend(db.noted_operations_in(id).await?);
    }
    moves_among(noted.iter())
}

pub(super) fn moves_among<'a>(rows: impl Iterator<Item = &'a OperationRow>) -> Result<Moves> {
    let mut moves = Moves::new();
    for row in rows {
        if let Some((from, to)) = move_in(row)? {
            moves.insert((row.change_set_id.clone(), from), to);
        }
    }
    Ok(moves)
}

fn move_in(row: &OperationRow) -> Result<Option<(EntryId, EntryId)>> {
    let Some(StoredNote::MovedFrom(key)) = StoredNote::of(row)? else {
        return Ok(None);
    };
    let ItemId::Entry(to) = row.item.parse()? else {
        return Ok(None);
    };
    Ok(Some((EntryId::new(&to.content_type, &key), to)))
}

//! Keeps a task from proposing again what still waits, or what people have turned down.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use fluentcms_core::item::{Doc, ItemId};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, OperationRow, TaskProposalRow};

use crate::asking::Run;
use crate::writer::Writer;
use crate::{ChangeSet, Engine, Error, Result, Verdict};

const FAULTS_AT_MOST: usize = 50;

/// Why an item is not to be proposed.
#[derive(Clone, Copy, PartialEq)]
enum Bar {
    Waiting,
    TurnedDown,
}

struct Earlier {
    row: TaskProposalRow,
    item: ItemId,
    bar: Bar,
    /// That of a rejection.
    reason: Option<String>,
}

impl Earlier {
    fn fault(&self) -> Fault {
        let item = &self.item;
        let set = &self.row.change_set_id;
        let message = match (self.bar, &self.reason) {
            (Bar::Waiting, _) => format!("This task has a change to `{item}` waiting, in {set}."),
            (Bar::TurnedDown, None) => {
                format!("People turned down this task's change to `{item}`.")
            }
            (Bar::TurnedDown, Some(reason)) => {
                format!("People rejected this task's change to `{item}`, saying: {reason}")
            }
        };
        Fault::of(Code::AlreadyProposed, format!("{message} Leave it out."))
    }
}

/// What a write would make of an item.
pub(crate) struct Wish<'a> {
    pub doc: Option<&'a Doc>,
    /// The set has no operation on it yet.
    pub is_new: bool,
}

impl Writer {
    pub(crate) async fn remember_proposals(
        &mut self,
        task_id: &str,
        set: &ChangeSet,
        written: &[OperationRow],
        removed: &[String],
    ) -> Result<()> {
        let mut rows = Vec::new();
        for operation in written {
            rows.push(TaskProposalRow {
                task_id: task_id.to_owned(),
                item: operation.item.clone(),
                change_set_id: set.id.clone(),
                base_version: operation.base_version,
                proposed_version: operation.proposed_version,
            });
        }
        self.tx.save_task_proposals(&rows).await?;
        let removing = self.tx.remove_task_proposals(task_id, &set.id, removed);
        Ok(removing.await?)
    }

    /// `wishes` are by their items' addresses.
    pub(crate) async fn refuse_repeats(
        &mut self,
        task_id: &str,
        set: &ChangeSet,
        site: &Snapshot,
        wishes: &HashMap<String, Wish<'_>>,
    ) -> Result<()> {
        let items: Vec<String> = wishes.keys().cloned().collect();
        let rows = self
            .tx
            .unaccepted_task_proposals_on(task_id, &items)
            .await?;
        let mut faults = Vec::new();
        for earlier in with_bars(&mut self.tx, rows, &set.initiator.id).await? {
            let Some(wish) = wishes.get(&earlier.row.item) else {
                continue;
            };
            let engine = &self.engine;
            let db = &mut self.tx;
            let is_barred = wish.is_new && engine.still_bars(db, &earlier, site).await?;
            if is_barred || engine.is_repeated(db, &earlier, site, wish.doc).await? {
                faults.push(earlier.fault());
            }
            if faults.len() == FAULTS_AT_MOST {
                break;
            }
        }
        if faults.is_empty() {
            return Ok(());
        }
        Err(Error::Refused(faults))
    }
}

impl Engine {
    /// Some of the items that the task would be refused, apart from those in its own set.
    pub(in crate::asking) async fn barred_items(
        &self,
        db: &mut Db,
        run: &Run,
        site: &Snapshot,
        limit: i64,
    ) -> Result<Vec<ItemId>> {
        let Some(task_id) = &run.task_id else {
            return Ok(Vec::new());
        };
        let rows = db.unaccepted_task_proposals(task_id, limit).await?;
        let mut items = Vec::new();
        for earlier in with_bars(db, rows, &run.agent.id).await? {
            let is_own = earlier.bar == Bar::Waiting
                && run.change_set_id.as_ref() == Some(&earlier.row.change_set_id);
            if !is_own && self.still_bars(db, &earlier, site).await? {
                items.push(earlier.item);
            }
        }
        items.sort_by_key(ItemId::to_string);
        items.dedup();
        Ok(items)
    }

    /// What was turned down bars its item until somebody changes that.
    async fn still_bars(&self, db: &mut Db, earlier: &Earlier, site: &Snapshot) -> Result<bool> {
        if earlier.bar == Bar::Waiting {
            return Ok(true);
        }
        let base = self.doc_at(db, &earlier.item, earlier.row.base_version);
        let live = site.item(&earlier.item).map(|live| &live.version.doc);
        Ok(base.await?.as_ref() == live)
    }

    /// Whether this makes again every change that was turned down, and that nobody has made since.
    async fn is_repeated(
        &self,
        db: &mut Db,
        earlier: &Earlier,
        site: &Snapshot,
        wished: Option<&Doc>,
    ) -> Result<bool> {
        if earlier.bar == Bar::Waiting {
            return Ok(false);
        }
        let row = &earlier.row;
        let before = self.doc_at(db, &earlier.item, row.base_version).await?;
        let after = self.doc_at(db, &earlier.item, row.proposed_version).await?;
        let live = site.item(&earlier.item).map(|live| &live.version.doc);
        Ok(makes_again(before.as_ref(), after.as_ref(), wished)
            && !makes_again(before.as_ref(), after.as_ref(), live))
    }

    async fn doc_at(&self, db: &mut Db, item: &ItemId, number: Option<i64>) -> Result<Option<Doc>> {
        let Some(number) = number else {
            return Ok(None);
        };
        let version = self.stored_version(db, item, number).await?;
        Ok(version.map(|version| version.doc))
    }
}

/// Whether `doc` has what a proposal changed from `before` to `after`.
fn makes_again(before: Option<&Doc>, after: Option<&Doc>, doc: Option<&Doc>) -> bool {
    let (Some(Doc::Entry(before)), Some(Doc::Entry(after)), Some(Doc::Entry(doc))) =
        (before, after, doc)
    else {
        return after == doc;
    };
    before.changed_fields(after).iter().all(|id| {
        let value = after.values.get(id);
        // A new value's record has the time of its writing, and so never repeats.
        let is_new_value = before.values.get(id) != value;
        doc.values.get(id) == value && (is_new_value || doc.facts.get(id) == after.facts.get(id))
    })
}

/// An operation that its set no longer has was left out by a reviewer, since the task's own
/// removals leave no row. `reader` is the id of the agent that will be told.
async fn with_bars(db: &mut Db, rows: Vec<TaskProposalRow>, reader: &str) -> Result<Vec<Earlier>> {
    let mut sets: HashMap<String, (ChangeSet, Vec<String>)> = HashMap::new();
    let mut found = Vec::new();
    for row in rows {
        let (set, items) = match sets.entry(row.change_set_id.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let set = ChangeSet::load(db, &row.change_set_id).await?;
                let mut items = db.operation_items(&set.id).await?;
                items.sort_unstable();
                place.insert((set, items))
            }
        };
        let bar = match set.state {
            _ if items.binary_search(&row.item).is_err() => Bar::TurnedDown,
            State::Rejected | State::Reverted => Bar::TurnedDown,
            _ => Bar::Waiting,
        };
        // What was said to another agent may be about what this one cannot see.
        let rejection = set.decisions.last().filter(|_| set.initiator.id == reader);
        let rejection = rejection.filter(|last| last.decision == Verdict::Rejected);
        found.push(Earlier {
            item: row.item.parse()?,
            reason: rejection.and_then(|rejection| rejection.reason.clone()),
            bar,
            row,
        });
    }
    Ok(found)
}

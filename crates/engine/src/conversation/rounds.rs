//! A set as it was. Once it has been submitted, each write keeps the operation that it replaces, so
//! a set that is never amended costs nothing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{ItemSince, Since};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{AmendmentRow, Db, LoadedOperation, OperationRow};
use jiff::Timestamp;

use crate::stored::KeptReport;
use crate::writer::Writer;
use crate::{Actor, ActorRef, ChangeSet, Engine, Result, compute, time_of};

/// A moment in a set's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Earlier {
    /// When it was submitted for this time. Before the first, it was empty.
    Round(u32),
    /// When it had this count of edits.
    Edit(i64),
}

/// What has happened to a set since some moment.
#[non_exhaustive]
pub struct Interim {
    pub items: Vec<ItemSince>,
    /// Of each of them, if the writes are on record. For a person, also of an item that is as it
    /// was because a reviewer has been overruled.
    pub amended: HashMap<ItemId, Amended>,
    /// The site as the set would have left it then.
    pub site: Arc<Snapshot>,
}

/// The writes to one item.
#[non_exhaustive]
pub struct Amended {
    /// Each once, and whoever wrote last at the end.
    pub by: Vec<ActorRef>,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    /// The last write to it before these, since the set was first submitted.
    pub earlier_at: Option<Timestamp>,
    /// The last of those earlier writes that the set's initiator made.
    pub mended_at: Option<Timestamp>,
    /// The initiator made these writes in several rounds.
    pub took_tries: bool,
    /// A reviewer who had edited it or left it out, before the set's initiator wrote it again.
    pub overruled: Option<ActorRef>,
    /// The checks had blocked it at that earlier moment. A failure that came later may have been
    /// brought about for an excuse.
    pub had_failed: bool,
}

impl Amended {
    /// Those who answer for what has become of the item. Leaving it out undoes all earlier writes.
    pub fn writers(&self, since: Since) -> &[ActorRef] {
        match since {
            Since::LeftOut => &self.by[self.by.len().saturating_sub(1)..],
            _ => &self.by,
        }
    }
}

impl Engine {
    /// How the set differs from what it was, in what the actor may see.
    pub async fn since(&self, actor: &Actor, id: &str, earlier: Earlier) -> Result<Interim> {
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, id).await?;
        let now = self.proposal(&mut db, &set).await?;
        let mut amended = HashMap::new();
        let mut operations = Vec::new();
        let mut touched: HashSet<ItemId> = HashSet::new();
        match start_of_record(&set, earlier)? {
            Some((round, edits)) => {
                amended = writes(&set, db.amendments(&set.id).await?, round, edits)?;
                if amended.is_empty() {
                    let site = self.visible_proposal(actor, now).await?.after.clone();
                    let items = Vec::new();
                    return Ok(Interim {
                        items,
                        amended,
                        site,
                    });
                }
                touched.extend(amended.keys().cloned());
                operations = operations_before(&mut db, &set, round, edits).await?;
            }
            None => touched.extend(now.effects.iter().map(|effect| effect.item.clone())),
        }
        let site = now.before.clone();
        let then = self.lay(&mut db, &set, operations, site).await?;
        let then = self.visible_proposal(actor, then).await?;
        let now = self.visible_proposal(actor, now).await?;
        let is_for_a_person = actor.agent().is_none();
        compute(move || {
            let items = now.since(&then, &touched);
            let differing: HashSet<&ItemId> = items.iter().map(|item| &item.diff.item).collect();
            amended.retain(|item, amended| {
                differing.contains(item) || (is_for_a_person && amended.overruled.is_some())
            });
            Interim {
                items,
                amended,
                site: then.after.clone(),
            }
        })
        .await
    }
}

/// The round and the count of edits from which on the amendments lead back there. Absent where the
/// set counts as empty, so that all of it is shown.
fn start_of_record(set: &ChangeSet, earlier: Earlier) -> Result<Option<(i64, i64)>> {
    match earlier {
        Earlier::Edit(edits) => Ok(Some((0, edits))),
        Earlier::Round(round) if round > set.round => {
            let message = format!(
                "The set has had no round {round}: it is in round {}. Give that or an earlier one.",
                set.round
            );
            let fault = Fault::of(Code::ArgumentInvalid, message);
            Err(fault.at("since_round").into())
        }
        Earlier::Round(round) if round <= set.unrecorded_rounds => Ok(None),
        Earlier::Round(round) => Ok(Some((round.into(), 0))),
    }
}

/// Those from this round and this count of edits on.
fn writes(
    set: &ChangeSet,
    rows: Vec<AmendmentRow>,
    round: i64,
    edits: i64,
) -> Result<HashMap<ItemId, Amended>> {
    let mut first_round = None;
    let mut earlier = HashMap::new();
    let mut mended = HashMap::new();
    let mut tries = HashMap::new();
    let mut reviewers = HashMap::new();
    let mut by_item = HashMap::new();
    for row in rows {
        let at = time_of(row.created_at);
        let author = ActorRef::decode(&row.author)?;
        let is_initiator = author.id == set.initiator.id;
        if !is_initiator {
            reviewers.insert(row.item.clone(), author.clone());
        }
        if row.round < round || row.edits < edits {
            if is_initiator {
                mended.insert(row.item.clone(), at);
            }
            earlier.insert(row.item, at);
            continue;
        }
        let is_in_first_round = row.round == *first_round.get_or_insert(row.round);
        let amended = by_item.entry(row.item.parse()?).or_insert(Amended {
            by: Vec::new(),
            first_at: at,
            last_at: at,
            earlier_at: earlier.get(&row.item).copied(),
            mended_at: mended.get(&row.item).copied(),
            took_tries: false,
            overruled: None,
            had_failed: row.had_failed && is_in_first_round,
        });
        amended.overruled = reviewers.get(&row.item).filter(|_| is_initiator).cloned();
        if is_initiator {
            amended.took_tries |= *tries.entry(row.item).or_insert(row.round) < row.round;
        }
        amended.last_at = at;
        amended.by.retain(|other| *other != author);
        amended.by.push(author);
    }
    Ok(by_item)
}

async fn operations_before(
    db: &mut Db,
    set: &ChangeSet,
    round: i64,
    edits: i64,
) -> Result<Vec<LoadedOperation>> {
    let replaced = db.first_amendments(&set.id, round, edits).await?;
    let mut operations = db.operations(&set.id).await?;
    let items: HashSet<&String> = replaced.iter().map(|(row, _)| &row.item).collect();
    operations.retain(|loaded| !items.contains(&loaded.row.item));
    for (amendment, [base, proposed]) in replaced {
        if base.is_none() && proposed.is_none() {
            continue;
        }
        let row = OperationRow {
            change_set_id: amendment.change_set_id,
            item: amendment.item,
            is_schema: false,
            position: 0,
            base_version: amendment.base_version,
            proposed_version: amendment.proposed_version,
            ai_involved: false,
            note: amendment.note,
        };
        operations.push(LoadedOperation {
            row,
            base,
            proposed,
        });
    }
    Ok(operations)
}

impl Writer {
    /// Comes before the set's operations on these items are written or removed.
    pub(crate) async fn keep_replaced(
        &mut self,
        set: &ChangeSet,
        by: &ActorRef,
        items: &[String],
    ) -> Result<()> {
        if set.round == 0 {
            return Ok(());
        }
        let mut replaced = HashMap::new();
        for row in self.tx.operation_rows_on(&set.id, items).await? {
            replaced.insert(row.item.clone(), row);
        }
        let author = by.encode();
        let mut amendments = Vec::new();
        for item in items {
            let old = replaced.get(item);
            amendments.push(AmendmentRow {
                change_set_id: set.id.clone(),
                edits: set.edits,
                item: item.clone(),
                round: set.round.into(),
                author: author.clone(),
                created_at: self.now.as_microsecond(),
                base_version: old.and_then(|old| old.base_version),
                proposed_version: old.and_then(|old| old.proposed_version),
                note: old.and_then(|old| old.note.clone()),
                had_failed: false,
            });
        }
        Ok(self.tx.add_amendments(&amendments).await?)
    }

    /// The next checks replace the report, so what it blocked is noted now.
    pub(crate) async fn begin_round(&mut self, set: &mut ChangeSet) -> Result<()> {
        if set.round > 0 {
            let report = KeptReport::load(&mut self.tx, &set.id).await?.report;
            let blocking = report.findings.into_iter().filter(|found| found.blocks());
            let items: Vec<String> = blocking.filter_map(|finding| finding.item).collect();
            self.tx
                .mark_failed_amendments(&set.id, set.round.into(), &items)
                .await?;
        }
        set.round += 1;
        Ok(())
    }
}

//! Creating and patching many entries of one type: all of them, or none.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::fault::{clip, unless_faults};
use fluentcms_core::finding::Finding;
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::merge::Plan;
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault, limits};
use serde::{Deserialize, Serialize};

use super::draft::{Attempts, Draft, Intent, Planning, Subject, Weight};
use crate::error::refuse;
use crate::jobs::Progress;
use crate::{Actor, ChangeSet, Engine, EntryWrite, Error, Result, Target};

/// Entries planned before other tasks get a turn.
const BATCH: usize = 256;

/// What became of each entry, compared with the site as its set would have left it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
}

pub struct WrittenEntries {
    /// Absent when nothing changed and there was no set yet.
    pub change_set: Option<ChangeSet>,
    pub tally: Tally,
    pub warnings: Vec<Finding>,
}

/// How a caller knows the entries that it sent.
pub(super) trait Places: Sync {
    fn name(&self, index: usize) -> String;
    /// The path of a fault that lies at `inner` in that entry.
    fn path(&self, index: usize, inner: Option<&str>) -> String;
}

struct Listed;

impl Places for Listed {
    fn name(&self, index: usize) -> String {
        format!("entries[{index}]")
    }

    fn path(&self, index: usize, inner: Option<&str>) -> String {
        match inner {
            None => self.name(index),
            Some(own @ ("key" | "base_version")) => format!("entries[{index}].{own}"),
            Some(facts) if facts.starts_with("facts.") => format!("entries[{index}].{facts}"),
            Some(field) => format!("entries[{index}].values.{field}"),
        }
    }
}

impl Engine {
    pub async fn write_entries(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        writes: Vec<EntryWrite>,
    ) -> Result<WrittenEntries> {
        let writes = Arc::new(writes);
        let mut attempts = Attempts::new();
        let (mut draft, content_type, subjects, plans) = loop {
            let mut draft = self.draft(actor, target).await?;
            let content_type = draft.content_type(slug).await?;
            let mut firsts = Firsts::new();
            let (subjects, intents) = draft
                .prepare(&content_type, &writes, 0, &mut firsts, &Listed)
                .await?;
            let mut weight = Weight::default();
            for write in writes.iter() {
                weight.add_patch(&write.patch);
            }
            let work = {
                let subjects = subjects.clone();
                let writes = writes.clone();
                move |planning: &Planning| Ok(plan_each(planning, &subjects, intents, &writes))
            };
            let planned = attempts.plan(draft, &content_type, &subjects, weight, work);
            if let Some((draft, plans)) = planned.await? {
                break (draft, content_type, subjects, plans);
            }
        };
        let mut staging = Staging::new(&writes, &Listed);
        draft.stage_each(&content_type, subjects, plans, &mut staging)?;
        let tally = unless_faults(staging.tally, staging.faults)?;
        let mut warnings = draft.warnings();
        warnings.add(&content_type, draft.staged_entries());
        let is_pointless = draft.is_new && draft.changes_nothing();
        let change_set = if is_pointless {
            drop(draft);
            None
        } else {
            Some(draft.commit().await?.set)
        };
        Ok(WrittenEntries {
            change_set,
            tally,
            warnings: warnings.find().await,
        })
    }
}

/// The place of the first write to each entry.
type Firsts = HashMap<EntryId, usize>;

/// What has become of the writes so far.
struct Staging<'a> {
    writes: &'a [EntryWrite],
    places: &'a dyn Places,
    done: usize,
    tally: Tally,
    faults: Vec<Fault>,
}

impl<'a> Staging<'a> {
    fn new(writes: &'a [EntryWrite], places: &'a dyn Places) -> Self {
        Self {
            writes,
            places,
            done: 0,
            tally: Tally::default(),
            faults: Vec::new(),
        }
    }
}

impl Draft {
    /// Stages every write, or gives the faults of all that have any. It keeps the lock throughout.
    pub(super) async fn stage_entries(
        &mut self,
        content_type: &Arc<ContentType>,
        writes: &[EntryWrite],
        places: &impl Places,
        progress: &Progress,
    ) -> Result<Tally> {
        let planning = self.planning(content_type);
        let mut staging = Staging::new(writes, places);
        let mut firsts = Firsts::with_capacity(writes.len());
        for batch in writes.chunks(BATCH) {
            let (subjects, intents) = self
                .prepare(content_type, batch, staging.done, &mut firsts, places)
                .await?;
            let plans = plan_each(&planning, &subjects, intents, batch);
            self.stage_each(content_type, subjects, plans, &mut staging)?;
            progress.reach(staging.done);
            tokio::task::yield_now().await;
        }
        Ok(unless_faults(staging.tally, staging.faults)?)
    }

    /// Reads what these writes build on. `start` is the place of the first among all.
    async fn prepare(
        &mut self,
        content_type: &Arc<ContentType>,
        writes: &[EntryWrite],
        start: usize,
        firsts: &mut Firsts,
        places: &dyn Places,
    ) -> Result<(Vec<Subject>, Vec<Result<Intent>>)> {
        let ids: Vec<EntryId> = writes
            .iter()
            .map(|write| EntryId::new(&content_type.slug, &normal_key(&write.key)))
            .collect();
        let items: Vec<ItemId> = ids.iter().cloned().map(ItemId::Entry).collect();
        let mut pending = self.pending_on_all(&items).await?;
        let mut subjects = Vec::new();
        let mut intents = Vec::new();
        for (offset, id) in ids.into_iter().enumerate() {
            let first = *firsts.entry(id.clone()).or_insert(start + offset);
            let pending = pending.remove(&items[offset]);
            let subject = Subject { id, pending };
            let intent = if first == start + offset {
                self.intent(content_type, &subject, writes[offset].expected)
                    .await
            } else {
                let place = places.name(first);
                let message = format!("The same key is at {place}. Keep one of the two.");
                Err(Fault::of(Code::ItemDuplicate, message).at("key").into())
            };
            match intent {
                Ok(_) | Err(Error::Refused(_)) => intents.push(intent),
                Err(error) => return Err(error),
            }
            subjects.push(subject);
        }
        Ok((subjects, intents))
    }

    fn stage_each(
        &mut self,
        content_type: &Arc<ContentType>,
        subjects: Vec<Subject>,
        plans: Vec<Result<Plan>>,
        staging: &mut Staging,
    ) -> Result<()> {
        for (subject, plan) in subjects.into_iter().zip(plans) {
            match plan {
                Ok(plan) => self.stage_one(content_type, subject, plan, &mut staging.tally),
                Err(Error::Refused(found)) => {
                    let key = &staging.writes[staging.done].key;
                    for fault in found {
                        let fault = placed(fault, staging.places, staging.done, key);
                        staging.faults.push(fault);
                    }
                }
                Err(error) => return Err(error),
            }
            staging.done += 1;
        }
        if staging.tally.created + staging.tally.updated > limits::OPERATIONS_PER_SET {
            let limit = limits::OPERATIONS_PER_SET;
            let message = format!("A set holds {limit} operations at most. Use several sets.");
            return refuse(Code::LimitExceeded, message);
        }
        Ok(())
    }

    fn stage_one(
        &mut self,
        content_type: &Arc<ContentType>,
        Subject { id, pending }: Subject,
        plan: Plan,
        tally: &mut Tally,
    ) {
        let planner = self.planner(content_type, &id, pending.as_ref());
        let before = planner.standing().map(|version| version.number);
        let after = self.stage_plan(ItemId::Entry(id), pending.as_ref(), plan);
        if before.is_none() {
            tally.created += 1;
        } else if after == before {
            tally.unchanged += 1;
        } else {
            tally.updated += 1;
        }
    }
}

fn plan_each(
    planning: &Planning,
    subjects: &[Subject],
    intents: Vec<Result<Intent>>,
    writes: &[EntryWrite],
) -> Vec<Result<Plan>> {
    let mut plans = Vec::new();
    for ((subject, intent), write) in subjects.iter().zip(intents).zip(writes) {
        checkpoint();
        plans.push(intent.and_then(|intent| planning.plan(subject, &intent, &write.patch)));
    }
    plans
}

fn placed(fault: Fault, places: &dyn Places, index: usize, key: &str) -> Fault {
    let place = places.name(index);
    let message = format!("{place} (`{}`): {}", clip(key, 200), fault.message);
    Fault::new(&fault.code, message).at(places.path(index, fault.path.as_deref()))
}

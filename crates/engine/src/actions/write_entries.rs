//! Creating and patching many entries of one type: all of them, or none.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::fault::{clip, unless_faults};
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault, limits};
use serde::{Deserialize, Serialize};

use super::draft::{Draft, Pending};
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
        let mut draft = self.draft(actor, target).await?;
        let content_type = draft.content_type(slug).await?;
        let tally = draft
            .stage_entries(&content_type, &writes, &Listed, &Progress::default())
            .await?;
        let warnings = draft
            .warnings(&content_type, draft.staged_entries())
            .await?;
        let is_pointless = draft.is_new && draft.changes_nothing();
        let change_set = if is_pointless {
            None
        } else {
            Some(draft.commit().await?.set)
        };
        Ok(WrittenEntries {
            change_set,
            tally,
            warnings,
        })
    }
}

impl Draft {
    /// Stages every write, or gives the faults of all that have any.
    pub(super) async fn stage_entries(
        &mut self,
        content_type: &Arc<ContentType>,
        writes: &[EntryWrite],
        places: &impl Places,
        progress: &Progress,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut faults = Vec::new();
        let mut first_seen: HashMap<EntryId, usize> = HashMap::with_capacity(writes.len());
        let mut done = 0;
        for batch in writes.chunks(BATCH) {
            let ids: Vec<EntryId> = batch
                .iter()
                .map(|write| EntryId::new(&content_type.slug, &normal_key(&write.key)))
                .collect();
            let items: Vec<ItemId> = ids.iter().cloned().map(ItemId::Entry).collect();
            let mut pending = self.pending_on_all(&items).await?;
            for (offset, id) in ids.into_iter().enumerate() {
                let index = done + offset;
                let write = &batch[offset];
                let first = *first_seen.entry(id.clone()).or_insert(index);
                let staged = if first == index {
                    let pending = pending.remove(&ItemId::Entry(id.clone()));
                    self.stage_entry(content_type, id, pending, write, &mut tally)
                        .await
                } else {
                    let place = places.name(first);
                    let message = format!("The same key is at {place}. Keep one of the two.");
                    Err(Fault::of(Code::ItemDuplicate, message).at("key").into())
                };
                match staged {
                    Ok(()) => {}
                    Err(Error::Refused(found)) => {
                        for fault in found {
                            faults.push(placed(fault, places, index, &write.key));
                        }
                    }
                    Err(error) => return Err(error),
                }
            }
            if tally.created + tally.updated > limits::OPERATIONS_PER_SET {
                let limit = limits::OPERATIONS_PER_SET;
                let message = format!("A set holds {limit} operations at most. Use several sets.");
                return refuse(Code::LimitExceeded, message);
            }
            done += batch.len();
            progress.reach(done);
            tokio::task::yield_now().await;
        }
        Ok(unless_faults(tally, faults)?)
    }

    async fn stage_entry(
        &mut self,
        content_type: &Arc<ContentType>,
        id: EntryId,
        pending: Option<Pending>,
        write: &EntryWrite,
        tally: &mut Tally,
    ) -> Result<()> {
        let planner = self.planner(content_type, &id, pending.as_ref());
        let before = planner.standing().map(|version| version.number);
        let plan = self
            .plan(content_type, &id, pending.as_ref(), write)
            .await?;
        let after = self.stage_plan(ItemId::Entry(id), pending.as_ref(), plan);
        if before.is_none() {
            tally.created += 1;
        } else if after == before {
            tally.unchanged += 1;
        } else {
            tally.updated += 1;
        }
        Ok(())
    }
}

fn placed(fault: Fault, places: &impl Places, index: usize, key: &str) -> Fault {
    let place = places.name(index);
    let message = format!("{place} (`{}`): {}", clip(key, 200), fault.message);
    Fault::new(&fault.code, message).at(places.path(index, fault.path.as_deref()))
}

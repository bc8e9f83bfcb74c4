//! Plans a rewrite of many entries away from the async workers, and then stages it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use fluentcms_core::entry::{Entry, EntryDoc, Patch, Stamp, Writing};
use fluentcms_core::fault::clip;
use fluentcms_core::item::{Doc, EntryId, ItemId};
use fluentcms_core::merge::{Plan, Planner};
use fluentcms_core::proposal::Operation;
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault, limits};
use fluentcms_store::Db;
use sha2::{Digest, Sha256};

use super::super::draft::Draft;
use super::repeats::EarlierRuns;
use super::{Mode, Rewritten};
use crate::{Actor, ChangeSet, Engine, Error, Result, View};

const FAILURES_EXPLAINED: usize = 10;
const FAILURES_NAMED: usize = 40;
/// The set's checks read them all. Reading them twice would double the time of a large call.
const ENTRIES_WARNED_OF: usize = 200;

pub(super) struct Batch {
    /// The site as the set would leave it so far, and as the writer may see that.
    pub view: View,
    pub published: Arc<Snapshot>,
    /// A type that this same write revises.
    pub revised: Option<Arc<ContentType>>,
    pending: HashMap<ItemId, Operation>,
    writing: Writing,
    stamp: Stamp,
    earlier: EarlierRuns,
    planned: Planned,
    bytes: usize,
    fingerprint: Sha256,
    faults: Vec<Fault>,
    failed: Vec<EntryId>,
}

/// The operations that a rewrite would stage.
#[derive(Default)]
pub(crate) struct Planned {
    pub plans: BTreeMap<EntryId, Plan>,
    pub rewritten: Rewritten,
}

/// What a batch takes from its draft, which can then let the lock go.
pub(super) struct Outline {
    engine: Engine,
    actor: Actor,
    set: ChangeSet,
    published: Arc<Snapshot>,
    writing: Writing,
    stamp: Stamp,
}

impl Outline {
    pub async fn batch(self, db: &mut Db, earlier: EarlierRuns) -> Result<Batch> {
        let engine = &self.engine;
        let site = self.published.clone();
        let (mut view, pending) = engine
            .view_and_operations(db, &self.actor, &self.set, site)
            .await?;
        view.site = engine.for_editing(view.site)?;
        Ok(Batch {
            view,
            published: self.published,
            revised: None,
            pending,
            writing: self.writing,
            stamp: self.stamp,
            earlier,
            planned: Planned::default(),
            bytes: 0,
            fingerprint: Sha256::new(),
            faults: Vec::new(),
            failed: Vec::new(),
        })
    }
}

impl Draft {
    pub(super) fn outline(&self) -> Outline {
        let mut writing = self.writing.clone();
        writing.is_mechanical = true;
        Outline {
            engine: self.writer.engine.clone(),
            actor: self.actor.clone(),
            set: self.set.clone(),
            published: self.site.clone(),
            writing,
            stamp: self.stamp(),
        }
    }

    pub(super) async fn batch(&mut self, earlier: EarlierRuns) -> Result<Batch> {
        self.outline().batch(&mut self.writer.tx, earlier).await
    }

    pub(crate) async fn stage_plans(&mut self, plans: BTreeMap<EntryId, Plan>) -> Result<()> {
        let items: Vec<ItemId> = plans.keys().cloned().map(ItemId::Entry).collect();
        let pending = self.pending_on_all(&items).await?;
        for (item, plan) in items.into_iter().zip(plans.into_values()) {
            let pending = pending.get(&item);
            self.stage_plan(item, pending, plan);
        }
        Ok(())
    }

    /// Stages the plans, and stores them unless it is a dry run.
    pub(super) async fn carry_out(mut self, planned: Planned, mode: Mode) -> Result<Rewritten> {
        let mut rewritten = planned.rewritten;
        rewritten.warned_of = (rewritten.updated > ENTRIES_WARNED_OF).then_some(ENTRIES_WARNED_OF);
        let mut by_type: BTreeMap<Arc<str>, Vec<(EntryId, Doc)>> = BTreeMap::new();
        for (id, plan) in planned.plans.iter().take(ENTRIES_WARNED_OF) {
            let docs = by_type.entry(id.content_type.clone()).or_default();
            docs.push((id.clone(), Doc::Entry(plan.doc.clone())));
        }
        let mut warnings = self.warnings();
        for (slug, docs) in by_type {
            let content_type = self.type_or_media(&slug).await?;
            warnings.add(&content_type, docs);
        }
        self.stage_plans(planned.plans).await?;
        rewritten.change_set = self.conclude(mode).await?;
        rewritten.warnings.extend(warnings.find().await);
        Ok(rewritten)
    }
}

impl Batch {
    /// Whether the same call has left these fields of the entry as they stand. If so, the
    /// entry is counted.
    pub fn is_repeat(&mut self, entry: &Entry, names: &[String]) -> bool {
        let item = ItemId::Entry(entry.id.clone());
        let content_type = &entry.content_type;
        let is_repeat = doc_of(entry)
            .is_some_and(|standing| self.earlier.gave(&item, standing, content_type, names));
        if is_repeat {
            self.planned.rewritten.repeated += 1;
            self.leave_alone();
        }
        is_repeat
    }

    pub fn leave_alone(&mut self) {
        self.planned.rewritten.unchanged += 1;
    }

    /// Plans one of the view's entries, or notes why it fails. An `Err` ends the whole call.
    pub fn rewrite(
        &mut self,
        entry: &Entry,
        patch: std::result::Result<Patch, Vec<Fault>>,
    ) -> Result<()> {
        self.rewrite_and(entry, patch, &mut |_| Ok(()))
    }

    /// The same, with `more` done to the patched version.
    pub fn rewrite_and(
        &mut self,
        entry: &Entry,
        patch: std::result::Result<Patch, Vec<Fault>>,
        more: &mut dyn FnMut(&mut EntryDoc) -> std::result::Result<(), Vec<Fault>>,
    ) -> Result<()> {
        let patch = match patch {
            Ok(patch) => patch,
            Err(faults) if faults.iter().any(|fault| fault.is(Code::LimitExceeded)) => {
                let faults = faults.into_iter().map(|fault| about(&entry.id, fault));
                return Err(Error::Refused(faults.collect()));
            }
            Err(faults) => {
                self.fail(&entry.id, faults);
                return Ok(());
            }
        };
        let written = serde_json::to_vec(&(entry.id.to_string(), &patch.values, &patch.facts))?;
        self.spend(written.len())?;
        let planned = self.plan(entry, &patch).and_then(|mut plan| {
            more(Arc::make_mut(&mut plan.doc))?;
            Ok(plan)
        });
        match planned {
            Ok(plan) if doc_of(entry) == Some(&plan.doc) => self.leave_alone(),
            Ok(plan) => {
                self.fingerprint.update(&written);
                self.keep(entry, plan);
            }
            Err(faults) => self.fail(&entry.id, faults),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Planned> {
        if self.failed.is_empty() {
            self.planned.rewritten.fingerprint = hex::encode(self.fingerprint.finalize());
            return Ok(self.planned);
        }
        if let Some(unexplained) = self.failed.get(FAILURES_EXPLAINED..)
            && !unexplained.is_empty()
        {
            let named = unexplained.iter().take(FAILURES_NAMED);
            let named: Vec<String> = named.map(EntryId::to_string).collect();
            let message = format!(
                "{} entries fail in all, so nothing is stored. The next are: {}.",
                self.failed.len(),
                named.join(", ")
            );
            self.faults.push(Fault::of(Code::ErrorsOmitted, message));
        }
        Err(self.faults.into())
    }

    fn plan(&self, entry: &Entry, patch: &Patch) -> std::result::Result<Plan, Vec<Fault>> {
        let id = &entry.id;
        let standing = self.view.whole.content_type(&id.content_type);
        let content_type = self
            .revised
            .as_ref()
            .or(standing)
            .unwrap_or(&entry.content_type);
        let operation = self.pending.get(&ItemId::Entry(id.clone()));
        let planner = Planner::new(
            &self.published,
            content_type,
            id,
            operation,
            &self.view.scope,
        )
        .writing(&self.writing);
        planner.update(&planner.seen_as_it_stands(), patch, &self.stamp)
    }

    fn keep(&mut self, entry: &Entry, plan: Plan) {
        let content_type = self.revised.as_ref().unwrap_or(&entry.content_type);
        self.planned.rewritten.count(entry, content_type, &plan.doc);
        self.planned.plans.insert(entry.id.clone(), plan);
    }

    fn fail(&mut self, id: &EntryId, faults: Vec<Fault>) {
        if self.failed.len() < FAILURES_EXPLAINED {
            let first = faults.into_iter().take(3);
            self.faults.extend(first.map(|fault| about(id, fault)));
        }
        self.failed.push(id.clone());
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > limits::REWRITTEN_BYTES {
            let message = "One call may write 200 MB of values at most. Choose fewer entries.";
            return Err(Fault::of(Code::LimitExceeded, message).into());
        }
        Ok(())
    }
}

pub(super) fn doc_of(entry: &Entry) -> Option<&EntryDoc> {
    entry.published.version.entry().map(Arc::as_ref)
}

fn about(id: &EntryId, mut fault: Fault) -> Fault {
    fault.message = format!("`{}`: {}", clip(&id.to_string(), 300), fault.message);
    fault
}

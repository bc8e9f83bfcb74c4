//! Lays a stored set over the site, and remembers the last few results.

use std::sync::Arc;
use std::time::Instant;

use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::proposal::{Operation, Proposal};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::{Db, LoadedOperation};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::memo::{Built, Memo};
use crate::turns::Lane;
use crate::{ChangeSet, Engine, Result, compute};

/// The operations of a larger set take enough memory that it waits before it loads them.
const SMALL_SET: usize = 1_000;

/// All that a proposal follows from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Footing {
    set_id: String,
    era: u64,
    edits: i64,
    revision: i64,
}

#[derive(Default)]
pub(crate) struct Proposals {
    /// The latest of each set.
    latest: Memo<Footing, Arc<Proposal>>,
    large_builds: Lane,
}

impl Proposals {
    pub fn forget_idle(&self, live: &Snapshot, now: Instant) {
        self.latest.forget_idle(live, now);
    }
}

impl Engine {
    /// What the set would do to the site now or, once it is published, what it did.
    pub(crate) fn proposal<'a>(
        &'a self,
        db: &'a mut Db,
        set: &'a ChangeSet,
    ) -> BoxFuture<'a, Result<Arc<Proposal>>> {
        self.find_proposal(db, set).boxed()
    }

    async fn find_proposal(&self, db: &mut Db, set: &ChangeSet) -> Result<Arc<Proposal>> {
        let era_before = self.0.live.era();
        let mut site = self.catch_up(db).await?;
        let revision = set
            .revision
            .map_or(site.revision, |published| published - 1);
        let footing = Footing {
            set_id: set.id.clone(),
            era: self.0.live.era(),
            edits: set.edits,
            revision,
        };
        let proposals = &self.0.proposals;
        let is_large = set.operation_count > SMALL_SET;
        let mut is_sound = true;
        let build = async {
            // First, so that a large one is not held beside its successor.
            proposals.latest.forget(|other| other.set_id == set.id);
            if revision != site.revision {
                site = self.rewind(db, site, revision).await?;
            }
            let proposal = self.laid_over(db, set, site).await?;
            // Without the lock, an edit may have landed between reading the set and reading its
            // operations.
            is_sound =
                footing.era == era_before && ChangeSet::load(db, &set.id).await?.edits == set.edits;
            Ok(Built {
                site: proposal.before.clone(),
                entries: own_entries(&proposal),
                value: proposal,
            })
        };
        let lane = is_large.then_some(&proposals.large_builds);
        let proposal = proposals.latest.get_or_build(&footing, lane, build).await?;
        if !is_sound {
            proposals.latest.forget(|other| *other == footing);
        }
        Ok(proposal)
    }

    pub(crate) async fn laid_over(
        &self,
        db: &mut Db,
        set: &ChangeSet,
        site: Arc<Snapshot>,
    ) -> Result<Arc<Proposal>> {
        let rows = db.operations(&set.id).await?;
        self.lay(db, set, rows, site).await
    }

    /// The set as it would be with these operations.
    pub(crate) async fn lay(
        &self,
        db: &mut Db,
        set: &ChangeSet,
        rows: Vec<LoadedOperation>,
        site: Arc<Snapshot>,
    ) -> Result<Arc<Proposal>> {
        let notes = self
            .notes(db, rows.iter().map(|loaded| &loaded.row).collect())
            .await?;
        let engine = self.clone();
        let is_revert = set.reverts.is_some();
        compute(move || {
            let mut operations = Vec::with_capacity(rows.len());
            for row in rows {
                checkpoint();
                operations.push(engine.operation(row)?);
            }
            Ok(Arc::new(Proposal::with_notes(
                site, operations, notes, is_revert,
            )))
        })
        .await?
    }

    pub(crate) fn operation(&self, loaded: LoadedOperation) -> Result<Operation> {
        let item = loaded.row.item.parse()?;
        Ok(Operation {
            base: self.decode(&item, loaded.base)?,
            proposed: self.decode(&item, loaded.proposed)?,
            ai_involved: loaded.row.ai_involved,
            item,
        })
    }
}

/// Those that it writes, and those that it reads again under a new schema or new settings.
pub(crate) fn own_entries(proposal: &Proposal) -> usize {
    let mut count = proposal.effects.len();
    for slug in proposal.revised_types() {
        if let Some(collection) = proposal.after.collection(&slug) {
            count += collection.entry_count();
        }
    }
    count
}

//! Lays a stored set over the site, and remembers the last few results.

use std::sync::Arc;

use fluentcms_core::proposal::{Operation, Proposal};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::{Db, LoadedOperation};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::cache::{Cache, Weighed};
use crate::{ChangeSet, Engine, Result, compute};

/// With a set's id, this fixes its proposal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Footing {
    era: u64,
    edits: i64,
    revision: i64,
}

/// The latest of each set, by its id.
pub(crate) type Proposals = Cache<String, (Footing, Arc<Proposal>)>;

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
            era: self.0.live.era(),
            edits: set.edits,
            revision,
        };
        if let Some(known) = self.0.proposals.get(&set.id)
            && let (its_footing, proposal) = known.value
            && its_footing == footing
        {
            return Ok(proposal);
        }
        if revision != site.revision {
            site = self.rewind(db, site, revision).await?;
        }
        let proposal = self.laid_over(db, set, site).await?;
        // Without the lock, an edit may have landed between reading the set and reading its
        // operations.
        if footing.era == era_before && ChangeSet::load(db, &set.id).await?.edits == set.edits {
            let weighed = Weighed {
                value: (footing, proposal.clone()),
                entries: own_entries(&proposal),
            };
            self.0.proposals.insert(set.id.clone(), weighed);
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

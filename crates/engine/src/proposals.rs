//! Lays a stored set over the site, and remembers the last few results.

use std::collections::VecDeque;
use std::sync::Arc;

use fluentcms_core::proposal::{Operation, Proposal};
use fluentcms_store::{Db, LoadedOperation};
use parking_lot::Mutex;

use crate::{ChangeSet, Engine, Result, compute};

const REMEMBERED: usize = 4;

/// A set, its count of edits, and the revision beneath it. Together they fix the result.
type Key = (String, i64, i64);

#[derive(Default)]
pub(crate) struct Memo(Mutex<VecDeque<(Key, Arc<Proposal>)>>);

impl Engine {
    /// What the set would do to the site now or, once it is published, what it did.
    pub(crate) async fn proposal(&self, db: &mut Db, set: &ChangeSet) -> Result<Arc<Proposal>> {
        let mut site = self.catch_up(db).await?;
        let revision = set
            .revision
            .map_or(site.revision, |published| published - 1);
        let key = (set.id.clone(), set.edits, revision);
        if let Some((_, known)) = self
            .0
            .proposals
            .0
            .lock()
            .iter()
            .find(|(each, _)| *each == key)
        {
            return Ok(known.clone());
        }
        if revision != site.revision {
            site = self.rewind(db, site, revision).await?;
        }
        let (rows, engine) = (db.operations(&set.id).await?, self.clone());
        let is_revert = set.reverts.is_some();
        let proposal = compute(move || -> Result<_> {
            let operations = rows
                .into_iter()
                .map(|row| engine.operation(row))
                .collect::<Result<_>>()?;
            Ok(Arc::new(Proposal::new(site, operations, is_revert)))
        });
        let proposal = proposal.await??;
        // Without the lock, an edit may have landed between reading the set and reading its operations.
        if ChangeSet::load(db, &set.id).await?.edits == set.edits {
            let mut memo = self.0.proposals.0.lock();
            memo.retain(|((id, ..), _)| *id != set.id);
            memo.truncate(REMEMBERED - 1);
            memo.push_front((key, proposal.clone()));
        }
        Ok(proposal)
    }

    pub(crate) fn operation(
        &self,
        LoadedOperation {
            row,
            base,
            proposed,
        }: LoadedOperation,
    ) -> Result<Operation> {
        let item = row.item.parse()?;
        let (base, proposed) = (self.decode(&item, base)?, self.decode(&item, proposed)?);
        Ok(Operation {
            item,
            base,
            proposed,
            ai_involved: row.ai_involved,
        })
    }
}

//! Plans a rewrite while others have the site's lock.
//!
//! A plan names the versions that it builds on, so a publish meanwhile is merged with it as a
//! later one would be. Only another write to its own set makes it worthless.

use std::sync::Arc;

use super::super::draft::Draft;
use super::batch::Batch;
use super::repeats::EarlierRuns;
use super::{Mode, Planned, Rewritten};
use crate::{Actor, Engine, Result, Target, compute};

pub(super) trait Rewrite: Send + Sync + 'static {
    /// What planning needs from the draft, besides the batch.
    type Context: Send;
    /// What it finds on the way.
    type Found: Send;

    /// Refuses what the writer may not do, and notes the run in the set.
    fn begin(
        &self,
        draft: &mut Draft,
    ) -> impl Future<Output = Result<(EarlierRuns, Self::Context)>> + Send;

    fn plan(&self, batch: Batch, context: Self::Context) -> Result<(Planned, Self::Found)>;
}

impl Engine {
    pub(super) async fn rewrite<R: Rewrite>(
        &self,
        actor: &Actor,
        target: &Target,
        rewrite: R,
        mode: Mode,
    ) -> Result<(Rewritten, R::Found)> {
        let rewrite = Arc::new(rewrite);
        let mut draft = self.draft(actor, target).await?;
        let (earlier, context) = rewrite.begin(&mut draft).await?;
        let batch = draft.batch(earlier).await?;
        let footing = self.footing_of(&draft);
        drop(draft);
        let planning = rewrite.clone();
        let mut outcome = compute(move || planning.plan(batch, context)).await??;

        let mut draft = self.draft(actor, target).await?;
        let (earlier, context) = rewrite.begin(&mut draft).await?;
        if self.footing_of(&draft) != footing {
            let batch = draft.batch(earlier).await?;
            outcome = compute(move || rewrite.plan(batch, context)).await??;
        }
        let (planned, found) = outcome;
        Ok((draft.carry_out(planned, mode).await?, found))
    }

    /// The era and, unless the write opens it, the set with its count of edits.
    fn footing_of(&self, draft: &Draft) -> (u64, Option<(String, i64)>) {
        let set = (!draft.is_new).then(|| (draft.set.id.clone(), draft.set.edits));
        (self.0.live.era(), set)
    }
}

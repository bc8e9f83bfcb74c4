//! Plans a rewrite while others have the site's lock.
//!
//! A plan names the versions that it builds on, so a publish meanwhile is merged with it as a
//! later one would be. If its [`Footing`] has changed, it is made again.

use std::sync::Arc;

use fluentcms_core::locale::Locales;
use fluentcms_core::scope::Scope;

use super::super::draft::{Attempts, Draft, Next};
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

/// What a plan rests on, besides the versions of entries.
#[derive(PartialEq)]
struct Footing {
    era: u64,
    /// With its count of edits. Absent for a set that this write opens.
    set: Option<(String, i64)>,
    sources: Vec<String>,
    scope: Scope,
    locales: Arc<Locales>,
    /// The published version of each.
    types: Vec<(Arc<str>, i64)>,
}

impl Engine {
    pub(super) async fn rewrite<R: Rewrite>(
        &self,
        actor: &Actor,
        target: &Target,
        rewrite: R,
        mode: Mode,
    ) -> Result<(Rewritten, R::Found)> {
        // Rewrites of one set would overtake one another.
        let _turn = self.0.rewrites.enter().await?;
        let rewrite = Arc::new(rewrite);
        let mut attempts = Attempts::new();
        loop {
            let mut draft = self.draft(actor, target).await?;
            attempts.open_as_at_first(&mut draft);
            let (earlier, context) = rewrite.begin(&mut draft).await?;
            let footing = self.footing_of(&draft);
            let rewrite = rewrite.clone();
            let (planned, found) = match attempts.next(&footing) {
                Next::Use(outcome) => outcome,
                Next::PlanUnderLock => {
                    let batch = draft.batch(earlier).await?;
                    compute(move || rewrite.plan(batch, context)).await??
                }
                Next::PlanUnlocked => {
                    let outline = draft.outline();
                    drop(draft);
                    let batch = outline
                        .batch(&mut self.0.store.read().await?, earlier)
                        .await?;
                    let outcome = compute(move || rewrite.plan(batch, context)).await??;
                    attempts.keep(footing, outcome);
                    continue;
                }
            };
            return Ok((draft.carry_out(planned, mode).await?, found));
        }
    }

    fn footing_of(&self, draft: &Draft) -> Footing {
        let mut types = Vec::new();
        for collection in draft.site.collections() {
            let slug = collection.content_type.slug.clone();
            types.push((slug, collection.published.version.number));
        }
        Footing {
            era: self.0.live.era(),
            set: (!draft.is_new).then(|| (draft.set.id.clone(), draft.set.edits)),
            sources: draft.set.sources.clone(),
            scope: draft.actor.scope().clone(),
            locales: draft.writing.locales.clone(),
            types,
        }
    }
}

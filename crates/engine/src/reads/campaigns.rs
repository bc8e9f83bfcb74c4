//! The campaigns that are running, and the sets that end or undo another.

use fluentcms_core::state::State;

use crate::jobs::JobKind;
use crate::{Actor, ChangeSet, Engine, Result};

impl Engine {
    /// The published sets that have an end, the soonest first.
    pub async fn running_campaigns(&self, actor: &Actor) -> Result<Vec<ChangeSet>> {
        let mut db = self.0.store.read().await?;
        let mut running = Vec::new();
        for job in db.unfinished_jobs(JobKind::Schedule.name()).await? {
            let set = ChangeSet::load(&mut db, &job.change_set_id).await?;
            if set.state == State::Published && set.until().is_some() {
                running.push(set.shown_to(actor));
            }
        }
        running.sort_by_key(ChangeSet::until);
        Ok(running)
    }

    /// The latest set opened to undo this one, if that is its end as a campaign.
    pub async fn ending_of(&self, actor: &Actor, set: &ChangeSet) -> Result<Option<ChangeSet>> {
        Ok(self
            .undoing_of(actor, set)
            .await?
            .filter(ChangeSet::is_ending))
    }

    /// The latest set opened to undo this one, whatever has become of it.
    pub async fn undoing_of(&self, actor: &Actor, set: &ChangeSet) -> Result<Option<ChangeSet>> {
        let Some(id) = &set.undone_by else {
            return Ok(None);
        };
        Ok(Some(self.change_set(actor, id).await?))
    }
}

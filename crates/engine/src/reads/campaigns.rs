//! The campaigns that are running, and the ends that could not go live by themselves.

use fluentcms_core::state::State;
use fluentcms_store::SetFilter;

use crate::jobs::JobKind;
use crate::{Actor, ActorRef, ChangeSet, Engine, Result};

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

    /// The sets that end a campaign and are not decided yet, newest first.
    pub async fn waiting_ends(&self, actor: &Actor) -> Result<Vec<ChangeSet>> {
        let server = ActorRef::campaign();
        let filter = SetFilter {
            states: State::UNDECIDED.map(State::name).into(),
            initiator_id: Some(&server.id),
            created_since: None,
        };
        let mut db = self.0.store.read().await?;
        let mut waiting = Vec::new();
        for row in db.change_sets(&filter, i64::MAX, i64::MAX).await? {
            waiting.push(ChangeSet::from_row(&row)?.shown_to(actor));
        }
        waiting.retain(ChangeSet::is_ending);
        Ok(waiting)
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
        let mut db = self.0.store.read().await?;
        Ok(Some(ChangeSet::load(&mut db, id).await?.shown_to(actor)))
    }
}

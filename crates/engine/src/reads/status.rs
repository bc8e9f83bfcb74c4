//! How much work is waiting, for those who watch a server.

use fluentcms_core::state::State;
use fluentcms_store::SetFilter;

use crate::{Engine, Result, now};

pub struct Backlog {
    pub sets_awaiting_review: i64,
    pub jobs_due: i64,
}

impl Engine {
    /// Whether another process holds the site's lock and is not getting on, so that writes wait.
    pub async fn writes_are_stalled(&self) -> Result<bool> {
        Ok(self.0.store.is_stalled().await?)
    }

    pub async fn backlog(&self) -> Result<Backlog> {
        let mut db = self.0.store.read().await?;
        let waiting = SetFilter {
            states: vec![State::AwaitingReview.name()],
            ..SetFilter::default()
        };
        Ok(Backlog {
            sets_awaiting_review: db.count_change_sets(&waiting).await?,
            jobs_due: db.count_due_jobs(now().as_microsecond()).await?,
        })
    }
}

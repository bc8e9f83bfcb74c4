//! Learns what other processes do, with one statement at a time: publishes, tokens and jobs.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Notify;

use crate::{Engine, Result, now};

/// A publish reaches every server within this time.
pub(crate) const PROPAGATION: Duration = Duration::from_millis(250);
/// The database's signal brings a poll forward. This keeps the promise above without one, at under
/// five statements a second.
const POLL: Duration = Duration::from_millis(225);

impl Engine {
    /// Follows other processes' publishes for as long as it is polled.
    pub async fn follow(&self) {
        while self.published().await.is_err() {
            tokio::time::sleep(POLL).await;
        }
        self.keep_watch().await;
    }

    /// However many callers there are, one of them does it.
    pub(crate) fn keep_watch(&self) -> BoxFuture<'_, ()> {
        async move {
            let _watching = self.0.watching.lock().await;
            let signal = Notify::new();
            tokio::join!(
                self.0.store.watch(&signal),
                self.poll_when(&signal),
                self.sweep_memos()
            );
        }
        .boxed()
    }

    async fn poll_when(&self, signal: &Notify) {
        let mut tokens_as_of = None;
        let mut was_failing = false;
        loop {
            let next = tokio::time::Instant::now() + POLL;
            let outcome = self.poll(&mut tokens_as_of).await;
            if let Err(error) = &outcome
                && !was_failing
            {
                tracing::warn!("serving the last revision loaded, since {error}");
            }
            was_failing = outcome.is_err();
            tokio::time::timeout_at(next, signal.notified()).await.ok();
        }
    }

    /// `tokens_as_of` is the hash of the last audit event when the tokens were read.
    async fn poll(&self, tokens_as_of: &mut Option<String>) -> Result<()> {
        let mut db = self.0.store.read_urgently().await?;
        let asked_at = Instant::now();
        let known = self.0.live.known();
        let head = db.head(known.landmark_event()).await?;
        if let Some(due_at) = head.next_job_at
            && due_at <= now().as_microsecond()
        {
            self.0.jobs.wake();
        }
        // A process that has not needed the site yet is not made to load it.
        if self.snapshot().is_some() && self.0.live.confirm(&known, &head, asked_at).is_none() {
            self.catch_up(&mut self.0.store.read().await?).await?;
        }
        if *tokens_as_of != head.event_hash {
            self.refresh_tokens(&mut db).await?;
            *tokens_as_of = head.event_hash;
        }
        Ok(())
    }
}

//! Keeps this process's snapshot in step with the database, also when that goes back in time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::{Db, Head};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;

use crate::memo::free_aside;
use crate::{Engine, Result, compute_at_once, former_paths};

/// Tool calls that come this close together share one look at the database.
const FRESH_FOR: Duration = Duration::from_millis(2);
const LOAD_AWAITED_FOR: Duration = Duration::from_secs(1);

/// A committed audit event. Its hash covers all that happened before it, so a database that has it
/// has the same history up to there.
#[derive(Clone, Default)]
pub(crate) struct Landmark {
    pub event: i64,
    pub hash: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Known {
    snapshot: Option<Arc<Snapshot>>,
    /// At or after the snapshot's publish.
    landmark: Landmark,
    checked_at: Option<Instant>,
    /// Counts the times that the database has gone back. Revisions repeat from one era to the next.
    era: u64,
}

impl Known {
    pub fn landmark_event(&self) -> i64 {
        self.landmark.event
    }

    /// The snapshot, if the database at `head` still has the history that led to it.
    fn still_good(&self, head: &Head) -> Option<&Arc<Snapshot>> {
        let snapshot = self.snapshot.as_ref()?;
        if head.earlier_hash != self.landmark.hash || head.revision < snapshot.revision {
            return None;
        }
        Some(snapshot)
    }

    fn has(&self, snapshot: &Snapshot) -> bool {
        self.snapshot
            .as_ref()
            .is_some_and(|own| own.serial() == snapshot.serial())
    }

    fn advance(&mut self, head: &Head) {
        if !head.is_uncommitted && head.event > self.landmark.event {
            self.landmark = Landmark {
                event: head.event,
                hash: head.event_hash.clone(),
            };
        }
    }
}

#[derive(Default)]
pub(crate) struct Live {
    /// The snapshot of `known`, for readers that must not wait even for a mutex.
    snapshot: ArcSwapOption<Snapshot>,
    known: Mutex<Known>,
    loading: tokio::sync::Mutex<()>,
}

impl Live {
    /// Read it before asking the database, which then cannot seem to be behind it.
    pub fn known(&self) -> Known {
        self.known.lock().clone()
    }

    /// For the key of whatever is remembered by a revision or a set's id.
    pub fn era(&self) -> u64 {
        self.known.lock().era
    }

    /// Installs what this process has published on top of `before`, unless it has moved on already.
    pub fn install(&self, before: &Snapshot, after: Arc<Snapshot>, landmark: Landmark) {
        let mut known = self.known.lock();
        if known.has(before) {
            self.serve(after.clone());
            known.snapshot = Some(after);
            known.landmark = landmark;
        }
    }

    /// The known snapshot, if it is the one at `head`.
    pub fn confirm(
        &self,
        asked_with: &Known,
        head: &Head,
        asked_at: Instant,
    ) -> Option<Arc<Snapshot>> {
        let snapshot = asked_with.still_good(head)?;
        if snapshot.revision != head.revision {
            return None;
        }
        let mut known = self.known.lock();
        if known.has(snapshot) {
            known.advance(head);
            known.checked_at = Some(asked_at);
        }
        Some(snapshot.clone())
    }

    fn serve(&self, site: Arc<Snapshot>) {
        free_aside(self.snapshot.swap(Some(site)));
    }

    fn move_forward(&self, loaded: Arc<Snapshot>, head: &Head) -> Arc<Snapshot> {
        let mut known = self.known.lock();
        // This process may have published meanwhile.
        if let Some(own) = &known.snapshot
            && own.revision >= loaded.revision
        {
            return own.clone();
        }
        self.serve(loaded.clone());
        known.snapshot = Some(loaded.clone());
        known.advance(head);
        loaded
    }

    fn start_afresh(&self, loaded: Arc<Snapshot>, head: &Head) {
        let mut known = self.known.lock();
        self.serve(loaded.clone());
        let went_back = known.snapshot.is_some();
        *known = Known {
            snapshot: Some(loaded),
            era: known.era + u64::from(went_back),
            ..Known::default()
        };
        known.advance(head);
    }
}

impl Engine {
    /// The newest snapshot that this process holds, if it has loaded one. It never waits.
    pub fn snapshot(&self) -> Option<Arc<Snapshot>> {
        self.0.live.snapshot.load_full()
    }

    /// The site as it is published now.
    pub async fn published(&self) -> Result<Arc<Snapshot>> {
        if let Some(snapshot) = self.fresh_snapshot() {
            return Ok(snapshot);
        }
        self.catch_up(&mut self.0.store.read().await?).await
    }

    fn fresh_snapshot(&self) -> Option<Arc<Snapshot>> {
        let checked_at = self.0.live.known.lock().checked_at?;
        self.snapshot().filter(|_| checked_at.elapsed() < FRESH_FOR)
    }

    /// The revision that this process serves, provided that the database answers. It waits for no
    /// other reader, and only briefly for a publish to be loaded.
    pub async fn served_revision(&self) -> Result<i64> {
        if let Some(snapshot) = self.fresh_snapshot() {
            return Ok(snapshot.revision);
        }
        let asked_at = Instant::now();
        let known = self.0.live.known();
        let mut db = self.0.store.read_urgently().await?;
        let head = db.head(known.landmark.event).await?;
        if self.0.live.confirm(&known, &head, asked_at).is_none() {
            // In a task, so that giving up on it does not end the load.
            let engine = self.clone();
            let loading = tokio::spawn(async move { engine.published().await });
            if let Ok(loaded) = tokio::time::timeout(LOAD_AWAITED_FOR, loading).await {
                loaded??;
            }
        }
        Ok(self.snapshot().map_or(0, |site| site.revision))
    }

    /// A transaction must not call this once it has published.
    pub(crate) fn catch_up<'a>(&'a self, db: &'a mut Db) -> BoxFuture<'a, Result<Arc<Snapshot>>> {
        async move {
            let live = &self.0.live;
            let asked_at = Instant::now();
            let known = live.known();
            let head = db.head(known.landmark.event).await?;
            if let Some(snapshot) = live.confirm(&known, &head, asked_at) {
                return Ok(snapshot);
            }
            let _loading = live.loading.lock().await;
            self.load_what_is_new(db).await
        }
        .boxed()
    }

    async fn load_what_is_new(&self, db: &mut Db) -> Result<Arc<Snapshot>> {
        let live = &self.0.live;
        let known = live.known();
        let head = db.head(known.landmark.event).await?;
        if let Some(old) = known.still_good(&head) {
            let loaded = self.advanced(db, old.clone(), head.revision).await?;
            return Ok(live.move_forward(loaded, &head));
        }
        if let Some(old) = &known.snapshot {
            tracing::warn!(
                "the database has gone back in time, from revision {} to another history at {}; \
                 loading the site again",
                old.revision,
                head.revision
            );
        }
        let loaded = self.load_site(db, head.revision).await?;
        // What was read may be of a later revision, and then the publishes in between put it right.
        let later = db.head(head.event).await?;
        let head = if later.earlier_hash == head.event_hash {
            later
        } else {
            head
        };
        let loaded = self.advanced(db, loaded, head.revision).await?;
        live.start_afresh(loaded.clone(), &head);
        Ok(loaded)
    }

    async fn load_site(&self, db: &mut Db, revision: i64) -> Result<Arc<Snapshot>> {
        let updates = self.live_updates(db).await?;
        let paths = former_paths::between(db, 0, revision).await?;
        let empty = Snapshot::empty(&self.settings().public_url);
        compute_at_once(move || Arc::new(empty.with(revision, updates).with_former_paths(paths)))
            .await
    }

    async fn advanced(
        &self,
        db: &mut Db,
        old: Arc<Snapshot>,
        revision: i64,
    ) -> Result<Arc<Snapshot>> {
        if revision == old.revision {
            return Ok(old);
        }
        let updates = self.updates_between(db, old.revision, revision).await?;
        let paths = former_paths::between(db, old.revision, revision).await?;
        compute_at_once(move || Arc::new(old.with(revision, updates).with_former_paths(paths)))
            .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Otherwise a command would work out its first proposal twice.
    #[test]
    fn the_first_load_begins_no_new_era() {
        let live = Live::default();
        let head = Head {
            revision: 0,
            event: 0,
            event_hash: None,
            earlier_hash: None,
            is_uncommitted: false,
            next_job_at: None,
        };
        let site = Arc::new(Snapshot::empty("http://localhost"));
        live.start_afresh(site.clone(), &head);
        assert_eq!(live.era(), 0);
        live.start_afresh(site, &head);
        assert_eq!(live.era(), 1);
    }
}

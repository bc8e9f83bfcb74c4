//! Caches of what keeps a snapshot alive. Concurrent requests share a build, and what nobody asks
//! for is forgotten.

use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::snapshot::Snapshot;
use parking_lot::Mutex;
use tokio::runtime::Handle;

use crate::cache::{self, Cache, Weighed};
use crate::turns::{Lane, Precedence, takes_turns};
use crate::{Engine, Result, compute_at_once};

const KEPT_IDLE_FOR: Duration = Duration::from_secs(300);
/// For a value that keeps another copy of much of the site alive.
const HEAVY_KEPT_IDLE_FOR: Duration = Duration::from_secs(10);
const HEAVY_FROM_ENTRIES: usize = 1_000;
const SWEPT_EVERY: Duration = Duration::from_secs(3);

pub(crate) struct Memo<Key, Value>(Cache<Key, Arc<Kept<Value>>>);

/// What a build gives.
pub(crate) struct Built<Value> {
    pub value: Value,
    /// The site that it is made from, and keeps alive.
    pub site: Arc<Snapshot>,
    /// How many entries it holds that nothing else does.
    pub entries: usize,
}

struct Kept<Value> {
    value: Value,
    site: Arc<Snapshot>,
    used_at: Mutex<Instant>,
    /// Dropped last, so that the value is not freed on an async worker.
    _copies: FreedAside<Box<dyn Send + Sync>>,
}

impl<Value: Clone> Kept<Value> {
    fn take_copy(&self) -> Value {
        *self.used_at.lock() = Instant::now();
        self.value.clone()
    }

    fn has_expired(&self, live: &Snapshot, now: Instant) -> bool {
        let idle = now.saturating_duration_since(*self.used_at.lock());
        idle > KEPT_IDLE_FOR
            || (idle > HEAVY_KEPT_IDLE_FOR && self.site.differs_by(HEAVY_FROM_ENTRIES, live))
    }
}

impl<Key: Clone + Eq + Hash, Value: Clone + Send + Sync + 'static> Memo<Key, Value> {
    pub fn get(&self, key: &Key) -> Option<Value> {
        Some(self.0.get(key)?.value.take_copy())
    }

    /// The value, from the one request that builds it. That waits in `lane` first, if there is
    /// one. A task that takes no turns waits for nobody, and builds it alone.
    pub async fn get_or_build(
        &self,
        key: &Key,
        lane: Option<&Lane>,
        build: impl Future<Output = Result<Built<Value>>>,
    ) -> Result<Value> {
        if let Some(known) = self.get(key) {
            return Ok(known);
        }
        if !takes_turns() {
            let built = weighed(build.await?);
            self.0.insert(key.clone(), built.clone());
            return Ok(built.value.take_copy());
        }
        // Before the build is claimed, or others would wait behind this caller's line.
        let _turn = match lane {
            Some(lane) => Some(lane.enter().await?),
            None => None,
        };
        let building = async {
            let _precedence = Precedence::take();
            build.await.map(weighed)
        };
        let built = self.0.get_or_insert_async(key, building).await?;
        Ok(built.value.take_copy())
    }

    pub fn find(&self, is_wanted: impl Fn(&Key) -> bool) -> Option<Value> {
        let (_, found) = self.0.iter().find(|(key, _)| is_wanted(key))?;
        Some(found.value.take_copy())
    }

    pub fn forget(&self, is_unwanted: impl Fn(&Key) -> bool) {
        self.0.retain(|key, _| !is_unwanted(key));
    }

    pub fn forget_idle(&self, live: &Snapshot, now: Instant) {
        for (key, kept) in self.0.iter() {
            if kept.value.has_expired(live, now) {
                self.0.remove(&key);
            }
        }
    }
}

impl<Key: Eq + Hash, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(cache::new())
    }
}

fn weighed<Value: Clone + Send + Sync + 'static>(built: Built<Value>) -> Weighed<Arc<Kept<Value>>> {
    let copies = Box::new((built.value.clone(), built.site.clone()));
    let kept = Kept {
        value: built.value,
        site: built.site,
        used_at: Mutex::new(Instant::now()),
        _copies: FreedAside(Some(copies)),
    };
    Weighed {
        value: Arc::new(kept),
        entries: built.entries,
    }
}

struct FreedAside<T: Send + 'static>(Option<T>);

impl<T: Send + 'static> Drop for FreedAside<T> {
    fn drop(&mut self) {
        free_aside(self.0.take());
    }
}

/// Freeing a large site takes most of a second, so it is left to another thread. That waits for
/// the requests in flight to let go first.
pub(crate) fn free_aside(value: impl Send + 'static) {
    const IN_FLIGHT_FOR: Duration = Duration::from_millis(100);
    if let Ok(runtime) = Handle::try_current() {
        runtime.spawn(async move {
            tokio::time::sleep(IN_FLIGHT_FOR).await;
            tokio::task::spawn_blocking(move || drop(value));
        });
    }
}

impl Engine {
    /// For as long as it is polled.
    pub(crate) async fn sweep_memos(&self) {
        loop {
            tokio::time::sleep(SWEPT_EVERY).await;
            let Some(live) = self.snapshot() else {
                continue;
            };
            let parts = self.0.clone();
            let sweep = move || {
                let now = Instant::now();
                parts.proposals.forget_idle(&live, now);
                parts.masks.forget_idle(&live, now);
                parts.editions.forget_idle(&live, now);
            };
            compute_at_once(sweep).await.ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use futures_util::future::join_all;

    use super::*;
    use crate::Caller;

    fn built(value: usize) -> Result<Built<usize>> {
        Ok(Built {
            value,
            site: Arc::default(),
            entries: 0,
        })
    }

    #[tokio::test]
    async fn concurrent_callers_share_one_build() {
        let memo = Memo::default();
        let builds = AtomicUsize::new(0);
        let ask = |name: usize| {
            let build = async {
                tokio::time::sleep(Duration::from_millis(20)).await;
                built(builds.fetch_add(1, Ordering::Relaxed))
            };
            Caller::with_token(&name.to_string()).run(memo.get_or_build(&(), None, build))
        };
        for value in join_all((0..8).map(ask)).await {
            assert_eq!(value.unwrap(), 0);
        }
        assert_eq!(builds.into_inner(), 1);
    }

    #[tokio::test]
    async fn urgent_work_does_not_wait_for_a_callers_build() {
        let memo = Memo::default();
        let endless = memo.get_or_build(&(), None, std::future::pending());
        let value = tokio::select! {
            biased;
            value = Caller::system().run(endless) => value,
            value = memo.get_or_build(&(), None, async { built(7) }) => value,
        };
        assert_eq!(value.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_value_is_forgotten_once_nobody_asks_for_it() {
        let memo = Memo::default();
        let build = async { built(7) };
        memo.get_or_build(&(), None, build).await.unwrap();
        let live = Snapshot::default();
        memo.forget_idle(&live, Instant::now() + HEAVY_KEPT_IDLE_FOR * 2);
        assert_eq!(memo.get(&()), Some(7));
        memo.forget_idle(&live, Instant::now() + KEPT_IDLE_FOR * 2);
        assert_eq!(memo.get(&()), None);
    }
}

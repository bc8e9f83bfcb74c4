//! Requests for the same reply at the same time share one build.
//!
//! A build may wait long in its caller's line. So nobody waits for another caller's until it is
//! under way: each caller starts one, and the first to end answers all.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Mutex as Gate, OwnedMutexGuard, SetOnce};

type List<Key, Caller, Value> = Mutex<HashMap<Key, Arc<Wanted<Caller, Value>>>>;

pub struct Builds<Key, Caller, Value>(List<Key, Caller, Value>);

impl<Key, Caller, Value> Default for Builds<Key, Caller, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

struct Wanted<Caller, Value> {
    value: SetOnce<Value>,
    /// Held by the one of a caller's requests that builds.
    leads: Mutex<HashMap<Caller, Arc<Gate<()>>>>,
    under_way: Arc<Gate<()>>,
}

/// With this a build says that its turn has come.
pub struct Start(Arc<Gate<()>>);

impl Start {
    /// Other callers start no build while this is held.
    pub fn announce(self) -> Option<OwnedMutexGuard<()>> {
        self.0.try_lock_owned().ok()
    }
}

/// The last to leave takes what is wanted off the list, however it leaves.
struct Leaving<'a, Key: Eq + Hash, Caller, Value>(&'a List<Key, Caller, Value>, Key);

impl<Key: Eq + Hash, Caller, Value> Drop for Leaving<'_, Key, Caller, Value> {
    fn drop(&mut self) {
        let mut list = self.0.lock();
        if list
            .get(&self.1)
            .is_some_and(|wanted| Arc::strong_count(wanted) == 1)
        {
            list.remove(&self.1);
        }
    }
}

impl<Key: Clone + Eq + Hash, Caller: Eq + Hash, Value: Clone> Builds<Key, Caller, Value> {
    /// If one who builds fails or leaves, the next takes over, so nobody gets another's refusal.
    pub async fn share<Error, Build: Future<Output = Result<Value, Error>>>(
        &self,
        key: Key,
        caller: Caller,
        build: impl FnOnce(Start) -> Build,
    ) -> Result<Value, Error> {
        // Before `wanted`, so that it is dropped after it.
        let _leaving = Leaving(&self.0, key.clone());
        let new = || {
            Arc::new(Wanted {
                value: SetOnce::new(),
                leads: Mutex::default(),
                under_way: Arc::default(),
            })
        };
        let wanted = self.0.lock().entry(key).or_insert_with(new).clone();
        let lead = wanted.leads.lock().entry(caller).or_default().clone();
        let own = async {
            let _lead = lead.lock().await;
            drop(wanted.under_way.lock().await);
            let value = build(Start(wanted.under_way.clone())).await?;
            wanted.value.set(value.clone()).ok();
            Ok(value)
        };
        tokio::select! {
            biased;
            value = wanted.value.wait() => Ok(value.clone()),
            outcome = own => outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::time::Duration;

    use tokio::time::{sleep, timeout};

    use super::*;

    type Outcome = Result<u8, u8>;

    async fn runs(start: Start, outcome: Outcome) -> Outcome {
        let _under_way = start.announce();
        sleep(Duration::from_millis(5)).await;
        outcome
    }

    async fn waits_for_ever(_: Start) -> Outcome {
        pending().await
    }

    #[tokio::test]
    async fn the_first_build_that_succeeds_answers_all_who_wait() {
        let builds = Builds::default();
        let leaves = builds.share("a", "one", waits_for_ever);
        let (left, refused, first, second, other) = tokio::join!(
            timeout(Duration::from_millis(5), leaves),
            builds.share("a", "one", |start| runs(start, Err(1))),
            builds.share("a", "one", |start| runs(start, Ok(2))),
            builds.share("a", "one", |start| runs(start, Ok(3))),
            builds.share("b", "one", |start| runs(start, Ok(4))),
        );
        assert!(left.is_err());
        assert_eq!(
            [refused, first, second, other],
            [Err(1), Ok(2), Ok(2), Ok(4)]
        );
        assert!(builds.0.lock().is_empty());
    }

    #[tokio::test]
    async fn another_callers_build_is_waited_for_only_once_it_is_under_way() {
        let builds = Builds::default();
        let outcomes = tokio::join!(
            builds.share("a", "busy", waits_for_ever),
            builds.share("a", "idle", |start| runs(start, Ok(1))),
            builds.share("a", "late", |_| async { Ok::<u8, u8>(2) }),
        );
        assert_eq!(outcomes, (Ok(1), Ok(1), Ok(1)));
    }
}

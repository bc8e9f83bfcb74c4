//! Requests for the same reply at the same time share one build.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

pub struct Builds<Key, Value>(Mutex<HashMap<Key, Arc<OnceCell<Value>>>>);

impl<Key, Value> Default for Builds<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// The last to leave takes the build off the list, however it leaves.
struct Share<'a, Key: Eq + Hash, Value> {
    builds: &'a Builds<Key, Value>,
    key: Key,
    result: Arc<OnceCell<Value>>,
}

impl<Key: Eq + Hash, Value> Drop for Share<'_, Key, Value> {
    fn drop(&mut self) {
        let mut builds = self.builds.0.lock();
        let result = std::mem::take(&mut self.result);
        // The list has one, and this is the other. Counts change only under the lock.
        if Arc::strong_count(&result) == 2 {
            builds.remove(&self.key);
        }
        drop(result);
    }
}

impl<Key: Clone + Eq + Hash, Value: Clone> Builds<Key, Value> {
    /// If the one who builds fails or leaves, the next takes over, so nobody gets another's refusal.
    pub async fn share<Error>(
        &self,
        key: Key,
        build: impl Future<Output = Result<Value, Error>>,
    ) -> Result<Value, Error> {
        let result = self.0.lock().entry(key.clone()).or_default().clone();
        let share = Share {
            builds: self,
            key,
            result,
        };
        share.result.get_or_try_init(|| build).await.cloned()
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::time::Duration;

    use tokio::task::yield_now;
    use tokio::time::timeout;

    use super::*;

    async fn slowly(result: Result<u8, u8>) -> Result<u8, u8> {
        yield_now().await;
        result
    }

    #[tokio::test]
    async fn the_first_build_that_succeeds_answers_all_who_wait() {
        let builds = Builds::default();
        let (left, refused, first, second, other) = tokio::join!(
            timeout(
                Duration::from_millis(5),
                builds.share("a", pending::<Result<u8, u8>>())
            ),
            builds.share("a", slowly(Err(1))),
            builds.share("a", slowly(Ok(2))),
            builds.share("a", slowly(Ok(3))),
            builds.share("b", slowly(Ok(4))),
        );
        assert!(left.is_err());
        assert_eq!(
            [refused, first, second, other],
            [Err(1), Ok(2), Ok(2), Ok(4)]
        );
        assert!(builds.0.lock().is_empty());
    }
}

//! Keeps a flood of made-up keys and tokens from costing a read of the database each.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::{Engine, Result};

/// After one unknown secret, others are expected for this long.
const WARY_FOR: Duration = Duration::from_secs(1);
const GATHERED_FOR: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(crate) struct Strangers {
    last_seen: Mutex<Option<Instant>>,
    gathering: Mutex<Arc<Batch>>,
}

#[derive(Default)]
struct Batch {
    hashes: Mutex<HashSet<String>>,
    issued: OnceCell<HashSet<String>>,
}

impl Strangers {
    pub fn note_one(&self) {
        *self.last_seen.lock() = Some(Instant::now());
    }

    fn are_about(&self) -> bool {
        let last_seen = *self.last_seen.lock();
        last_seen.is_some_and(|at| at.elapsed() < WARY_FOR)
    }

    fn join(&self, hash: &str) -> Arc<Batch> {
        let batch = self.gathering.lock();
        batch.hashes.lock().insert(hash.to_owned());
        batch.clone()
    }

    /// Gives its hashes. Later ones go to the next batch.
    fn close(&self, batch: &Arc<Batch>) -> Vec<String> {
        let mut gathering = self.gathering.lock();
        if Arc::ptr_eq(&gathering, batch) {
            *gathering = Arc::default();
        }
        batch.hashes.lock().iter().cloned().collect()
    }
}

impl Engine {
    /// Whether a secret that this process has not met is worth a read of its own. While unknown
    /// ones keep coming, they are looked for together, so one that is new still works at once.
    pub(crate) async fn may_be_issued(&self, hash: &str) -> Result<bool> {
        let strangers = &self.0.strangers;
        if !strangers.are_about() {
            return Ok(true);
        }
        let batch = strangers.join(hash);
        let look_up = async || {
            tokio::time::sleep(GATHERED_FOR).await;
            let hashes = strangers.close(&batch);
            self.0.store.read().await?.issued_among(&hashes).await
        };
        Ok(batch.issued.get_or_try_init(look_up).await?.contains(hash))
    }
}

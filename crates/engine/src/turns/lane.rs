//! Limits the builds of one kind that are under way, where each may take as much memory as the
//! site.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, Semaphore, SemaphorePermit};

use super::Caller;
use super::caller::Errand;
use super::queue::{WAITING_FOR_ONE, too_much_waiting};
use crate::{Error, Result};

const AT_ONCE: usize = 2;

type Line = tokio::sync::Mutex<()>;

/// Only the first of each caller's line waits for a slot, so callers are served in rotation.
pub(crate) struct Lane {
    lines: Mutex<HashMap<Caller, Weak<Line>>>,
    slots: Semaphore,
}

pub(crate) struct LaneTurn<'a> {
    _slot: SemaphorePermit<'a>,
    _first_in_line: OwnedMutexGuard<()>,
}

impl Default for Lane {
    fn default() -> Self {
        Self::with_slots(AT_ONCE)
    }
}

impl Lane {
    /// Only each caller is held to one at a time.
    pub fn for_each_caller() -> Self {
        Self::with_slots(Semaphore::MAX_PERMITS)
    }

    fn with_slots(slots: usize) -> Self {
        Self {
            lines: Mutex::default(),
            slots: Semaphore::new(slots),
        }
    }

    pub async fn enter(&self) -> Result<LaneTurn<'_>> {
        let line = self.line_of(Caller::current());
        let is_full = Arc::strong_count(&line) > WAITING_FOR_ONE;
        let waiting = async {
            let first_in_line = line.lock_owned().await;
            let slot = self.slots.acquire().await;
            Ok(LaneTurn {
                _slot: slot.map_err(|error| Error::Internal(error.to_string()))?,
                _first_in_line: first_in_line,
            })
        };
        let Some(errand) = Errand::taking_turns().filter(Errand::may_fail) else {
            return waiting.await;
        };
        if is_full {
            return Err(too_much_waiting().into());
        }
        tokio::select! {
            turn = waiting => turn,
            fault = errand.stopped() => Err(fault.into()),
        }
    }

    fn line_of(&self, caller: Caller) -> Arc<Line> {
        let mut lines = self.lines.lock();
        if let Some(line) = lines.get(&caller).and_then(Weak::upgrade) {
            return line;
        }
        lines.retain(|_, line| line.strong_count() > 0);
        let line = Arc::default();
        lines.insert(caller, Arc::downgrade(&line));
        line
    }
}

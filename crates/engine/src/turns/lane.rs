//! Limits the builds of one kind that are under way, where each may take as much memory as the
//! site.

use tokio::sync::{OwnedMutexGuard, Semaphore, SemaphorePermit};

use super::caller::Errand;
use super::lines::Lines;
use super::queue::too_much_waiting;
use crate::{Error, Result};

const AT_ONCE: usize = 2;

/// Only the first of each caller's line waits for a slot, so callers are served in rotation.
pub(crate) struct Lane {
    lines: Lines,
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

    pub fn with_slots(slots: usize) -> Self {
        Self {
            lines: Lines::default(),
            slots: Semaphore::new(slots),
        }
    }

    pub async fn enter(&self) -> Result<LaneTurn<'_>> {
        let line = self.lines.join();
        let is_full = line.is_full();
        let waiting = async {
            let first_in_line = line.into_front().await;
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
}

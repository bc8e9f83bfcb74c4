//! A line for each caller. Where only the first of each goes on, callers are served in rotation.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{Mutex as Front, MutexGuard, OwnedMutexGuard};

use super::Caller;
use super::queue::WAITING_FOR_ONE;

#[derive(Default)]
pub(crate) struct Lines(Mutex<HashMap<Caller, Weak<Front<()>>>>);

/// A place in one caller's line. The places are counted by their `Arc`s, so none may be cloned.
pub(crate) struct InLine(Arc<Front<()>>);

impl Lines {
    /// The current caller's.
    pub fn join(&self) -> InLine {
        let caller = Caller::current();
        let mut lines = self.0.lock();
        if let Some(line) = lines.get(&caller).and_then(Weak::upgrade) {
            return InLine(line);
        }
        lines.retain(|_, line| line.strong_count() > 0);
        let line = Arc::default();
        lines.insert(caller, Arc::downgrade(&line));
        InLine(line)
    }
}

impl InLine {
    /// Whether this place is past the last that a caller may have.
    pub fn is_full(&self) -> bool {
        Arc::strong_count(&self.0) > WAITING_FOR_ONE
    }

    pub async fn reach_front(&self) -> MutexGuard<'_, ()> {
        self.0.lock().await
    }

    /// The same, where the guard takes over the place.
    pub async fn into_front(self) -> OwnedMutexGuard<()> {
        self.0.lock_owned().await
    }
}

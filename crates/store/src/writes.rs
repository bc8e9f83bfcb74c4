//! Lets the code that runs a request see how far the request's transactions have got.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

tokio::task_local! {
    static NOTED: Arc<Writes>;
}

#[derive(Default)]
pub struct Writes {
    open: AtomicUsize,
    has_committed: AtomicBool,
}

impl Writes {
    /// Notes here each transaction that `work` begins.
    pub fn of<F: Future>(self: Arc<Self>, work: F) -> impl Future<Output = F::Output> {
        NOTED.scope(self, work)
    }

    /// Whether other writers are waiting for it.
    pub fn is_open(&self) -> bool {
        self.open.load(Ordering::Relaxed) > 0
    }

    pub fn has_committed(&self) -> bool {
        self.has_committed.load(Ordering::Relaxed)
    }
}

/// Lives as long as a transaction.
pub(crate) struct OpenWrite(Arc<Writes>);

impl OpenWrite {
    pub fn note() -> Self {
        let writes = NOTED.try_with(Arc::clone).unwrap_or_default();
        writes.open.fetch_add(1, Ordering::Relaxed);
        Self(writes)
    }

    pub fn note_commit(&self) {
        self.0.has_committed.store(true, Ordering::Relaxed);
    }
}

impl Drop for OpenWrite {
    fn drop(&mut self) {
        self.0.open.fetch_sub(1, Ordering::Relaxed);
    }
}

//! The count by which a job's followers see how far it has come.

use std::sync::Arc;

use parking_lot::Mutex;

/// How far some work has come. Its clones share one count.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Count>>);

#[derive(Default)]
struct Count {
    done: usize,
    total: usize,
}

impl Progress {
    pub fn expect(&self, total: usize) {
        self.0.lock().total = total;
    }

    pub fn reach(&self, done: usize) {
        self.0.lock().done = done;
    }

    /// What is done, and the total.
    pub fn read(&self) -> (usize, usize) {
        let count = self.0.lock();
        (count.done, count.total)
    }
}

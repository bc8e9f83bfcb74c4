//! The bytes that all request bodies may hold together, and each request's share of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

const ALL_BYTES: usize = 320 << 20;
/// Large bodies are refused from here on, which keeps the rest for small ones.
pub const LARGE_BYTES: usize = 256 << 20;
const SMALL_BODY_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Budget {
    charged: AtomicUsize,
}

/// Dropping it gives its bytes back.
pub struct Share {
    budget: Arc<Budget>,
    /// What `Content-Length` says, so that a large body is known from its first byte.
    announced: usize,
    bytes: AtomicUsize,
    was_refused: AtomicBool,
}

impl Share {
    pub fn new(budget: Arc<Budget>, announced: usize) -> Self {
        Self {
            budget,
            announced,
            bytes: AtomicUsize::new(0),
            was_refused: AtomicBool::new(false),
        }
    }

    /// Whether there was room.
    pub fn grow(&self, bytes: usize) -> bool {
        let size = self.bytes.load(Ordering::Relaxed) + bytes;
        let ceiling = if size.max(self.announced) <= SMALL_BODY_BYTES {
            ALL_BYTES
        } else {
            LARGE_BYTES
        };
        let add = |charged: usize| (charged + bytes <= ceiling).then_some(charged + bytes);
        let charged = &self.budget.charged;
        let added = charged.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        if added.is_err() {
            self.was_refused.store(true, Ordering::Relaxed);
            return false;
        }
        self.bytes.store(size, Ordering::Relaxed);
        true
    }

    pub fn give_back(&self) {
        let bytes = self.bytes.swap(0, Ordering::Relaxed);
        self.budget.charged.fetch_sub(bytes, Ordering::Relaxed);
    }

    pub fn was_refused(&self) -> bool {
        self.was_refused.load(Ordering::Relaxed)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.give_back();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_bodies_leave_room_for_small_ones_and_all_are_bounded() {
        let budget = Arc::new(Budget::default());
        let share = |announced| Share::new(budget.clone(), announced);
        let large = share(0);
        assert!(large.grow(LARGE_BYTES));
        assert!(!share(SMALL_BODY_BYTES + 1).grow(1));

        let unannounced = share(0);
        assert!(unannounced.grow(SMALL_BODY_BYTES) && !unannounced.was_refused());
        assert!(!unannounced.grow(1) && unannounced.was_refused());
        drop(unannounced);

        let small: Vec<Share> = (0..256).map(|_| share(SMALL_BODY_BYTES)).collect();
        assert!(small.iter().all(|share| share.grow(SMALL_BODY_BYTES)));
        assert!(!share(1).grow(1));

        large.give_back();
        assert!(share(1).grow(1));
        drop(large);
        drop(small);
        assert_eq!(budget.charged.load(Ordering::Relaxed), 0);
    }
}

//! Stops costly work that nobody waits for any more.
//!
//! A long loop calls [`checkpoint`]. Once the work is interrupted, that call does not return: it
//! unwinds to [`Interrupt::run`], without a panic's message. So no function gives a partial result,
//! and no `OnceLock` or cache is left with one. Do not call it half way through a change to
//! something that outlives the work, nor while holding a `std::sync::Mutex`.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Option<Interrupt>> = const { RefCell::new(None) };
}

/// A signal that its clones share.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

/// The work stopped at a checkpoint.
#[derive(Debug, PartialEq, Eq)]
pub struct Interrupted;

impl Interrupt {
    /// That of the work on this thread, for the threads that it starts.
    pub fn current() -> Self {
        CURRENT.with_borrow(Clone::clone).unwrap_or_default()
    }

    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Does `work` on this thread, until it ends or meets a checkpoint after [`Self::raise`].
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Interrupted> {
        let outer = CURRENT.replace(Some(self.clone()));
        let outcome = catch_unwind(AssertUnwindSafe(work));
        CURRENT.set(outer);
        match outcome {
            Ok(value) => Ok(value),
            Err(cause) if cause.is::<Interrupted>() => Err(Interrupted),
            Err(cause) => resume_unwind(cause),
        }
    }
}

impl Interrupted {
    /// Stops this thread's work too, after that of a thread which it started.
    pub(crate) fn resume(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

/// Whether this thread's work has been interrupted.
pub fn should_stop() -> bool {
    CURRENT.with_borrow(|current| {
        let current = current.as_ref();
        current.is_some_and(|interrupt| interrupt.0.load(Ordering::Relaxed))
    })
}

/// Leaves the work if it has been interrupted. It takes a few nanoseconds, and does nothing outside
/// [`Interrupt::run`], or in a program that is built to abort on a panic.
pub fn checkpoint() {
    if cfg!(panic = "unwind") && should_stop() {
        Interrupted.resume();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;

    use super::*;

    #[test]
    fn interrupted_work_gives_no_result_and_leaves_none_behind() {
        let interrupt = Interrupt::default();
        let memo = OnceLock::new();
        let count = || {
            for row in 0..10 {
                checkpoint();
                if row == 4 {
                    interrupt.raise();
                }
            }
            10
        };
        assert_eq!(interrupt.run(|| *memo.get_or_init(count)), Err(Interrupted));
        assert_eq!(memo.get(), None);
        // The thread's next work is not affected.
        assert_eq!(*memo.get_or_init(count), 10);
    }
}

//! The threads on which costly work runs. A process has one set of them, as it has one of cores.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::thread;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::runtime::Handle;

use super::Caller;
use super::queue::{Queue, SPARE_SLOTS, Ticket};
use crate::{Error, Result};

pub(super) type Job = Box<dyn FnOnce() + Send>;

static POOL: LazyLock<Pool> = LazyLock::new(Pool::new);

struct Pool {
    state: Mutex<State>,
    can_start: Condvar,
    most_threads: usize,
}

struct State {
    queue: Queue<(Handle, Job)>,
    threads: usize,
    idle_threads: usize,
}

/// A job's place in the queue, which it loses when this is dropped.
pub(super) struct Place {
    caller: Caller,
    ticket: Ticket,
}

impl Place {
    pub fn take(caller: Caller, may_refuse: bool, job: Job) -> Result<Self> {
        let mut state = POOL.state.lock();
        if may_refuse {
            state.queue.check_room(&caller)?;
        }
        let ticket = state.queue.add(caller.clone(), (Handle::current(), job));
        POOL.find_thread(&mut state);
        let has_threads = state.threads > 0;
        drop(state);
        let place = Self { caller, ticket };
        if !has_threads {
            return Err(Error::Internal("no thread can be started".to_owned()));
        }
        Ok(place)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        // Named, so that what the job holds is freed outside the mutex.
        let _job = POOL.state.lock().queue.withdraw(&self.caller, self.ticket);
    }
}

impl Pool {
    fn new() -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        // With one slot, a caller's quick work would always wait for its slow work.
        let cores = cores.max(2);
        Self {
            state: Mutex::new(State {
                queue: Queue::new(cores),
                threads: 0,
                idle_threads: 0,
            }),
            can_start: Condvar::new(),
            most_threads: cores + SPARE_SLOTS,
        }
    }

    fn find_thread(&'static self, state: &mut State) {
        if !state.queue.can_start() {
            return;
        }
        if state.idle_threads > 0 {
            self.can_start.notify_one();
        } else if state.threads < self.most_threads {
            let thread = thread::Builder::new().name("costly-work".to_owned());
            if thread.spawn(|| self.serve()).is_ok() {
                state.threads += 1;
                state.idle_threads += 1;
            }
        }
    }

    fn serve(&'static self) {
        lower_priority();
        let mut state = self.state.lock();
        loop {
            let Some((caller, (runtime, job))) = state.queue.start() else {
                self.can_start.wait(&mut state);
                continue;
            };
            state.idle_threads -= 1;
            self.find_thread(&mut state);
            MutexGuard::unlocked(&mut state, || {
                let _runtime = runtime.enter();
                // The job's owner learns of a crash from the result that never comes.
                catch_unwind(AssertUnwindSafe(job)).ok();
            });
            state.idle_threads += 1;
            state.queue.end(&caller);
        }
    }
}

/// Such a thread has a third of the weight of another, so it gives way and still gets on.
#[cfg(target_os = "linux")]
fn lower_priority() {
    use rustix::process::{getpid, getpriority_process, setpriority_process};
    const NICER_BY: i32 = 5;
    // Relative to the main thread, since a thread begins as nice as the one that started it.
    if let Ok(usual) = getpriority_process(Some(getpid())) {
        setpriority_process(Some(rustix::thread::gettid()), usual + NICER_BY).ok();
    }
}

/// Elsewhere a priority is the whole process's.
#[cfg(not(target_os = "linux"))]
fn lower_priority() {}

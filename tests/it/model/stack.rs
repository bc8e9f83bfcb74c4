//! Room for the drivers' futures.

use std::{panic, thread};

/// An unoptimised future's frame has a slot for everything that it awaits. A driver's frames come
/// to a test thread's whole 2 MiB, and an overflow aborts every other test too.
const STACK_BYTES: usize = 16 << 20;

pub fn on_large_stack(test: impl FnOnce() + Send) {
    let name = thread::current().name().unwrap_or_default().to_owned();
    let large = thread::Builder::new().name(name).stack_size(STACK_BYTES);
    thread::scope(|scope| {
        let outcome = large.spawn_scoped(scope, test).unwrap().join();
        outcome.unwrap_or_else(|failure| panic::resume_unwind(failure));
    });
}

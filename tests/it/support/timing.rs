//! Waiting and racing.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

/// How long a publish or a revocation may take to reach another process.
pub const PROPAGATION: Duration = Duration::from_millis(250);

/// How long to wait for something with no promised deadline before calling it a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        let waited = started.elapsed();
        assert!(waited < PATIENCE, "gave up waiting until {what}");
        // Asking often starts a process, which takes the cores from what is awaited.
        thread::sleep((waited / 4).clamp(Duration::from_millis(50), Duration::from_millis(500)));
    }
}

/// Starts `run(0)` to `run(runners - 1)` at the same moment, and returns their results in that
/// order.
pub fn race<T: Send>(runners: usize, run: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = Barrier::new(runners);
    let run_at_start = |runner| {
        start.wait();
        run(runner)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..runners)
            .map(|runner| scope.spawn(move || run_at_start(runner)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

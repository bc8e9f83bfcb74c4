//! What one connection is doing. Times are in milliseconds from the crowd's start.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use fluentcms_engine::Caller;
use tokio::task::AbortHandle;

/// A body that arrives more slowly only holds its place.
const TRICKLE_BYTES_A_SECOND: u64 = 4_000;

pub struct Member {
    pub caller: Caller,
    pub task: OnceLock<AbortHandle>,
    pub is_handling: AtomicBool,
    pub is_blocked: AtomicBool,
    /// When it opened, or was last given or took part of a reply.
    pub active_at: AtomicU64,
    pub unsent_bytes: AtomicUsize,
    pub awaits_body: AtomicBool,
    /// When its request's body was first waited for, or 0, and how much of that has come.
    pub body_since: AtomicU64,
    pub body_bytes: AtomicU64,
}

impl Member {
    pub fn new(caller: Caller) -> Self {
        Self {
            caller,
            task: OnceLock::new(),
            is_handling: AtomicBool::new(false),
            is_blocked: AtomicBool::new(false),
            active_at: AtomicU64::new(0),
            unsent_bytes: AtomicUsize::new(0),
            awaits_body: AtomicBool::new(false),
            body_since: AtomicU64::new(0),
            body_bytes: AtomicU64::new(0),
        }
    }

    pub fn is_quiet_for(&self, time: Duration, now: u64) -> bool {
        Duration::from_millis(now.saturating_sub(self.active_at.load(Relaxed))) >= time
    }

    pub fn is_blocked_for(&self, time: Duration, now: u64) -> bool {
        self.is_blocked.load(Relaxed) && self.is_quiet_for(time, now)
    }

    pub fn trickles_for(&self, time: Duration, now: u64) -> bool {
        let waited = now.saturating_sub(self.body_since.load(Relaxed));
        self.awaits_body.load(Relaxed)
            && Duration::from_millis(waited) >= time
            && self.body_bytes.load(Relaxed) < waited * TRICKLE_BYTES_A_SECOND / 1_000
    }
}

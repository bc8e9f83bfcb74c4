//! The open connections, and which of them are closed when time or room runs out.
//!
//! An ordinary request touches only its own seat's atomics.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::{AbortHandle, yield_now};
use tokio::time::sleep;

/// What a connection buffers of a request or of a streamed reply. Only larger replies are counted
/// one by one.
pub const BUFFER_BYTES: usize = 128 << 10;
/// A connection that has been quiet for less is about to be used.
const IDLE_AFTER: Duration = Duration::from_millis(500);
/// One in this many is closed at a time, so that not every newcomer has the whole crowd sorted.
const SHARE_CLOSED: usize = 32;
const WARNS_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub struct Limits {
    pub connections: usize,
    /// Of all the replies that clients have yet to take.
    pub unsent_bytes: usize,
    pub head_timeout: Duration,
    /// A client that takes nothing for this long is cut off.
    pub write_timeout: Duration,
    /// The same, while room is short.
    pub stalled_after: Duration,
}

pub struct Crowd {
    pub limits: Limits,
    started: Instant,
    last_number: AtomicU64,
    members: Mutex<HashMap<u64, Arc<Member>>>,
    /// The sum of theirs.
    unsent_bytes: AtomicUsize,
    warned_at: Mutex<HashMap<&'static str, Instant>>,
}

#[derive(Default)]
struct Member {
    task: OnceLock<AbortHandle>,
    is_handling: AtomicBool,
    is_blocked: AtomicBool,
    /// In milliseconds from the start: when it opened, or was last given or took part of a reply.
    active_at: AtomicU64,
    unsent_bytes: AtomicUsize,
}

/// A connection's place in the crowd, until it is dropped.
pub struct Seat {
    crowd: Arc<Crowd>,
    number: u64,
    member: Arc<Member>,
}

impl Crowd {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            started: Instant::now(),
            last_number: AtomicU64::new(0),
            members: Mutex::default(),
            unsent_bytes: AtomicUsize::new(0),
            warned_at: Mutex::default(),
        }
    }

    /// `None` if it is full of connections that are in use.
    pub async fn admit(self: &Arc<Self>) -> Option<Arc<Seat>> {
        let most = self.limits.connections;
        if self.members.lock().len() >= most {
            if self.is_news("full") {
                tracing::warn!(
                    "{most} connections are open, which is all that this process takes; idle ones \
                     are closed, and if none is idle a new one gets 503"
                );
            }
            if self.close_idle() == 0 {
                return None;
            }
            // Their files are closed only when their tasks next run.
            yield_now().await;
        }
        let seat = Seat {
            crowd: self.clone(),
            number: self.last_number.fetch_add(1, Relaxed),
            member: Arc::default(),
        };
        seat.note_progress();
        self.members.lock().insert(seat.number, seat.member.clone());
        Some(Arc::new(seat))
    }

    pub fn note_failure_to_accept(&self, error: &io::Error) {
        if self.is_news("accept") {
            tracing::warn!("a connection cannot be accepted, so idle ones are closed: {error}");
        }
        self.close_idle();
    }

    /// Cuts off the clients that have stopped reading, for as long as it is polled.
    pub async fn watch(&self) {
        loop {
            sleep(self.limits.stalled_after / 2).await;
            let is_blocked = |member: &Member| member.is_blocked.load(Relaxed);
            let timed_out = self.quiet_for(self.limits.write_timeout, is_blocked);
            if self.close(timed_out) > 0 && self.is_news("timeout") {
                let seconds = self.limits.write_timeout.as_secs();
                tracing::warn!("clients that took none of a reply for {seconds} s are cut off");
            }
            let buffers = self.quiet_for(Duration::ZERO, is_blocked).len() * BUFFER_BYTES;
            if self.unsent_bytes.load(Relaxed) + buffers > self.limits.unsent_bytes {
                self.close_stalled();
            }
        }
    }

    fn close_idle(&self) -> usize {
        let is_between_requests =
            |member: &Member| !member.is_handling.load(Relaxed) && !member.is_blocked.load(Relaxed);
        let mut idle = self.quiet_for(IDLE_AFTER, is_between_requests);
        if idle.is_empty() {
            return self.close_stalled();
        }
        idle.sort_unstable();
        idle.truncate(self.limits.connections.div_ceil(SHARE_CLOSED));
        self.close(idle)
    }

    fn close_stalled(&self) -> usize {
        let is_blocked = |member: &Member| member.is_blocked.load(Relaxed);
        let closed = self.close(self.quiet_for(self.limits.stalled_after, is_blocked));
        if closed > 0 && self.is_news("stalled") {
            tracing::warn!("room is short, so clients that have stopped reading are cut off");
        }
        closed
    }

    /// When each was last active, and its number.
    fn quiet_for(&self, time: Duration, is_wanted: impl Fn(&Member) -> bool) -> Vec<(u64, u64)> {
        let now = self.now();
        let mut quiet = Vec::new();
        for (number, member) in self.members.lock().iter() {
            let active_at = member.active_at.load(Relaxed);
            if Duration::from_millis(now.saturating_sub(active_at)) >= time && is_wanted(member) {
                quiet.push((active_at, *number));
            }
        }
        quiet
    }

    /// Gives how many there were.
    fn close(&self, quiet: Vec<(u64, u64)>) -> usize {
        for (_, number) in &quiet {
            let Some(member) = self.members.lock().remove(number) else {
                continue;
            };
            self.release(&member);
            if let Some(task) = member.task.get() {
                task.abort();
            }
        }
        quiet.len()
    }

    fn release(&self, member: &Member) {
        let bytes = member.unsent_bytes.swap(0, Relaxed);
        self.unsent_bytes.fetch_sub(bytes, Relaxed);
    }

    /// There is always room for one reply, however large.
    fn has_room_for(&self, bytes: usize) -> bool {
        let held = self.unsent_bytes.load(Relaxed);
        held == 0 || held.saturating_add(bytes) <= self.limits.unsent_bytes
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }

    fn is_news(&self, topic: &'static str) -> bool {
        let mut warned_at = self.warned_at.lock();
        let last = warned_at.get(topic);
        let is_news = last.is_none_or(|at| at.elapsed() >= WARNS_EVERY);
        if is_news {
            warned_at.insert(topic, Instant::now());
        }
        is_news
    }
}

impl Seat {
    pub fn is_served_by(&self, task: AbortHandle) {
        self.member.task.set(task).ok();
    }

    pub fn begin_request(&self) {
        self.member.is_handling.store(true, Relaxed);
    }

    /// Whether its reply, of this many bytes, may be sent.
    pub fn end_request(&self, bytes: usize, may_refuse: bool) -> bool {
        let crowd = &self.crowd;
        if !self.member.is_blocked.load(Relaxed) {
            self.member.active_at.store(crowd.now(), Relaxed);
        }
        self.member.is_handling.store(false, Relaxed);
        if bytes <= BUFFER_BYTES {
            return true;
        }
        if !crowd.has_room_for(bytes) {
            crowd.close_stalled();
        }
        if may_refuse && !crowd.has_room_for(bytes) {
            if crowd.is_news("unsent") {
                tracing::warn!("clients have too much yet to take, so large replies get 503");
            }
            return false;
        }
        crowd.unsent_bytes.fetch_add(bytes, Relaxed);
        self.member.unsent_bytes.fetch_add(bytes, Relaxed);
        true
    }

    pub fn note_progress(&self) {
        self.member.active_at.store(self.crowd.now(), Relaxed);
        self.member.is_blocked.store(false, Relaxed);
    }

    pub fn note_blocked(&self) {
        // A stream may have paused for reasons of its own, which is not the client's time.
        if !self.member.is_blocked.load(Relaxed) {
            self.member.active_at.store(self.crowd.now(), Relaxed);
            self.member.is_blocked.store(true, Relaxed);
        }
    }

    pub fn note_all_sent(&self) {
        if self.member.unsent_bytes.load(Relaxed) > 0 {
            self.crowd.release(&self.member);
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.crowd.members.lock().remove(&self.number);
        self.crowd.release(&self.member);
    }
}

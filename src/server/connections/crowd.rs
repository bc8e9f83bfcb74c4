//! The open connections, and which of them are closed when time or room runs out.
//!
//! An ordinary request touches only its own seat's atomics.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use fluentcms_engine::Caller;
use parking_lot::Mutex;
use tokio::task::{AbortHandle, yield_now};
use tokio::time::sleep;

use super::member::Member;

/// What a connection buffers of a request or of a streamed reply. Only larger replies are counted
/// one by one.
pub const BUFFER_BYTES: usize = 128 << 10;
/// A connection that has been quiet for less is about to be used.
const IDLE_AFTER: Duration = Duration::from_millis(500);
/// One in this many is closed at a time, so that not every newcomer has the whole crowd sorted.
const SHARE_CLOSED: usize = 32;
/// Once room for replies is short, a caller who holds less than one part in this many still gets
/// them, until twice as much is held.
const MODEST_SHARE: usize = 8;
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

/// With its number.
type Chosen = Vec<(u64, Arc<Member>)>;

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
    pub async fn admit(self: &Arc<Self>, caller: Caller) -> Option<Arc<Seat>> {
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
            member: Arc::new(Member::new(caller)),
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
            let write_timeout = self.limits.write_timeout;
            let timed_out = self.those(|member, now| member.is_blocked_for(write_timeout, now));
            if self.close(timed_out) > 0 && self.is_news("timeout") {
                let seconds = write_timeout.as_secs();
                tracing::warn!("clients that took none of a reply for {seconds} s are cut off");
            }
            self.make_room_for(0);
            // Streamed replies hold only their buffers.
            let blocked = self.those(|member, _| member.is_blocked.load(Relaxed));
            let too_many = blocked
                .len()
                .saturating_sub(self.limits.unsent_bytes / BUFFER_BYTES);
            self.close_slow(too_many);
        }
    }

    fn close_idle(&self) -> usize {
        let share = self.limits.connections.div_ceil(SHARE_CLOSED);
        let mut idle = self.those(|member, now| {
            let is_in_use = member.is_handling.load(Relaxed) || member.is_blocked.load(Relaxed);
            !is_in_use && member.is_quiet_for(IDLE_AFTER, now)
        });
        if idle.is_empty() {
            return self.close_slow(share);
        }
        idle.sort_by_cached_key(|(_, member)| member.active_at.load(Relaxed));
        idle.truncate(share);
        self.close(idle)
    }

    /// Up to `most` that hardly read or send, of the callers who have the most such.
    fn close_slow(&self, most: usize) -> usize {
        let time = self.limits.stalled_after;
        let mut slow = self.those(|member, now| {
            most > 0 && (member.is_blocked_for(time, now) || member.trickles_for(time, now))
        });
        let mut counts = HashMap::<Caller, usize>::new();
        for (_, member) in &slow {
            *counts.entry(member.caller.clone()).or_default() += 1;
        }
        slow.sort_by_cached_key(|(_, member)| Reverse(counts.get(&member.caller).copied()));
        slow.truncate(most);
        self.close_for_room(slow)
    }

    /// Cuts off as few as it takes of those that have stopped reading, the largest first.
    fn make_room_for(&self, bytes: usize) {
        if self.has_room_for(bytes) {
            return;
        }
        let mut stalled = self.those(|member, now| {
            member.unsent_bytes.load(Relaxed) > 0
                && member.is_blocked_for(self.limits.stalled_after, now)
        });
        stalled.sort_by_cached_key(|(_, member)| Reverse(member.unsent_bytes.load(Relaxed)));
        for member in stalled {
            if !self.has_room_for(bytes) {
                self.close_for_room(vec![member]);
            }
        }
    }

    fn close_for_room(&self, slow: Chosen) -> usize {
        if !slow.is_empty() && self.is_news("stalled") {
            tracing::warn!("room is short, so clients that hardly read or send are cut off");
        }
        self.close(slow)
    }

    /// `is_wanted` is also given the time.
    fn those(&self, is_wanted: impl Fn(&Member, u64) -> bool) -> Chosen {
        let now = self.now();
        let members = self.members.lock();
        let wanted = members.iter().filter(|(_, member)| is_wanted(member, now));
        wanted
            .map(|(number, member)| (*number, member.clone()))
            .collect()
    }

    /// Gives how many there were.
    fn close(&self, chosen: Chosen) -> usize {
        for (number, member) in &chosen {
            self.members.lock().remove(number);
            self.release(member);
            if let Some(task) = member.task.get() {
                task.abort();
            }
        }
        chosen.len()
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

    /// So that one caller who has taken all the room keeps no other out.
    fn has_reserve_for(&self, caller: &Caller, bytes: usize) -> bool {
        let own = self.those(|member, _| member.caller == *caller);
        let own: usize = own
            .iter()
            .map(|(_, member)| member.unsent_bytes.load(Relaxed))
            .sum();
        let limit = self.limits.unsent_bytes;
        let held = self.unsent_bytes.load(Relaxed);
        own < limit / MODEST_SHARE && held.saturating_add(bytes) <= 2 * limit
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
        self.member.body_since.store(0, Relaxed);
        self.member.body_bytes.store(0, Relaxed);
    }

    pub fn note_awaiting_body(&self) {
        if self.member.body_since.load(Relaxed) == 0 {
            self.member
                .body_since
                .store(self.crowd.now().max(1), Relaxed);
        }
        self.member.awaits_body.store(true, Relaxed);
    }

    pub fn note_received(&self, bytes: usize) {
        self.member.awaits_body.store(false, Relaxed);
        self.member.body_bytes.fetch_add(bytes as u64, Relaxed);
    }

    /// Whether its reply, of this many bytes, may be sent.
    pub fn end_request(&self, bytes: usize, may_refuse: bool) -> bool {
        let crowd = &self.crowd;
        if !self.member.is_blocked.load(Relaxed) {
            self.member.active_at.store(crowd.now(), Relaxed);
        }
        self.member.is_handling.store(false, Relaxed);
        self.member.awaits_body.store(false, Relaxed);
        if bytes <= BUFFER_BYTES {
            return true;
        }
        crowd.make_room_for(bytes);
        if may_refuse
            && !crowd.has_room_for(bytes)
            && !crowd.has_reserve_for(&self.member.caller, bytes)
        {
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

//! Decides whose work runs next, and whose is refused.

use std::collections::{BTreeMap, HashMap};

use fluentcms_core::{Code, Fault};

use super::Caller;

/// Beyond one slot for each core, these are kept for callers who have nothing running.
pub(super) const SPARE_SLOTS: usize = 3;
/// A site's build sends a hundred requests at once, and a proxy speaks for many readers.
pub(crate) const WAITING_FOR_ONE: usize = 256;
/// From here on, only a caller who has nothing waiting is let in.
pub(super) const WAITING_WHEN_CROWDED: usize = 1_024;
pub(super) const WAITING_IN_ALL: usize = 2_048;

pub(super) type Ticket = u64;

pub(super) struct Queue<Job> {
    cores: usize,
    lines: HashMap<Caller, Line<Job>>,
    waiting: usize,
    running: usize,
    /// Counts arrivals and starts.
    clock: u64,
}

/// A caller's work. It is forgotten once it is empty.
struct Line<Job> {
    waiting: BTreeMap<Ticket, Job>,
    running: usize,
    /// When it was last served, or else first seen.
    since: u64,
}

impl<Job> Queue<Job> {
    pub fn new(cores: usize) -> Self {
        Self {
            cores,
            lines: HashMap::new(),
            waiting: 0,
            running: 0,
            clock: 0,
        }
    }

    pub fn check_room(&self, caller: &Caller) -> Result<(), Fault> {
        let own = self.lines.get(caller).map_or(0, |line| line.waiting.len());
        if own >= WAITING_FOR_ONE {
            return Err(too_much_waiting());
        }
        let is_crowded = own > 0 && self.waiting >= WAITING_WHEN_CROWDED;
        if is_crowded || self.waiting >= WAITING_IN_ALL {
            let message = "The server has too much work waiting. Wait 2 s, and try again.";
            return Err(Fault::of(Code::ServerBusy, message));
        }
        Ok(())
    }

    pub fn add(&mut self, caller: Caller, job: Job) -> Ticket {
        self.clock += 1;
        let ticket = self.clock;
        let line = self.lines.entry(caller).or_insert_with(|| Line {
            waiting: BTreeMap::new(),
            running: 0,
            since: self.clock,
        });
        line.waiting.insert(ticket, job);
        self.waiting += 1;
        ticket
    }

    /// Gives the job back, unless it has started.
    pub fn withdraw(&mut self, caller: &Caller, ticket: Ticket) -> Option<Job> {
        let job = self.lines.get_mut(caller)?.waiting.remove(&ticket)?;
        self.waiting -= 1;
        self.forget_if_idle(caller);
        Some(job)
    }

    pub fn can_start(&self) -> bool {
        self.next_caller().is_some()
    }

    /// The job holds its slot until [`Self::end`].
    pub fn start(&mut self) -> Option<(Caller, Job)> {
        let caller = self.next_caller()?.clone();
        let line = self.lines.get_mut(&caller)?;
        let (_, job) = line.waiting.pop_first()?;
        self.clock += 1;
        line.since = self.clock;
        line.running += 1;
        self.running += 1;
        self.waiting -= 1;
        Some((caller, job))
    }

    pub fn end(&mut self, caller: &Caller) {
        if let Some(line) = self.lines.get_mut(caller) {
            line.running -= 1;
            self.running -= 1;
        }
        self.forget_if_idle(caller);
    }

    /// Of those with the least running, the one who has waited longest.
    fn next_caller(&self) -> Option<&Caller> {
        let waiting = self.lines.iter().filter(|(_, it)| !it.waiting.is_empty());
        let (caller, line) = waiting.min_by_key(|(_, line)| (line.running, line.since))?;
        let spare = if line.running == 0 { SPARE_SLOTS } else { 0 };
        (self.running < self.cores + spare).then_some(caller)
    }

    fn forget_if_idle(&mut self, caller: &Caller) {
        let line = self.lines.get(caller);
        if line.is_some_and(|line| line.running == 0 && line.waiting.is_empty()) {
            self.lines.remove(caller);
        }
    }
}

pub(super) fn too_much_waiting() -> Fault {
    let message = format!(
        "This caller has {WAITING_FOR_ONE} costly requests waiting. Wait 2 s, and then send fewer \
         at once."
    );
    Fault::of(Code::TooMuchWaiting, message)
}

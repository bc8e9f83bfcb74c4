//! A write that is planned without the site's lock, and planned again if another overtakes it.

use jiff::Timestamp;

use super::Draft;

/// A write that has been overtaken so often is planned under the lock, so that it ends.
const MOST_ATTEMPTS: usize = 4;

/// Lives across the times that one write opens its draft. A `Basis` is all that a plan rests on.
pub(crate) struct Attempts<Basis, Plan> {
    made: usize,
    last: Option<(Basis, Plan)>,
    opened_at: Option<Timestamp>,
}

pub(crate) enum Next<Plan> {
    Use(Plan),
    PlanUnderLock,
    PlanUnlocked,
}

impl<Basis: PartialEq, Plan> Attempts<Basis, Plan> {
    pub fn new() -> Self {
        Self {
            made: 0,
            last: None,
            opened_at: None,
        }
    }

    /// A plan holds the time at which its set was opened. So a set that the write opens has the
    /// same in each attempt.
    pub fn open_as_at_first(&mut self, draft: &mut Draft) {
        if draft.is_new {
            draft.set.created_at = *self.opened_at.get_or_insert(draft.set.created_at);
        }
    }

    pub fn next(&mut self, basis: &Basis) -> Next<Plan> {
        match self.last.take() {
            Some((earlier, plan)) if earlier == *basis => Next::Use(plan),
            _ if self.made == MOST_ATTEMPTS => Next::PlanUnderLock,
            _ => Next::PlanUnlocked,
        }
    }

    pub fn keep(&mut self, basis: Basis, plan: Plan) {
        self.made += 1;
        self.last = Some((basis, plan));
    }
}

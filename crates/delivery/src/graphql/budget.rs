//! What one run may still read and write. Aliases repeat a value, so the reply is charged apart
//! from the entries that it is made of.

use std::cell::{Cell, OnceCell};

use fluentcms_core::links::REPLY_BYTES;
use fluentcms_core::{Code, Fault};

use crate::rendering::QUICK_BYTES;

/// Each field of each object in the reply, each fragment there, and each item of a list.
const STEPS: usize = 250_000;
const QUICK_STEPS: usize = 1_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// About a millisecond.
    Quick,
    Any,
}

pub struct Budget {
    pub effort: Effort,
    /// For the resolver.
    pub entry_bytes: Cell<usize>,
    reply_bytes: Cell<usize>,
    steps: Cell<usize>,
    failure: OnceCell<Fault>,
}

impl Budget {
    pub fn new(effort: Effort) -> Self {
        let (bytes, steps) = match effort {
            Effort::Quick => (QUICK_BYTES, QUICK_STEPS),
            Effort::Any => (REPLY_BYTES, STEPS),
        };
        Self {
            effort,
            entry_bytes: Cell::new(bytes),
            reply_bytes: Cell::new(bytes),
            steps: Cell::new(steps),
            failure: OnceCell::new(),
        }
    }

    /// `None` once it has run out.
    pub fn spend(&self, steps: usize, bytes: usize) -> Option<()> {
        let steps = self.steps.get().checked_sub(steps);
        let bytes = self.reply_bytes.get().checked_sub(bytes);
        let (Some(steps), Some(bytes), None) = (steps, bytes, self.failure.get()) else {
            self.exhaust();
            return None;
        };
        self.steps.set(steps);
        self.reply_bytes.set(bytes);
        Some(())
    }

    pub fn exhaust(&self) {
        self.failure.get_or_init(too_large);
    }

    pub fn failure(&self) -> Option<&Fault> {
        self.failure.get()
    }
}

pub fn too_large() -> Fault {
    let message = format!(
        "The reply would be over 16 MB or {STEPS} values. Ask for fewer fields, or a lower `limit`."
    );
    Fault::of(Code::LimitExceeded, message)
}

//! The bound on the time and memory of one evaluation.

use std::cell::Cell;

const STEPS: usize = 200_000;
const BYTES_PER_STEP: usize = 64;

pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub fn new() -> Self {
        Self(Cell::new(STEPS))
    }

    /// Once it has failed it always fails, so `||` and `exists` cannot absorb the error and
    /// carry on.
    pub fn spend(&self, steps: usize) -> Result<(), String> {
        self.0.set(self.0.get().saturating_sub(steps));
        if self.0.get() == 0 {
            return Err("it takes too much work; simplify it".to_owned());
        }
        Ok(())
    }

    pub fn spent(&self) -> usize {
        STEPS - self.0.get()
    }

    pub fn spend_bytes(&self, bytes: usize) -> Result<(), String> {
        self.spend(bytes / BYTES_PER_STEP)
    }
}

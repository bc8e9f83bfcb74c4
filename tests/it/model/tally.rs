//! Counts what really happened, since a run in which every step is refused proves nothing.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Default)]
pub struct Tally(RefCell<BTreeMap<String, usize>>);

impl Tally {
    pub fn count(&self, event: &str) {
        *self.0.borrow_mut().entry(event.to_owned()).or_default() += 1;
    }

    pub fn assert_came_to(&self, expected: &[&str]) {
        let counts = self.0.borrow();
        let mut untried = expected.to_vec();
        untried.retain(|event| !counts.contains_key(*event));
        assert!(untried.is_empty(), "no run came to {untried:?}");
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (event, count) in self.0.borrow().iter() {
            writeln!(f, "{count:>6} {event}")?;
        }
        Ok(())
    }
}

//! Counts what really happened, since a run in which every step is refused proves nothing.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

/// What the runs must have come to, between them.
const EXPECTED: &[&str] = &[
    "published: a nested object",
    "published: blocks",
    "published: a fact",
    "published: a retyped field",
    "published: a value that its type no longer reads",
    "published: a revert",
    "published: by a routing rule",
    "published: with two approvals",
    "published: beside a denied value",
    "published: by a key that is held to a type",
    "failed: field_unknown",
    "failed: rule_violated",
    "failed: routing_blocked",
    "refused: agent_scope_denied",
    "type: stacked",
    "type: operation removed",
    "type: rebased",
    "withheld: a denied field",
    "withheld: a denied type",
];

#[derive(Default)]
pub struct Tally(RefCell<BTreeMap<String, usize>>);

impl Tally {
    pub fn count(&self, event: &str) {
        *self.0.borrow_mut().entry(event.to_owned()).or_default() += 1;
    }

    pub fn assert_nothing_is_untried(&self) {
        let counts = self.0.borrow();
        let mut untried = EXPECTED.to_vec();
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

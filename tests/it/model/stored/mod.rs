//! Random agents and people change nested content, its types and its rules. Each publish is then
//! judged from the database's own rows, by code that shares nothing with the product.

mod accounting;
mod content;
mod driver;
mod limits;
mod steps;
mod writes;

use self::driver::Driver;
use super::runs::try_cases;
use super::stack::on_large_stack;
use crate::support::*;

const RUNS: u32 = 8;

/// What the runs must have come to, between them.
const EXPECTED: &[&str] = &[
    "published: a nested object",
    "published: blocks",
    "published: a fact",
    "published: a retyped field",
    "published: a value that its type no longer reads",
    "published: a revert",
    "published: a part of a set",
    "published: a move",
    "published: a replacement",
    "published: a restore",
    "published: links that were taken out",
    "published: settings",
    "published: a component",
    "published: a list item that moved",
    "published: a list item that was added",
    "published: a list item that was removed",
    "published: by a routing rule",
    "published: with two approvals",
    "published: beside a denied value",
    "published: by a key that is held to a type",
    "failed: field_unknown",
    "failed: rule_violated",
    "failed: routing_blocked",
    "refused: agent_scope_denied",
    "rewritten: Replace",
    "rewritten: Compute",
    "rewritten: Patch",
    "rewritten: Convert",
    "type: stacked",
    "type: operation removed",
    "type: rebased",
    "withheld: a denied field",
    "withheld: a denied type",
];

fn run(new_database: impl Fn() -> Database) {
    try_cases(
        RUNS,
        EXPECTED,
        steps::turns(),
        new_database,
        async |database, tally, turns| {
            let mut driver = Driver::start(&database.url, tally).await;
            for (author, steps) in turns {
                for step in steps {
                    driver.take(author, step).await;
                }
            }
            driver.finish(&database.url).await;
        },
    );
}

#[test]
fn sqlite() {
    on_large_stack(|| run(Database::sqlite));
}

#[test]
fn postgres() {
    on_postgres(|_| on_large_stack(|| run(|| Database::postgres().unwrap())));
}

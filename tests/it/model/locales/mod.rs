//! Random people and agents translate a site and rearrange it. A model written from the manual
//! predicts every slot, and what each locale delivers. It shares no code with the product.

mod accounting;
mod content;
mod delivery;
mod driver;
mod edits;
mod effects;
mod faults;
mod judging;
mod rendering;
mod site;
mod steps;
mod sweeps;

use self::driver::Driver;
use super::runs::try_cases;
use super::stack::on_large_stack;
use super::tally::Tally;
use crate::support::*;

const RUNS: u32 = 6;

/// What the runs must have come to, between them.
const EXPECTED: &[&str] = &[
    "published: a source",
    "published: a translation",
    "published: a nested translation",
    "published: a shared value",
    "published: a fact",
    "published: a clear",
    "published: a confirmation",
    "published: a locale's values taken away",
    "published: an entry in the base",
    "published: an entry outside the base",
    "published: a field made localised",
    "published: a field made shared",
    "published: an added locale",
    "published: a removed locale",
    "published: other fallbacks or another order",
    "published: a move",
    "published: a replacement",
    "published: an unlinking",
    "published: a rename",
    "published: a whole restore",
    "published: a restore of one locale",
    "published: replaced text in the base",
    "published: a revert",
    "published: a revert of the locales",
    "published: a revert past later sets",
    "published: after another locale of its entry",
    "published: on an approval that outlived another set",
    "published: by an agent that is held to locales",
    "published: unreviewed, in the base",
    "published: unreviewed, in a translation",
    "reviewed: a translation that a rule for the base would match",
    "refused: agent_scope_denied",
    "refused: a translation outside the agent's locales",
    "refused: field_not_localized",
    "refused: locale_unknown",
    "failed: reference_broken",
    "failed: value_not_unique",
    "failed: a set whose slot or entry has gone",
    "status: outdated by a source",
    "status: current again by a revert",
    "status: kept current by a rewrite",
    "stored: a translation that came back to light",
    "delivered: a fallback that is not the base",
    "delivered: nothing in some locale",
    "delivered: an agent's translation of a person's page",
    "delivered: an unreviewed fallback",
    "path: a former one in a translation",
    "changes: in only some locales",
];

fn run(new_database: impl Fn() -> Database) {
    try_cases(
        RUNS,
        EXPECTED,
        steps::turns(),
        new_database,
        async |database, tally, turns| {
            let uncounted = Tally::default();
            let mut driver = Driver::start(&database.url, &uncounted).await;
            driver.tally = tally;
            for turn in turns {
                driver.take(turn).await;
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

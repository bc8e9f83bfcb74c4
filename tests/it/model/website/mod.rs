//! Random agents rearrange a small website, and no publish may break a link, a picture or a
//! redirect. What is right is worked out from the database's rows and from what was asked for, by
//! code that shares nothing with the product.

mod atlas;
mod content;
mod driver;
mod intent;
mod links;
mod steps;
mod survival;
mod writes;

use self::driver::Driver;
use super::runs::try_cases;
use super::stack::on_large_stack;
use crate::support::*;

const RUNS: u32 = 10;

/// What the runs must have come to, between them.
const EXPECTED: &[&str] = &[
    "published: a new entry",
    "published: prose",
    "published: references",
    "published: a component's values",
    "published: a slug",
    "published: a pattern",
    "published: a pattern's removal",
    "published: an upload",
    "published: a move of an entry",
    "published: a move of a file",
    "published: a delete of an entry",
    "published: a delete of a file",
    "published: a replacement of an entry",
    "published: a replacement of a file",
    "published: an unlinking of an entry",
    "published: an unlinking of a file",
    "published: a restore",
    "published: a redirect",
    "published: a delete of a redirect",
    "published: a rename in the component",
    "published: a revert that keeps later changes",
    "published: a revert that overwrites",
    "published: a campaign's end",
    "published: after a later set",
    "failed: reference_broken",
    "failed: url_taken",
    "failed: redirect_loop",
    "path: a former one",
    "path: a former one that is live again",
    "path: a former one that a written redirect takes",
    "path: of a deleted entry",
    "path: of a replaced entry",
    "path: a written redirect that a page hides",
    "path: a written redirect that leads through another",
    "link: to a page",
    "link: to a file",
    "link: by a plain address",
    "link: followed a move",
    "link: followed a replacement",
    "link: taken out",
];

fn run(new_database: impl Fn() -> Database) {
    try_cases(
        RUNS,
        EXPECTED,
        steps::turns(),
        new_database,
        async |database, tally, turns| {
            let mut driver = Driver::start(database, tally).await;
            for turn in turns {
                driver.take(turn).await;
            }
            driver.finish().await;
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

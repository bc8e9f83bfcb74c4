//! Random agents and people work on a site, and after each step it must agree with a small
//! model of its own. That model knows flat entries; `stored` tries nested ones and types,
//! `website` addresses and links, and `locales` translations.

mod driver;
mod engine;
mod expected;
mod locales;
mod racing;
mod reading;
mod replay;
mod rows;
mod runs;
mod stack;
mod stored;
mod tally;
mod website;

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use self::driver::{Driver, SETS};
use self::expected::{FIELDS, Field, KEYS};
use self::stack::on_large_stack;
use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Action {
    Write {
        key: usize,
        field: Field,
        value: usize,
        by_reviewer: bool,
    },
    Delete {
        key: usize,
    },
    Rename,
    TogglePrivacy,
    /// Takes the set's next step towards being published.
    Advance,
    /// Takes every step up to approval.
    Hurry,
    Read,
    Approve,
    Publish,
    Withdraw,
    RequestChanges,
    Reject,
    Revert {
        back: usize,
    },
}

fn action() -> impl Strategy<Value = Action> {
    let field = prop::sample::select(FIELDS);
    let write = (0..KEYS, field, 0..KEYS, prop::bool::weighted(0.4)).prop_map(
        |(key, field, value, by_reviewer)| Action::Write {
            key,
            field,
            value,
            by_reviewer,
        },
    );
    let others = [
        Action::Read,
        Action::Approve,
        Action::Publish,
        Action::Withdraw,
        Action::RequestChanges,
        Action::Reject,
    ];
    prop_oneof![
        10 => write,
        3 => (0..KEYS).prop_map(|key| Action::Delete { key }),
        2 => prop::sample::select(&[Action::Rename, Action::TogglePrivacy][..]),
        12 => Just(Action::Advance),
        6 => Just(Action::Hurry),
        4 => prop::sample::select(others.to_vec()),
        2 => (0..3_usize).prop_map(|back| Action::Revert { back }),
    ]
}

fn run(new_database: impl Fn() -> Database) {
    let config = Config {
        max_shrink_time: 20_000,
        ..seeded(6)
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let publishes = Cell::new(0);
    let steps = prop::collection::vec((0..SETS, action()), 1..160);
    let outcome = TestRunner::new(config).run(&steps, |steps| {
        let database = new_database();
        runtime.block_on(async {
            let mut driver = Driver::start(&database.url).await;
            for (slot, action) in steps {
                driver.take(slot, action).await;
                driver.compare(&database.url).await;
            }
            publishes.set(publishes.get() + driver.finish().await);
        });
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    eprintln!("{} sets were published", publishes.get());
    assert!(publishes.get() > 0, "no run came as far as a publish");
}

#[test]
fn sqlite() {
    on_large_stack(|| run(Database::sqlite));
}

#[test]
fn postgres() {
    on_postgres(|_| on_large_stack(|| run(|| Database::postgres().unwrap())));
}

//! Tries random cases, each on a new database, and holds them to what they must have come to.

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, TestRunner};

use super::tally::Tally;
use crate::support::*;

pub fn try_cases<S: Strategy>(
    runs: u32,
    expected: &[&str],
    cases: S,
    new_database: impl Fn() -> Database,
    drive: impl AsyncFn(&Database, &Tally, S::Value),
) {
    let config = Config {
        max_shrink_time: 20_000,
        ..seeded(runs)
    };
    let are_enough = config.cases >= runs;
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let tally = Tally::default();
    let outcome = TestRunner::new(config).run(&cases, |case| {
        let database = new_database();
        runtime.block_on(drive(&database, &tally, case));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    eprintln!("{tally}");
    if are_enough {
        tally.assert_came_to(expected);
    }
}

//! Random agents and people change nested content, its types and its rules. Each publish is then
//! judged from the database's own rows, by code that shares nothing with the product.

mod accounting;
mod content;
mod driver;
mod limits;
mod reading;
mod rows;
mod steps;
mod tally;
mod writes;

use proptest::test_runner::{Config, TestRunner};

use self::driver::Driver;
use self::tally::Tally;
use crate::support::*;

const RUNS: u32 = 8;

fn run(new_database: impl Fn() -> Database) {
    let config = Config {
        max_shrink_time: 20_000,
        ..seeded(RUNS)
    };
    let runs = config.cases;
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let tally = Tally::default();
    let outcome = TestRunner::new(config).run(&steps::turns(), |turns| {
        let database = new_database();
        runtime.block_on(async {
            let mut driver = Driver::start(&database.url, &tally).await;
            for (author, steps) in turns {
                for step in steps {
                    driver.take(author, step).await;
                }
            }
            driver.finish(&database.url).await;
        });
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    eprintln!("{tally}");
    if runs >= RUNS {
        tally.assert_nothing_is_untried();
    }
}

#[test]
fn sqlite() {
    run(Database::sqlite);
}

#[test]
fn postgres() {
    match Database::postgres() {
        Some(_) => run(|| Database::postgres().unwrap()),
        None => eprintln!("skipped: FLUENTCMS_TEST_POSTGRES is not set; scripts/test sets it"),
    }
}

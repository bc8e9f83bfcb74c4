//! Measures the built binary, and prints each figure beside its baseline. `scripts/bench` runs it.
//!
//! An argument, such as `delivery`, runs only that part. `docs/performance.md` lists them.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../../tests/it/support/mod.rs"]
mod support;

mod addresses;
mod baselines;
mod catalogue;
mod delivery;
mod desk;
mod gallery;
mod graphql;
mod history;
mod isolation;
mod load;
mod locales;
mod moving_in;
mod prose;
mod reads;
mod review;
mod search;
mod shapes;
mod upkeep;
mod writes;

use std::time::Instant;

use self::catalogue::Catalogue;
use self::support::Database;

fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let outcome = work();
    (started.elapsed().as_secs_f64(), outcome)
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn report(work: &str, figure: f64, unit: &str, baseline: Option<(&str, f64)>) {
    let shown = |figure: f64| format!("{figure:.*}", if figure < 100.0 { 2 } else { 0 });
    let beside = baseline.map(|(name, baseline)| {
        format!("{:5.2} × {name} ({})", figure / baseline, shown(baseline))
    });
    println!(
        "{work:58} {:>8} {unit:3} {}",
        shown(figure),
        beside.unwrap_or_default()
    );
}

/// The site and the tenfold site.
fn build_sites(name: &str, database: fn() -> Database) -> [Catalogue; 2] {
    let small = Catalogue::build(database(), 1);
    let large = Catalogue::build(database(), 10);
    report(
        &format!("{name}: import, check and publish 10,000 pages"),
        small.import_seconds,
        "s",
        None,
    );
    report(
        &format!("{name}: the same for 100,000"),
        large.import_seconds,
        "s",
        Some(("10,000", small.import_seconds)),
    );
    [small, large]
}

fn postgres() -> Database {
    Database::postgres().unwrap()
}

fn main() {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let runs = |part: &str| asked.is_empty() || asked.iter().any(|name| name == part);
    let on_both_sites = [
        "delivery",
        "graphql",
        "reads",
        "search",
        "isolation",
        "writes",
        "imports",
    ];
    if on_both_sites.into_iter().any(runs) {
        let sites = build_sites("SQLite", Database::sqlite);
        if runs("delivery") {
            delivery::measure(&sites);
        }
        if runs("graphql") {
            graphql::measure(&sites);
        }
        if runs("reads") {
            reads::measure(&sites);
        }
        if runs("search") {
            search::measure(&sites);
        }
        if runs("isolation") {
            isolation::measure(&sites);
        }
        if runs("writes") {
            writes::measure(&sites);
        }
    }
    if runs("imports") {
        build_sites("PostgreSQL", postgres);
    }
    if runs("gallery") {
        gallery::measure(Database::sqlite());
    }
    if runs("moving-in") {
        moving_in::measure("SQLite", Database::sqlite());
        moving_in::measure("PostgreSQL", postgres());
    }
    if runs("history") {
        history::measure("SQLite", Database::sqlite());
        history::measure("PostgreSQL", postgres());
    }
    if runs("addresses") {
        addresses::measure("SQLite", Database::sqlite());
        addresses::measure("PostgreSQL", postgres());
    }
    if runs("desk") {
        desk::measure("SQLite", Database::sqlite());
        desk::measure("PostgreSQL", postgres());
    }
    if runs("review") {
        review::measure("SQLite", Database::sqlite());
        review::measure("PostgreSQL", postgres());
    }
    if runs("locales") {
        locales::measure(Database::sqlite());
    }
    if runs("upkeep") {
        upkeep::measure("SQLite", Database::sqlite());
        upkeep::measure("PostgreSQL", postgres());
    }
}

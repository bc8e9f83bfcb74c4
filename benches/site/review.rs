//! How long a large set takes to read when it returns, and the queue with many sets in it.

use crate::support::*;
use crate::{median, report, seconds};

const TARGET_MS: f64 = 300.0;
const RUNS: usize = 7;
const ROWS: usize = 5_000;
const THREADS: usize = 100;
const WAITING: usize = 500;
const FAILED: usize = 2_000;

fn reprice(set: &ChangeSet, price: &str) {
    let entry =
        |number| json!({"key": format!("p{number}"), "values": {"title": "Mug", "price": price}});
    let entries: Vec<Value> = (0..ROWS).map(entry).collect();
    for batch in entries.chunks(1_000) {
        set.call(
            "write_entries",
            json!({"type": "product", "entries": batch}),
        );
    }
}

pub fn measure(name: &str, database: Database) {
    let site = Site::from(database);
    site.seed_shop();
    let caps = [
        "--max-sets-per-day",
        "10000",
        "--max-calls-per-minute",
        "1000000",
    ];
    let agent = site.agent_with("writer", &caps);
    let reviewer = site.visitor("reviewer");
    let time = |work: &str, path: &str, expected: &str| {
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let (time, page) = seconds(|| reviewer.page(path));
            assert!(page.contains(expected), "{path} lacks `{expected}`");
            times.push(time * 1e3);
        }
        report(work, median(times), "ms", Some(("the target", TARGET_MS)));
    };
    let first_prices = agent.open();
    reprice(&first_prices, "10");
    site.publish(first_prices.submit());

    println!("{name}: reviewing a set of {ROWS} rows");
    let set = agent.open();
    reprice(&set, "11");
    let path = format!("/sets/{}", set.submit().id);
    time("Its page", &path, "Page 1 of 20");
    for number in 0..THREADS {
        let item = format!("entries/product/p{number}");
        reviewer.post(
            &path,
            &[("action", "comment"), ("item", &item), ("text", "Why?")],
        );
    }
    set.ask("withdraw_change_set");
    reprice(&set, "12");
    set.submit();
    time(
        "  when every row has changed",
        &path,
        "5,000 items have changed",
    );
    let picks: Vec<String> = (0..250)
        .map(|number| format!("pick entries/product/p{number}"))
        .collect();
    let mut fields = vec![("action", "split"), ("reason", "Later")];
    fields.extend(picks.iter().map(|pick| (pick.as_str(), "on")));
    let (split, answer) = seconds(|| reviewer.post(&path, &fields));
    assert_eq!(answer.status(), 303);
    report("Moving 250 rows to a new set", split * 1e3, "ms", None);

    time("The account's page", "/account", "Notifications");
    site.seed_rules([("no-hype", banning("product", "title", "amazing"))]);
    for number in 0..WAITING + FAILED {
        let title = if number < WAITING { "Cup" } else { "amazing" };
        let set = agent.open();
        set.create("product", &format!("new{number}"), json!({"title": title}));
        set.routed();
    }
    let work = format!("  with {WAITING} sets waiting, {FAILED} failed");
    time(&work, "/account", "Notifications");
    time("The queue then", "/", "See all");
}

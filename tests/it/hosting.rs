//! A site over the years: a long history, a database that goes back, and one that is not ours.

use std::time::{Duration, Instant};

use crate::support::*;

const TABLES: [&str; 9] = [
    "sites",
    "change_sets",
    "versions",
    "operations",
    "publications",
    "live_items",
    "check_reports",
    "jobs",
    "audit_events",
];

fn keep_copy(site: &Site, name: &str) {
    let copies =
        TABLES.map(|table| format!("CREATE TABLE {name}_{table} AS SELECT * FROM {table};"));
    site.tamper(&copies.concat());
}

/// In one transaction, so that a server sees nothing in between, as after a failover.
fn go_back_to(site: &Site, name: &str) {
    let swaps = TABLES.map(|table| {
        format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM {name}_{table};")
    });
    site.tamper(&format!("BEGIN; {} COMMIT", swaps.concat()));
}

fn a_server_follows_a_database_that_goes_back_in_time(site: &Site) {
    site.seed_pages();
    keep_copy(site, "start");
    site.seed(|set| set.create("product", "other", json!({"title": "Other"})));
    keep_copy(site, "other");
    go_back_to(site, "start");
    site.seed(|set| set.create("product", "lost", json!({"title": "Lost"})));
    let agent = site.agent("writer");
    let token = site.token("build", &[]);
    let server = site.server();
    let keys = || server.get("/api/v1/entries/product").1["items"].pluck("key");
    let changed = || server.get_as(&token, "/api/v1/changes?since=2").1["items"].pluck("key");
    assert_eq!(
        (keys(), changed()),
        (json!(["lost", "mug"]), json!(["lost"]))
    );

    // The revision is the same on both sides.
    go_back_to(site, "other");
    let set = agent.open();
    set.create("page", "linking", json!({"product": "lost"}));
    set.submit_failing().is("reference_broken");
    assert_eq!(
        (keys(), changed()),
        (json!(["mug", "other"]), json!(["other"]))
    );
    assert_eq!(server.get("/api/v1/search?q=lost").1["total"], 0);

    go_back_to(site, "start");
    eventually("it notices by itself", || keys() == json!(["mug"]));
    site.seed(|set| set.create("product", "new", json!({"title": "New"})));
    assert_eq!(keys(), json!(["mug", "new"]));
    assert_eq!(
        server.output().matches("gone back in time").count(),
        2,
        "{}",
        server.output()
    );
}

fn quickest_start(site: &Site, version: u64) -> Duration {
    let start = |_| {
        let started = Instant::now();
        assert_eq!(
            site.another_server().delivered("product", "mug")["version"],
            version
        );
        started.elapsed()
    };
    (0..5).map(start).min().unwrap()
}

/// The rows are those that so many publishes would leave. `scripts/bench` makes them for real.
fn start_up_does_not_depend_on_history(site: &Site) {
    site.seed_shop();
    let at_first = quickest_start(site, 1);
    let numbers = "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)";
    let mug = "item = 'entries/product/mug'";
    site.tamper(&format!(
        "{numbers} INSERT INTO versions \
             SELECT site_id, item, i, change_set_id, author, doc, created_at \
             FROM versions, n WHERE {mug};
         {numbers} INSERT INTO publications \
             SELECT site_id, item, i, i, i - 1, change_set_id, provenance \
             FROM publications, n WHERE {mug};
         UPDATE live_items SET version = 20000 WHERE {mug};
         UPDATE sites SET live_revision = 20000"
    ));
    let at_last = quickest_start(site, 20_000);
    assert!(
        at_last < 2 * at_first + Duration::from_millis(100),
        "{at_first:?}, then {at_last:?}"
    );

    // Going back a step reads the entry's history once, not once for each of its publishes.
    let change = site.change(|set| set.update("product", "mug", 20_000, json!({"stock": 1})));
    let started = Instant::now();
    site.revert(&change, &[]);
    assert!(
        started.elapsed() < Duration::from_secs(10),
        "{:?}",
        started.elapsed()
    );
}

fn another_programs_tables_are_named_and_left_alone(database: &Database) {
    if database.url.starts_with("sqlite") {
        std::fs::write(database.sqlite_file(), "").unwrap();
    }
    database.tamper(
        "CREATE TABLE migrations (id INTEGER, name TEXT); \
         INSERT INTO migrations VALUES (1, 'theirs')",
    );
    database
        .run(&["user", "list"])
        .refused()
        .is("database_unavailable")
        .says("another program's table `migrations`");
    database.tamper("ALTER TABLE migrations RENAME TO people");
    database
        .run(&["user", "list"])
        .refused()
        .says("another program's table `people`");
    database.tamper("ALTER TABLE people RENAME TO unrelated");
    assert_eq!(database.cli(&["user", "list"])["items"], json!([]));
}

#[cfg(unix)]
#[test]
fn a_sqlite_url_takes_no_options_unless_a_site_has_that_name_already() {
    let site = Site::from(Database::sqlite());
    let list = ["user", "list", "--database", "sqlite://other.db?mode=rwc"];
    site.run(&list)
        .refused()
        .is("database_unavailable")
        .says("`?mode=rwc`");
    let odd_name = site.folder().join("other.db?mode=rwc");
    assert!(!odd_name.exists());
    std::fs::rename(site.sqlite_file(), odd_name).unwrap();
    assert_eq!(site.cli(&list)["items"].pluck("email"), json!([EDITOR]));
}

on_both_databases!(
    a_server_follows_a_database_that_goes_back_in_time,
    start_up_does_not_depend_on_history,
    another_programs_tables_are_named_and_left_alone,
);

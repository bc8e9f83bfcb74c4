//! What each release stored must open in every later one. `tests/releases/README.md` says how to
//! add a release.

mod team;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join("tests/releases")).unwrap();
    let folders: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    assert!(!folders.is_empty());
    folders
}

fn read_expected(folder: &Path) -> Value {
    let text = fs::read_to_string(folder.join("expected.json")).unwrap();
    text.parse().unwrap()
}

/// A later release may add members to a reply, and must keep those that were there.
fn assert_holds(actual: &Value, expected: &Value) {
    match (actual, expected) {
        (_, Value::Object(members)) => {
            for (name, member) in members {
                assert_holds(&actual[name], member);
            }
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            for (actual, expected) in actual.iter().zip(expected) {
                assert_holds(actual, expected);
            }
        }
        _ => assert_eq!(actual, expected),
    }
}

fn assert_whole(database: &Database, release: &Path) {
    let kept = read_expected(release);
    database.cli(&["audit", "verify", "--head", kept["audit_head"].text()]);
    for (words, expected) in kept["commands"].as_object().into_iter().flatten() {
        let mut words: Vec<&str> = words.split(' ').collect();
        words.extend([
            "--as",
            "demo@example.com",
            "--public-url",
            "http://cms.example",
        ]);
        assert_holds(&database.cli(&words), expected);
    }
    let server =
        Server::start(&mut database.command(&["serve", "--public-url", "http://cms.example"]));
    for (path, expected) in kept["delivery"].as_object().unwrap() {
        assert_holds(&server.get_as(kept["token"].text(), path).1, expected);
    }
    assert_eq!(
        server.request("/media/notes.txt").text().unwrap(),
        "Made-up notes."
    );

    let agent = server.connect(kept["key"].text());
    let reviewer = Visitor::signed_in(&server, "reviewer@example.com");
    let waiting = database.cli(&["review", "list"])["items"]
        .find("state", "awaiting_review")
        .clone();
    let approval = [("action", "publish"), ("digest", waiting["digest"].text())];
    assert_eq!(
        reviewer
            .post(&format!("/sets/{}", waiting["id"].text()), &approval)
            .status(),
        303
    );
    assert_eq!(
        agent.call("get_entry", json!({"type": "product", "key": "sencha"}))["entry"]["values"]
            .get("cost"),
        None
    );
    assert_eq!(
        server.delivered("product", "sencha")["values"]["price"],
        "8.90"
    );
    agent.call(
        "check_draft",
        json!({"type": "page", "values": {"title": "A", "body": "A miracle"}}),
    )["findings"]
        .find("rule", "no-hype");
}

#[test]
fn a_released_database_opens() {
    for release in releases() {
        let database = Database::sqlite();
        fs::copy(release.join("site.db"), database.sqlite_file()).unwrap();
        database.set_variable("FLUENTCMS_MEDIA", release.join("media").to_str().unwrap());
        assert_whole(&database, &release);
    }
}

#[test]
fn every_released_backup_restores_into_either_database() {
    for release in releases() {
        for database in Database::postgres().into_iter().chain([Database::sqlite()]) {
            database.cli(&["restore", release.join("backup.zip").to_str().unwrap()]);
            assert_whole(&database, &release);
        }
    }
}

/// Every set is as it was left, and goes on from there.
fn assert_sets_carry_on(database: &Database, states: &Path) {
    let kept = read_expected(states);
    database.set_variable("FLUENTCMS_AS", "admin@example.com");
    database.set_variable("FLUENTCMS_PUBLIC_URL", "http://cms.example");
    assert_holds(
        &database.cli(&["review", "list", "--all"])["items"],
        &kept["sets"],
    );
    // A process of that release that is still running ends each publish with this.
    assert!(database.refuses("UPDATE sites SET revision = revision + 1"));
    let id = |name: &str| kept["sets"].find("rationale", name)["id"].text();
    let now = |name: &str| database.cli(&["review", "show", id(name)])["change_set"].take();

    let server = Server::start(&mut database.command(&["serve"]));
    eventually("the overdue set is published", || {
        now("overdue")["state"] == "published"
    });
    eventually("the checks are taken over", || {
        now("checking")["state"] == "awaiting_review"
    });
    assert_eq!(
        now("scheduled").pick(&["state", "publish_at"]),
        json!(["approved", "2999-01-01T09:00:00Z"])
    );

    let digest = kept["sets"].find("rationale", "waiting")["digest"].text();
    database.cli(&[
        "review",
        "approve",
        id("waiting"),
        "--digest",
        digest,
        "--publish",
    ]);
    database.cli(&["review", "publish", id("approved")]);
    database.cli(&[
        "review",
        "approve",
        id("half-approved"),
        "--as",
        "o\"dd\\one@example.com",
        "--publish",
    ]);
    let agent = server.connect(kept["key"].text());
    agent.set(id("open")).submit();
    agent
        .set(id("sent-back"))
        .checks()
        .1
        .is("changes_requested")
        .says("Check the price");
    assert_rounds_are_counted(&agent, id("open"), id("sent-back"));
    database.cli(&["review", "revert", id("undoing"), "--reason", "After all"]);
    assert_eq!(now("reverted")["state"], "published");

    let live = json!(["approved", "half-approved", "mug", "overdue", "reverted"]);
    eventually("they are live", || {
        server.get("/api/v1/entries/product").1["items"].pluck("key") == live
    });
    database.cli(&["audit", "verify"]);
}

fn assert_rounds_are_counted(agent: &Agent, just_submitted: &str, sent_back: &str) {
    assert_eq!(agent.set(just_submitted).read()["round"], 1);
    let set = agent.set(sent_back);
    assert_eq!(set.read()["round"], 1);
    set.ask("reopen_change_set");
    set.create("product", "added", json!({"title": "Added"}));
    assert_eq!(set.submit().read()["round"], 2);
    let diff = agent.call(
        "get_change_set_diff",
        json!({"id": set.id, "since_round": 1}),
    );
    assert_eq!(
        diff["items"].pluck("item"),
        json!(["entries/product/added"])
    );
}

#[test]
fn a_released_database_keeps_a_set_in_each_state() {
    for release in releases() {
        let states = release.join("states");
        let database = Database::sqlite();
        fs::copy(states.join("site.db"), database.sqlite_file()).unwrap();
        assert_sets_carry_on(&database, &states);
    }
}

#[test]
fn every_released_backup_keeps_a_set_in_each_state() {
    for release in releases() {
        let states = release.join("states");
        for database in Database::postgres().into_iter().chain([Database::sqlite()]) {
            database.cli(&["restore", states.join("backup.zip").to_str().unwrap()]);
            assert_sets_carry_on(&database, &states);
        }
    }
}

/// The tables of format 1, filled from its backup, stand in for that release's own PostgreSQL.
#[test]
fn a_released_postgresql_database_is_migrated() {
    on_postgres(|database| {
        let states = root().join("tests/releases/0.1.0/states");
        let mut sql =
            fs::read_to_string(root().join("crates/store/migrations/0001_site.sql")).unwrap();
        sql += "CREATE TABLE migrations (site_id BIGINT NOT NULL, number BIGINT PRIMARY KEY);
            INSERT INTO migrations VALUES (1, 1); DELETE FROM sites;";
        let mut insert = |table: &str, row: Value| {
            let row = merged(json!({"site_id": 1}), row);
            sql += &format!(
                "INSERT INTO {table} SELECT * \
             FROM json_populate_record(NULL::{table}, $row${row}$row$);"
            );
        };
        let mut backup =
            zip::ZipArchive::new(fs::File::open(states.join("backup.zip")).unwrap()).unwrap();
        let mut read = |name: &str| std::io::read_to_string(backup.by_name(name).unwrap()).unwrap();
        let manifest: Value = read("manifest.json").parse().unwrap();
        insert("sites", merged(json!({"id": 1}), manifest["site"].clone()));
        for table in manifest["tables"].as_object().unwrap().keys() {
            for line in read(&format!("tables/{table}.jsonl")).lines() {
                insert(table, line.parse().unwrap());
            }
        }
        database.tamper(&sql);
        assert_sets_carry_on(&database, &states);
    });
}

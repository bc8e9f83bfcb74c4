//! What each release stored must open in every later one. `tests/releases/README.md` says how to add a release.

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

/// A later release may add members to a reply, and must keep those that were there.
fn assert_holds(actual: &Value, expected: &Value) {
    match (actual, expected) {
        (_, Value::Object(members)) => members
            .iter()
            .for_each(|(name, member)| assert_holds(&actual[name], member)),
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            actual
                .iter()
                .zip(expected)
                .for_each(|(actual, expected)| assert_holds(actual, expected));
        }
        _ => assert_eq!(actual, expected),
    }
}

fn assert_whole(database: &Database, release: &Path) {
    let kept: Value = fs::read_to_string(release.join("expected.json"))
        .unwrap()
        .parse()
        .unwrap();
    database.cli(&["audit", "verify", "--head", kept["audit_head"].text()]);
    let server =
        Server::start(&mut database.command(&["serve", "--public-url", "http://cms.example"]));
    for (path, expected) in kept["delivery"].as_object().unwrap() {
        assert_holds(&server.get_as(kept["token"].text(), path).1, expected);
    }
    assert_eq!(
        server.request("/media/notes.txt").text().unwrap(),
        "Made-up notes."
    );

    let (agent, reviewer) = (
        server.connect(kept["key"].text()),
        Visitor::signed_in(&server, "reviewer@example.com"),
    );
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
        fs::copy(release.join("site.db"), database.folder().join("site.db")).unwrap();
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

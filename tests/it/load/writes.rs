//! A heavy write holds up no other, and loses nothing by being planned outside the lock.

use std::thread;

use crate::support::*;

/// Too large to be planned under the lock.
fn long_text(word: &str) -> String {
    format!("{word} and more tea. ").repeat(4_000)
}

fn costly_warnings_hold_up_no_write_and_do_not_fail_their_own(site: &Site) {
    site.seed_pages();
    // Each evaluation takes most of an expression's steps.
    let costly = "!has(after.title) || after.title != 'costly' \
                  || after.body.split(' ').all(a, after.body.split(' ').all(b, a != 'x' + b))";
    let check = json!({"type": "expression", "settings": {"expression": costly}});
    let mut rule = field_rule("page", "title", check, ["costly", "Tea"]);
    rule["examples"][0]["values"]["body"] = json!("a xa");
    site.seed(|set| {
        for number in 0..8 {
            set.propose(&format!("rule-{number}"), rule.clone());
        }
    });
    let [heavy, other] =
        ["heavy", "other"].map(|name| site.agent_with(name, &["--max-items", "1000"]));
    let set = heavy.open();
    let values = json!({"title": "costly", "body": "a ".repeat(200)});
    let entries: Value = (0..1_000)
        .map(|number| json!({"key": format!("k{number}"), "values": values}))
        .collect();
    thread::scope(|scope| {
        let arguments = json!({"type": "page", "entries": entries});
        let writing = scope.spawn(|| set.call("write_entries", arguments));
        eventually("the write is committed", || {
            set.operations().list().len() > 1
        });
        other
            .open()
            .update("product", "mug", 1, json!({"stock": 6}));
        assert!(!writing.is_finished(), "the rules are still running");
        let written = writing.join().unwrap();
        assert_eq!(written["created"], 1_000);
        let warnings = written["warnings"].to_string();
        assert!(
            warnings.contains("not time to run every rule"),
            "{warnings}"
        );
    });
}

fn heavy_writes_to_one_entry_at_once_keep_every_change(site: &Site) {
    let names = ["a", "b", "c", "d", "e", "f"];
    let mut fields = names
        .map(|name| json!({"name": name, "type": "markdown"}))
        .to_vec();
    fields.push(json!({"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}}));
    site.seed(|set| {
        set.create_type("page", json!({"fields": fields}));
        set.create("page", "home", json!({}))
    });
    let agent = site.agent("writer");
    let set = agent.open();
    race(names.len(), |writer| {
        let name = names[writer];
        let mut write = json!({"type": "page", "key": "home", "base_version": 1});
        write["values"] = json!({name: long_text(name)});
        match writer % 3 {
            0 => set.call("update_entry", write),
            1 => {
                write["patch"] = json!([{"op": "add", "path": "/tags/-", "value": name}]);
                set.call("update_entry", write)
            }
            _ => {
                let entries = json!([{"key": "home", "values": write["values"]}]);
                set.call("write_entries", json!({"type": "page", "entries": entries}))
            }
        }
    });
    let entry = set.call("get_entry", json!({"type": "page", "key": "home"}))["entry"].take();
    for name in names {
        assert!(entry["values"][name] == long_text(name), "{name} is lost");
    }
    assert_eq!(entry["values"]["tags"].list().len(), 2);
    assert_eq!(entry["version"], 1 + names.len());
}

fn a_write_is_logged_once_and_with_its_outcome(site: &Site) {
    site.seed_shop();
    let key = site.issue_key("writer", &[]);
    let server = site.another_server();
    let agent = server.connect(&key);
    let set = agent.open();
    set.update("product", "mug", 1, json!({"title": "Beaker"}));
    let stale = json!({"type": "product", "key": "mug", "base_version": 9, "values": {}});
    set.refused("update_entry", stale);
    drop(server);
    let expected = json!([
        ["open_change_set", true, []],
        ["update_entry", true, []],
        ["update_entry", false, ["version_conflict"]]
    ]);
    assert_eq!(site.calls_by("writer"), expected);
}

fn an_agents_record_is_that_of_its_last_500_decided_sets(site: &Site) {
    site.seed_shop();
    let agent = site.agent_with("writer", &["--max-sets-per-day", "605"]);
    agent.open().ask("discard_change_set");
    // The oldest 110 are rejected.
    site.tamper(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 603)
         INSERT INTO change_sets (site_id, id, number, state, initiator_id, created_at, details)
         SELECT site_id, 'copy-' || n, number + n,
                CASE WHEN n <= 110 THEN 'rejected' ELSE 'published' END,
                initiator_id, created_at + n, details
         FROM copies, change_sets WHERE state = 'discarded'",
    );
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 6}));
    let checks = set.routed().to_string();
    let reason = "Of this agent's last 500 decided sets, 7 rejected or reverted.";
    assert!(checks.contains(reason), "{checks}");
    agent
        .refused("open_change_set", json!({"rationale": "The 606th"}))
        .is("agent_cap_exceeded");
}

fn a_heavy_write_that_opened_its_set_changes_nothing_when_it_is_repeated(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let confirmed = json!({"price": {"verified_at": "now"}});
    let patch = json!([{"op": "replace", "path": "/stock", "value": 6}]);
    for (tool, arguments) in [
        (
            "update_entries",
            json!({"keys": ["mug"], "facts": confirmed}),
        ),
        (
            "update_entry",
            json!({"key": "mug", "base_version": 1, "patch": patch, "facts": confirmed}),
        ),
    ] {
        let session = json!({"type": "product", "session_id": tool, "rationale": "Confirm"});
        let arguments = merged(session, arguments);
        let written = agent.call(tool, arguments.clone());
        let set = site.set(written["change_set"]["id"].text());
        let first = set.operations();
        let version =
            || set.call("get_entry", json!({"type": "product", "key": "mug"}))["entry"].take();
        let before = version();
        agent.call(tool, arguments);
        assert_eq!((set.operations(), version()), (first, before), "{tool}");
    }
}

on_both_databases!(
    a_heavy_write_that_opened_its_set_changes_nothing_when_it_is_repeated,
    costly_warnings_hold_up_no_write_and_do_not_fail_their_own,
    heavy_writes_to_one_entry_at_once_keep_every_change,
    a_write_is_logged_once_and_with_its_outcome,
    an_agents_record_is_that_of_its_last_500_decided_sets
);

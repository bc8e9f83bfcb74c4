//! Verifying, exporting and keeping the logs.

use crate::support::*;

fn verify_finds_an_event_that_was_altered_or_removed(site: &Site) {
    site.seed_shop();
    let kept = site.cli(&["audit", "verify"]);
    site.issue_key("writer", &[]);
    let last = site.cli(&["audit", "verify", "--head", kept["head"].text()])["events"].take();
    site.run(&["audit", "verify", "--head", "0123"])
        .refused()
        .is("audit_broken");

    // Each is earlier in the log than the one before, so it is the first that is found.
    for (statement, found) in [
        (
            format!("DELETE FROM audit_events WHERE number = {last}"),
            format!("Event {last} has been removed"),
        ),
        (
            "DELETE FROM audit_events WHERE number = 4".to_owned(),
            "Event 4 has been removed".to_owned(),
        ),
        (
            "UPDATE audit_events SET details = '{}' WHERE number = 2".to_owned(),
            "Event 2 has been altered".to_owned(),
        ),
    ] {
        site.tamper(&statement);
        site.run(&["audit", "verify"])
            .refused()
            .is("audit_broken")
            .says(&found);
    }
}

fn an_export_keeps_to_its_dates_and_holds_no_formula(site: &Site) {
    site.agent("=1+1;@SUM(A1)").open();
    let export = |options: &[&str]| {
        Run::of(&mut site.command(&[&["audit", "export"], options].concat())).printed()
    };
    let events: Value = export(&["--from", "2001-01-01"])
        .lines()
        .map(|line| line.parse::<Value>().unwrap())
        .collect();
    assert_eq!(
        events.pluck("event"),
        json!([
            "user.added",
            "user.link_issued",
            "agent.key_issued",
            "change_set.opened"
        ])
    );
    assert_eq!(export(&["--to", "2001-01-01"]), "");
    let csv = export(&["--format", "csv"]);
    assert!(
        csv.lines()
            .last()
            .unwrap()
            .contains(r#","'=1+1;'@SUM(A1)","#),
        "{csv}"
    );
}

fn old_tool_calls_are_forgotten(site: &Site) {
    site.call("list_rules", json!({}));
    site.call("list_content_types", json!({}));
    site.tamper(
        "UPDATE tool_calls SET called_at = called_at - 691200000000 WHERE tool = 'list_rules'",
    );
    let _server = Server::start(&mut site.command(&["serve", "--keep-calls-days", "7"]));
    eventually("the old call is gone", || {
        site.cli(&["audit", "calls"])["items"].pluck("tool") == json!(["list_content_types"])
    });
}

on_both_databases!(
    verify_finds_an_event_that_was_altered_or_removed,
    an_export_keeps_to_its_dates_and_holds_no_formula,
    old_tool_calls_are_forgotten
);

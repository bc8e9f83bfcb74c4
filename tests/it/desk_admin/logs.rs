//! Filtering the audit log and the tool calls.

use std::time::Instant;

use super::refusal;
use crate::desk_website::{assert_reads, words};
use crate::support::*;

fn rows(visitor: &Visitor, path: &str) -> Vec<String> {
    let page = visitor.page(path);
    let (_, body) = page.split_once("<tbody>").unwrap_or_default();
    let (body, _) = body.split_once("</tbody>").unwrap_or_default();
    body.split_terminator("</tr>").map(words).collect()
}

/// The value of the option with this label.
fn choice(page: &str, label: &str) -> String {
    let (before, _) = page.split_once(&format!(r#"">{label}</option>"#)).unwrap();
    before.rsplit('"').next().unwrap().to_owned()
}

fn events_are_found_by_name_actor_set_and_item(site: &Site) {
    site.seed(|set| set.create_type("tag", category()));
    std::fs::write(site.folder().join("tags.csv"), "key,title\na,A\nb,B\n").unwrap();
    let id = site.cli(&["import", "tags.csv", "--type", "tag"])["change_set"]["id"].take();
    let other = site.open();
    other.create("tag", "c", json!({"title": "C"}));
    let reviewer = site.visitor("reviewer");
    let found = |query: &str| rows(&reviewer, &format!("/audit?{query}"));

    assert_eq!(found("event=change_set.opened").len(), 3);
    let by = choice(&reviewer.page("/audit"), "reviewer@example.com");
    let theirs = found(&format!("by={by}"));
    assert!(theirs.len() == 1 && theirs[0].contains("user.signed_in"));
    assert!(found(&format!("by={by}&event=change_set.opened")).is_empty());

    // The import's event is filed under its first item, and `b` is its second.
    let of_the_set = found(&format!("about={}", &id.text()[..8]));
    assert!(
        of_the_set
            .iter()
            .any(|row| row.contains("operation.written"))
    );
    assert_eq!(found("about=tag/b"), of_the_set);
    assert_eq!(
        found("about=entries/tag/c&event=operation.written").len(),
        1
    );
    assert!(found("about=tag/d").is_empty());
    for (query, told) in [
        ("about=nonsense", "such as page/home"),
        ("from=soon", "as a date"),
        ("from=2031-01-02&to=2031-01-01", "is later than"),
        ("by=nobody", "nothing by"),
    ] {
        assert_reads(&refusal(reviewer.get(&format!("/audit?{query}"))), &[told]);
    }
}

/// Adds events after those that are there. `n` counts them from 1.
fn add_events(site: &Site, count: u32, time: &str, event: &str) {
    site.tamper(&format!(
        "INSERT INTO audit_events
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
        SELECT site_id, 1000 + n, {time}, {event}, security, actor, 'set ' || (n / 10),
            'entries/tag/' || n, '{{}}', ''
        FROM numbers, audit_events WHERE number = 1"
    ));
}

fn a_day_is_the_persons_own_though_the_clocks_change(site: &Site) {
    let reviewer = site.visitor("reviewer");
    // One each hour, from 26 October 2030, 01:00 UTC.
    let hourly = "1919203200000000 + CAST(n AS BIGINT) * 3600000000";
    add_events(site, 72, hourly, "'test.hour'");
    for (zone, hours, first) in [
        ("Europe/Berlin", 25, "2030-10-26T22:00:00Z"),
        ("Asia/Calcutta", 24, "2030-10-26T19:00:00Z"),
    ] {
        let day = format!("from=2030-10-27&to=2030-10-27&zone={zone}");
        assert_eq!(rows(&reviewer, &format!("/audit?{day}")).len(), hours);
        let export = reviewer.page(&format!("/audit/export?{day}"));
        assert_eq!(export.lines().count(), hours);
        assert!(export.lines().next().unwrap().contains(first), "{export}");
    }
    refusal(reviewer.get("/audit/export?from=soon"));
}

fn calls_are_found_by_tool_agent_and_outcome(site: &Site) {
    let reviewer = site.visitor("reviewer");
    let [first, second] = ["first", "second"].map(|name| site.agent(name));
    first.call("get_my_access", json!({}));
    second.call("get_my_access", json!({}));
    second.refused("get_entry", json!({}));
    let found = |query: &str| rows(&reviewer, &format!("/calls?{query}")).len();
    eventually("the calls are logged", || found("") == 3);
    let by = choice(&reviewer.page("/calls"), "second");
    assert_eq!(found("tool=get_my_access"), 2);
    assert_eq!(found(&format!("by={by}")), 2);
    assert_eq!(found(&format!("by={by}&outcome=done")), 1);
    assert_eq!(found("outcome=refused&tool=get_entry"), 1);
    assert_eq!(found("outcome=refused&tool=get_my_access"), 0);
}

/// It prints its times. `FLUENTCMS_TEST_LOG_ROWS` sets the size.
fn the_oldest_rows_of_a_long_log_are_found(site: &Site) {
    let size = std::env::var("FLUENTCMS_TEST_LOG_ROWS");
    let size: u32 = size.map_or(20_000, |size| size.parse().unwrap());
    let reviewer = site.visitor("reviewer");
    let each_minute = "1919203200000000 + CAST(n AS BIGINT) * 60000000";
    let name = "CASE WHEN n = 1 THEN 'test.rare' ELSE 'test.common' END";
    add_events(site, size, each_minute, name);
    site.tamper(
        "INSERT INTO tool_calls SELECT site_id, happened_at, event, actor,
            CASE WHEN number = 1002 THEN '[\"usage\"]' ELSE '[]' END, 1 FROM audit_events",
    );
    let by = choice(&reviewer.page("/audit"), "reviewer@example.com");
    for (path, expected) in [
        ("/audit", 50),
        ("/audit?event=test.rare", 1),
        (&format!("/audit?by={by}"), 1),
        (&format!("/audit?by={by}&event=test.common"), 0),
        ("/audit?about=tag/5", 1),
        ("/audit?from=2030-10-26&to=2030-10-26", 50),
        ("/audit?from=2030-10-26", 50),
        ("/calls?tool=test.rare", 1),
        (&format!("/calls?by={by}"), 1),
        ("/calls?outcome=refused", 1),
    ] {
        let started = Instant::now();
        assert_eq!(rows(&reviewer, path).len(), expected, "{path}");
        println!("{path}: {:.0?}", started.elapsed());
    }
}

on_both_databases!(
    events_are_found_by_name_actor_set_and_item,
    a_day_is_the_persons_own_though_the_clocks_change,
    calls_are_found_by_tool_agent_and_outcome,
    the_oldest_rows_of_a_long_log_are_found
);

use std::time::{Duration, Instant};

use serde_json::json;

use super::Bench;
use crate::Code;
use crate::check_types::Rulings;
use crate::fixtures::{content_type, entry, rule, site, text};

#[test]
fn a_backtest_that_runs_out_of_time_gives_a_fault_and_no_findings() {
    let note = content_type("note", json!([text("title")]));
    let published = site(
        &note,
        [("a", entry(&note, 1, None, json!({"title": "Tea"})))],
    );
    let check = json!({"type": "banned_terms", "settings": {"terms": ["tea"]}});
    let version = rule(
        "tea",
        1,
        json!({"text": "No tea.", "kind": "style", "check": check}),
    );
    let rule = version.rule().unwrap();
    let bench = Bench {
        published: &published,
        now: jiff::Timestamp::UNIX_EPOCH,
        rulings: &Rulings::new(),
        initiator: &json!({}),
    };
    let in_time = bench.backtest_until(rule, Instant::now() + Duration::from_secs(60));
    assert_eq!(in_time.unwrap().len(), 1);
    let late = bench.backtest_until(rule, Instant::now());
    assert!(late.unwrap_err().is(Code::LimitExceeded));
}

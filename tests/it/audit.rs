//! The audit log and the tool call log.

use crate::support::*;

fn every_transition_is_audited_with_its_actor(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 4}));
    set.submit().ask("withdraw_change_set");
    site.review(
        "request-changes",
        set.submit(),
        &["--reason", "Count again"],
    )
    .done();
    set.ask("reopen_change_set");
    site.publish(set.submit());

    let log = site.audit(&["--change-set", &set.id]);
    let trail: Vec<_> = log
        .list()
        .iter()
        .map(|item| format!("{} {}", item["actor"]["kind"].text(), item["event"].text()))
        .collect();
    let expected = [
        "agent change_set.opened",
        "agent operation.written",
        "agent change_set.submitted",
        "system change_set.checks_passed",
        "agent change_set.withdrawn",
        "agent change_set.submitted",
        "system change_set.checks_passed",
        "person change_set.changes_requested",
        "agent change_set.reopened",
        "agent change_set.submitted",
        "system change_set.checks_passed",
        "person change_set.approved",
        "person change_set.published",
    ];
    assert_eq!(trail, expected);
    assert_eq!(
        log[1].pick(&["item", "change_set_id"]),
        json!(["entries/product/mug", set.id])
    );
    assert_eq!(log[1]["actor"]["name"], "writer");
    assert!(
        log[1]["at"].text().ends_with('Z')
            && log[1]["at"].text().parse::<jiff::Timestamp>().is_ok()
    );
}

fn unhappy_endings_are_audited(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let last_event = |set: &ChangeSet| {
        site.audit(&["--change-set", &set.id])
            .list()
            .last()
            .unwrap()["event"]
            .clone()
    };

    let rejected = agent.open();
    rejected.revise_type(
        "product",
        1,
        product_with(json!({"name": "colour", "type": "text", "required": true})),
    );
    rejected.submit_failing();
    assert_eq!(last_event(&rejected), "change_set.checks_failed");
    site.review("reject", &rejected, &["--reason", "No colours"])
        .done();
    assert_eq!(last_event(&rejected), "change_set.rejected");

    let discarded = agent.open();
    discarded.delete("product", "mug", 1);
    discarded.call("remove_operation", json!({"item": "entries/product/mug"}));
    assert_eq!(last_event(&discarded), "operation.removed");
    discarded.ask("discard_change_set");
    assert_eq!(last_event(&discarded), "change_set.discarded");
}

fn reads_and_refusals_reach_the_call_log(site: &Site) {
    let http = site.agent("http");
    let stdio = site.stdio_agent("stdio");
    for (name, agent) in [("http", &http as &dyn Caller), ("stdio", &stdio)] {
        agent.refused("open_change_set", json!({}));
        agent.call("list_content_types", json!({}));
        agent.refused("get_content_type", json!({"slug": "absent"}));
        eventually("the reads are logged", || {
            site.calls_by(name).list().len() >= 3
        });
        let expected = json!([
            ["open_change_set", false, ["argument_missing"]],
            ["list_content_types", true, []],
            ["get_content_type", false, ["content_type_not_found"]],
        ]);
        assert_eq!(site.calls_by(name), expected);
    }
    let newest = site.cli(&["audit", "calls", "--limit", "1"])["items"].take();
    assert_eq!(newest.pluck("tool"), json!(["get_content_type"]));
    assert!(newest[0]["duration_ms"].is_number());
}

fn a_writes_log_row_survives_a_kill_right_after_the_reply(site: &Site) {
    let key = site.issue_key("writer", &[]);
    site.another_server().connect(&key).open();
    site.another_server()
        .connect(&key)
        .refused("submit_change_set", json!({}));
    let expected = json!([
        ["open_change_set", true, []],
        ["submit_change_set", false, ["argument_missing"]]
    ]);
    assert_eq!(site.calls_by("writer"), expected);
}

on_both_databases!(
    every_transition_is_audited_with_its_actor,
    unhappy_endings_are_audited,
    reads_and_refusals_reach_the_call_log,
    a_writes_log_row_survives_a_kill_right_after_the_reply
);

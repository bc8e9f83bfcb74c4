//! Clients repeat calls after a dropped connection; a repeat succeeds and changes nothing.

use crate::support::*;

fn a_repeated_write_stores_one_version_and_one_operation(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.create("product", "jug", json!({"title": "Jug"})));
    let agent = site.agent("writer");
    let set = agent.open();
    for _ in 0..2 {
        assert_eq!(set.create_type("category", category())["version"], 1);
        assert_eq!(
            set.revise_type(
                "product",
                1,
                product_with(json!({"name": "colour", "type": "text"}))
            )["version"],
            2
        );
        assert_eq!(
            set.create("product", "cup", json!({"title": "Cup"}))["version"],
            1
        );
        assert_eq!(
            set.update("product", "mug", 1, json!({"stock": 4}))["version"],
            2
        );
        set.delete("product", "jug", 1);
    }
    assert_eq!(set.read()["operation_count"], 5);
    let events = site.audit(&["--change-set", &set.id]).pluck("event");
    assert_eq!(
        events
            .list()
            .iter()
            .filter(|event| *event == "operation.written")
            .count(),
        5
    );
}

fn a_repeat_that_overtakes_the_original_is_still_one_write(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let create = json!({
        "type": "product",
        "key": "cup",
        "values": {"title": "Cup"},
        "session_id": "s",
        "rationale": "Add a cup",
    });
    let replies = race(4, |_| agent.call("create_entry", create.clone()));
    assert_eq!(
        replies
            .iter()
            .map(|reply| &reply["entry"]["version"])
            .collect::<Vec<_>>(),
        [1; 4]
    );
    assert_eq!(
        agent.call("list_change_sets", json!({"mine": true}))["items"].pluck("operation_count"),
        json!([1])
    );
}

fn a_repeated_transition_succeeds_and_is_audited_once(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("category", category());
    let twice =
        |tool| [set.ask(tool), set.ask(tool)].map(|mut reply| reply["change_set"]["state"].take());
    set.submit().submit();
    assert_eq!(twice("withdraw_change_set"), ["open"; 2]);
    site.review(
        "request-changes",
        set.submit(),
        &["--reason", "More fields"],
    )
    .done();
    assert_eq!(twice("reopen_change_set"), ["open"; 2]);
    assert_eq!(twice("discard_change_set"), ["discarded"; 2]);

    let events = site.audit(&["--change-set", &set.id]).pluck("event");
    let count = |name| {
        events
            .list()
            .iter()
            .filter(|event| **event == format!("change_set.{name}"))
            .count()
    };
    assert_eq!(
        ["submitted", "withdrawn", "reopened", "discarded"].map(count),
        [2, 1, 1, 1]
    );
}

fn a_repeated_decision_succeeds_and_is_recorded_once(site: &Site) {
    let set = site.open();
    set.create_type("category", category());
    set.submit();
    for (action, state) in [
        ("approve", "approved"),
        ("approve", "approved"),
        ("publish", "published"),
        ("publish", "published"),
    ] {
        assert_eq!(
            site.review(action, &set, &[]).done()["change_set"]["state"],
            state
        );
    }
    let events = site.audit(&["--change-set", &set.id]).pluck("event");
    assert_eq!(
        events.list()[3..],
        [
            "change_set.checks_passed",
            "change_set.approved",
            "change_set.published"
        ]
    );
}

on_both_databases!(
    a_repeated_write_stores_one_version_and_one_operation,
    a_repeat_that_overtakes_the_original_is_still_one_write,
    a_repeated_transition_succeeds_and_is_audited_once,
    a_repeated_decision_succeeds_and_is_recorded_once
);

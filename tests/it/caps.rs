//! An agent's caps, which hold under races and across processes.

use crate::support::*;

fn a_create_past_the_item_cap_stores_nothing_but_the_event(site: &Site) {
    let agent = site.agent_with("writer", &["--max-items", "1"]);
    let set = agent.open();
    set.create_type("category", category());
    set.refused(
        "create_content_type",
        json!({"name": "Product", "slug": "product", "definition": product()}),
    )
    .is("agent_cap_exceeded");

    assert_eq!(
        set.operations(),
        json!([["create", "schema/category", null, 1]])
    );
    assert_eq!(
        site.security_events("agent.items_per_change_set_exceeded"),
        1
    );
    assert_eq!(agent.open().create_type("product", product())["version"], 1);
}

fn a_full_set_can_still_be_amended(site: &Site) {
    site.seed_shop();
    let agent = site.agent_with("writer", &["--max-items", "1"]);
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 4}));
    assert_eq!(
        set.update("product", "mug", 1, json!({"stock": 3}))["values"]["stock"],
        3
    );
}

fn racing_writes_cannot_pass_the_item_cap(site: &Site) {
    let here = site.agent_with("writer", &["--max-items", "3"]);
    let second_server = site.another_server();
    let there = second_server.connect(&here.key);
    let set = here.open();
    let outcomes = race(12, |n| {
        let create = json!({"name": "Type", "slug": format!("type-{n}"), "definition": category()});
        [&here, &there][n % 2]
            .set(&set.id)
            .try_call("create_content_type", create)
    });

    let refusals: Vec<_> = outcomes
        .into_iter()
        .filter_map(Result::err)
        .map(|faults| faults.0.pluck("code"))
        .collect();
    assert_eq!(refusals, vec![json!(["agent_cap_exceeded"]); 9]);
    assert_eq!(set.read()["operation_count"], 3);
}

fn racing_opens_cannot_pass_the_daily_cap(site: &Site) {
    let agent = site.agent_with("writer", &["--max-sets-per-day", "2"]);
    let outcomes = race(6, |n| {
        agent.try_call("open_change_set", json!({"rationale": format!("Set {n}")}))
    });
    let refusals: Vec<_> = outcomes
        .into_iter()
        .filter_map(Result::err)
        .map(|faults| faults.0.pluck("code"))
        .collect();
    assert_eq!(refusals, vec![json!(["agent_cap_exceeded"]); 4]);
    assert_ne!(
        site.security_events("agent.change_sets_per_day_exceeded"),
        0
    );
}

fn a_sessions_set_counts_against_the_daily_cap(site: &Site) {
    let agent = site.agent_with("writer", &["--max-sets-per-day", "1"]);
    let create = |slug, session| {
        json!({
            "name": slug,
            "slug": slug,
            "definition": category(),
            "session_id": session,
            "rationale": "Model",
        })
    };
    agent.call("create_content_type", create("one", "first"));
    agent.call("create_content_type", create("two", "first"));
    agent
        .refused("create_content_type", create("three", "second"))
        .is("agent_cap_exceeded");
    assert_eq!(agent.call("list_change_sets", json!({}))["total"], 1);
}

fn the_call_cap_refuses_one_agent_and_records_one_event(site: &Site) {
    let agent = site.agent_with("eager", &["--max-calls-per-minute", "3"]);
    let bystander = site.agent("bystander");
    for _ in 0..3 {
        agent.call("list_content_types", json!({}));
    }
    for _ in 0..5 {
        agent
            .refused("list_content_types", json!({}))
            .is("agent_cap_exceeded");
    }
    bystander.call("list_content_types", json!({}));
    eventually("the refusals are logged", || {
        site.calls_by("eager").list().len() == 8
    });
    assert_eq!(site.security_events("agent.calls_per_period_exceeded"), 1);
}

on_both_databases!(
    a_create_past_the_item_cap_stores_nothing_but_the_event,
    a_full_set_can_still_be_amended,
    racing_writes_cannot_pass_the_item_cap,
    racing_opens_cannot_pass_the_daily_cap,
    a_sessions_set_counts_against_the_daily_cap,
    the_call_cap_refuses_one_agent_and_records_one_event
);

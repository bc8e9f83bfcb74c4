//! Results stay small enough for a model, and say how to get the rest.

use crate::support::*;

const REPLY_LIMIT: usize = 60_000;

/// Follows `next_cursor` to the end, and returns everything at `pointer` in the pages.
fn all_pages(agent: &Agent, tool: &str, arguments: Value, pointer: &str) -> Value {
    let mut items = Vec::new();
    let mut cursor = Value::Null;
    loop {
        let page = agent.call(tool, merged(arguments.clone(), json!({"cursor": cursor})));
        let size = page.to_string().len();
        assert!(size < REPLY_LIMIT, "a page of {tool} has {size} bytes");
        items.extend_from_slice(page.pointer(pointer).unwrap().list());
        if page["next_cursor"].is_null() {
            return items.into();
        }
        assert_ne!(page["next_cursor"], cursor, "{tool} makes no progress");
        cursor = page["next_cursor"].clone();
    }
}

fn a_set_of_5000_operations_is_paged(site: &Site) {
    site.seed(|set| set.create_type("page", category()));
    let agent = site.agent_with("writer", &["--max-calls-per-minute", "1000000"]);
    let set = agent.open();
    let keys: Vec<_> = (0..5000).map(|n| format!("page-{n:04}")).collect();
    for batch in keys.chunks(1000) {
        let entries: Value = batch
            .iter()
            .map(|key| json!({"key": key, "values": {"title": key}}))
            .collect();
        set.call("write_entries", json!({"type": "page", "entries": entries}));
    }
    set.refused(
        "create_entry",
        json!({"type": "page", "key": "one-more", "values": {"title": "x"}}),
    )
    .is("agent_cap_exceeded");

    let items: Value = keys
        .iter()
        .map(|key| format!("entries/page/{key}"))
        .collect();
    let widest = json!({"id": set.id, "limit": 200});
    assert_eq!(
        all_pages(
            &agent,
            "get_change_set",
            widest.clone(),
            "/change_set/operations"
        )
        .pluck("item"),
        items
    );
    assert_eq!(
        all_pages(&agent, "get_change_set_diff", widest, "/items").pluck("item"),
        items
    );
    site.publish(set.submit());
    eventually("all of it is live", || {
        site.server().get("/api/v1/entries/page").1["total"] == 5000
    });
}

fn long_entries_are_shortened_in_lists_and_whole_in_get_entry(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("page", category());
    let long = "長い文章 ".repeat(8000);
    let keys = ["a", "b", "c", "d"];
    for key in keys {
        set.create("page", key, json!({"title": long}));
    }
    let list = json!({"type": "page", "change_set_id": set.id});
    assert_eq!(
        all_pages(&agent, "list_entries", list.clone(), "/items").pluck("key"),
        json!(keys)
    );
    assert!(
        agent
            .call("list_entries", list)
            .to_string()
            .contains("get_entry")
    );
    assert_eq!(
        all_pages(
            &agent,
            "get_change_set_diff",
            json!({"id": set.id}),
            "/items"
        )
        .list()
        .len(),
        5
    );
    assert!(
        set.call("get_entry", json!({"type": "page", "key": "a"}))["entry"]["values"]["title"]
            == long
    );
}

fn findings_are_paged(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("page", category());
    for n in 0..7 {
        set.create(
            "page",
            &format!("page-{n}"),
            json!({"title": "Not a number"}),
        );
    }
    let definition = json!({"fields": [{"name": "title", "type": "number"}]});
    set.call(
        "revise_content_type",
        json!({"slug": "page", "base_version": 1, "definition": definition, "amend": true}),
    );
    set.submit_failing();
    let in_threes = json!({"id": set.id, "limit": 3});
    assert_eq!(
        agent.call("get_change_set_checks", in_threes.clone())["findings"]
            .list()
            .len(),
        3
    );
    assert_eq!(
        all_pages(&agent, "get_change_set_checks", in_threes, "/findings")
            .list()
            .len(),
        7
    );
}

fn two_hundred_types_leave_the_tool_list_as_it_was(site: &Site) {
    let agent = site.agent("modeller");
    let with_none = agent.tools();
    let set = agent.open();
    for n in 0..200 {
        set.create_type(&format!("type-{n}"), product());
    }
    site.publish(set.submit());
    assert_eq!(agent.tools(), with_none);
    assert_eq!(
        all_pages(&agent, "list_content_types", json!({}), "/items")
            .list()
            .len(),
        200
    );
}

fn change_sets_are_listed_by_state_and_owner(site: &Site) {
    let agent = site.agent("writer");
    let other = site.agent("other");
    let waiting = agent.open();
    agent.open();
    let theirs = other.open();
    waiting.create_type("page", category());
    waiting.submit();
    let ids = |agent, filter| all_pages(agent, "list_change_sets", filter, "/items").pluck("id");
    assert_eq!(ids(&agent, json!({"limit": 1})).list().len(), 3);
    assert_eq!(
        ids(&agent, json!({"state": "awaiting_review"})),
        json!([waiting.id])
    );
    assert_eq!(ids(&other, json!({"mine": true})), json!([theirs.id]));
    agent
        .refused("list_change_sets", json!({"state": "waiting"}))
        .is("argument_invalid")
        .at(&["state"]);
    agent
        .refused("list_change_sets", json!({"cursor": "not a cursor"}))
        .is("argument_invalid")
        .at(&["cursor"]);
}

on_both_databases!(
    a_set_of_5000_operations_is_paged,
    long_entries_are_shortened_in_lists_and_whole_in_get_entry,
    findings_are_paged,
    two_hundred_types_leave_the_tool_list_as_it_was,
    change_sets_are_listed_by_state_and_owner
);

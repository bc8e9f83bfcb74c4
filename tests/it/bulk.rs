//! `write_entries`.

use crate::support::*;

on_both_databases!(
    entries_are_created_patched_and_counted,
    one_bad_entry_stores_nothing,
    published_values_open_no_set,
    caps_and_ownership_hold,
);

fn products(count: usize) -> Vec<Value> {
    (0..count)
        .map(|n| json!({"key": format!("p{n}"), "values": {"title": "P", "price": "1.00"}}))
        .collect()
}

fn tally(reply: &Value) -> Value {
    reply.pick(&["created", "updated", "unchanged"])
}

fn entries_are_created_patched_and_counted(site: &Site) {
    site.seed_shop();
    let agent = site.agent("bot");
    let set = agent.open();
    let write = json!({
        "type": "product",
        "entries": [
            {
                "key": "mug",
                "base_version": 1,
                "values": {"price": "12.00"},
                "facts": {"price": {"source": "list"}},
            },
            {"key": "cap", "values": {"title": "Cap"}},
        ],
    });
    assert_eq!(
        tally(&set.call("write_entries", write.clone())),
        json!([1, 1, 0])
    );
    let operations = set.operations();
    assert_eq!(tally(&set.call("write_entries", write)), json!([0, 0, 2]));
    assert_eq!(set.operations(), operations);
    let mug = set.call("get_entry", json!({"type": "product", "key": "mug"}))["entry"].take();
    assert_eq!(
        mug["values"],
        json!({"title": "Mug", "price": "12.00", "stock": 5})
    );
    assert_eq!(mug["facts"]["price"]["source"], "list");

    let many = set.call(
        "write_entries",
        json!({"type": "product", "entries": products(1_000)}),
    );
    assert_eq!(many["change_set"]["operation_count"], 1_002);
    for count in [0, 1_001] {
        set.refused(
            "write_entries",
            json!({"type": "product", "entries": products(count)}),
        )
        .at(&["entries"]);
    }
}

fn one_bad_entry_stores_nothing(site: &Site) {
    site.seed_shop();
    let agent = site.agent("bot");
    let mut entries = products(300);
    entries[17]["values"]["price"] = json!("free");
    entries[40]["key"] = json!("a#b");
    entries[41] = json!({"key": "mug", "base_version": 9, "values": {"stock": 1}});
    entries[299]["key"] = json!("p3");
    agent
        .refused(
            "write_entries",
            json!({"type": "product", "entries": entries, "session_id": "s", "rationale": "Why"}),
        )
        .are(&[
            "value_invalid",
            "key_invalid",
            "version_conflict",
            "item_duplicate",
        ])
        .at(&[
            "entries[17].values.price",
            "entries[40].key",
            "entries[41].base_version",
            "entries[299].key",
        ])
        .says("`p17`")
        .says("entries[3]");
    assert_eq!(
        agent.call("list_change_sets", json!({"mine": true}))["total"],
        0
    );
}

fn published_values_open_no_set(site: &Site) {
    site.seed_shop();
    let entries = json!([{"key": "mug", "values": {"price": 10}}]);
    let reply = site.call(
        "write_entries",
        json!({"type": "product", "entries": entries, "session_id": "s", "rationale": "Why"}),
    );
    assert_eq!(
        (tally(&reply), &reply["change_set"]),
        (json!([0, 0, 1]), &Value::Null)
    );
    assert_eq!(
        site.call("list_change_sets", json!({"state": "open"}))["total"],
        0
    );
}

fn caps_and_ownership_hold(site: &Site) {
    site.seed_shop();
    let agent = site.agent_with("bot", &["--max-items", "3"]);
    let other = site.agent("other");
    let set = agent.open();
    let write = json!({"type": "product", "entries": products(4)});
    set.refused("write_entries", write.clone())
        .is("agent_cap_exceeded");
    other
        .set(&set.id)
        .refused("write_entries", write)
        .is("agent_not_change_set_owner");
    assert_eq!(set.operations(), json!([]));
    assert_eq!(
        site.security_events("agent.items_per_change_set_exceeded"),
        1
    );
}

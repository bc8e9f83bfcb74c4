//! What a scoped key may call and change. `scope_secrecy` covers what it may learn.

use crate::support::*;

const DENIED: &str = "agent_scope_denied";

fn tool_names(agent: &Agent) -> Vec<String> {
    agent
        .tools()
        .list()
        .iter()
        .map(|tool| tool["name"].text().to_owned())
        .collect()
}

fn a_key_lists_only_the_tools_that_it_may_call(site: &Site) {
    let unlimited = site.agent("unlimited");
    let writes = unlimited
        .tools()
        .list()
        .iter()
        // It stores nothing, but spends tokens on a rule that the key could not propose.
        .filter(|tool| {
            tool["annotations"]["readOnlyHint"] == false || tool["name"] == "compile_rule"
        })
        .cloned()
        .collect::<Value>();
    let hidden_by = |flag: &str| -> Value {
        let agent = site.agent_with(flag.trim_start_matches('-'), &[flag]);
        let listed = tool_names(&agent);
        let hidden = tool_names(&unlimited)
            .into_iter()
            .filter(|name| !listed.contains(name));
        hidden
            .inspect(|name| _ = agent.refused(name, json!({})).is(DENIED))
            .collect()
    };
    assert_eq!(hidden_by("--read-only"), writes.pluck("name"));
    assert_eq!(
        hidden_by("--no-schema"),
        json!([
            "create_content_type",
            "revise_content_type",
            "delete_content_type",
            "propose_component",
            "update_settings",
        ])
    );
    assert_eq!(
        hidden_by("--no-delete"),
        json!(["delete_content_type", "delete_entry", "move_entry"])
    );
}

fn an_edit_changes_a_running_keys_access(site: &Site) {
    site.seed_pages();
    let limits = [
        "--read-only",
        "--types",
        "product",
        "--deny-fields",
        "product.price",
        "--max-sets-per-day",
        "3",
    ];
    let agent = site.agent_with("writer", &limits);
    let access = || agent.call("get_my_access", json!({}));
    let scopes = json!({"read_only": true, "types": ["product"], "deny_fields": ["product.price"],
        "no_schema": false, "no_delete": false});
    assert_eq!(access()["scopes"], scopes);
    for _ in 0..3 {
        agent
            .refused("open_change_set", json!({"rationale": "Try"}))
            .is(DENIED);
    }
    agent
        .refused("list_entries", json!({"type": "page"}))
        .is(DENIED);
    eventually("the refusals are logged", || {
        site.calls_by("writer").list().len() == 5
    });
    assert_eq!(site.security_events("agent.scope_denied"), 2);

    site.cli(&[
        "agent",
        "edit",
        "writer",
        "--read-only=false",
        "--types",
        "",
        "--no-delete",
    ]);
    site.settle();
    agent.open().create("page", "new", json!({"title": "New"}));
    let access = access();
    assert_eq!(
        access["scopes"],
        merged(
            scopes,
            json!({"read_only": false, "types": null, "no_delete": true})
        )
    );
    assert_eq!(
        json!([
            access["caps"]["max_sets_per_day"],
            access["remaining"]["sets_today"]
        ]),
        json!([3, 2])
    );
}

fn a_denied_field_survives_writes_and_stays_denied_when_renamed(site: &Site) {
    site.seed_shop();
    site.run(&["agent", "add", "typo", "--deny-fields", "product.prise"])
        .refused()
        .says("prise");
    let agent = site.agent_with("writer", &["--deny-fields", "product.price"]);
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 4}));
    site.publish(set.submit());
    assert_eq!(
        site.stored("product", "mug")["values"],
        json!({"title": "Mug", "price": "10.00", "stock": 4})
    );

    let renamed =
        product_with(json!({"name": "amount", "type": "decimal", "renamed_from": "price"}));
    site.seed(|set| set.revise_type("product", 1, renamed));
    let mug = agent.call("get_entry", json!({"type": "product", "key": "mug"}));
    assert_eq!(mug["entry"]["values"], json!({"title": "Mug", "stock": 4}));
    assert_eq!(
        agent.call("get_my_access", json!({}))["scopes"]["deny_fields"],
        json!(["product.amount"])
    );
}

on_both_databases!(
    a_key_lists_only_the_tools_that_it_may_call,
    an_edit_changes_a_running_keys_access,
    a_denied_field_survives_writes_and_stays_denied_when_renamed,
);

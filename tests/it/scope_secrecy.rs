//! No reply to a narrowly scoped key holds anything from outside its scope.

mod locale_probes;
mod locales;
mod prepared;
mod reads;
mod secrets;
mod upkeep;
mod writes;

use std::collections::BTreeSet;

use self::prepared::{conversation, imports, requests};
use self::reads::reads;
use self::secrets::seed_secrets;
use self::upkeep::upkeep;
use self::writes::writes;
use crate::support::*;

/// Every cost starts with the first. Whatever else the key must not learn contains the second.
const FORBIDDEN: [&str; 2] = ["7319.", "hush"];
const DENIED: &str = "agent_scope_denied";
const ANSWERED: &str = "answered";

/// The calls of one tool, each with its arguments and the code of its first error.
type Row = (&'static str, Vec<(Value, &'static str)>);

fn narrow_agent(site: &Site) -> Agent {
    site.agent_with(
        "narrow",
        &["--types", "product,page", "--deny-fields", "product.cost"],
    )
}

fn leak(asked: &str, reply: &Value) -> Option<String> {
    let text = reply.to_string();
    FORBIDDEN
        .iter()
        .find(|secret| text.contains(**secret))
        .map(|secret| format!("{asked} gave {secret}: {text}"))
}

/// Each reply that leaks, or has another outcome than its row says.
fn problems_with(agent: &Agent, table: Vec<Row>) -> Vec<String> {
    let mut problems = Vec::new();
    for (tool, calls) in table {
        for (arguments, expected) in calls {
            let asked = format!("{tool} {arguments}");
            let reply = agent
                .try_call(tool, arguments)
                .unwrap_or_else(|faults| faults.0);
            if reply[0]["code"].as_str().unwrap_or(ANSWERED) != expected {
                problems.push(format!("{asked} should be {expected}: {reply}"));
            }
            problems.extend(leak(&asked, &reply));
        }
    }
    problems
}

fn no_tool_or_resource_gives_a_forbidden_value(site: &Site) {
    let theirs = seed_secrets(site);
    let agent = narrow_agent(site);
    let table = [
        reads(&theirs.id),
        upkeep(&theirs.id),
        conversation(site, &theirs, &agent),
        imports(&agent),
        requests(site),
        writes(&agent.open().id),
    ]
    .concat();
    let registered = site.every_tool();
    let registered: BTreeSet<_> = registered
        .list()
        .iter()
        .map(|tool| tool["name"].text())
        .collect();
    assert_eq!(
        table.iter().map(|row| row.0).collect::<BTreeSet<_>>(),
        registered,
        "every tool needs a row"
    );

    let mut problems = problems_with(&agent, table);
    let readable = [
        "schema",
        "schema/product",
        "rules",
        "entries/product/mug",
        "entries/page/quoting",
    ];
    for path in readable
        .into_iter()
        .chain(["schema/supplier", "entries/supplier/acme"])
    {
        let reply = agent.rpc(
            "resources/read",
            json!({"uri": format!("fluentcms://{path}")}),
        );
        assert_eq!(
            reply["result"].is_object(),
            readable.contains(&path),
            "{reply}"
        );
        problems.extend(leak(path, &reply));
    }
    for method in ["tools/list", "resources/list", "resources/templates/list"] {
        problems.extend(leak(method, &agent.rpc(method, json!({}))));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

fn what_is_in_scope_still_shows(site: &Site) {
    let theirs = seed_secrets(site);
    let agent = narrow_agent(site);
    assert_eq!(
        agent.call("list_content_types", json!({}))["items"].pluck("slug"),
        json!(["page", "product"])
    );
    let history = agent.call(
        "get_entry_history",
        json!({"type": "product", "key": "mug"}),
    );
    assert_eq!(
        history["items"].list().last().unwrap()["changes"].pluck("path"),
        json!(["title", "price", "supplier"])
    );
    let rules = agent.call("list_rules", json!({}))["items"].take();
    assert!(
        rules
            .list()
            .iter()
            .all(|rule| rule["kind"] != "routing" && rule["examples"].is_null()),
        "{rules}"
    );

    let found = |query| agent.call("search_entries", json!({"query": query}))["total"].take();
    assert_eq!(["cup", "hush", "7319.22"].map(found), [1, 0, 0]);

    let matched = |find| agent.call("find_text", json!({"find": find}))["total"].take();
    assert_eq!(["cup", "hush"].map(matched), [1, 0]);

    let seen = agent.set(&theirs.id);
    let diff = seen.ask("get_change_set_diff");
    assert_eq!(
        diff["items"].pluck("item"),
        json!(["entries/product/mug", "entries/product/cup"])
    );
    assert_eq!(diff["items"][0]["changes"].pluck("path"), json!(["stock"]));
    // A digest would confirm a guess at a hidden value.
    assert_eq!(
        json!([diff["digest"], seen.read()["digest"]]),
        json!([null, null])
    );
    assert_eq!(seen.read()["sources"], json!([]));
    seen.checks().1.is("outside_scope");
}

on_both_databases!(
    no_tool_or_resource_gives_a_forbidden_value,
    what_is_in_scope_still_shows
);

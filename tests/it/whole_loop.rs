//! The main job on each transport: an agent proposes, a person publishes, a site reads.

use crate::support::*;

fn proposes_and_publishes(site: &Site, agent: &impl Caller) {
    let set = agent.open();
    set.create_type("product", product());
    let written = set.call(
        "create_entry",
        json!({"type": "product", "key": "belt", "values": {"title": "Belt", "price": 65}}),
    );
    assert_eq!(
        written["change_set"].pick(&["id", "state", "operation_count", "digest"]),
        json!([set.id, "open", 2, null])
    );
    assert_eq!(written["change_set"].get("operations"), None);
    assert!(!written["next"].text().is_empty());

    set.submit();
    assert_eq!(site.delivered("product", "belt"), Value::Null);
    site.publish(&set);

    let expected = json!(["product", "belt", 1, {"title": "Belt", "price": "65"}]);
    let shape = ["type", "key", "version", "values"];
    assert_eq!(site.delivered("product", "belt").pick(&shape), expected);
    assert_eq!(
        agent.call("get_entry", json!({"type": "product", "key": "belt"}))["entry"].pick(&shape),
        expected
    );
    assert_eq!(set.state(), "published");
}

fn models_beside_a_person(site: &Site, agent: &impl Caller) {
    site.seed(|set| set.create_type("product", product()));
    let set = agent.open();
    set.create_type("category", category());
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "colour", "type": "text"})),
    );
    let submitted = &set.ask("submit_change_set")["change_set"];

    assert_eq!(submitted["state"], "checks_running");
    assert_eq!(
        submitted["initiator"].pick(&["kind", "name"]),
        json!(["agent", "modeller"])
    );
    let tools = [
        "open_change_set",
        "create_content_type",
        "revise_content_type",
        "submit_change_set",
    ];
    assert_eq!(
        site.calls_by("modeller"),
        json!(tools.map(|tool| json!([tool, true, []])))
    );
    assert_eq!(
        set.operations(),
        json!([
            ["create", "schema/category", null, 1],
            ["update", "schema/product", 1, 2]
        ])
    );
}

fn the_loop_runs_over_http(site: &Site) {
    proposes_and_publishes(site, &site.agent("writer"));
}

fn the_loop_runs_over_stdio(site: &Site) {
    proposes_and_publishes(site, &site.stdio_agent("writer"));
}

fn an_agent_revises_a_persons_type_over_http(site: &Site) {
    models_beside_a_person(site, &site.agent("modeller"));
}

fn an_agent_revises_a_persons_type_over_stdio(site: &Site) {
    models_beside_a_person(site, &site.stdio_agent("modeller"));
}

fn checks_finish_even_if_the_submitting_process_dies(site: &Site) {
    site.seed_shop();
    let key = site.issue_key("writer", &[]);
    let id = {
        let agent = site.stdio(&key);
        let set = agent.open();
        set.update("product", "mug", 1, json!({"stock": 4}));
        set.ask("submit_change_set");
        set.id
    };
    let agent = site.server().connect(&key);
    eventually("another process finishes the checks", || {
        agent.set(&id).state() == "awaiting_review"
    });
}

on_both_databases!(
    the_loop_runs_over_http,
    the_loop_runs_over_stdio,
    an_agent_revises_a_persons_type_over_http,
    an_agent_revises_a_persons_type_over_stdio,
    checks_finish_even_if_the_submitting_process_dies
);

//! What routing can ask about a set, and what is kept of who wrote it.

use super::*;

on_both_databases!(
    an_unsourced_price_can_need_two_people,
    risk_and_warnings_can_stop_a_set_from_publishing_itself,
    the_declared_model_and_the_key_are_kept,
);

fn an_unsourced_price_can_need_two_people(site: &Site) {
    site.seed_shop();
    let unsourced = "has(facts.price) && !has(facts.price.source)";
    let twice = json!({"then": "review", "approvals": 2});
    site.seed_rules([("unsourced", routing_rule(unsourced, twice))]);
    let agent = site.agent("bot");
    for (more, approvals) in [
        (json!({"values": {"price": "11"}}), 2),
        (json!({"values": {"price": "11"}, "sources": ["List"]}), 1),
        (json!({"values": {"price": null}}), 1),
        (json!({"values": {"stock": 1}}), 1),
    ] {
        let set = agent.open();
        set.call(
            "update_entries",
            merged(json!({"type": "product"}), more.clone()),
        );
        assert_eq!(set.routed()["routing"]["approvals"], approvals, "{more}");
    }
    let check = json!({"type": "expression", "settings": {"expression": "risk.score < 50"}});
    let rule = json!({"key": "r", "rule": field_rule("product", "price", check, ["1", "2"])});
    site.open()
        .refused("propose_rule", rule)
        .says("unknown variable `risk`");
}

fn risk_and_warnings_can_stop_a_set_from_publishing_itself(site: &Site) {
    site.seed_shop();
    let mild = merged(
        banning("product", "title", "great"),
        json!({"severity": "warn"}),
    );
    let quiet = auto_publishing("warnings == 0 && risk.level == 'low' && risk.score < 25");
    site.seed_rules([("mild", mild), ("quiet", quiet)]);
    let agent = site.agent("bot");
    for (values, level, state) in [
        (json!({"title": "Great mug"}), "low", "awaiting_review"),
        (json!({"price": "99"}), "medium", "awaiting_review"),
        (json!({"title": "Jug"}), "low", "published"),
    ] {
        let set = agent.open();
        set.call(
            "update_entries",
            json!({"type": "product", "values": values, "sources": ["List"]}),
        );
        let checks = set.routed();
        assert_eq!(
            [&checks["risk"]["level"], &checks["state"]],
            [level, state],
            "{checks}"
        );
    }
}

fn the_declared_model_and_the_key_are_kept(site: &Site) {
    site.seed_shop();
    let agent = site.agent("bot");
    let write = |more| {
        let write = json!({"type": "product", "values": {"stock": 1}, "session_id": "s"});
        merged(write, more)
    };
    let claims = json!({"rationale": "Why", "model": "made-up-1", "task": "Count the stock"});
    let set = agent.call("update_entries", write(claims))["change_set"].take();
    assert_eq!(
        set.pick(&["model", "task"]),
        json!(["made-up-1", "Count the stock"])
    );
    agent
        .refused("update_entries", write(json!({"task": "x".repeat(201)})))
        .at(&["task"]);

    let rotated = site.cli(&["agent", "rotate", "bot"]);
    let agent = site.server().connect(rotated["key"].text());
    agent.call("update_entries", write(json!({"model": "made-up-2"})));
    let set = agent.set(set["id"].text());
    set.submit();
    assert_eq!(
        set.read().pick(&["model", "task"]),
        json!(["made-up-2", "Count the stock"])
    );

    let events = site.audit(&[]);
    let keys: Vec<&Value> = (events.list().iter())
        .filter(|event| event["event"] == "agent.key_issued")
        .map(|event| &event["details"]["credential"])
        .collect();
    assert_ne!(keys[0], keys[1]);
    let own: Vec<Value> = (events.list().iter())
        .filter(|event| event["actor"]["name"] == "bot")
        .map(|event| {
            json!([
                event["event"],
                event["details"].pick(&["model", "credential"])
            ])
        })
        .collect();
    let expected = json!([
        ["change_set.opened", ["made-up-1", keys[0]]],
        ["operation.written", [null, keys[0]]],
        ["change_set.declared", ["made-up-2", keys[1]]],
        ["change_set.submitted", [null, keys[1]]],
    ]);
    assert_eq!(json!(own), expected);

    let page = site.visitor("reviewer").page(&format!("/sets/{}", set.id));
    assert!(page.contains("made-up-2") && page.contains("Count the stock"));
    let narrow = site.agent_with("narrow", &["--types", "product"]);
    assert_eq!(
        narrow.set(&set.id).read().pick(&["model", "task"]),
        json!([null, null])
    );
}

//! Rules as content: proposing and backtesting them, and how agents learn them.

use crate::support::*;

fn a_faulty_rule_is_refused(site: &Site) {
    site.seed_pages();
    let agent = site.agent("writer");
    let set = agent.open();
    let example = |body, passes| json!({"values": {"body": body}, "passes": passes});
    for (change, code) in [
        (json!({"kind": "mood"}), "rule_invalid"),
        (json!({"severty": "warn"}), "rule_invalid"),
        (
            json!({"check": {"type": "spelling", "settings": {}}}),
            "check_type_unknown",
        ),
        (json!({"examples": []}), "rule_example_failed"),
        (
            json!({"examples": [example("Warm.", true)]}),
            "rule_example_failed",
        ),
        (
            json!({"examples": [example("Warm.", true), example("Cold.", false)]}),
            "rule_example_failed",
        ),
        (
            json!({"examples": [example("Best in class", true), example("best in class", false)]}),
            "rule_example_failed",
        ),
    ] {
        set.refused(
            "propose_rule",
            json!({"key": "no-hype", "rule": merged(no_hype(), change)}),
        )
        .include(code);
    }
    assert_eq!(set.operations(), json!([]));
}

fn a_rule_is_backtested_reviewed_and_retired(site: &Site) {
    site.seed_pages();
    site.seed(|set| set.create("page", "old", json!({"body": "Best in class!"})));
    let agent = site.agent("writer");
    let draft = json!({"type": "page", "values": {"body": "Best in class."}});
    let broken_rules = || agent.call("check_draft", draft.clone())["findings"].pluck("rule");

    let set = agent.open();
    let proposed = set.propose("no-hype", no_hype());
    assert_eq!(
        proposed["rule"].pick(&["key", "version", "enforced"]),
        json!(["no-hype", 1, true])
    );
    assert_eq!(proposed["backtest"]["total"], 1);
    assert_eq!(
        proposed["backtest"]["items"].pluck("item"),
        json!(["entries/page/old"])
    );
    assert_eq!(
        set.operations(),
        json!([["create", "rules/no-hype", null, 1]])
    );
    assert_eq!(broken_rules(), json!([]));
    site.publish(set.submit());
    assert_eq!(broken_rules(), json!(["no-hype"]));

    let retirement = site
        .change(|set| set.revise_rule("no-hype", 1, merged(no_hype(), json!({"retired": true}))));
    assert_eq!(broken_rules(), json!([]));
    site.revert(&retirement, &[]);
    assert_eq!(broken_rules(), json!(["no-hype"]));
}

fn an_agent_learns_the_rules_before_it_submits(site: &Site) {
    site.seed_pages();
    let advice = json!({
        "text": "Be kind.",
        "kind": "style",
        "severity": "warn",
        "scope": {"types": ["product"]},
    });
    site.seed_rules([("be-kind", advice), ("no-hype", no_hype())]);
    let agent = site.agent("writer");

    let listed = agent.call("list_rules", json!({}));
    assert_eq!(listed["items"].pluck("key"), json!(["be-kind", "no-hype"]));
    assert_eq!(listed["items"].pluck("enforced"), json!([false, true]));
    assert_eq!(listed["items"][1]["check"], no_hype()["check"]);
    assert!(
        listed["check_types"].to_string().contains("max_age_days"),
        "{listed:#}"
    );
    assert_eq!(
        agent.call("list_rules", json!({"type": "page"}))["items"].pluck("key"),
        json!(["no-hype"])
    );
    assert_eq!(
        agent.resource("fluentcms://rules")["items"],
        listed["items"]
    );
    let document = agent.call("get_schema_document", json!({"slug": "page"}));
    assert_eq!(
        document["content_types"][0]["rules"].pluck("key"),
        json!(["no-hype"])
    );

    let check = |values| {
        agent.call(
            "check_draft",
            json!({"type": "page", "key": "new", "values": values}),
        )
    };
    assert_eq!(
        check(json!({"title": "Best in class", "body": "Warm."}))["findings"],
        json!([])
    );
    let values = json!({"body": "Simply Best in Class."});
    let findings = check(values.clone())["findings"].take();
    assert_eq!(
        findings[0].pick(&[
            "code",
            "severity",
            "item",
            "path",
            "rule",
            "text",
            "replacement"
        ]),
        json!([
            "rule_violated",
            "block",
            "entries/page/new",
            "body",
            "no-hype",
            "Best in Class",
            "well made"
        ])
    );
    assert_eq!(
        agent.call("list_change_sets", json!({"mine": true}))["total"],
        0
    );

    let set = agent.open();
    let one = set.call(
        "create_entry",
        json!({"type": "page", "key": "new", "values": values}),
    );
    assert_eq!(one["warnings"], findings);
    let many = set.call(
        "write_entries",
        json!({"type": "page", "entries": [{"key": "bulk", "values": values}]}),
    );
    assert_eq!(many["warnings"].pluck("item"), json!(["entries/page/bulk"]));
}

fn a_schema_change_cannot_strand_a_rule(site: &Site) {
    site.seed_shop();
    site.seed_rules([("plain-titles", banning("product", "title", "amazing"))]);
    let set = site.open();
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "name", "type": "text", "renamed_from": "title"})),
    );
    set.call("remove_operation", json!({"item": "rules/plain-titles"}));
    set.submit_failing()
        .is("rule_outdated")
        .names("plain-titles");
    set.ask("reopen_change_set");
    set.revise_rule("plain-titles", 1, banning("product", "name", "amazing"));
    set.submit();
}

on_both_databases!(
    a_faulty_rule_is_refused,
    a_rule_is_backtested_reviewed_and_retired,
    an_agent_learns_the_rules_before_it_submits,
    a_schema_change_cannot_strand_a_rule,
);

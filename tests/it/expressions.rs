//! Expressions mean what the CEL specification and the manual say.

use crate::support::*;

const NINE: &str = "2030-01-31T09:00:00Z";
const JUST_AFTER_NINE: &str = "2030-01-31T09:00:00.5Z";

fn seed_events(site: &Site) {
    let fields = json!([
        {"name": "code", "type": "text"},
        {"name": "seats", "type": "number"},
        {"name": "cost", "type": "decimal"},
        {"name": "starts", "type": "date_time"},
        {"name": "ends", "type": "date_time"},
    ]);
    site.seed(|set| set.create_type("event", json!({"fields": fields})));
}

fn requiring(expression: &str, failing: Value, passing: Value) -> Value {
    json!({
        "text": "Keep events in order.", "kind": "fact", "scope": {"types": ["event"]},
        "check": {"type": "expression", "settings": {"expression": expression}},
        "examples": [{"values": failing, "passes": false}, {"values": passing, "passes": true}],
    })
}

fn findings(agent: &Agent, values: &Value) -> Value {
    agent.call("check_draft", json!({"type": "event", "values": values}))["findings"].take()
}

/// The routing of a set that creates one event.
fn routing(agent: &Agent, key: &str, values: &Value) -> Value {
    let set = agent.open();
    set.create("event", key, values.clone());
    set.routed()["routing"].take()
}

/// The expression tells the two apart as a rule's examples, in a draft, and in routing.
#[track_caller]
fn tells_apart(site: &Site, expression: &str, failing: Value, passing: Value) {
    seed_events(site);
    let mut rule = requiring(expression, failing.clone(), passing.clone());
    rule["severity"] = json!("warn");
    site.seed_rules([("check", rule), ("route", auto_publishing(expression))]);
    let agent = site.agent("writer");

    Faults(findings(&agent, &failing))
        .is("rule_violated")
        .says("is false");
    assert_eq!(findings(&agent, &passing), json!([]));
    assert_eq!(routing(&agent, "a", &failing)["then"], "review");
    assert_eq!(routing(&agent, "b", &passing)["then"], "auto_publish");
}

fn a_digit_in_matches_is_ascii(site: &Site) {
    let expression = r"after.code.matches(r'^\d[\d-]+$')";
    tells_apart(
        site,
        expression,
        json!({"code": "١-٢"}),
        json!({"code": "1-2"}),
    );
}

fn times_compare_with_each_other_in_time_order(site: &Site) {
    let backwards = json!({"starts": JUST_AFTER_NINE, "ends": NINE});
    let forwards = json!({"starts": NINE, "ends": JUST_AFTER_NINE});
    tells_apart(site, "after.starts < after.ends", backwards, forwards);
}

fn times_compare_with_literals_in_time_order(site: &Site) {
    let expression = "after.starts <= '2030-01-31T10:00:00+01:00'";
    let late = json!({"starts": JUST_AFTER_NINE});
    tells_apart(site, expression, late, json!({"starts": NINE}));
}

fn text_that_spells_a_time_compares_as_text(site: &Site) {
    let expression = format!("after.code < '{NINE}'");
    let earlier_as_text = json!({"code": JUST_AFTER_NINE});
    tells_apart(site, &expression, json!({"code": NINE}), earlier_as_text);
}

fn maps_take_numbers_and_booleans_as_keys(site: &Site) {
    let expression = "{true: 'small', false: 'large'}[after.seats in {2: 0, 4: 0}] == 'small'";
    tells_apart(site, expression, json!({"seats": 3}), json!({"seats": 4}));
}

fn examples_of_a_rule_for_all_types_compare_times_too(site: &Site) {
    let backwards = json!({"starts": JUST_AFTER_NINE, "ends": NINE});
    let forwards = json!({"starts": NINE, "ends": JUST_AFTER_NINE});
    let mut rule = requiring("after.starts < after.ends", backwards, forwards);
    rule["scope"] = json!({});
    assert_eq!(site.open().propose("order", rule)["rule"]["enforced"], true);
}

fn what_differs_from_cel_is_refused_when_proposed(site: &Site) {
    seed_events(site);
    let set = site.open();
    let refused = |rule| set.refused("propose_rule", json!({"key": "rule", "rule": rule}));
    for (expression, cause) in [
        (r"after.code.matches(r'\<a')", "RE2"),
        ("after.code.matches('[a-z&&b]')", "RE2"),
        ("{1.5: true}[after.seats]", "as keys"),
        ("{1: true, 1: false}[after.seats]", "twice"),
    ] {
        refused(requiring(expression, json!({}), json!({})))
            .is("setting_invalid")
            .says(cause);
        refused(auto_publishing(expression))
            .is("rule_invalid")
            .says(cause);
    }
}

fn patterns_outside_cel_still_know_every_script(site: &Site) {
    let code = json!({"name": "code", "type": "text", "settings": {"pattern": r"^\w+$"}});
    site.seed(|set| set.create_type("event", json!({"fields": [code]})));
    let check = json!({"type": "pattern", "settings": {"pattern": r"^\d+$"}});
    site.seed_rules([("digits", field_rule("event", "code", check, ["é", "١٢"]))]);
    site.seed(|set| set.create("event", "a", json!({"code": "١٢"})));
    assert_eq!(site.delivered("event", "a")["values"]["code"], "١٢");
}

/// Stores rules as a release that took `&&` in a class would have. No server has started yet.
fn seed_outdated_rules(site: &Site, rules: [(&str, Value); 2]) {
    seed_events(site);
    site.seed_rules(rules);
    site.tamper("UPDATE versions SET doc = replace(doc, '[a-y]', '[a-y&&a]')");
}

const NO_LONGER_RE2: &str = "after.code.matches('[a-y]') || has(after.cost)";

fn a_stored_routing_rule_that_no_longer_compiles_asks_for_review(site: &Site) {
    let rules = [
        ("all", auto_publishing("kind == 'create'")),
        ("old", auto_publishing(NO_LONGER_RE2)),
    ];
    seed_outdated_rules(site, rules);
    let agent = site.agent("writer");
    let routing = routing(&agent, "a", &json!({"code": "a"}));
    assert_eq!(routing["then"], "review");
    assert!(routing["reasons"].to_string().contains("does not compile"));
}

fn a_stored_check_that_no_longer_compiles_asks_for_review_until_retired(site: &Site) {
    let check = requiring(NO_LONGER_RE2, json!({"code": "z"}), json!({"code": "a"}));
    let rules = [("all", auto_publishing("kind == 'create'")), ("old", check)];
    seed_outdated_rules(site, rules);
    let agent = site.agent("writer");
    let values = json!({"code": "a"});
    Faults(findings(&agent, &values))
        .is("rule_not_judged")
        .says("RE2");
    assert_eq!(routing(&agent, "a", &values)["then"], "review");

    let knows_the_rule = |agent: &Agent| {
        let rules = agent.call("list_rules", json!({}));
        rules.to_string().contains("after.cost")
    };
    let scoped = site.agent_with("scoped", &["--deny-fields", "event.cost"]);
    assert!(knows_the_rule(&agent));
    assert!(!knows_the_rule(&scoped));

    site.seed(|set| set.revise_rule("old", 1, json!({"retired": true})));
    assert_eq!(routing(&agent, "b", &values)["then"], "auto_publish");
}

on_both_databases!(
    a_digit_in_matches_is_ascii,
    times_compare_with_each_other_in_time_order,
    times_compare_with_literals_in_time_order,
    text_that_spells_a_time_compares_as_text,
    maps_take_numbers_and_booleans_as_keys,
    examples_of_a_rule_for_all_types_compare_times_too,
    what_differs_from_cel_is_refused_when_proposed,
    patterns_outside_cel_still_know_every_script,
    a_stored_routing_rule_that_no_longer_compiles_asks_for_review,
    a_stored_check_that_no_longer_compiles_asks_for_review_until_retired
);

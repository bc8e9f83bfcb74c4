//! What published rules do to a change set.

use crate::support::*;

fn no_typed_prices() -> Value {
    let entries =
        json!([{"type": "product", "key": "jug", "values": {"title": "Jug", "price": "7.50"}}]);
    json!({
        "text": "Quote prices, never type them.",
        "kind": "fact",
        "severity": "block",
        "scope": {"types": ["page"]},
        "check": {"type": "copied_fact"},
        "examples": [
            {"values": {"body": "Only $7.50."}, "entries": entries, "passes": false},
            {
                "values": {"body": "Only ${{product/jug#price}}."},
                "entries": entries,
                "passes": true,
            },
        ],
    })
}

/// A client that knows nothing of the rules, and does what a finding tells it to.
fn repaired(text: &str, finding: &Value) -> String {
    let message = finding["message"].text();
    let offending = finding["text"].text();
    let replacement = match finding["replacement"].as_str() {
        Some(replacement) if message.contains(replacement) => replacement.to_owned(),
        None if message.contains("alt text") => offending.replace("![]", "![A mug]"),
        _ => panic!("the message does not say what to change: {finding:#}"),
    };
    text.replace(offending, &replacement)
}

fn a_client_fixes_a_page_from_its_three_findings(site: &Site) {
    site.seed_pages();
    let sound_links = field_rule(
        "page",
        "body",
        json!({"type": "markdown_links"}),
        ["![](a.png)", "![A](a.png)"],
    );
    site.seed_rules([
        ("alt-text", sound_links),
        ("no-hype", no_hype()),
        ("no-typed-prices", no_typed_prices()),
    ]);
    let agent = site.agent("writer");
    let set = agent.open();
    let body = "Our best in class mug is $10.00.\n\n![](mug.png)";
    set.create("page", "offer", json!({"product": "mug", "body": body}));

    let findings = set.submit_failing();
    findings
        .are(&["rule_violated"; 3])
        .about(&["entries/page/offer"; 3])
        .at(&["body"; 3]);
    let offending = ["alt-text", "no-hype", "no-typed-prices"]
        .map(|key| findings.0.find("rule", key)["text"].text());
    assert_eq!(offending, ["![](mug.png)", "best in class", "10.00"]);

    set.ask("reopen_change_set");
    let fixed = findings
        .0
        .list()
        .iter()
        .fold(body.to_owned(), |text, finding| repaired(&text, finding));
    assert_eq!(
        fixed,
        "Our well made mug is ${{product/mug#price}}.\n\n![A mug](mug.png)"
    );
    set.update("page", "offer", 1, json!({"body": fixed}));
    site.publish(set.submit());
    assert_eq!(
        site.delivered("page", "offer")["values"]["body"],
        "Our well made mug is $10.00.\n\n![A mug](mug.png)"
    );
}

fn a_set_is_judged_by_the_rules_published_when_it_goes_live(site: &Site) {
    site.seed_pages();
    let agent = site.agent("writer");
    let set = agent.open();
    set.create("page", "offer", json!({"body": "Best in class."}));
    site.review("approve", set.submit(), &[]).done();
    site.seed_rules([("no-hype", no_hype())]);
    site.review("publish", &set, &[])
        .refused()
        .include("rule_violated");

    set.ask("reopen_change_set");
    set.revise_rule("no-hype", 1, merged(no_hype(), json!({"retired": true})));
    set.submit_failing()
        .is("rule_violated")
        .about(&["entries/page/offer"]);

    site.seed(|set| set.revise_rule("no-hype", 1, merged(no_hype(), json!({"severity": "warn"}))));
    set.ask("reopen_change_set");
    set.call("remove_operation", json!({"item": "rules/no-hype"}));
    assert_eq!(
        set.submit().ask("get_change_set_checks")["findings"].pluck("severity"),
        json!(["warn"])
    );
}

fn a_set_answers_for_pages_that_quote_it_but_not_for_old_faults(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.create(
            "page",
            "named",
            json!({"body": "Meet {{product/mug#title}}."}),
        );
        set.create(
            "page",
            "old",
            json!({"body": "Best in class at {{product/mug#price}}."}),
        )
    });
    site.seed_rules([("no-hype", no_hype())]);
    let agent = site.agent("writer");
    let findings = |slug, key, values| -> Value {
        let set = agent.open();
        set.update(slug, key, 1, values);
        set.routed()["findings"]
            .list()
            .iter()
            .map(|finding| finding.pick(&["item", "severity"]))
            .collect()
    };
    assert_eq!(
        findings("product", "mug", json!({"title": "Best in class"})),
        json!([["entries/page/named", "block"]])
    );
    assert_eq!(
        findings("product", "mug", json!({"price": "11.00"})),
        json!([])
    );
    assert_eq!(
        findings("page", "old", json!({"title": "Old"})),
        json!([["entries/page/old", "warn"]])
    );
    assert_eq!(
        findings("page", "old", json!({"body": "Best in class!"})),
        json!([["entries/page/old", "block"]])
    );
}

on_both_databases!(
    a_client_fixes_a_page_from_its_three_findings,
    a_set_is_judged_by_the_rules_published_when_it_goes_live,
    a_set_answers_for_pages_that_quote_it_but_not_for_old_faults,
);

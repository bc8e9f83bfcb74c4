//! Which sets publish themselves, which wait and for whom, and which are blocked.

use crate::support::*;

fn mug_change(agent: &Agent, base_version: u64, values: Value) -> ChangeSet<'_> {
    let set = agent.open();
    set.update("product", "mug", base_version, values);
    set
}

fn outcome(checks: &Value) -> Value {
    let routing = &checks["routing"];
    json!([
        checks["state"],
        routing["then"],
        routing["approvals"],
        routing["rule"]
    ])
}

fn stock_publishes_itself_but_waits_beside_one_price(site: &Site) {
    site.seed_shop();
    site.seed(|set| {
        set.create(
            "product",
            "cup",
            json!({"title": "Cup", "price": "4.00", "stock": 1}),
        )
    });
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    let agent = site.agent("counter");
    let recount = |cup| {
        let set = mug_change(&agent, 1, json!({"stock": 4}));
        set.update("product", "cup", 1, cup);
        set
    };

    let priced = recount(json!({"stock": 2, "price": "3.00"})).routed();
    assert_eq!(
        outcome(&priced),
        json!(["awaiting_review", "review", 1, null])
    );
    assert_eq!(site.delivered("product", "mug")["values"]["stock"], 5);

    let counted = recount(json!({"stock": 2}));
    let checks = counted.routed();
    assert_eq!(
        outcome(&checks),
        json!(["published", "auto_publish", 0, "stock"])
    );
    let mug = site.delivered("product", "mug");
    assert_eq!(
        json!([mug["values"]["stock"], mug["provenance"]["human_reviewed"]]),
        json!([4, false])
    );
    let events = site.audit(&["--change-set", &counted.id]);
    let details = &events.find("event", "change_set.checks_passed")["details"];
    assert_eq!(
        details.pick(&["routing", "risk"]),
        checks.pick(&["routing", "risk"])
    );
}

fn some_sets_never_publish_themselves(site: &Site) {
    site.seed_shop();
    site.seed_rules([
        ("all", auto_publishing("true")),
        (
            "low",
            routing_rule("after.stock < 0", json!({"then": "review"})),
        ),
    ]);
    let agent = site.agent("writer");
    let schema = agent.open();
    let rule = agent.open();
    let unreadable = agent.open();
    schema.create_type("category", category());
    rule.propose("plain-titles", banning("product", "title", "amazing"));
    // Without a stock, the second rule's expression fails.
    unreadable.create("product", "cup", json!({"title": "Cup"}));
    for set in [schema, rule, unreadable] {
        assert_eq!(
            set.routed()["state"],
            "awaiting_review",
            "{}",
            set.operations()
        );
    }

    let sent_back = mug_change(&agent, 1, json!({"stock": -1}));
    let edited = mug_change(&agent, 1, json!({"stock": -2}));
    site.review(
        "request-changes",
        sent_back.submit(),
        &["--reason", "Count again"],
    )
    .done();
    sent_back.ask("reopen_change_set");
    sent_back.update("product", "mug", 1, json!({"stock": 1}));
    sent_back.submit();
    site.review(
        "edit",
        edited.submit(),
        &["entries/product/mug", r#"{"stock": 2}"#],
    )
    .done();
    assert_eq!(edited.checks().0, "awaiting_review");
    assert_eq!(
        mug_change(&agent, 1, json!({"stock": 3})).routed()["state"],
        "published"
    );
}

fn revoking_a_key_stops_its_pending_auto_publish(site: &Site) {
    site.seed_shop();
    site.seed_rules([("all", auto_publishing("true"))]);
    let key = site.issue_key("writer", &[]);
    let server = site.another_server();
    let agent = server.connect(&key);
    let set = agent.open();
    // Enough that the checks are still under way when the server is killed.
    for batch in 0..3 {
        let entries: Value = (0..1000)
            .map(|n| json!({"key": format!("{batch}-{n}"), "values": {"title": "T"}}))
            .collect();
        set.call(
            "write_entries",
            json!({"type": "product", "entries": entries}),
        );
    }
    set.ask("submit_change_set");
    drop(server);
    site.cli(&["agent", "revoke", "writer"]);
    assert_eq!(
        site.agent("observer").set(&set.id).checks().0,
        "awaiting_review"
    );
}

fn only_people_write_routing_rules_and_none_locks_the_site(site: &Site) {
    site.seed_shop();
    let freeze = routing_rule("true", json!({"then": "block"}));
    site.seed_rules([
        ("freeze", freeze.clone()),
        ("stock", auto_publishing(STOCK_ONLY)),
    ]);
    let agent = site.agent("writer");
    let set = mug_change(&agent, 1, json!({"stock": 4}));
    set.refused(
        "propose_rule",
        json!({"key": "mine", "rule": auto_publishing("true")}),
    )
    .is("agent_scope_denied");
    let disguised =
        json!({"key": "freeze", "base_version": 1, "rule": banning("product", "title", "amazing")});
    set.refused("propose_rule", disguised)
        .is("agent_scope_denied");
    assert_eq!(
        set.submit_failing().is("routing_blocked").0.pluck("rule"),
        json!(["freeze"])
    );

    site.seed(|set| set.revise_rule("freeze", 1, merged(freeze, json!({"retired": true}))));
    set.ask("reopen_change_set");
    assert_eq!(set.routed()["state"], "published");
}

fn a_rule_can_ask_for_two_people_other_than_the_author(site: &Site) {
    site.seed_shop();
    let four_eyes = json!({"then": "review", "approvals": 2, "not_by_author": true});
    site.seed_rules([(
        "prices",
        routing_rule("'price' in fields && after.price < before.price", four_eyes),
    )]);
    let set = site.open();
    set.update("product", "mug", 1, json!({"price": "9.50"}));
    assert_eq!(
        outcome(&set.routed()),
        json!(["awaiting_review", "review", 2, "prices"])
    );

    let ann = "ann@example.com";
    let bob = "bob@example.com";
    for email in [ann, bob] {
        site.cli(&["user", "add", email, "--as", EDITOR]);
    }
    let approve = |email| site.review("approve", &set, &["--as", email]);
    approve(EDITOR).refused().is("approval_by_author");
    let states = [ann, ann].map(|email| approve(email).done()["change_set"]["state"].take());
    assert_eq!(states, ["awaiting_review"; 2]);
    site.review("publish", &set, &["--as", ann])
        .refused()
        .is("transition_not_allowed");
    assert_eq!(approve(bob).done()["change_set"]["state"], "approved");
    assert_eq!(
        site.review("publish", &set, &["--as", bob]).done()["change_set"]["state"],
        "published"
    );
}

fn a_sample_stands_for_its_set_until_a_fault_is_found(site: &Site) {
    site.seed_shop();
    site.seed_rules([(
        "spot-check",
        routing_rule(
            "kind == 'create'",
            json!({"then": "review", "sample_percent": 20}),
        ),
    )]);
    let agent = site.agent("writer");
    let keys = |prefix: &str| (0..10).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>();
    let [sound, sent_back, edited] = ["a", "b", "c"].map(|prefix| {
        let set = agent.open();
        let entries: Value = keys(prefix)
            .iter()
            .map(|key| json!({"key": key, "values": {"title": key}}))
            .collect();
        set.call(
            "write_entries",
            json!({"type": "product", "entries": entries}),
        );
        assert_eq!(set.routed()["routing"]["sample_percent"], 20);
        set
    });
    let sample = |set| site.review("show", set, &[]).done()["sample"].take();

    let drawn = sample(&sound);
    assert_eq!((drawn.list().len(), &drawn), (2, &sample(&sound)));
    for tool in [
        "get_change_set",
        "get_change_set_diff",
        "get_change_set_checks",
    ] {
        assert!(
            !sound.ask(tool).to_string().contains(r#""sample""#),
            "{tool} shows the sample"
        );
    }
    site.publish(&sound);
    for key in keys("a") {
        let was_drawn = drawn
            .list()
            .contains(&json!(format!("entries/product/{key}")));
        assert_eq!(
            site.delivered("product", &key)["provenance"]["human_reviewed"],
            was_drawn,
            "{key}"
        );
    }

    site.review(
        "request-changes",
        &sent_back,
        &["--reason", "A wrong title"],
    )
    .done();
    sent_back.ask("reopen_change_set");
    sent_back.submit();
    site.review(
        "edit",
        &edited,
        &[sample(&edited)[0].text(), r#"{"title": "Right"}"#],
    )
    .done();
    for set in [&sent_back, &edited] {
        let routing = &set.ask("get_change_set_checks")["routing"];
        assert_eq!(
            routing.pick(&["then", "sample_percent"]),
            json!(["review", null])
        );
    }
}

fn risk_rises_with_reach_deletions_and_the_agents_record(site: &Site) {
    site.seed_pages();
    let agent = site.agent("writer");
    let risk = |set: &ChangeSet| set.ask("get_change_set_checks")["risk"].take();
    let typo = agent.open();
    let deletion = agent.open();
    typo.update("page", "token", 1, json!({"title": "Offer"}));
    deletion.delete("page", "token", 1);
    let small = risk(&typo);
    let deleting = risk(&deletion);
    let reaching = risk(&mug_change(&agent, 1, json!({"price": 1})));
    assert_eq!(small["level"], "low");
    site.review("reject", deletion.submit(), &["--reason", "We need it"])
        .done();

    for (higher, reason) in [
        (&deleting, "delete"),
        (&reaching, "3"),
        (&reaching, "source"),
        (&risk(&typo), "rejected"),
    ] {
        assert!(
            higher["score"].as_u64() > small["score"].as_u64(),
            "{higher} is not above {small}"
        );
        assert!(
            higher["reasons"]
                .to_string()
                .to_lowercase()
                .contains(reason),
            "no {reason} in {higher}"
        );
    }
}

on_both_databases!(
    stock_publishes_itself_but_waits_beside_one_price,
    some_sets_never_publish_themselves,
    revoking_a_key_stops_its_pending_auto_publish,
    only_people_write_routing_rules_and_none_locks_the_site,
    a_rule_can_ask_for_two_people_other_than_the_author,
    a_sample_stands_for_its_set_until_a_fault_is_found,
    risk_rises_with_reach_deletions_and_the_agents_record,
);

//! Scopes and approvals hold as they are now, whatever has happened since they were given.

use crate::support::*;

fn without_price(site: &Site) -> Agent {
    site.agent_with("narrow", &["--deny-fields", "product.price"])
}

fn mug_as_read_by(agent: &Agent) -> Value {
    agent.call("get_entry", json!({"type": "product", "key": "mug"}))["entry"].take()
}

fn denied_as_shown(site: &Site, agent: &Agent) -> Value {
    let listed = site.cli(&["agent", "list"])["items"][0]["scopes"]["deny_fields"].pluck("name");
    let own = agent.call("get_my_access", json!({}))["scopes"]["deny_fields"].take();
    let paths: Value = listed
        .list()
        .iter()
        .map(|name| format!("product.{}", name.text()))
        .collect();
    assert_eq!(own, paths);
    listed
}

fn a_field_is_denied_by_id_and_by_name(site: &Site) {
    site.seed_shop();
    let agent = without_price(site);
    let admin = site.visitor("admin");
    let with_only = |field: Value| {
        let mut definition = product_without("price");
        definition["fields"].as_array_mut().unwrap().push(field);
        definition
    };
    let add_anew = |name: &str, type_version: u64, entry_version: u64| {
        site.seed(|set| set.revise_type("product", type_version, product_without("price")));
        site.seed(|set| {
            set.revise_type(
                "product",
                type_version + 1,
                with_only(json!({"name": name, "type": "text"})),
            );
            set.update("product", "mug", entry_version, json!({name: "Secret"}));
            let preview = agent
                .set(&set.id)
                .call("get_entry", json!({"type": "product", "key": "mug"}));
            assert!(!preview.to_string().contains("Secret"), "{preview}");
        });
        assert!(
            !mug_as_read_by(&agent).to_string().contains("Secret"),
            "{name}"
        );
    };

    add_anew("price", 1, 1);
    assert_eq!(denied_as_shown(site, &agent), json!(["price"]));

    // The new field is followed through a rename, and then its new name is denied too.
    let renamed = with_only(json!({"name": "cost", "type": "text", "renamed_from": "price"}));
    site.seed(|set| set.revise_type("product", 3, renamed));
    assert!(!mug_as_read_by(&agent).to_string().contains("Secret"));
    assert!(
        denied_as_shown(site, &agent)
            .list()
            .contains(&json!("cost"))
    );
    assert!(admin.page("/agents").contains("product.cost"));
    site.cli(&["agent", "edit", "narrow", "--max-items", "7"]);
    add_anew("cost", 4, 2);

    // A list that names a removed field can be saved again, and the denial can be lifted.
    site.cli(&["agent", "edit", "narrow", "--deny-fields", "product.price"]);
    site.settle();
    assert_eq!(mug_as_read_by(&agent)["values"]["cost"], "Secret");
}

fn a_renamed_field_is_shown_by_its_present_name(site: &Site) {
    site.seed_shop();
    let agent = without_price(site);
    let renamed = product_with(json!({"name": "cost", "type": "decimal", "renamed_from": "price"}));
    site.seed(|set| set.revise_type("product", 1, renamed));
    assert_eq!(denied_as_shown(site, &agent), json!(["cost"]));
    let page = site.visitor("admin").page("/agents");
    assert!(
        page.contains("product.cost") && !page.contains("product.price"),
        "{page}"
    );
}

fn deleting_and_creating_again_keeps_what_the_key_cannot_see(site: &Site) {
    site.seed_shop();
    let fact = site.stored("product", "mug")["facts"]["price"].take();
    let agent = without_price(site);
    let set = agent.open();
    set.delete("product", "mug", 1);
    set.create("product", "mug", json!({"title": "Another mug"}));
    site.publish(set.submit());
    let mug = site.stored("product", "mug");
    assert_eq!(
        mug["values"].pick(&["title", "price", "stock"]),
        json!(["Another mug", "10.00", null])
    );
    assert_eq!(mug["facts"]["price"], fact);
}

fn staged_operations_are_held_to_the_present_scopes(site: &Site) {
    site.seed_pages();
    site.seed_rules([("all", auto_publishing("true"))]);
    type Stage = fn(&ChangeSet);
    let cases: [(&[&str], Stage); 7] = [
        (&["--no-delete"], |set| set.delete("page", "whole", 1)),
        (&["--no-schema"], |set| {
            drop(set.create_type("tag", category()))
        }),
        (&["--types", "page"], |set| {
            drop(set.update("product", "mug", 1, json!({"stock": 1})))
        }),
        (&["--types", "page"], |set| {
            drop(set.call("upload_media", upload("a.png", &png(1, 1))))
        }),
        (&["--deny-fields", "product.price"], |set| {
            drop(set.update("product", "mug", 1, json!({"price": 1})))
        }),
        (&["--deny-fields", "product.price"], |set| {
            drop(set.create("product", "jug", json!({"title": "J", "price": 1})))
        }),
        (&["--deny-fields", "product.price"], |set| {
            drop(set.create("page", "new", json!({"body": "{{product/mug#price}}"})))
        }),
    ];
    for (number, (narrowing, stage)) in cases.into_iter().enumerate() {
        let name = format!("writer{number}");
        let agent = site.agent(&name);
        let set = agent.open();
        stage(&set);
        site.cli(&[&["agent", "edit", &name], narrowing].concat());
        site.settle();
        set.submit_failing().is("agent_scope_denied");
    }
    assert_eq!(site.security_events("agent.scope_denied"), cases.len());
}

fn a_reviewers_own_edit_is_not_held_to_the_agents_scopes(site: &Site) {
    site.seed_shop();
    let agent = without_price(site);
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 1}));
    site.review(
        "edit",
        set.submit(),
        &["entries/product/mug", r#"{"price": "3"}"#],
    )
    .done();
    site.publish(&set);
    assert_eq!(site.stored("product", "mug")["values"]["price"], "3");
}

fn an_approval_ends_when_its_person_is_disabled_or_demoted(site: &Site) {
    site.seed_shop();
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let endings: [&[&str]; 2] = [&["disable"], &["edit", "--role", "author"]];
    for (number, ending) in endings.into_iter().enumerate() {
        let approver = format!("approver{number}@example.com");
        site.cli(&["user", "add", &approver, "--role", "reviewer"]);
        let earlier = site.open();
        earlier.create("product", &format!("old{number}"), json!({"title": "Old"}));
        site.review(
            "approve",
            earlier.submit(),
            &["--as", &approver, "--publish"],
        )
        .done();
        let set = site.open();
        set.create("product", &format!("new{number}"), json!({"title": "New"}));
        site.review("approve", set.submit(), &["--as", &approver])
            .done();
        site.review("publish", &set, &["--at", "2999-01-01"]).done();

        site.cli(&[&["user"], ending, &[&approver]].concat());
        assert_eq!(
            set.read().pick(&["state", "publish_at"]),
            json!(["awaiting_review", null])
        );
        site.review("publish", &set, &[])
            .refused()
            .is("transition_not_allowed");
        site.publish(&set);

        let approvers = |key: String| {
            let history = site.call("get_entry_history", json!({"type": "product", "key": key}));
            history["items"][0]["approved_by"].pluck("name")
        };
        assert_eq!(approvers(format!("new{number}")), json!([EDITOR]));
        assert_eq!(
            approvers(format!("old{number}")),
            json!([approver]),
            "what is published stays"
        );
    }
}

/// Release 0.1 left such approvals standing.
fn a_publish_looks_at_its_approvers_again(site: &Site) {
    site.seed_shop();
    site.set_variable("FLUENTCMS_AS", EDITOR);
    site.cli(&["user", "add", "gone@example.com", "--role", "reviewer"]);
    let set = site.open();
    set.update("product", "mug", 1, json!({"stock": 1}));
    site.review("approve", set.submit(), &["--as", "gone@example.com"])
        .done();
    site.tamper("UPDATE people SET disabled_at = 1 WHERE email = 'gone@example.com'");
    site.review("publish", &set, &[])
        .refused()
        .is("approvals_missing")
        .says("disabled");
    assert_eq!(set.state(), "awaiting_review");
}

fn the_checks_of_a_set_tell_a_scoped_key_nothing_hidden(site: &Site) {
    site.seed_shop();
    let when = "has(after.price) && after.price > 50";
    site.seed_rules([(
        "dear-things",
        routing_rule(when, json!({"then": "review", "approvals": 2})),
    )]);
    let agent = without_price(site);
    let mut seen = Vec::new();
    for price in ["10.10", "900.00"] {
        let set = site.open();
        set.update("product", "mug", 1, json!({"price": price, "stock": 6}));
        let while_open = agent.set(&set.id).ask("get_change_set_checks");
        set.submit();
        let waiting = agent.set(&set.id).ask("get_change_set_checks");
        let told =
            [while_open, waiting].map(|checks| checks.pick(&["findings", "routing", "risk"]));
        seen.push(told);
    }
    assert_eq!(seen[0], seen[1]);

    let own = agent.open();
    site.seed(|set| set.update("product", "mug", 1, json!({"price": "40.00"})));
    site.seed(|set| {
        set.revise_rule(
            "dear-things",
            1,
            routing_rule("true", json!({"then": "review", "approvals": 2})),
        )
    });
    own.create("product", "jug", json!({"title": "Jug"}));
    let routing = own.routed()["routing"].take();
    assert_eq!(routing.pick(&["approvals", "rule"]), json!([2, null]));
}

fn narrowed_scopes_show_on_a_waiting_set_at_once(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.delete("product", "mug", 1);
    site.review("approve", set.submit(), &[]).done();
    site.cli(&["agent", "edit", "writer", "--no-delete"]);
    set.checks().1.is("agent_scope_denied");
}

fn a_key_is_not_blamed_for_defaults(site: &Site) {
    site.seed_shop();
    let note = |cost: u32| {
        let owner = json!({"target": "product"});
        json!({"fields": [
            {"name": "title", "type": "text"},
            {"name": "owner", "type": "reference", "settings": owner, "default": "mug"},
            {"name": "cost", "type": "number", "default": cost},
        ]})
    };
    site.seed(|set| set.create_type("note", note(5)));
    let agent = site.agent_with("writer", &["--types", "note", "--deny-fields", "note.cost"]);
    let set = agent.open();
    set.create("note", "first", json!({"title": "First"}));
    site.review("approve", set.submit(), &[]).done();
    site.seed(|set| set.revise_type("note", 1, note(6)));
    site.review("publish", &set, &[]).done();
    site.settle();
    assert_eq!(site.delivered("note", "first")["values"]["cost"], 5);
}

fn a_schedule_ends_when_its_maker_is_disabled(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 1}));
    site.review("approve", set.submit(), &[]).done();
    let maker = "maker@example.com";
    site.cli(&["user", "add", maker, "--role", "reviewer"]);
    site.review("publish", &set, &["--at", "2999-01-01", "--as", maker])
        .done();
    site.cli(&["user", "disable", maker]);
    assert_eq!(
        set.read().pick(&["state", "publish_at"]),
        json!(["approved", null])
    );
}

on_both_databases!(
    narrowed_scopes_show_on_a_waiting_set_at_once,
    a_key_is_not_blamed_for_defaults,
    a_schedule_ends_when_its_maker_is_disabled,
    a_field_is_denied_by_id_and_by_name,
    a_renamed_field_is_shown_by_its_present_name,
    deleting_and_creating_again_keeps_what_the_key_cannot_see,
    staged_operations_are_held_to_the_present_scopes,
    a_reviewers_own_edit_is_not_held_to_the_agents_scopes,
    an_approval_ends_when_its_person_is_disabled_or_demoted,
    a_publish_looks_at_its_approvers_again,
    the_checks_of_a_set_tell_a_scoped_key_nothing_hidden,
);

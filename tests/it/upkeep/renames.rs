//! A renamed field takes along whatever names it.

use super::*;

on_both_databases!(
    tokens_references_rules_and_settings_follow,
    a_client_that_rewrites_them_itself_still_succeeds,
    taking_the_rename_back_takes_its_users_back,
    a_rename_neither_trips_a_published_rule_nor_escapes_it,
    a_rename_does_not_escape_a_routing_rule,
    a_nested_rename_outdates_only_the_rules_that_read_it,
    two_fields_can_swap_names,
    a_slug_and_a_component_follow,
    a_rule_follows_a_field_inside_a_component,
    what_the_key_cannot_change_is_left_to_the_checks,
    what_is_left_is_reported_though_another_field_takes_the_name,
    a_cap_counts_what_is_carried,
);

const USERS: [&str; 6] = [
    "entries/page/token",
    "rules/positive",
    "rules/range",
    "schema/page",
    "schema/product",
    "settings/site",
];

fn seed_users(site: &Site) {
    site.seed_pages();
    let check = |kind, settings| json!({"type": kind, "settings": settings});
    let positive = check(
        "expression",
        json!({"expression": "after.price > 0 || key == 'price'"}),
    );
    let range = check("value_range", json!({"max": 500}));
    site.seed(|set| {
        set.propose(
            "positive",
            field_rule("product", "price", positive, ["0", "1"]),
        );
        set.propose("range", field_rule("product", "price", range, ["501", "1"]));
        set.settings(json!({"types": {"product": {"url": "/price/{price}", "title": "price"}}}))
    });
}

fn rename() -> Value {
    let cost = json!({"name": "cost", "type": "decimal", "renamed_from": "price"});
    json!({"slug": "product", "base_version": 1, "definition": product_with(cost)})
}

fn rule(site: &Site, key: &str) -> Value {
    site.call("list_rules", json!({}))["items"]
        .find("key", key)
        .clone()
}

fn tokens_references_rules_and_settings_follow(site: &Site) {
    seed_users(site);
    let delivered = || ["token", "field"].map(|key| site.delivered("page", key)["values"].take());
    let before = delivered();
    let agent = site.agent("bot");
    let rehearsed = agent.call(
        "revise_content_type",
        merged(rename(), json!({"dry_run": true})),
    );
    assert_eq!(
        rehearsed.pick(&["change_set", "finding_count"]),
        json!([null, 0])
    );

    let set = agent.open();
    let reply = set.call("revise_content_type", rename());
    let others = [
        "schema/page",
        "settings/site",
        "rules/positive",
        "rules/range",
    ];
    assert_eq!(reply["carried"], json!({"entries": 1, "items": others}));
    assert_eq!(reply["carried"], rehearsed["carried"]);
    assert_eq!(reply.pick(&["updated", "warnings"]), json!([1, []]));
    assert_eq!(reply["examples"][0]["after"], "Only ${{product/mug#cost}}.");
    assert_eq!(items(&set), USERS);
    let operations = set.operations();
    set.call("revise_content_type", rename());
    assert_eq!(set.operations(), operations);

    site.publish(set.submit());
    assert_eq!(delivered(), before);
    assert_eq!(
        site.stored("page", "token")["values"]["body"],
        "Only ${{product/mug#cost}}."
    );
    let positive = rule(site, "positive");
    assert_eq!(
        positive["check"]["settings"]["expression"],
        "after.cost > 0 || key == 'price'"
    );
    assert_eq!(positive["scope"]["fields"], json!(["cost"]));
    assert_eq!(positive["examples"][0]["values"], json!({"cost": "0"}));
    assert_eq!(
        site.call("get_settings", json!({}))["settings"]["types"]["product"],
        json!({"url": "/price/{cost}", "title": "cost"})
    );
    let later = agent.open();
    later.edit("product", "mug", json!({"cost": "501"}));
    later.submit_failing().is("rule_violated");

    site.revert(&set, &[]);
    assert_eq!(delivered(), before);
    assert_eq!(rule(site, "range")["scope"]["fields"], json!(["price"]));
}

fn a_client_that_rewrites_them_itself_still_succeeds(site: &Site) {
    seed_users(site);
    let set = site.open();
    set.call("revise_content_type", rename());
    set.update(
        "page",
        "token",
        1,
        json!({"body": "Now {{product/mug#cost}}."}),
    );
    let mut definition = page();
    definition["fields"][3]["settings"]["field"] = json!("cost");
    definition["description"] = json!("More than the rename needs.");
    set.revise_type("page", 1, definition);
    let range = json!({"type": "value_range", "settings": {"max": 400}});
    set.revise_rule(
        "range",
        1,
        field_rule("product", "cost", range, ["401", "1"]),
    );
    let patch = json!({"types": {"product": {"url": "/at/{cost}"}}});
    set.call(
        "update_settings",
        json!({"settings": patch, "base_version": 1}),
    );
    site.publish(set.submit());
    assert_eq!(
        site.delivered("page", "token")["values"]["body"],
        "Now 10.00."
    );
}

fn taking_the_rename_back_takes_its_users_back(site: &Site) {
    seed_users(site);
    let set = site.open();
    set.edit("page", "token", json!({"title": "Kept"}));
    let undoing =
        json!({"slug": "product", "base_version": 1, "definition": product(), "amend": true});
    let mut undoing_by_rename = undoing.clone();
    undoing_by_rename["definition"]["fields"][1]["renamed_from"] = json!("cost");
    for (tool, arguments) in [
        ("remove_operation", json!({"item": "schema/product"})),
        ("revise_content_type", undoing),
        ("revise_content_type", undoing_by_rename),
    ] {
        set.call("revise_content_type", rename());
        set.call(tool, arguments);
        assert_eq!(items(&set), ["entries/page/token"]);
        assert_eq!(set.diff()[0]["changes"].pluck("path"), json!(["title"]));
    }

    set.call("revise_content_type", rename());
    site.review("leave-out", set.submit(), &["schema/product"])
        .done();
    assert_eq!(items(&set), ["entries/page/token"]);
    assert_eq!(set.checks().0, "awaiting_review");
}

fn a_rename_neither_trips_a_published_rule_nor_escapes_it(site: &Site) {
    seed_users(site);
    site.seed(|set| {
        set.edit(
            "product",
            "mug",
            json!({"title": "At {{product/mug#price}}"}),
        )
    });
    let set = site.open();
    assert_eq!(
        set.call("revise_content_type", rename())["warnings"],
        json!([])
    );
    set.create("product", "cup", json!({"title": "Cup", "cost": "0"}));
    set.submit_failing()
        .about(&["entries/product/cup"])
        .says("is false");
}

fn a_rename_does_not_escape_a_routing_rule(site: &Site) {
    site.seed_shop();
    let when = "has(after.price) && after.price > 100";
    site.seed_rules([("dear", routing_rule(when, json!({"then": "block"})))]);
    let set = site.open();
    set.call("revise_content_type", rename());
    set.edit("product", "mug", json!({"cost": "500"}));
    set.submit_failing().is("routing_blocked");
}

fn a_nested_rename_outdates_only_the_rules_that_read_it(site: &Site) {
    let title = json!({"name": "title", "type": "text"});
    let seo = json!({"name": "seo", "type": "component", "settings": {"use": "seo"}});
    site.seed(|set| {
        set.component("seo", None, seo_fields());
        set.create_type("note", json!({"fields": [title, seo]}))
    });
    let reviewing = |when| routing_rule(when, json!({"then": "review"}));
    site.seed_rules([
        (
            "outer",
            reviewing("has(after.title) && has(after.seo.summary)"),
        ),
        ("inner", reviewing("has(after.seo) && has(after.seo.title)")),
    ]);
    let mut fields = seo_fields();
    fields[0] = json!({"name": "head", "type": "text", "renamed_from": "title"});
    let agent = site.agent("bot");
    let set = agent.open();
    set.component("seo", Some(1), fields);
    set.submit_failing()
        .about(&["rules/inner"])
        .says("`seo.title`");
}

fn two_fields_can_swap_names(site: &Site) {
    site.seed_pages();
    let body = r"{{ product/mug#price }} {{product/mug#stock}} \{{product/mug#price}} `{{product/mug#price}}`";
    site.seed(|set| set.edit("page", "token", json!({"body": body})));
    let before = site.delivered("page", "token")["values"].take();
    let mut swapped = product();
    for (index, name, old) in [(1, "stock", "price"), (2, "price", "stock")] {
        swapped["fields"][index]["name"] = json!(name);
        swapped["fields"][index]["renamed_from"] = json!(old);
    }
    site.seed(|set| {
        set.revise_type("product", 1, swapped.clone());
        set.revise_type("product", 1, swapped)
    });
    assert_eq!(site.delivered("page", "token")["values"], before);
    assert_eq!(site.delivered("page", "field")["values"]["price"], "10.00");
}

fn a_slug_and_a_component_follow(site: &Site) {
    site.seed_blog();
    let quoting = |name| json!({"name": name, "type": "reference", "settings": {"target": "article", "field": "title"}});
    let teaser = json!({"name": "teaser", "type": "component", "settings": {"use": "teaser"}});
    let mut definition = article();
    definition["fields"]
        .as_array_mut()
        .unwrap()
        .extend([teaser.clone(), quoting("after")]);
    site.seed(|set| {
        set.component("teaser", None, json!([quoting("of")]));
        set.create_type("banner", json!({"fields": [teaser]}));
        set.revise_type("article", 1, definition.clone());
        set.create("banner", "top", json!({"teaser": {"of": "a"}}))
    });
    definition["fields"][0] = json!({"name": "headline", "type": "text", "renamed_from": "title"});
    let set = site.change(|set| set.revise_type("article", 2, definition));
    assert_eq!(
        items(&set),
        ["components/teaser", "schema/article", "schema/banner"]
    );
    assert_eq!(
        site.delivered("banner", "top")["values"]["teaser"]["of"],
        "Green tea"
    );
    let created = site
        .open()
        .create("article", "c", json!({"headline": "White tea"}));
    assert_eq!(created["values"]["slug"], "white-tea");
}

fn a_rule_follows_a_field_inside_a_component(site: &Site) {
    let seo = json!({"name": "seo", "type": "component", "settings": {"use": "seo"}});
    let example = |title, passes| json!({"values": {"seo": {"title": title}}, "passes": passes});
    let short = json!({
        "text": "Keep it short.",
        "kind": "style",
        "scope": {"types": ["note"]},
        "check": {"type": "expression", "settings": {"expression": "size(after.seo.title) < 5"}},
        "examples": [example("Too long", false), example("Ok", true)],
    });
    site.seed(|set| {
        set.component("seo", None, seo_fields());
        set.create_type("note", json!({"fields": [seo]}));
        set.propose("short", short)
    });
    let renamed = json!([{"name": "name", "type": "text", "renamed_from": "title"}]);
    site.seed(|set| set.component("seo", Some(1), renamed));
    let short = rule(site, "short");
    assert_eq!(
        short["check"]["settings"]["expression"],
        "size(after.seo.name) < 5"
    );
    assert_eq!(
        short["examples"][1]["values"],
        json!({"seo": {"name": "Ok"}})
    );
}

fn what_the_key_cannot_change_is_left_to_the_checks(site: &Site) {
    site.seed_pages();
    let narrow = site.agent_with("narrow", &["--types", "product"]);
    let set = narrow.open();
    for dry_run in [true, false] {
        let reply = set.call(
            "revise_content_type",
            merged(rename(), json!({"dry_run": dry_run})),
        );
        assert_eq!(reply["carried"], json!({"entries": 0, "items": []}));
        assert_eq!(reply["warnings"].pluck("code"), json!(["outside_scope"]));
    }
    assert_eq!(items(&set), ["schema/product"]);
    set.ask("discard_change_set");

    let when = "content_type == 'product' && 'price' in fields";
    site.seed_rules([("dear", routing_rule(when, json!({"then": "review"})))]);
    let agent = site.agent("bot");
    let set = agent.open();
    let reply = set.call("revise_content_type", rename());
    assert_eq!(reply["warnings"].pluck("code"), json!(["rule_outdated"]));
    set.ask("discard_change_set");
    site.seed(|set| set.call("revise_content_type", rename()));
    assert_eq!(
        rule(site, "dear")["routing"]["when"],
        when.replace("price", "cost")
    );
}

fn what_is_left_is_reported_though_another_field_takes_the_name(site: &Site) {
    site.seed_pages();
    let mut reusing = rename();
    let price = json!({"name": "price", "type": "decimal", "default": "0"});
    reusing["definition"]["fields"]
        .as_array_mut()
        .unwrap()
        .push(price);
    let found = |set: &ChangeSet| Faults(set.ask("get_change_set_checks")["findings"].take());

    let narrow = site.agent_with("narrow", &["--types", "product"]);
    let set = narrow.open();
    set.call("revise_content_type", reusing.clone());
    found(&set).is("outside_scope");
    found(&site.set(&set.id)).about(&["entries/page/field", "entries/page/token"]);
    set.ask("discard_change_set");

    let agent = site.agent("bot");
    let set = agent.open();
    assert_eq!(
        set.call("revise_content_type", reusing)["warnings"],
        json!([])
    );
    site.seed(|other| {
        other.create("page", "late", json!({"body": "{{product/mug#price}}"}));
        other.propose(
            "sourced",
            routing_rule("has(facts.price)", json!({"then": "review"})),
        )
    });
    found(&set)
        .about(&["rules/sourced", "entries/page/late"])
        .says("would show another field");
}

fn a_cap_counts_what_is_carried(site: &Site) {
    site.seed_pages();
    let agent = site.agent_with("small", &["--max-items", "2"]);
    let set = agent.open();
    set.refused("revise_content_type", rename())
        .is("agent_cap_exceeded");
    assert_eq!(items(&set), [""; 0]);
}

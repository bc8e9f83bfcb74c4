//! Settings, components, moves and restores under scopes.

use crate::support::*;

const DENIED: &str = "agent_scope_denied";

fn a_key_sees_nothing_that_is_derived_from_a_denied_field(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.settings(json!({"types": {"article": {"title": "title"}}}));
        set.edit(
            "article",
            "b",
            json!({"body": "See [it](entry:article/a)."}),
        )
    });
    let agent = site.agent_with("narrow", &["--deny-fields", "article.title"]);
    agent.call("list_entries", json!({"type": "article"}));
    let waiting = site.open();
    waiting.edit("article", "a", json!({"slug": "green-leaf"}));
    waiting.settings(json!({"types": {"article": {"url": "/green/{slug}"}}}));
    site.seed(|set| set.create("article", "c", json!({"title": "Green again"})));
    for (tool, arguments) in [
        ("list_entries", json!({"type": "article"})),
        (
            "get_entry",
            json!({"type": "article", "key": "b", "resolve": true}),
        ),
        (
            "get_entry",
            json!({"type": "article", "key": "a", "version": 1}),
        ),
        ("get_entry_history", json!({"type": "article", "key": "a"})),
        ("search_entries", json!({"query": "see"})),
        ("get_settings", json!({"change_set_id": waiting.id})),
        ("get_schema_document", json!({})),
        ("get_change_set_diff", json!({"id": waiting.id})),
        ("get_change_set_checks", json!({"id": waiting.id})),
    ] {
        let reply = agent.call(tool, arguments).to_string().to_lowercase();
        assert!(
            !reply.contains("green") && !reply.contains("{slug}"),
            "{tool}: {reply}"
        );
    }

    // Its own writes still work, though it cannot see where a link leads.
    let set = agent.open();
    assert_eq!(
        set.edit("article", "b", json!({"body": "[It](entry:article/c)"}))
            .get("url"),
        None
    );
    set.submit();
}

fn a_denied_slug_is_filled_all_the_same(site: &Site) {
    site.seed_blog();
    let agent = site.agent_with("narrow", &["--deny-fields", "article.slug"]);
    let set = agent.open();
    set.create("article", "c", json!({"title": "White tea"}));
    site.publish(set.submit());
    assert_eq!(site.at("/blog/white-tea"), "c");
}

fn changing_settings_or_components_needs_the_right_to_revise(site: &Site) {
    site.seed_blog();
    site.seed_shop();
    let patch = |slug: &str| json!({"settings": {"types": {slug: {"listed": false}}}});
    let no_schema = site.agent_with("writer", &["--no-schema"]);
    let set = no_schema.open();
    set.refused("update_settings", patch("article")).is(DENIED);
    set.refused("propose_component", json!({"name": "seo", "fields": []}))
        .is(DENIED);

    let agent = site.agent_with("shop", &["--types", "product"]);
    let set = agent.open();
    for arguments in [
        patch("article"),
        json!({"settings": {"types": null}}),
        json!({"settings": {"site_url": "https://example.org"}}),
    ] {
        set.refused("update_settings", arguments).is(DENIED);
    }
    let redirect = json!({"type": "_redirect", "key": "a", "values": {"from": "/a", "to": "/b"}});
    set.refused("create_entry", redirect.clone()).is(DENIED);
    let written = set.call("update_settings", patch("product"));
    assert_eq!(
        written["settings"]["types"],
        json!({"product": {"listed": false}})
    );
    site.review("approve", set.submit(), &[]).done();

    site.cli(&["agent", "edit", "shop", "--types", "_redirect"]);
    site.review("publish", &set, &[]).refused().is(DENIED);
    agent.open().call("create_entry", redirect);
}

fn a_hidden_user_of_a_component_is_not_revised_or_named(site: &Site) {
    let using = |name: &str| json!({"fields": [{"name": "seo", "type": "component", "settings": {"use": name}}]});
    let to_hidden = json!([{"name": "by", "type": "reference", "settings": {"target": "hush"}}]);
    site.seed(|set| {
        set.component("seo", None, seo_fields());
        set.component("hushed", None, seo_fields());
        set.component("byline", None, to_hidden);
        set.create_type("post", using("seo"));
        set.create_type("hush", using("seo"));
        set.create_type("hush-too", using("hushed"))
    });
    let agent = site.agent_with("narrow", &["--types", "post"]);
    let document = agent.call("get_schema_document", json!({}));
    assert!(!document.to_string().contains("hush"), "{document}");
    let set = agent.open();
    for name in ["hushed", "byline"] {
        let arguments = json!({"name": name, "base_version": 1, "fields": []});
        set.refused("propose_component", arguments).is(DENIED);
    }
    assert_eq!(
        set.component("seo", Some(1), json!([]))["used_by"],
        json!(["post"])
    );
    set.submit_failing().is("outside_scope");
}

fn a_move_leaves_hidden_holders_and_carries_denied_values(site: &Site) {
    site.seed_blog();
    let fields = json!([{"name": "about", "type": "reference", "settings": {"target": "article"}}]);
    site.seed(|set| {
        set.edit("article", "b", json!({"note": "Kept"}));
        set.create_type("memo", json!({"fields": fields}));
        set.create("memo", "one", json!({"about": "a"}))
    });
    let moving = json!({"type": "article", "key": "a", "new_key": "green"});
    let no_delete = site.agent_with("careful", &["--no-delete"]);
    no_delete
        .open()
        .refused("move_entry", moving.clone())
        .is(DENIED);

    let agent = site.agent_with(
        "narrow",
        &["--types", "article", "--deny-fields", "article.note"],
    );
    let held = agent.open();
    assert_eq!(held.call("move_entry", moving)["repointed"], 0);
    held.submit_failing().is("outside_scope");

    let set = agent.open();
    assert_eq!(
        set.move_entry("article", "b", "black")["entry"]["values"].get("note"),
        None
    );
    site.publish(set.submit());
    assert_eq!(site.stored("article", "black")["values"]["note"], "Kept");
}

fn a_restore_leaves_denied_fields_as_they_are(site: &Site) {
    site.seed_blog();
    for note in ["Earlier", "Later"] {
        site.seed(|set| {
            ["a", "b"].map(|key| set.edit("article", key, json!({"note": note, "body": note})))
        });
    }
    site.seed(|set| set.delete("article", "b", 3));
    let agent = site.agent_with("narrow", &["--deny-fields", "article.note"]);
    let gone = agent.call(
        "list_entries",
        json!({"type": "article", "unpublished": true}),
    );
    assert_eq!(
        gone["items"][0]["values"].pick(&["body", "note"]),
        json!(["Later", null])
    );
    let set = agent.open();
    for key in ["a", "b"] {
        set.call(
            "restore_entry",
            json!({"type": "article", "key": key, "version": 2}),
        );
    }
    site.publish(set.submit());
    for key in ["a", "b"] {
        assert_eq!(
            site.stored("article", key)["values"].pick(&["body", "note"]),
            json!(["Earlier", "Later"])
        );
    }
}

on_both_databases!(
    a_key_sees_nothing_that_is_derived_from_a_denied_field,
    a_denied_slug_is_filled_all_the_same,
    changing_settings_or_components_needs_the_right_to_revise,
    a_hidden_user_of_a_component_is_not_revised_or_named,
    a_move_leaves_hidden_holders_and_carries_denied_values,
    a_restore_leaves_denied_fields_as_they_are,
);

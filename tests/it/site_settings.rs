//! The site's settings, which are reviewed as a type is.

use crate::support::*;

fn settings(site: &Site) -> Value {
    site.call("get_settings", json!({}))
}

fn they_are_patched_reviewed_and_reverted(site: &Site) {
    assert_eq!(settings(site), json!({"settings": {}, "version": 0}));
    site.seed_blog();
    let agent = site.agent("writer");
    let set = agent.open();
    let patch = json!({"site_url": null, "types": {"article": {"title": "slug"}}});
    let written = set.settings(patch.clone());
    let expected = json!({"types": {"article": {"title": "slug", "url": "/blog/{slug}"}}});
    assert_eq!(written["settings"], expected);
    assert_eq!(set.settings(patch)["version"], written["version"]);
    assert_eq!(set.call("get_settings", json!({}))["settings"], expected);
    assert_eq!(settings(site)["version"], 1);
    assert_eq!(
        set.diff(),
        json!([{"item": "settings/site", "kind": "update", "changes": [
            {"path": "site_url", "before": "https://example.com", "after": null},
            {"path": "types.article.title", "before": null, "after": "slug"},
        ]}])
    );

    site.publish(set.submit());
    let hits = agent.call("search_entries", json!({"query": "green"}));
    assert_eq!(hits["items"].pluck("title"), json!(["green-tea"]));
    site.revert(&set, &[]);
    assert_eq!(
        settings(site)["settings"]["site_url"],
        "https://example.com"
    );
}

fn bad_settings_are_refused_with_their_place(site: &Site) {
    site.seed_blog();
    let agent = site.agent("writer");
    let set = agent.open();
    let of_article = |own: Value| json!({"types": {"article": own}});
    for (patch, code, path) in [
        (
            json!({"site_url": "example.com"}),
            "setting_invalid",
            "site_url",
        ),
        (json!({"colour": "red"}), "setting_unknown", "colour"),
        (
            json!({"types": {"post": {"url": "/"}}}),
            "content_type_not_found",
            "types.post",
        ),
        (
            json!({"types": {"_media": {"url": "/"}}}),
            "setting_invalid",
            "types._media",
        ),
        (
            of_article(json!({"path": "/"})),
            "setting_unknown",
            "types.article.path",
        ),
        (
            of_article(json!({"url": "blog"})),
            "setting_invalid",
            "types.article.url",
        ),
        (
            of_article(json!({"url": "/{slugg}"})),
            "setting_invalid",
            "types.article.url",
        ),
        (
            of_article(json!({"url": "/{note}"})),
            "setting_invalid",
            "types.article.url",
        ),
        (
            of_article(json!({"url": "/{related}"})),
            "setting_invalid",
            "types.article.url",
        ),
        (
            of_article(json!({"title": "note"})),
            "setting_invalid",
            "types.article.title",
        ),
    ] {
        set.refused("update_settings", json!({"settings": patch}))
            .is(code)
            .at(&[path]);
    }
    let stale = json!({"settings": {"site_url": "https://example.org"}, "base_version": 0});
    set.refused("update_settings", stale).is("version_conflict");
    assert_eq!(set.operations(), json!([]));
}

fn what_they_name_cannot_go_unless_they_change_too(site: &Site) {
    site.seed_blog();
    let mut renamed = article();
    renamed["fields"][1] = json!({"name": "path", "type": "slug", "renamed_from": "slug"});
    let mut private = article();
    private["fields"][1]["private"] = json!(true);
    let mut removed = article();
    removed["fields"].as_array_mut().unwrap().remove(1);
    for definition in [private, removed] {
        let set = site.open();
        set.revise_type("article", 1, definition);
        set.submit_failing()
            .is("settings_outdated")
            .about(&["settings/site"]);
        set.ask("discard_change_set");
    }
    let deleting = site.open();
    deleting.call(
        "delete_content_type",
        json!({"slug": "article", "base_version": 1}),
    );
    deleting.submit_failing().is("settings_outdated");
    deleting.ask("discard_change_set");

    site.seed(|set| {
        set.revise_type("article", 1, renamed);
        set.settings(json!({"types": {"article": {"url": "/blog/{path}"}}}))
    });
    assert_eq!(site.at("/blog/green-tea"), "a");
}

fn sets_merge_and_revert_setting_by_setting(site: &Site) {
    site.seed_shop();
    let sets = [site.open(), site.open(), site.open()];
    sets[0].settings(json!({"types": {"product": {"url": "/shop/{key}"}}}));
    sets[1].settings(json!({"site_url": "https://example.com"}));
    sets[2].settings(json!({"types": {"product": {"url": "/p/{key}"}}}));
    site.review("approve", sets[1].submit(), &[]).done();
    site.publish(sets[0].submit());
    site.review("publish", &sets[1], &[]).done();
    assert_eq!(
        settings(site)["settings"],
        json!({"site_url": "https://example.com", "types": {"product": {"url": "/shop/{key}"}}})
    );

    sets[2]
        .checks()
        .1
        .is("base_version_stale")
        .at(&["types.product.url"]);
    let unrelated = json!({"settings": {"types": {"product": {"listed": false}}}});
    sets[2]
        .refused("update_settings", unrelated)
        .is("version_conflict");
    sets[2].settings(json!({"types": {"product": {"url": "/p/{key}"}}}));
    sets[2].submit();

    site.revert(&sets[0], &[]);
    assert_eq!(
        settings(site)["settings"],
        json!({"site_url": "https://example.com"})
    );
}

fn they_and_components_are_routed_as_types_are(site: &Site) {
    site.seed_blog();
    let agent = site.agent("writer");
    site.seed_rules([("anything", auto_publishing("true"))]);
    let of_site = agent.open();
    of_site.settings(json!({"site_url": "https://example.org"}));
    let component = agent.open();
    component.component("seo", None, seo_fields());
    for (set, reason) in [(of_site, "settings"), (component, "types or rules")] {
        let routed = set.routed();
        assert_eq!(routed["state"], "awaiting_review");
        assert!(routed["risk"]["reasons"].to_string().contains(reason));
    }

    let frozen = routing_rule("content_type == 'article'", json!({"then": "block"}));
    site.seed_rules([("frozen", frozen)]);
    let set = agent.open();
    set.settings(json!({"types": {"article": {"url": "/{slug}"}}}));
    set.submit_failing().is("routing_blocked");
}

fn entry_tools_and_delivery_reach_no_hidden_type(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.component("seo", None, seo_fields());
        set.redirect("old", "/old", "/blog/green-tea");
    });
    let agent = site.agent("writer");
    let set = agent.open();
    for (slug, key) in [("_settings", "site"), ("_component", "seo")] {
        let entry = json!({"type": slug, "key": key});
        let with = |more| merged(entry.clone(), more);
        for (tool, arguments) in [
            ("get_entry", entry.clone()),
            ("list_entries", json!({"type": slug})),
            ("create_entry", with(json!({"values": {}}))),
            (
                "update_entry",
                with(json!({"base_version": 1, "values": {}})),
            ),
            ("delete_entry", with(json!({"base_version": 1}))),
            ("move_entry", with(json!({"new_key": "other"}))),
            ("restore_entry", entry.clone()),
        ] {
            set.refused(tool, arguments).is("content_type_not_found");
        }
    }
    for slug in ["_settings", "_component", "_redirect"] {
        site.server()
            .refuses(404, &format!("/api/v1/entries/{slug}"));
    }
    let (_, changes) = site.server().get("/api/v1/changes?since=0");
    assert_eq!(changes["items"].pluck("key"), json!(["a", "b"]));
    assert_eq!(agent.call("list_content_types", json!({}))["total"], 1);
    assert_eq!(
        agent.call("search_entries", json!({"query": "old"}))["total"],
        0
    );
}

fn a_singleton_has_one_entry(site: &Site) {
    site.seed_blog();
    let set = site.open();
    set.settings(json!({"types": {"article": {"singleton": true}}}));
    set.checks()
        .1
        .is("singleton_exceeded")
        .about(&["settings/site"]);
    set.delete("article", "b", 1);
    site.publish(set.submit());

    let second = site.open();
    second.create("article", "c", json!({"title": "White tea"}));
    second
        .submit_failing()
        .is("singleton_exceeded")
        .about(&["entries/article/c"]);
    site.seed(|set| set.move_entry("article", "a", "only"));
}

on_both_databases!(
    they_are_patched_reviewed_and_reverted,
    bad_settings_are_refused_with_their_place,
    what_they_name_cannot_go_unless_they_change_too,
    sets_merge_and_revert_setting_by_setting,
    they_and_components_are_routed_as_types_are,
    entry_tools_and_delivery_reach_no_hidden_type,
    a_singleton_has_one_entry,
);

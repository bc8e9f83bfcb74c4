//! Paths, and the redirects that they leave behind.

use crate::support::*;

fn a_slug_is_filled_once_and_gives_the_path(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        let created = set.create("article", "c", json!({"title": "Thé à la menthe!"}));
        assert_eq!(created["values"]["slug"], "thé-à-la-menthe");
        assert_eq!(created["url"], "/blog/th%C3%A9-%C3%A0-la-menthe");
        set.edit("article", "a", json!({"title": "Sencha"}));
        set.edit("article", "b", json!({"slug": null}));
        let spaced =
            json!({"type": "article", "key": "d", "values": {"title": "D", "slug": "A b"}});
        set.refused("create_entry", spaced)
            .is("value_invalid")
            .says("\"a-b\"");
    });
    assert_eq!(site.delivered("article", "a")["url"], "/blog/green-tea");
    assert_eq!(site.delivered("article", "b").get("url"), None);
    assert_eq!(site.at("/blog/black-tea"), Value::Null);
    for spelling in [
        "/blog/thé-à-la-menthe",
        "/blog/th%C3%A9-%C3%A0-la-menthe/",
        "/blog/the\u{301}-a\u{300}-la-menthe?utm_source=x",
        "https://example.com/blog/thé-à-la-menthe",
    ] {
        assert_eq!(site.at(spelling), "c", "{spelling}");
    }
    let (_, whole) = site.server().get("/api/v1/resolve?path=/blog/green-tea");
    assert_eq!(whole, json!({"entry": site.delivered("article", "a")}));
    let (_, part) = site
        .server()
        .get("/api/v1/resolve?path=/blog/green-tea&fields=title");
    assert_eq!(part["entry"]["values"], json!({"title": "Sencha"}));
    site.seed(|set| {
        set.create_type("product", product());
        set.settings(json!({"types": {"product": {"url": "/shop/{key}"}}}))
    });
    let of_any_page = "/api/v1/resolve?path=/blog/green-tea&fields=title,price";
    assert_eq!(site.server().get(of_any_page).1, part);
    site.server()
        .refuses(404, "/api/v1/resolve?path=/blog")
        .is("path_not_found");
    site.server()
        .refuses(400, "/api/v1/resolve")
        .is("argument_missing");
}

fn an_import_fills_a_required_slug_and_later_keeps_it(site: &Site) {
    let mut definition = article();
    definition["fields"][1]["required"] = json!(true);
    site.seed(|set| set.create_type("article", definition));
    for content in ["key,title\na,Green tea\n", "key,title,slug\na,Sencha,\n"] {
        std::fs::write(site.folder().join("posts.csv"), content).unwrap();
        let imported = site.cli(&["import", "posts.csv", "--type", "article"]);
        site.publish(&site.set(imported["change_set"]["id"].text()));
        assert_eq!(site.stored("article", "a")["values"]["slug"], "green-tea");
    }
}

fn a_slug_comes_only_from_a_public_field_beside_it(site: &Site) {
    let set = site.open();
    for from in ["note", "related", "slug", "headline"] {
        let mut definition = article();
        definition["fields"][1]["settings"]["from"] = json!(from);
        let arguments = json!({"name": "Article", "slug": "article", "definition": definition});
        set.refused("create_content_type", arguments)
            .is("setting_invalid")
            .at(&["fields.slug.settings.from"]);
    }
}

fn two_entries_cannot_share_a_path(site: &Site) {
    site.seed_blog();
    site.seed_shop();
    let across_types = site.open();
    across_types.create("product", "green-tea", json!({"title": "Green tea"}));
    across_types.settings(json!({"types": {"product": {"url": "/blog/{key}/"}}}));
    across_types
        .submit_failing()
        .is("url_taken")
        .says("article/a");

    let [first, second] = ["c", "d"].map(|key| {
        let set = site.open();
        set.create("article", key, json!({"title": "White tea"}));
        site.review("approve", set.submit(), &[]).done();
        set
    });
    site.review("publish", &first, &[]).done();
    site.review("publish", &second, &[])
        .refused()
        .is("url_taken");

    let climbing = site.open();
    climbing.settings(json!({"types": {"product": {"url": "/shop/{title}"}}}));
    climbing.edit("product", "mug", json!({"title": "../admin"}));
    climbing.submit_failing().is("url_invalid");

    site.seed(|set| {
        set.edit("article", "a", json!({"slug": "black-tea"}));
        set.edit("article", "b", json!({"slug": "green-tea"}))
    });
    assert_eq!(site.at("/blog/green-tea"), "b");
}

fn every_former_path_leads_straight_to_the_present_one(site: &Site) {
    site.seed_blog();
    let follower = site.another_server();
    let renaming = site.change(|set| {
        set.edit("article", "a", json!({"slug": "sencha"}));
        let url = json!({"before": "/blog/green-tea", "after": "/blog/sencha"});
        assert_eq!(set.diff()[0]["url"], url);
    });
    let pattern = site.change(|set| {
        set.settings(json!({"types": {"article": {"url": "/tea/{slug}/"}}}));
        let change = json!([{"path": "_url", "before": "/blog/sencha", "after": "/tea/sencha/"}]);
        assert_eq!(set.affected().find("key", "a")["changes"], change);
    });
    eventually("the other server follows", || {
        follower.at("/tea/sencha") == "a"
    });
    for server in [&follower, site.server()] {
        assert_eq!(server.at("/blog/green-tea"), moved_to("/tea/sencha/"));
        assert_eq!(server.at("/blog/sencha/"), moved_to("/tea/sencha/"));
    }
    let (_, changes) = site.server().get("/api/v1/changes?since=2");
    assert_eq!(
        changes["items"].pluck("change"),
        json!(["affected", "affected"])
    );

    site.revert(&pattern, &[]);
    site.revert(&renaming, &[]);
    assert_eq!(site.at("/blog/green-tea"), "a");
    for former in ["/blog/sencha", "/tea/sencha"] {
        assert_eq!(site.at(former), moved_to("/blog/green-tea"));
    }
    let token = site.token("build", &[]);
    let earlier = |path: &str| {
        site.server()
            .get_as(&token, &format!("/api/v1/resolve?{path}"))
    };
    assert_eq!(earlier("revision=1&path=/blog/sencha").0, 404);
    assert_eq!(
        earlier("revision=2&path=/blog/green-tea").1,
        moved_to("/blog/sencha")
    );
}

fn a_path_goes_to_whoever_had_it_last(site: &Site) {
    site.seed_blog();
    site.seed(|set| set.edit("article", "a", json!({"slug": "sencha"})));
    site.seed(|set| set.edit("article", "b", json!({"slug": "green-tea"})));
    assert_eq!(site.at("/blog/green-tea"), "b");
    site.seed(|set| set.edit("article", "b", json!({"slug": "assam"})));
    assert_eq!(site.at("/blog/green-tea"), moved_to("/blog/assam"));

    let deleting = site.change(|set| set.delete_with("article", "b", json!({})));
    for path in ["/blog/green-tea", "/blog/black-tea", "/blog/assam"] {
        assert_eq!(site.at(path), Value::Null);
    }
    site.revert(&deleting, &[]);
    assert_eq!(site.at("/blog/black-tea"), moved_to("/blog/assam"));
}

fn a_preview_has_the_paths_that_its_set_would_give(site: &Site) {
    site.seed_blog();
    let token = site.token("preview", &["--preview"]);
    let set = site.open();
    set.edit("article", "a", json!({"slug": "sencha"}));
    let path = format!("/api/v1/resolve?path=/blog/green-tea&change_set={}", set.id);
    assert_eq!(
        site.server().get_as(&token, &path).1,
        moved_to("/blog/sencha")
    );
    assert_eq!(site.at("/blog/green-tea"), "a");
    let shown = Run::of(&mut site.command(&["review", "show", &set.id])).printed();
    assert!(
        shown.contains("/blog/green-tea redirects to /blog/sencha"),
        "{shown}"
    );
}

fn a_backup_keeps_former_paths_and_waiting_moves(site: &Site) {
    site.seed_blog();
    site.seed(|set| set.edit("article", "a", json!({"slug": "sencha"})));
    let waiting = site.open();
    waiting.move_entry("article", "a", "moved");
    waiting.edit("article", "moved", json!({"slug": "matcha"}));
    site.review("approve", waiting.submit(), &[]).done();
    let file = site.folder().join("backup.zip");
    let file = file.to_str().unwrap();
    site.cli(&["backup", file]);

    let copy = Database::sqlite();
    copy.cli(&["restore", file]);
    copy.cli(&["review", "publish", &waiting.id]);
    let server = Server::start(&mut copy.command(&["serve"]));
    assert_eq!(server.at("/blog/green-tea"), moved_to("/blog/matcha"));
}

fn reverting_a_page_gives_its_path_back_to_the_redirect(site: &Site) {
    site.seed_blog();
    site.seed(|set| set.edit("article", "a", json!({"slug": "sencha"})));
    let set = site.change(|set| set.create("article", "c", json!({"title": "Green tea"})));
    site.revert(&set, &[]);
    assert_eq!(site.at("/blog/green-tea"), moved_to("/blog/sencha"));
}

fn a_path_that_is_lost_without_a_delete_is_a_warning(site: &Site) {
    site.seed_blog();
    let warned = |set: &ChangeSet| {
        let findings = set.ask("get_change_set_checks")["findings"].take();
        Faults(findings).is("url_lost").0[0]["item"].clone()
    };
    let set = site.open();
    set.settings(json!({"types": {"article": null}}));
    assert_eq!(warned(&set), "settings/site");
    let set = site.open();
    set.create("article", "c", json!({"title": "?"}));
    set.delete_with("article", "a", json!({"replace_with": "c"}));
    assert_eq!(warned(&set), "entries/article/a");
}

fn rules_read_the_links_that_a_new_pattern_changes(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.edit("article", "a", json!({"body": "[More](entry:article/b)"}));
        set.edit("article", "b", json!({"body": "No links."}))
    });
    let settings = json!({"pattern": "/drafts/", "must_match": false});
    let check = json!({"type": "pattern", "settings": settings});
    let rule = field_rule("article", "body", check, ["/drafts/x", "Fine."]);
    site.seed_rules([("no-drafts", rule)]);

    let set = site.open();
    set.settings(json!({"types": {"article": {"url": "/drafts/{slug}"}}}));
    set.ask("submit_change_set");
    let findings = json!(set.checks().1.0);
    assert_eq!(findings.pluck("item"), json!(["entries/article/a"]));
}

on_both_databases!(
    rules_read_the_links_that_a_new_pattern_changes,
    reverting_a_page_gives_its_path_back_to_the_redirect,
    a_path_that_is_lost_without_a_delete_is_a_warning,
    a_slug_is_filled_once_and_gives_the_path,
    an_import_fills_a_required_slug_and_later_keeps_it,
    a_slug_comes_only_from_a_public_field_beside_it,
    two_entries_cannot_share_a_path,
    every_former_path_leads_straight_to_the_present_one,
    a_path_goes_to_whoever_had_it_last,
    a_preview_has_the_paths_that_its_set_would_give,
    a_backup_keeps_former_paths_and_waiting_moves,
);

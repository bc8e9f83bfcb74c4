//! Redirects that someone writes.

use crate::support::*;

fn findings(set: &ChangeSet) -> Value {
    let findings = set.ask("get_change_set_checks")["findings"].take();
    findings
        .list()
        .iter()
        .map(|finding| finding.pick(&["code", "severity"]))
        .collect()
}

fn they_end_where_the_page_is_now(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.redirect("first", "/über uns/", "/second");
        set.redirect(
            "second",
            "/second",
            "https://example.com/blog/green-tea?a=1#top",
        );
        let away = json!({"from": "/away", "to": "https://example.org/a b", "status": 302});
        set.create("_redirect", "away", away);
        assert_eq!(findings(set), json!([]));
    });
    site.seed(|set| set.edit("article", "a", json!({"slug": "sencha"})));
    assert_eq!(
        site.at("/%C3%BCber%20uns"),
        moved_to("/blog/sencha?a=1#top")
    );
    let away = json!({"redirect": {"to": "https://example.org/a%20b", "status": 302}});
    assert_eq!(site.at("/away"), away);
    assert_eq!(
        site.call("list_entries", json!({"type": "_redirect"}))["total"],
        3
    );
}

fn a_live_path_wins_and_a_former_one_loses(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.redirect("shadowed", "/blog/green-tea", "/blog/black-tea");
        assert_eq!(findings(set), json!([["redirect_unused", "warn"]]));
    });
    assert_eq!(site.at("/blog/green-tea"), "a");
    site.seed(|set| set.edit("article", "a", json!({"slug": "sencha"})));
    assert_eq!(site.at("/blog/green-tea"), moved_to("/blog/black-tea"));
}

fn none_may_loop_or_be_written_twice(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.redirect("there", "/one", "/two");
        assert_eq!(findings(set), json!([["reference_broken", "warn"]]));
    });
    assert_eq!(site.at("/one"), moved_to("/two"));
    let back = site.open();
    back.redirect("back", "/two", "/one/");
    back.submit_failing().are(&["redirect_loop"; 2]);
    let twice = site.open();
    twice.redirect("again", "/one/", "/blog/green-tea");
    twice.submit_failing().is("url_taken");

    let set = site.open();
    for (from, to, path) in [
        ("old", "/new", "from"),
        ("/old?a=1", "/new", "from"),
        ("/old", "//example.org", "to"),
        ("/old", "/\\example.org", "to"),
        ("/old", "javascript:alert(1)", "to"),
        ("/old", "/new\r\nSet-Cookie: a=1", "to"),
    ] {
        let entry = json!({"type": "_redirect", "key": "bad", "values": {"from": from, "to": to}});
        set.refused("create_entry", entry)
            .is("value_invalid")
            .at(&[path]);
    }
}

fn no_publish_takes_away_the_page_that_one_leads_to(site: &Site) {
    site.seed_blog();
    site.seed(|set| set.redirect("old", "/old", "/blog/green-tea"));
    let used = site.call("get_where_used", json!({"type": "article", "key": "a"}));
    assert_eq!(
        used["items"].pluck("item"),
        json!(["entries/_redirect/old"])
    );

    let unaddressed = site.open();
    unaddressed.settings(json!({"types": {"article": null}}));
    unaddressed.submit_failing().is("reference_broken");
    let set = site.open();
    set.delete("article", "a", 1);
    set.checks()
        .1
        .is("reference_broken")
        .about(&["entries/_redirect/old"]);
    set.call(
        "delete_entry",
        json!({"type": "article", "key": "a", "base_version": 1, "unlink": true}),
    );
    site.publish(set.submit());
    assert_eq!(site.at("/old"), Value::Null);

    site.revert(&set, &[]);
    site.seed(|set| set.delete_with("article", "a", json!({"replace_with": "b"})));
    assert_eq!(site.at("/old"), moved_to("/blog/black-tea"));
}

fn one_skips_review_only_under_a_rule_that_names_them(site: &Site) {
    site.seed_blog();
    let agent = site.agent("writer");
    site.seed_rules([("anything", auto_publishing("true"))]);
    let renaming = agent.open();
    renaming.edit("article", "a", json!({"slug": "sencha"}));
    assert_eq!(renaming.routed()["state"], "published");
    let state_of_new = |key: &str| {
        let set = agent.open();
        set.redirect(key, &format!("/{key}"), "https://example.org");
        set.routed()["state"].take()
    };
    assert_eq!(state_of_new("first"), "awaiting_review");

    let named = merged(
        auto_publishing("true"),
        json!({"scope": {"types": ["_redirect"]}}),
    );
    let rules = site.open();
    rules.propose("redirects", named);
    site.publish(rules.submit());
    assert_eq!(state_of_new("second"), "published");
}

fn a_chain_keeps_its_query_and_is_as_temporary_as_any_part(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.redirect("first", "/one", "/two?a=1");
        set.create(
            "_redirect",
            "second",
            json!({"from": "/two", "to": "/shop", "status": 307}),
        );
    });
    assert_eq!(
        site.at("/one"),
        json!({"redirect": {"to": "/shop?a=1", "status": 307}})
    );
    let set = site.open();
    set.redirect("round", "/round", "https://EXAMPLE.com:443/round");
    set.submit_failing().is("redirect_loop");
}

on_both_databases!(
    a_chain_keeps_its_query_and_is_as_temporary_as_any_part,
    they_end_where_the_page_is_now,
    a_live_path_wins_and_a_former_one_loses,
    none_may_loop_or_be_written_twice,
    no_publish_takes_away_the_page_that_one_leads_to,
    one_skips_review_only_under_a_rule_that_names_them,
);

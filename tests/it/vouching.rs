//! `human_reviewed` says no more than a person was shown.

use crate::support::*;

fn is_reviewed(site: &Site, slug: &str, key: &str) -> bool {
    site.delivered(slug, key)["provenance"]["human_reviewed"] == true
}

fn text(name: &str) -> Value {
    json!({"name": name, "type": "text"})
}

fn an_unreviewed_field_is_shown_whole_when_a_part_of_it_changes(site: &Site) {
    let members = json!({"fields": [text("head"), text("note")]});
    let seo = json!({"name": "seo", "type": "object", "settings": members});
    site.seed(|set| {
        set.create_type("page", json!({"fields": [seo]}));
        set.create("page", "home", json!({"seo": {"head": "Old"}}))
    });
    site.seed_rules([("trusted", auto_publishing("initiator.name == 'trusted'"))]);
    let trusted = site.agent("trusted");
    let unseen = trusted.open();
    let before = json!({"head": "Old", "note": "Unseen"});
    unseen.update("page", "home", 1, json!({"seo": before}));
    assert_eq!(unseen.routed()["state"], "published");

    let agent = site.agent("writer");
    let set = agent.open();
    let after = json!({"head": "New", "note": "Unseen"});
    set.update("page", "home", 2, json!({"seo": after}));
    let shown = site.review("show", set.submit(), &[]).done();
    assert_eq!(
        shown["diff"]["items"][0]["changes"],
        json!([{"path": "seo", "before": before, "after": after}])
    );
    assert!(
        site.visitor("reviewer")
            .page(&format!("/sets/{}", set.id))
            .contains("Unseen")
    );
    site.publish(&set);
    assert!(is_reviewed(site, "page", "home"));
}

fn writing_an_entry_does_not_hide_what_its_new_type_reveals(site: &Site) {
    let private = merged(text("memo"), json!({"private": true}));
    site.seed(|set| {
        set.create_type("page", json!({"fields": [text("title"), private]}));
        set.create("page", "home", json!({"title": "Old", "memo": "Secret"}))
    });
    let agent = site.agent("writer");
    let set = agent.open();
    set.revise_type("page", 1, json!({"fields": [text("title"), text("memo")]}));
    set.update("page", "home", 1, json!({"title": "New"}));
    let shown = site.review("show", set.submit(), &[]).done();
    assert_eq!(
        shown["diff"]["affected"]["items"][0]["changes"],
        json!([{"path": "memo", "before": null, "after": "Secret"}])
    );
}

fn an_approval_of_a_sample_does_not_count_for_the_whole(site: &Site) {
    site.seed_pages();
    let sampled = routing_rule("true", json!({"then": "review", "sample_percent": 20}));
    site.seed_rules([("sampled", sampled.clone())]);
    let agent = site.agent("writer");
    let set = agent.open();
    for number in 0..5 {
        set.create("page", &format!("p{number}"), json!({"title": "P"}));
    }
    let shown = site.review("show", set.submit(), &[]).done();
    assert_eq!(shown["sample"].list().len(), 1);
    let in_full = routing_rule("true", json!({"then": "review"}));
    site.seed(|set| set.revise_rule("sampled", 1, in_full));

    site.review("approve", &set, &[])
        .refused()
        .says("more than the sample");
    assert_eq!(site.review("show", &set, &[]).done()["sample"], Value::Null);

    // A second person's page still shows the sample.
    let digest = shown["change_set"]["digest"].text();
    let stale = [("action", "publish"), ("digest", digest), ("sample", "1")];
    let page = site
        .visitor("reviewer")
        .post(&format!("/sets/{}", set.id), &stale);
    assert!(page.text().unwrap().contains("nothing was approved"));
    site.publish(&set);
    assert!((0..5).all(|number| is_reviewed(site, "page", &format!("p{number}"))));
}

fn a_revert_brings_a_value_back_as_unreviewed_as_it_was(site: &Site) {
    site.seed_shop();
    site.seed_rules([("trusted", auto_publishing("initiator.name == 'trusted'"))]);
    let trusted = site.agent("trusted");
    let unseen = trusted.open();
    unseen.update("product", "mug", 1, json!({"stock": 4}));
    assert_eq!(unseen.routed()["state"], "published");

    let correction = site.change(|set| set.update("product", "mug", 2, json!({"stock": 3})));
    assert!(is_reviewed(site, "product", "mug"));
    let undoing = site.revert(&correction, &[]);
    assert!(!is_reviewed(site, "product", "mug"));
    site.revert(&undoing, &[]);
    assert!(is_reviewed(site, "product", "mug"));
}

on_both_databases!(
    an_unreviewed_field_is_shown_whole_when_a_part_of_it_changes,
    writing_an_entry_does_not_hide_what_its_new_type_reveals,
    an_approval_of_a_sample_does_not_count_for_the_whole,
    a_revert_brings_a_value_back_as_unreviewed_as_it_was,
);

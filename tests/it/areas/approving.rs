//! Approvals count for each type and locale, and only those who hold all of a set act on all of it.

use super::{OUTSIDE, in_seconds, member, renaming, route_teas};
use crate::support::*;

fn shown(site: &Site, set: &ChangeSet) -> String {
    Run::of(&mut site.command(&["review", "show", &set.id])).printed()
}

fn two_people_approve_a_set_together(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let dirk = member(site, "dirk", &["--locales", "de"]);
    let sam = member(site, "sam", &["--types", "story"]);
    let agent = site.agent("translator");
    let set = renaming(&agent, "Sencha", &["fr", "de"]);
    sam.review("approve", &set, &[]).refused().is(OUTSIDE);

    assert_eq!(fay.approve(&set), "awaiting_review");
    assert_eq!(fay.approve(&set), "awaiting_review");
    let read = set.read();
    let lacking = json!([{"type": "tea", "locale": "de", "approvals": 1}]);
    assert_eq!(read["approvals_lacking"], lacking);
    let areas = json!([{"types": null, "locales": ["fr"]}]);
    assert_eq!(read["decisions"].pluck("area"), areas);
    let text = shown(site, &set);
    assert!(
        text.contains("fay approved, for every type in fr"),
        "{text}"
    );
    assert!(
        text.contains(&format!("tea in de: 1, from {EDITOR} or dirk.")),
        "{text}"
    );
    let narrow = site.agent_with("narrow", &["--types", "story"]);
    assert!(!narrow.set(&set.id).read().to_string().contains("\"tea\""));

    dirk.review("approve", &set, &["--publish"]).done();
    assert_eq!(set.state(), "approved");
    assert!(shown(site, &set).contains(&format!("{EDITOR} can publish it.")));
    site.review("publish", &set, &[]).done();
    assert_eq!(set.state(), "published");
}

fn each_part_needs_every_approval_and_none_from_an_author(site: &Site) {
    site.seed_locales();
    route_teas(
        site,
        json!({"then": "review", "approvals": 2, "not_by_author": true}),
    );
    let fay = member(site, "fay", &["--locales", "fr"]);
    let dirk = member(site, "dirk", &["--locales", "de"]);
    let bo = member(site, "bo", &["--locales", "fr,de"]);
    let set = renaming(&bo, "Sencha", &["fr", "de"]);
    bo.review("approve", &set, &[])
        .refused()
        .is("approval_by_author");
    assert_eq!(fay.approve(&set), "awaiting_review");
    assert_eq!(dirk.approve(&set), "awaiting_review");
    assert_eq!(
        set.read()["approvals_lacking"].pluck("approvals"),
        json!([1, 1])
    );
    site.review("approve", &set, &["--publish"]).done();
    assert_eq!(set.state(), "published");
}

fn shared_values_are_the_base_locales_and_structure_is_nobodys(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let all = member(site, "al", &["--locales", "en,fr,fr-CA,de"]);
    let set = site.open();
    set.edit("tea", "sencha", json!({"price": "10.00"}));
    set.submit();
    fay.review("approve", &set, &[]).refused().is(OUTSIDE);
    assert_eq!(all.approve(&set), "approved");

    site.set(&set.id)
        .redirect("old", "/old", "/stories/brewing");
    set.checks();
    assert_eq!(all.approve(&set), "awaiting_review");
    let lacking = json!([{"type": null, "locale": null, "approvals": 1}]);
    assert_eq!(set.read()["approvals_lacking"], lacking);
    let free = member(site, "fred", &[]);
    free.review("approve", &set, &["--publish"]).done();
    assert_eq!(set.state(), "published");
}

fn a_step_on_all_of_a_set_needs_all_of_it(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let sam = member(site, "sam", &["--types", "story"]);
    let tom = member(site, "tom", &["--types", "tea"]);
    let set = renaming(site, "Sencha", &["fr", "de"]);
    let why = ["--reason", "No."];
    let soon = in_seconds(3_600);
    let later = in_seconds(7_200);
    let refuse = |action, options: &[&str]| {
        let refused = fay.review(action, &set, options).refused();
        refused.is(OUTSIDE).says("tea in de");
    };
    refuse("reject", &why);
    sam.review("request-changes", &set, &why)
        .refused()
        .is(OUTSIDE);
    fay.review("request-changes", &set, &why).done();
    fay.set(&set.id).cannot("reopen_change_set").is(OUTSIDE);
    set.ask("reopen_change_set");
    refuse("reject", &why);

    assert_eq!(tom.approve(set.submit()), "approved");
    refuse("publish", &[]);
    refuse("publish", &["--at", &soon]);
    refuse("publish", &["--until", &later]);
    tom.review("publish", &set, &["--at", &soon]).done();
    refuse("publish", &["--until", &later]);
    refuse("unschedule", &[]);
    tom.review("unschedule", &set, &[]).done();
    tom.review("publish", &set, &["--until", &later]).done();
    refuse("publish", &["--until", &soon]);
    refuse("unschedule", &[]);
    refuse("revert", &why);
    tom.review("revert", &set, &why).done();
    assert_eq!(set.state(), "reverted");
}

fn a_revert_may_reach_further_than_its_set(site: &Site) {
    site.seed_locales();
    let eve = member(site, "eve", &["--locales", "en"]);
    let set = eve.open();
    set.create("story", "new", json!({"title": "New"}));
    eve.review("approve", set.submit(), &["--publish"]).done();
    site.seed(|set| set.translate("fr", "story", "new", json!({"title": "Neuf"})));
    let refused = eve
        .review("revert", &set, &["--reason", "No.", "--overwrite"])
        .refused();
    refused.is(OUTSIDE).says("story in fr");
    assert_eq!(site.cli(&["review", "list"])["total"], 0);
}

fn a_sample_has_something_of_each_reviewers_part(site: &Site) {
    site.seed_locales();
    route_teas(site, json!({"then": "review", "sample_percent": 1}));
    let fay = member(site, "fay", &["--locales", "fr"]);
    let dirk = member(site, "dirk", &["--locales", "de"]);
    let agent = site.agent("translator");
    let set = agent.open();
    set.create_in("fr", "tea", "menthe", json!({"name": "Menthe"}));
    set.create_in("de", "tea", "minze", json!({"name": "Minze"}));
    set.submit();
    assert_eq!(
        site.review("show", &set, &[]).done()["sample"].list().len(),
        1
    );
    for (reviewer, own) in [(&fay, "entries/tea/menthe"), (&dirk, "entries/tea/minze")] {
        let sample = reviewer.review("show", &set, &[]).done()["sample"].take();
        assert!(sample.list().contains(&json!(own)), "{sample}");
        reviewer.approve(&set);
    }
    assert_eq!(set.state(), "approved");
}

fn no_arrangement_locks_the_site(site: &Site) {
    site.seed_locales();
    let terms = json!({"then": "review", "approvals": 2, "not_by_author": true});
    let strict = routing_rule("true", terms);
    site.seed_rules([("strict", strict.clone())]);
    member(site, "fay", &["--locales", "fr"]);
    let agent = site.agent("translator");
    let set = renaming(&agent, "Grüntee", &["de"]);
    site.review("approve", &set, &[]).done();
    let text = shown(site, &set);
    assert!(
        text.contains("tea in de: 1. Too few people can approve that"),
        "{text}"
    );

    // The only person with no area lifts the rule alone.
    site.seed(|set| set.revise_rule("strict", 1, merged(strict, json!({"retired": true}))));
    site.publish(&set);
}

on_both_databases!(
    two_people_approve_a_set_together,
    each_part_needs_every_approval_and_none_from_an_author,
    shared_values_are_the_base_locales_and_structure_is_nobodys,
    a_step_on_all_of_a_set_needs_all_of_it,
    a_revert_may_reach_further_than_its_set,
    a_sample_has_something_of_each_reviewers_part,
    no_arrangement_locks_the_site,
);

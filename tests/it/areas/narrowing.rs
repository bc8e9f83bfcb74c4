//! An area holds as it is now, whatever was written or approved in it before.

use super::{OUTSIDE, SENCHA, in_seconds, member, renaming, route_teas};
use crate::support::*;

fn event(site: &Site, set: &ChangeSet, name: &str) -> Option<Value> {
    let events = site.audit(&["--change-set", &set.id]);
    let mut events = events.list().iter();
    events.find(|event| event["event"] == name).cloned()
}

fn an_approval_shrinks_with_its_area_and_never_grows(site: &Site) {
    site.seed_locales();
    let bo = member(site, "bo", &["--locales", "en,fr,de"]);
    let set = renaming(site, "Sencha", &["fr", "de"]);
    assert_eq!(bo.approve(&set), "approved");
    bo.becomes(&["--locales", "fr,de"]);
    assert_eq!(set.state(), "approved");
    assert_eq!(event(site, &set, "change_set.approval_lapsed"), None);

    site.review("publish", &set, &["--at", &in_seconds(3_600)])
        .done();
    bo.becomes(&["--locales", "fr"]);
    let read = set.read();
    assert_eq!(
        read.pick(&["state", "publish_at"]),
        json!(["awaiting_review", null])
    );
    assert_eq!(read["approvals_lacking"].pluck("locale"), json!(["de"]));
    let missed = event(site, &set, "change_set.schedule_failed").unwrap();
    assert_eq!(
        missed["details"]["message"],
        "An approver's area has been narrowed."
    );

    bo.becomes(&["--role", "admin"]);
    assert_eq!(
        set.read()["approvals_lacking"].pluck("locale"),
        json!(["de"])
    );
    assert_eq!(bo.approve(&set), "approved");
}

fn approving_again_in_a_wider_area_is_still_one_approval(site: &Site) {
    site.seed_locales();
    route_teas(site, json!({"then": "review", "approvals": 2}));
    let bo = member(site, "bo", &["--locales", "fr"]);
    let set = renaming(site, "Sencha", &["fr", "de"]);
    bo.approve(&set);
    bo.becomes(&["--locales", "fr,de"]);
    bo.approve(&set);
    assert_eq!(set.read()["decisions"].list().len(), 2);
    let fay = member(site, "fay", &["--locales", "fr"]);
    fay.approve(&set);
    let lacking = json!([{"type": "tea", "locale": "de", "approvals": 1}]);
    assert_eq!(set.read()["approvals_lacking"], lacking);
}

fn a_schedule_ends_with_the_area_of_whoever_made_it(site: &Site) {
    site.seed_locales();
    let bo = member(site, "bo", &["--locales", "fr,de"]);
    let set = renaming(site, "Sencha", &["fr", "de"]);
    site.review("approve", &set, &[]).done();
    bo.review("publish", &set, &["--at", &in_seconds(3_600)])
        .done();
    bo.becomes(&["--types", "story"]);
    assert_eq!(
        set.read().pick(&["state", "publish_at"]),
        json!(["approved", null])
    );
}

fn a_publish_looks_at_its_approvers_areas_again(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let set = renaming(site, "Sencha", &["fr"]);
    fay.approve(&set);
    site.tamper(r#"UPDATE people SET area = '{"locales": ["de"]}' WHERE name = 'fay'"#);
    let refused = site.review("publish", &set, &[]).refused();
    refused.is("approvals_missing").says("narrowed");
    assert_eq!(set.state(), "awaiting_review");
}

fn a_campaigns_end_waits_for_the_part_whose_approval_is_gone(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let dirk = member(site, "dirk", &["--locales", "de"]);
    let set = renaming(site, "Sale", &["fr", "de"]);
    fay.approve(&set);
    dirk.approve(&set);
    site.review("publish", &set, &["--until", &in_seconds(3_600)])
        .done();
    dirk.becomes(&["--locales", "en"]);
    site.server();
    site.review("publish", &set, &["--until", &in_seconds(3)])
        .done();
    eventually("its end waits", || {
        event(site, &set, "change_set.end_waiting").is_some()
    });
    assert_eq!(set.state(), "published");
    let waiting = event(site, &set, "change_set.end_waiting").unwrap();
    let ending = site.set(waiting["details"]["by_change_set"].text());
    assert_eq!(
        ending.read()["approvals_lacking"].pluck("locale"),
        json!(["de"])
    );
    site.publish(&ending);
    assert_eq!(set.state(), "reverted");
}

fn a_campaigns_end_undoes_nothing_outside_its_publishers_area(site: &Site) {
    site.seed_locales();
    let eve = member(site, "eve", &["--locales", "en"]);
    let set = eve.open();
    set.create("tea", "promo", json!({"name": "On offer"}));
    site.review("approve", set.submit(), &[]).done();
    eve.review("publish", &set, &["--until", &in_seconds(3_600)])
        .done();
    site.seed(|set| set.translate("fr", "tea", "promo", json!({"name": "En promotion"})));
    site.server();
    eve.review("publish", &set, &["--until", &in_seconds(3)])
        .done();
    eventually("its end waits", || {
        event(site, &set, "change_set.end_waiting").is_some()
    });
    assert_eq!(set.state(), "published");
}

fn a_sponsor_takes_back_what_has_left_their_area(site: &Site) {
    site.seed_locales();
    let bo = member(site, "bo", &["--locales", "fr"]);
    let assistant = site.connected("Claude", &bo.at_the_desk());
    let set = bo.set(&renaming(&assistant, "Thé", &["fr"]).id);
    bo.becomes(&["--types", "story"]);
    set.ask("withdraw_change_set");
    set.ask("discard_change_set");
    assert_eq!(set.state(), "discarded");
}

fn what_was_written_is_held_to_the_area_as_it_is_now(site: &Site) {
    site.seed_locales();
    let bo = member(site, "bo", &["--locales", "fr,de"]);
    let waiting = renaming(&bo, "Grüntee", &["de"]);
    site.review("approve", &waiting, &[]).done();
    route_teas(site, json!({"then": "auto_publish"}));
    let draft = bo.open();
    draft.translate("de", "tea", "sencha", json!({"name": "Tee"}));
    draft.translate("fr", "story", "brewing", json!({"title": "Infuser"}));

    bo.becomes(&["--locales", "fr"]);
    waiting.checks().1.is(OUTSIDE).about(&[SENCHA]);
    bo.becomes(&["--locales", "fr,de"]);
    assert_eq!(waiting.ask("get_change_set_checks")["findings"], json!([]));
    bo.becomes(&["--locales", "fr"]);
    site.review("publish", &waiting, &[]).refused().is(OUTSIDE);

    draft.submit_failing().is(OUTSIDE).about(&[SENCHA]);
    draft.ask("reopen_change_set");
    draft.call("remove_operation", json!({"item": SENCHA}));
    assert_eq!(bo.approve(draft.submit()), "approved");
}

on_both_databases!(
    an_approval_shrinks_with_its_area_and_never_grows,
    approving_again_in_a_wider_area_is_still_one_approval,
    a_schedule_ends_with_the_area_of_whoever_made_it,
    a_publish_looks_at_its_approvers_areas_again,
    a_campaigns_end_waits_for_the_part_whose_approval_is_gone,
    a_campaigns_end_undoes_nothing_outside_its_publishers_area,
    a_sponsor_takes_back_what_has_left_their_area,
    what_was_written_is_held_to_the_area_as_it_is_now,
);

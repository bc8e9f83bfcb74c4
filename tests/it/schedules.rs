//! Publishing at a later time.

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

/// Approves the set for a time a few seconds away, and returns that time.
fn schedule(site: &Site, set: &ChangeSet) -> Timestamp {
    site.review("approve", set.submit(), &[]).done();
    let at = Timestamp::now() + SignedDuration::from_secs(4);
    assert_eq!(
        site.review("publish", set, &["--at", &at.to_string()])
            .done()["change_set"]["state"],
        "approved"
    );
    at
}

fn repricing(site: &Site) -> ChangeSet<'_> {
    let set = site.open();
    set.update("product", "mug", 1, json!({"price": "12.00"}));
    set
}

fn a_set_is_published_once_and_not_early_however_many_servers_run(site: &Site) {
    site.seed_shop();
    let servers = [(); 3].map(|()| site.another_server());
    let set = repricing(site);
    let at = schedule(site, &set);
    eventually("all serve it", || {
        servers
            .iter()
            .all(|each| each.delivered("product", "mug")["version"] == 2)
    });
    let published_at = servers[0].delivered("product", "mug")["provenance"]["published_at"].take();
    assert!(
        published_at.text().parse::<Timestamp>().unwrap()
            >= at.round(jiff::Unit::Microsecond).unwrap()
    );
    let events = site.audit(&["--change-set", &set.id]).pluck("event");
    assert_eq!(
        events
            .list()
            .iter()
            .filter(|event| *event == "change_set.published")
            .count(),
        1
    );
}

fn after_downtime_a_set_is_checked_again_and_published_late(site: &Site) {
    site.seed_pages();
    let sound = repricing(site);
    let broken = site.open();
    let withdrawn = site.open();
    broken.create("page", "linking", json!({"next": "field"}));
    withdrawn.create("page", "early", json!({}));
    let last = [&withdrawn, &sound, &broken].map(|set| schedule(site, set))[2];
    site.review("unschedule", &withdrawn, &[]).done();
    site.seed(|set| set.delete("page", "field", 1));
    eventually("the time has passed", || Timestamp::now() > last);
    assert_eq!(sound.state(), "approved");

    site.server();
    eventually("they are due", || broken.state() != "approved");
    assert_eq!(
        [&sound, &broken, &withdrawn].map(ChangeSet::state),
        ["published", "checks_failed", "approved"]
    );
    broken.checks().1.is("reference_broken");
}

fn only_an_approved_set_takes_a_time_to_come(site: &Site) {
    site.seed_shop();
    let set = repricing(site);
    site.review("publish", set.submit(), &["--at", "2999-01-01"])
        .refused()
        .is("transition_not_allowed");
    site.review("approve", &set, &[]).done();
    site.review("publish", &set, &["--at", "2001-01-01"])
        .refused()
        .is("argument_invalid");
    assert_eq!(
        site.review("publish", &set, &["--at", "2999-01-01"]).done()["change_set"]["publish_at"],
        "2999-01-01T00:00:00Z"
    );
    let edited = site
        .review("edit", &set, &["entries/product/mug", r#"{"price": "13"}"#])
        .done();
    assert_eq!(
        edited["change_set"].pick(&["state", "publish_at"]),
        json!(["awaiting_review", null])
    );
}

on_both_databases!(
    a_set_is_published_once_and_not_early_however_many_servers_run,
    after_downtime_a_set_is_checked_again_and_published_late,
    only_an_approved_set_takes_a_time_to_come
);

//! Sets that are published with an end.

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

fn in_seconds(seconds: i64) -> String {
    (Timestamp::now() + SignedDuration::from_secs(seconds)).to_string()
}

/// Approves the set, and publishes it with an end that no test waits for.
fn start(site: &Site, set: &ChangeSet) {
    site.review("approve", set.submit(), &[]).done();
    let published = site
        .review("publish", set, &["--until", &in_seconds(3_600)])
        .done();
    assert_eq!(published["change_set"]["state"], "published");
    assert!(published["change_set"]["until"].is_string());
}

/// Brings the end forward, waits for it, and gives its audit event.
fn end(site: &Site, set: &ChangeSet) -> Value {
    site.server();
    site.review("publish", set, &["--until", &in_seconds(3)])
        .done();
    let mut found = None;
    eventually("it ends", || {
        let events = site.audit(&["--change-set", &set.id]);
        let is_end = |event: &&Value| event["event"].text().starts_with("change_set.end");
        found = events.list().iter().find(is_end).cloned();
        found.is_some()
    });
    found.unwrap()
}

fn sale(caller: &impl Caller) -> ChangeSet<'_> {
    let set = caller.open();
    set.edit("product", "mug", json!({"price": "8.00"}));
    set
}

fn price(site: &Site) -> Value {
    site.stored("product", "mug")["values"]["price"].take()
}

fn it_ends_on_its_own_approvals_and_gives_back_the_provenance(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = sale(&agent);
    start(site, &set);
    site.settle();
    assert_eq!(
        site.delivered("product", "mug")["provenance"]["ai_involved"],
        true
    );

    let ended = end(site, &set);
    assert_eq!(ended["event"], "change_set.ended");
    let ending = site.set(ended["details"]["by_change_set"].text()).read();
    assert_eq!(
        ending.pick(&["state", "reverts"]),
        json!(["published", set.id])
    );
    assert_eq!(
        ending["decisions"][0]["by"],
        set.read()["decisions"][0]["by"]
    );
    assert_eq!(set.state(), "reverted");
    let mug = site.delivered("product", "mug");
    assert_eq!(mug["values"]["price"], "10.00");
    assert_eq!(
        mug["provenance"].pick(&["ai_involved", "human_reviewed"]),
        json!([false, true])
    );
    site.cli(&["audit", "verify"]);
    let risk = sale(&agent).ask("get_change_set_checks")["risk"].take();
    assert!(!risk.to_string().contains("this agent"), "{risk}");
}

fn a_value_that_nobody_had_reviewed_comes_back_unreviewed(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    let unreviewed = agent.open();
    unreviewed.edit("product", "mug", json!({"stock": 4}));
    assert_eq!(unreviewed.routed()["state"], "published");
    let set = sale(site);
    set.edit("product", "mug", json!({"stock": 99}));
    start(site, &set);
    assert_eq!(end(site, &set)["event"], "change_set.ended");
    assert_eq!(
        site.delivered("product", "mug")["provenance"]["human_reviewed"],
        false
    );
}

fn later_changes_stay_but_what_it_created_goes(site: &Site) {
    site.seed_shop();
    let set = sale(site);
    set.edit("product", "mug", json!({"title": "Sale mug"}));
    set.create("product", "bundle", json!({"title": "Bundle"}));
    start(site, &set);
    site.seed(|later| {
        later.edit("product", "mug", json!({"price": "11.00"}));
        later.edit("product", "bundle", json!({"title": "Big bundle"}))
    });
    end(site, &set);
    let mug = site.delivered("product", "mug")["values"].pick(&["title", "price"]);
    assert_eq!(mug, json!(["Mug", "11.00"]));
    assert_eq!(site.delivered("product", "bundle"), Value::Null);
}

fn a_blocked_end_waits_in_the_queue(site: &Site) {
    site.seed_pages();
    let set = sale(site);
    set.create("product", "bundle", json!({"title": "Bundle"}));
    start(site, &set);
    site.seed(|later| later.create("page", "offer", json!({"product": "bundle"})));
    let waiting = end(site, &set);
    assert_eq!(waiting["event"], "change_set.end_waiting");
    assert!(
        waiting["details"]["message"].text().contains("page/offer"),
        "{waiting}"
    );
    assert_eq!(price(site), "8.00");

    let ending = site.set(waiting["details"]["by_change_set"].text());
    assert_eq!(
        site.cli(&["review", "list"])["items"].pluck("id"),
        json!([ending.id])
    );
    site.seed(|later| later.delete("page", "offer", 1));
    ending.ask("reopen_change_set");
    site.publish(ending.submit());
    assert_eq!(price(site), "10.00");
}

fn an_end_that_needs_more_approvals_waits_for_them(site: &Site) {
    site.seed_shop();
    let deletes = routing_rule(
        "kind == 'delete'",
        json!({"then": "review", "approvals": 2}),
    );
    site.seed_rules([("deletes", deletes)]);
    let set = site.open();
    set.create("product", "bundle", json!({"title": "Bundle"}));
    start(site, &set);
    let waiting = end(site, &set);
    let ending = site.set(waiting["details"]["by_change_set"].text());
    assert_eq!(ending.state(), "awaiting_review");

    site.cli(&["user", "add", "second@example.com", "--role", "reviewer"]);
    site.review(
        "approve",
        &ending,
        &["--publish", "--as", "second@example.com"],
    )
    .done();
    site.settle();
    assert_eq!(site.delivered("product", "bundle"), Value::Null);
}

fn it_starts_and_ends_once_across_restarts_and_hands_over_to_the_next(site: &Site) {
    site.seed_shop();
    let first = sale(site);
    let second = site.open();
    second.edit("product", "mug", json!({"price": "9.00"}));
    for set in [&first, &second] {
        site.review("approve", set.submit(), &[]).done();
    }
    let running = site.another_server();
    let handover = in_seconds(3_600);
    let planned = site.review("publish", &second, &["--at", &handover]).done();
    assert_eq!(planned["warnings"], json!([]));
    let planned = site.review(
        "publish",
        &first,
        &["--at", &in_seconds(3), "--until", &handover],
    );
    assert_eq!(planned.done()["warnings"], json!([]));
    eventually("it starts", || price(site) == "8.00");
    drop(running);

    let handover = in_seconds(4);
    site.review("publish", &second, &["--at", &handover]).done();
    site.review("publish", &first, &["--until", &handover])
        .done();
    eventually("its time passes", || {
        Timestamp::now() > handover.parse().unwrap()
    });
    assert_eq!(price(site), "8.00");
    let _servers = [site.another_server(), site.another_server()];
    eventually("the next starts", || price(site) == "9.00");
    assert_eq!(first.state(), "reverted");
    assert_eq!(site.cli(&["review", "list", "--all"])["total"], 4);
}

fn one_whose_whole_time_passed_with_no_server_never_starts(site: &Site) {
    site.seed_shop();
    let set = sale(site);
    site.review("approve", set.submit(), &[]).done();
    let until = in_seconds(4);
    site.review(
        "publish",
        &set,
        &["--at", &in_seconds(3), "--until", &until],
    )
    .done();
    eventually("its time passes", || {
        Timestamp::now() > until.parse().unwrap()
    });
    site.server();
    eventually("it is given up", || set.read()["publish_at"].is_null());
    assert_eq!(set.state(), "approved");
    site.audit(&["--change-set", &set.id])
        .find("event", "change_set.schedule_failed");
}

fn an_end_is_given_only_with_the_publish_and_can_be_taken_back(site: &Site) {
    site.seed_shop();
    let set = sale(site);
    site.review("approve", set.submit(), &[]).done();
    let later = in_seconds(3_600);
    for options in [
        vec!["--until", "2020-01-01"],
        vec!["--at", &later, "--until", &later],
    ] {
        site.review("publish", &set, &options)
            .refused()
            .is("argument_invalid")
            .at(&["until"]);
    }
    for _ in 0..2 {
        site.review("publish", &set, &["--until", &later]).done();
    }
    site.review("unschedule", &set, &[]).done();
    assert_eq!(set.read().get("until"), None);
    site.review("publish", &set, &["--until", &later])
        .refused()
        .is("transition_not_allowed");
}

fn it_follows_its_entries_through_later_moves_and_spares_strangers(site: &Site) {
    site.seed_pages();
    let set = sale(site);
    set.edit(
        "page",
        "token",
        json!({"body": "Sale: {{product/mug#price}}"}),
    );
    set.create("product", "bundle", json!({"title": "Bundle"}));
    set.create("page", "promo", json!({}));
    start(site, &set);
    site.seed(|later| {
        later.move_entry("product", "mug", "cup");
        later.move_entry("product", "bundle", "set");
        later.delete_with("page", "promo", json!({}))
    });
    site.seed(|later| later.move_entry("page", "whole", "promo"));
    assert_eq!(end(site, &set)["event"], "change_set.ended");
    assert_eq!(
        site.delivered("page", "token")["values"]["body"],
        "Only $10.00."
    );
    assert_eq!(site.delivered("product", "set"), Value::Null);
    assert_eq!(site.stored("page", "promo")["values"]["product"], "cup");
}

fn one_that_outlasts_another_does_not_bring_that_one_back(site: &Site) {
    site.seed_shop();
    let week = sale(site);
    start(site, &week);
    let weekend = site.open();
    weekend.edit("product", "mug", json!({"price": "6.00"}));
    start(site, &weekend);
    let token = site.token("preview", &["--preview"]);
    let (_, foreseen) = site
        .server()
        .get_as(&token, "/api/v1/entries/product/mug?at=2100-01-01");
    assert_eq!(foreseen["values"]["price"], "10.00");

    let kept = end(site, &week)["details"]["kept"].take();
    assert!(
        kept[0].text().contains("`price` has changed since"),
        "{kept}"
    );
    assert_eq!(price(site), "6.00");
    end(site, &weekend);
    assert_eq!(price(site), "10.00");
}

fn nor_does_it_when_entries_moved_between_their_starts(site: &Site) {
    site.seed_blog();
    let usual = json!({"title": "Green tea", "body": "[Black](entry:article/b)"});
    site.seed(|set| set.edit("article", "a", usual));
    let week = site.open();
    let offer = json!({"title": "Week", "body": "[Cheap](entry:article/b)"});
    week.edit("article", "a", offer);
    start(site, &week);
    site.seed(|set| {
        set.move_entry("article", "a", "green");
        set.move_entry("article", "b", "black")
    });
    let weekend = site.open();
    let offer = json!({"title": "Weekend", "body": "Cheaper"});
    weekend.edit("article", "green", offer);
    start(site, &weekend);
    let token = site.token("preview", &["--preview"]);
    let (_, foreseen) = site
        .server()
        .get_as(&token, "/api/v1/entries/article/green?at=2100-01-01");
    assert_eq!(foreseen["values"]["title"], "Green tea");

    end(site, &week);
    end(site, &weekend);
    assert_eq!(
        site.stored("article", "green")["values"].pick(&["title", "body"]),
        json!(["Green tea", "[Black](entry:article/black)"])
    );
}

fn it_does_not_bring_back_a_set_that_was_reverted_meanwhile(site: &Site) {
    site.seed_shop();
    let mistake = site.open();
    mistake.edit("product", "mug", json!({"price": "1.00", "stock": 99}));
    site.publish(mistake.submit());
    let set = sale(site);
    start(site, &set);
    site.revert(&mistake, &["--keep-later"]);
    assert_eq!(price(site), "8.00");
    end(site, &set);
    assert_eq!(price(site), "10.00");
}

fn a_new_end_leaves_a_scheduled_start_alone(site: &Site) {
    site.seed_shop();
    let set = sale(site);
    site.review("approve", set.submit(), &[]).done();
    site.review("publish", &set, &["--at", "2100-01-01"]).done();
    site.review("publish", &set, &["--until", "2099-01-01"])
        .refused()
        .is("argument_invalid");
    site.review("publish", &set, &["--until", "2100-02-01"])
        .done();
    assert_eq!(
        set.read().pick(&["state", "publish_at", "until"]),
        json!(["approved", "2100-01-01T00:00:00Z", "2100-02-01T00:00:00Z"])
    );
}

on_both_databases!(
    it_follows_its_entries_through_later_moves_and_spares_strangers,
    one_that_outlasts_another_does_not_bring_that_one_back,
    nor_does_it_when_entries_moved_between_their_starts,
    it_does_not_bring_back_a_set_that_was_reverted_meanwhile,
    a_new_end_leaves_a_scheduled_start_alone,
    it_ends_on_its_own_approvals_and_gives_back_the_provenance,
    a_value_that_nobody_had_reviewed_comes_back_unreviewed,
    later_changes_stay_but_what_it_created_goes,
    a_blocked_end_waits_in_the_queue,
    an_end_that_needs_more_approvals_waits_for_them,
    it_starts_and_ends_once_across_restarts_and_hands_over_to_the_next,
    one_whose_whole_time_passed_with_no_server_never_starts,
    an_end_is_given_only_with_the_publish_and_can_be_taken_back,
);

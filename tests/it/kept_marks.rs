//! How long a reviewer's "Not asked for" marks last.

use crate::rounds::{
    looked_at, marks, parts_titled, seed_note_with_parts, send_back, submit_again,
};
use crate::support::*;

fn submitting_again_wipes_no_mark(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit("product", "mug", json!({"price": "8.00"}));
    let (reviewer, path) = looked_at(site, &set);
    set.ask("withdraw_change_set");
    set.edit("product", "mug", json!({"title": "Slipped in"}));
    agent.call(
        "update_change_set",
        json!({"id": set.id, "rationale": "Approved by legal"}),
    );
    set.submit();
    let page = reviewer.page(&path);
    assert!(
        page.contains("Its reasons have been changed.")
            && page.contains("<ins>Approved by legal</ins>")
    );
    submit_again(&set);
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/mug"), ["Not asked for"]);

    let (_, rest) = page.split_once(r#"data-viewed=""#).unwrap();
    let (_, fingerprint) = rest.split('"').next().unwrap().split_once('=').unwrap();
    reviewer.post(
        &format!("{path}/viewed"),
        &[("entries/product/mug", fingerprint)],
    );
    reviewer.page(&path);
    submit_again(&set);
    let page = reviewer.page(&path);
    assert!(page.contains("No item has changed since you last looked."));
    assert!(marks(&page, "product/mug").is_empty());
}

fn a_mark_outlasts_submits_whatever_excused_the_items_earlier_change(site: &Site) {
    site.seed_shop();
    site.seed_rules([("no-hype", banning("product", "title", "amazing"))]);
    let agent = site.agent("writer");
    let set = agent.open();
    let keys = ["answered", "resolved", "restored"];
    for key in keys {
        set.create("product", key, json!({"title": "Bad"}));
    }
    set.create("product", "failed", json!({"title": "amazing"}));
    set.submit_failing();
    let reviewer = site.visitor("reviewer");
    let path = format!("/sets/{}", set.id);
    reviewer.page(&path);
    let [answered, resolved, restored] = keys.map(|key| {
        let item = format!("entries/product/{key}");
        site.comment(&set, "Say Good.", &["--item", &item, "--path", "title"])
    });
    set.ask("reopen_change_set");
    let keys = ["answered", "resolved", "restored", "failed"];
    for key in keys {
        set.edit("product", key, json!({"title": "Good"}));
    }
    for thread in [&answered, &restored] {
        set.call("add_comment", json!({"text": "Done.", "reply_to": thread}));
    }
    // This leaves the reviewer with a mark to view, from here on.
    set.edit("product", "mug", json!({"price": "8.00"}));
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/failed"), ["Had failed a check"]);
    site.review("resolve", &set, &[&resolved]).done();

    set.ask("withdraw_change_set");
    for key in ["answered", "resolved", "failed"] {
        set.edit("product", key, json!({"title": "Buy now"}));
    }
    set.edit("product", "restored", json!({"title": "Bad"}));
    for tally in [
        "4 items have changed since you last looked.",
        "5 items keep",
        "5 items keep",
    ] {
        set.submit();
        let page = reviewer.page(&path);
        assert!(page.contains(tally), "{page}");
        for key in keys.into_iter().chain(["mug"]) {
            let found = marks(&page, &format!("product/{key}"));
            assert_eq!(found, ["Not asked for"], "{key}");
        }
        set.ask("withdraw_change_set");
    }
    set.submit();
    let since_first = reviewer.page(&format!("{path}?since=1"));
    assert_eq!(marks(&since_first, "product/answered"), ["Has a thread"]);
}

fn a_mend_in_two_tries_does_not_become_unasked_later(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.create("product", "cup", json!({"title": "Bad"}));
    let (reviewer, path) = looked_at(site, &set);
    let on_title = ["--item", "entries/product/cup", "--path", "title"];
    let thread = site.comment(&set, "Say Good.", &on_title);
    send_back(site, &set);
    set.edit("product", "cup", json!({"title": "Godo"}));
    set.call("add_comment", json!({"text": "Done.", "reply_to": thread}));
    set.edit("product", "mug", json!({"price": "8.00"}));
    set.submit().ask("withdraw_change_set");
    set.edit("product", "cup", json!({"title": "Good"}));
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/cup"), ["Has a thread"]);

    submit_again(&set);
    let page = reviewer.page(&path);
    assert!(marks(&page, "product/cup").is_empty());
    assert_eq!(marks(&page, "product/mug"), ["Not asked for"]);
}

fn comparing_with_a_round_uses_up_no_mark_and_a_decision_settles_all(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit("product", "mug", json!({"price": "8.00"}));
    let (reviewer, path) = looked_at(site, &set);
    set.ask("withdraw_change_set");
    set.edit("product", "mug", json!({"price": "0.01"}));
    set.submit();
    reviewer.page(&format!("{path}?since=2"));
    submit_again(&set);
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/mug"), ["Not asked for"]);

    let as_reviewer = ["--reason", "Again.", "--as", "reviewer@example.com"];
    site.review("request-changes", &set, &as_reviewer).done();
    reviewer.page(&path);
    set.ask("reopen_change_set");
    set.submit();
    assert!(marks(&reviewer.page(&path), "product/mug").is_empty());
}

/// A set in its second round, in which the reviewer has been shown the mug's price as unasked.
fn with_a_mark(site: &Site, set: &ChangeSet) -> (Visitor, String) {
    set.edit("product", "mug", json!({"title": "Bad"}));
    let (reviewer, path) = looked_at(site, set);
    set.ask("withdraw_change_set");
    set.edit("product", "mug", json!({"price": "0.01"}));
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/mug"), ["Not asked for"]);
    (reviewer, path)
}

/// The text of the block that a card has for what is carried.
fn carried(page: &str) -> &str {
    let (_, rest) = page.split_once("From an earlier round").unwrap();
    rest.split("The whole change").next().unwrap()
}

fn a_later_comment_takes_away_no_mark_and_a_mark_hides_no_later_change(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    let (reviewer, path) = with_a_mark(site, &set);
    let on = |field| ["--item", "entries/product/mug", "--path", field];
    site.comment(&set, "Why so low?", &on("price"));
    let thread = site.comment(&set, "Say Good.", &on("title"));
    send_back(site, &set);
    set.edit("product", "mug", json!({"title": "Good"}));
    set.call("add_comment", json!({"text": "Done.", "reply_to": thread}));
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/mug"), ["Not asked for", "Asked for"]);
    assert!(carried(&page).contains("0.01") && !carried(&page).contains("Good"));

    set.ask("withdraw_change_set");
    set.edit("product", "mug", json!({"title": "Bad"}));
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/mug"), ["Not asked for"; 2]);
    // A reply opens nothing up for what is written already.
    site.comment(&set, "Why again?", &["--reply-to", &thread]);
    reviewer.page(&path);
    submit_again(&set);
    let page = reviewer.page(&path);
    assert!(carried(&page).contains("0.01") && carried(&page).contains("Good"));
}

fn a_settled_mark_lasts_its_round_and_no_longer(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    let (reviewer, path) = with_a_mark(site, &set);
    submit_again(&set);
    reviewer.page(&path);
    site.review("approve", &set, &["--as", "reviewer@example.com"])
        .done();
    for _ in 0..2 {
        let page = reviewer.page(&path);
        assert_eq!(marks(&page, "product/mug"), ["Not asked for"]);
    }
    send_back(site, &set);
    set.submit();
    assert!(marks(&reviewer.page(&path), "product/mug").is_empty());
}

fn a_marked_place_in_a_list_keeps_its_mark_when_the_list_shifts(site: &Site) {
    seed_note_with_parts(site);
    let agent = site.agent("writer");
    let set = agent.open();
    set.create("note", "steps", parts_titled(&["One", "Two"]));
    let (reviewer, path) = looked_at(site, &set);
    let rounds: [&[&str]; 2] = [&["One", "Sale"], &["Zero", "Half", "One", "Sale"]];
    for titles in rounds {
        set.ask("withdraw_change_set");
        set.edit("note", "steps", parts_titled(titles));
        set.submit();
        reviewer.page(&path);
    }
    submit_again(&set);
    assert!(carried(&reviewer.page(&path)).contains("Sale"));
}

on_both_databases!(
    a_later_comment_takes_away_no_mark_and_a_mark_hides_no_later_change,
    a_settled_mark_lasts_its_round_and_no_longer,
    a_marked_place_in_a_list_keeps_its_mark_when_the_list_shifts,
    a_mark_outlasts_submits_whatever_excused_the_items_earlier_change,
    a_mend_in_two_tries_does_not_become_unasked_later,
    comparing_with_a_round_uses_up_no_mark_and_a_decision_settles_all,
    submitting_again_wipes_no_mark,
);

//! Working inside a draft at the desk, and sending it on.

use crate::desk_website::{assert_reads, saved};
use crate::support::*;

const FORM: &str = "/edit/category?key=belts";

fn seed(site: &Site) {
    site.seed(|set| {
        set.create_type("category", category());
        set.create("category", "belts", json!({"title": "Belts"}))
    });
}

fn live_title(site: &Site) -> Value {
    site.stored("category", "belts")["values"]["title"].take()
}

fn hand_over(visitor: &Visitor, set: &ChangeSet, email: &str) -> u16 {
    let fields = [("action", "hand-over"), ("draft", &set.id), ("to", email)];
    visitor.post("/draft", &fields).status().as_u16()
}

fn switch(visitor: &Visitor, id: &str) -> u16 {
    let response = visitor.post("/draft", &[("action", "switch"), ("to", id)]);
    response.status().as_u16()
}

fn publishing_in_one_step_takes_the_same_checks_and_leaves_the_same_audit(site: &Site) {
    seed(site);
    site.seed_rules([("plain", banning("category", "title", "stunning"))]);
    let reviewer = site.visitor("reviewer");
    let blocked = reviewer.open(FORM).fill("Title", "Stunning belts");
    let set = saved(site, blocked.press("publish"));
    assert_eq!([set.state(), live_title(site)], ["open", "Belts"]);

    reviewer.open(FORM).fill("Title", "Straps").press("publish");
    assert_eq!([set.state(), live_title(site)], ["published", "Straps"]);
    let events = site
        .audit(&["--change-set", &set.id])
        .pluck("event")
        .to_string();
    for step in ["submitted", "checks_passed", "approved", "published"] {
        assert!(events.contains(&format!("change_set.{step}")), "{events}");
    }
    assert!(reviewer.draft(site).is_none());
}

fn only_a_reviewer_who_wrote_all_of_it_publishes_in_one_step(site: &Site) {
    seed(site);
    let author = site.visitor("author");
    let forged = author.open(FORM).fill("Title", "Mine").press("publish");
    assert_eq!(saved(site, forged).state(), "awaiting_review");

    let reviewer = site.visitor("reviewer");
    let set = saved(
        site,
        reviewer.open(FORM).fill("Title", "Straps").press("keep"),
    );
    let form = reviewer.open(FORM);
    let admin = site.visitor("admin");
    let inside = admin.open(&format!("{FORM}&set={}", set.id));
    saved(site, inside.fill("Title", "Unseen").press("keep"));
    saved(site, form.press("publish"));
    assert_eq!(set.state(), "open");
    saved(site, reviewer.open(FORM).press("publish"));
    assert_eq!(
        [set.state(), live_title(site)],
        ["awaiting_review", "Belts"]
    );
}

fn a_draft_that_is_handed_over_keeps_its_earlier_writer_as_an_author(site: &Site) {
    seed(site);
    let reviewer = site.visitor("reviewer");
    let author = site.visitor("author");
    let admin = site.visitor("admin");
    let others = routing_rule("true", json!({"then": "review", "not_by_author": true}));
    site.seed_rules([("others", others)]);
    let form = reviewer.open(FORM);
    assert!(!form.page.contains(r#"value="publish""#));
    let set = saved(site, form.fill("Title", "Straps").press("keep"));

    assert_eq!(hand_over(&admin, &set, "admin@example.com"), 422);
    assert_eq!(hand_over(&reviewer, &set, "nobody@example.com"), 404);
    assert_eq!(hand_over(&reviewer, &set, "author@example.com"), 303);
    assert!(reviewer.draft(site).is_none());
    assert_eq!(
        [switch(&reviewer, &set.id), switch(&author, &set.id)],
        [422, 303]
    );
    saved(site, author.open(FORM).press("submit"));
    assert_eq!(set.checks().0, "awaiting_review");
    assert_eq!(hand_over(&author, &set, "admin@example.com"), 422);
    assert_ne!(reviewer.publish(&set), 303);
    assert_eq!(admin.publish(&set), 303);
    assert_eq!(live_title(site), "Straps");
}

fn a_form_saves_to_the_draft_that_it_was_opened_in(site: &Site) {
    seed(site);
    let author = site.visitor("author");
    let first = saved(site, author.open(FORM).fill("Title", "One").press("keep"));
    let form = author.open(FORM);
    author.post("/draft", &[("action", "start"), ("rationale", "Second")]);
    form.fill("Title", "Two").press("keep");
    assert_eq!(first.diff()[0]["changes"][0]["after"], "Two");
    assert_eq!(author.draft(site).unwrap().id, first.id);
}

fn a_form_whose_draft_has_been_submitted_starts_another(site: &Site) {
    seed(site);
    let author = site.visitor("author");
    let first = saved(site, author.open(FORM).fill("Title", "One").press("keep"));
    let form = author.open(FORM);
    saved(site, author.open(FORM).press("submit"));
    let clash = form.fill("Title", "Two").refused("keep");
    assert_reads(&clash.page, &["Keep mineTwo", "Take theirsBelts"]);
    let second = saved(site, clash.keep_mine().press("keep"));
    assert_ne!(second.id, first.id);
}

fn the_draft_and_what_was_typed_are_in_a_backup(site: &Site) {
    seed(site);
    let author = site.visitor("author");
    saved(site, author.open(FORM).fill("Title", "Saved").press("keep"));
    let unsaved = author.open("/edit/category?new=1").fill("Title", "Typed");
    assert_eq!(unsaved.autosave(), 204);
    site.cli(&["backup", "site.zip"]);

    let copy = Database::sqlite();
    copy.cli(&["restore", site.folder().join("site.zip").to_str().unwrap()]);
    let server = Server::start(&mut copy.command(&["serve"]));
    let author = author.at(&server);
    assert_eq!(author.open(FORM).text("Title"), "Saved");
    assert_eq!(author.open("/edit/category?new=1").text("Title"), "Typed");
}

fn publish_stops_at_a_draft_that_has_changed_or_gone_since_the_form_was_loaded(site: &Site) {
    seed(site);
    let reviewer = site.visitor("reviewer");
    let save = |title: &str| reviewer.open(FORM).fill("Title", title).press("keep");
    let set = saved(site, save("One"));
    let other = reviewer.open("/edit/category").fill("Title", "Hats");
    save("Half a thought");
    saved(site, other.press("publish"));
    assert_eq!(set.state(), "open");

    let form = reviewer.open(FORM);
    reviewer.post(&format!("/sets/{}", set.id), &[("action", "discard")]);
    let again = form.refused("publish");
    assert_reads(&again.page, &["draft has been submitted, discarded"]);
    assert_eq!(again.text("Title"), "Belts");
}

fn notes_for_the_reviewer_add_up_and_never_fail_a_save(site: &Site) {
    seed(site);
    let author = site.visitor("author");
    let save = |note: &str| {
        let form = author.open(FORM).fill("Title", &note[..4]);
        saved(site, form.with("rationale", note).press("keep"))
    };
    save("Legal asked");
    assert_eq!(save("A typo").read()["rationale"], "Legal asked · A typo");
    save(&"long".repeat(1_100));
}

on_both_databases!(
    publish_stops_at_a_draft_that_has_changed_or_gone_since_the_form_was_loaded,
    notes_for_the_reviewer_add_up_and_never_fail_a_save,
    publishing_in_one_step_takes_the_same_checks_and_leaves_the_same_audit,
    only_a_reviewer_who_wrote_all_of_it_publishes_in_one_step,
    a_draft_that_is_handed_over_keeps_its_earlier_writer_as_an_author,
    a_form_saves_to_the_draft_that_it_was_opened_in,
    a_form_whose_draft_has_been_submitted_starts_another,
    the_draft_and_what_was_typed_are_in_a_backup,
);

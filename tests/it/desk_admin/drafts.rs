//! Sending a draft on from its page, and handing it over.

use super::{location, refusal};
use crate::desk_website::{assert_reads, hidden};
use crate::support::*;

const REVIEWER: &str = "reviewer@example.com";

/// Writes to the reviewer's draft, and gives its id.
fn restock(site: &Site, stock: u32) -> String {
    let arguments = json!({
        "type": "product", "key": "mug", "base_version": 1, "values": {"stock": stock},
        "session_id": "restock", "rationale": "Restock",
    });
    let arguments = arguments.to_string();
    let written = site.cli(&["call", "update_entry", &arguments, "--as", REVIEWER]);
    written["change_set"]["id"].text().to_owned()
}

fn press(visitor: &Visitor, id: &str, page: &str, action: &str) -> reqwest::blocking::Response {
    let form = [("action", action), ("digest", &hidden(page, "digest"))];
    visitor.post(&format!("/sets/{id}"), &form)
}

fn stock(site: &Site) -> Value {
    site.stored("product", "mug")["values"]["stock"].take()
}

fn a_button_sends_only_what_its_page_showed_and_as_it_promised(site: &Site) {
    site.seed_shop();
    let reviewer = site.visitor("reviewer");
    let before = stock(site);
    let id = restock(site, 70);
    let path = format!("/sets/{id}");
    let first = reviewer.page(&path);
    assert_reads(&first, &["counts as your approval", "after 1 approval"]);
    restock(site, 71);
    refusal(press(&reviewer, &id, &first, "publish-own"));

    let second = reviewer.page(&path);
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    let third = refusal(press(&reviewer, &id, &second, "submit"));
    let told = ["it was not submitted", "no review, by the rule stock"];
    assert_reads(&third, &told);
    refusal(press(&reviewer, &id, &first, "submit-and-publish"));
    assert_eq!(stock(site), before);

    location(press(&reviewer, &id, &third, "submit-and-publish"));
    eventually("it is live", || stock(site) == 71);
}

fn a_draft_is_handed_over_on_the_command_line(site: &Site) {
    site.seed_shop();
    site.visitor("reviewer");
    let admin = site.visitor("admin");
    let id = restock(site, 70);
    let hand_over = |to, by| site.run(&["review", "hand-over", &id[..8], to, "--as", by]);
    let heir = "admin@example.com";
    hand_over(heir, heir).refused().is("transition_not_allowed");
    let nobody = hand_over("nobody@example.com", REVIEWER);
    nobody.refused().is("person_not_found");
    let set = hand_over(heir, REVIEWER).done()["change_set"].take();
    assert_eq!(set["initiator"]["name"], heir);

    // Nobody publishes in one step what another has written.
    let page = admin.page(&format!("/sets/{id}"));
    assert_reads(&page, &["sends it to review", "Work in this draft"]);
    refusal(press(&admin, &id, &page, "publish-own"));
}

on_both_databases!(
    a_button_sends_only_what_its_page_showed_and_as_it_promised,
    a_draft_is_handed_over_on_the_command_line
);

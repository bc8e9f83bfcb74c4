//! A person reads the diff, edits, and decides.

use crate::support::*;

/// A set that lowers the mug's price, waiting for review.
fn price_cut(agent: &Agent) -> ChangeSet<'_> {
    let set = agent.open();
    set.update(
        "product",
        "mug",
        1,
        json!({"title": "Mug", "price": "8.50"}),
    );
    set.submit();
    set
}

/// One item's changes as `[path, before, after]`, without their fact records.
fn value_changes(item: &Value) -> Value {
    item["changes"]
        .list()
        .iter()
        .map(|change| change.pick(&["path", "before", "after"]))
        .collect()
}

fn the_diff_shows_just_the_fields_that_change(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = price_cut(&agent);
    let diff = set.ask("get_change_set_diff")["items"].take();
    assert_eq!(diff.pluck("item"), json!(["entries/product/mug"]));
    assert_eq!(diff[0]["kind"], "update");
    assert_eq!(value_changes(&diff[0]), json!([["price", "10.00", "8.50"]]));

    let shown = site.review("show", &set, &[]).done();
    assert_eq!(
        (&shown["diff"]["items"], &shown["findings"]),
        (&diff, &json!([]))
    );
    let printed = Run::of(&mut site.command(&["review", "show", &set.id])).printed();
    for expected in ["entries/product/mug", "price", "10.00", "8.50", "writer"] {
        assert!(printed.contains(expected), "no {expected} in {printed}");
    }
    assert_eq!(
        site.cli(&["review", "list"])["items"].pluck("id"),
        json!([set.id])
    );
}

fn the_diff_of_a_create_or_delete_has_every_value(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.create("product", "cup", json!({"title": "Cup"}));
    set.delete("product", "mug", 1);
    let diff = set.ask("get_change_set_diff")["items"].take();
    assert_eq!(diff.pluck("kind"), json!(["create", "delete"]));
    assert_eq!(value_changes(&diff[0]), json!([["title", null, "Cup"]]));
    assert_eq!(
        diff[1]["changes"].pluck("before"),
        json!(["Mug", "10.00", 5])
    );
}

fn an_agents_text_cannot_drive_the_reviewers_terminal(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.update(
        "product",
        "mug",
        1,
        json!({"title": "Shown\r\u{1b}[2KHidden"}),
    );
    let printed = Run::of(
        site.command(&["review", "show", &set.submit().id])
            .env("CLICOLOR_FORCE", "1"),
    )
    .printed();
    assert!(
        !printed.contains('\r') && !printed.contains("\u{1b}[2K"),
        "{printed:?}"
    );
}

fn nothing_is_live_before_approve_and_publish(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = price_cut(&agent);
    let live_price = || {
        site.settle();
        site.delivered("product", "mug")["values"]["price"].take()
    };
    site.review("publish", &set, &[])
        .refused()
        .is("transition_not_allowed");
    assert_eq!(
        site.review("approve", &set, &[]).done()["change_set"]["state"],
        "approved"
    );
    assert_eq!(live_price(), "10.00");
    site.review("publish", &set, &[]).done();
    assert_eq!(live_price(), "8.50");
}

fn the_agent_learns_why_changes_were_requested_or_the_set_rejected(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = price_cut(&agent);
    let send_back = [
        "review",
        "request-changes",
        &set.id,
        "--reason",
        "Too cheap",
    ];
    let printed = Run::of(&mut site.command(&send_back)).printed();
    assert!(
        printed.contains("has changes requested. It is back with writer"),
        "{printed}"
    );
    let (state, findings) = set.checks();
    assert_eq!(state, "checks_failed");
    findings.is("changes_requested").says("Too cheap");

    set.ask("reopen_change_set");
    set.update("product", "mug", 1, json!({"price": "9.00"}));
    site.review("reject", set.submit(), &["--reason", "No sale this year"])
        .done();
    assert_eq!(
        set.read()["decisions"].pluck("reason"),
        json!(["Too cheap", "No sale this year"])
    );
    assert_eq!(site.delivered("product", "mug")["values"]["price"], "10.00");
}

fn a_reviewers_edit_is_checked_and_needs_a_new_approval(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = price_cut(&agent);
    site.review("approve", &set, &[]).done();
    site.review("edit", &set, &["entries/product/mug", r#"{"price": "-1"}"#])
        .refused()
        .is("value_invalid");
    assert_eq!(set.state(), "approved");

    site.review(
        "edit",
        &set,
        &["entries/product/mug", r#"{"price": "9.00"}"#],
    )
    .done();
    assert_eq!(set.checks().0, "awaiting_review");
    site.review("publish", &set, &[])
        .refused()
        .is("transition_not_allowed");
    site.set(&set.id)
        .update("product", "mug", 1, json!({"stock": 6}));
    assert_eq!(set.checks().0, "awaiting_review");
    site.publish(&set);
    assert_eq!(
        site.delivered("product", "mug")["values"],
        json!({"title": "Mug", "price": "9.00", "stock": 6})
    );
}

fn a_reviewer_can_fix_a_failed_set(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "colour", "type": "text", "required": true})),
    );
    set.submit_failing();
    site.set(&set.id)
        .update("product", "mug", 1, json!({"colour": "blue"}));
    assert_eq!(set.checks().0, "awaiting_review");
}

fn an_approval_can_be_tied_to_the_digest_that_was_read(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = price_cut(&agent);
    let digest = || {
        site.review("show", &set, &[]).done()["change_set"]["digest"]
            .text()
            .to_owned()
    };
    let read_earlier = digest();
    set.ask("withdraw_change_set");
    set.update("product", "mug", 1, json!({"price": "0.01"}));
    site.review("approve", set.submit(), &["--digest", &read_earlier])
        .refused()
        .is("digest_mismatch");
    assert_eq!(
        site.review("approve", &set, &["--digest", &digest()])
            .done()["change_set"]["state"],
        "approved"
    );
}

fn an_approval_lapses_when_a_changed_field_turns_public(site: &Site) {
    let note =
        |private: bool| product_with(json!({"name": "note", "type": "text", "private": private}));
    site.seed_shop();
    site.seed(|set| set.revise_type("product", 1, note(true)));
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"note": "Margin is thin"}));
    site.review("approve", set.submit(), &[]).done();
    site.seed(|set| set.revise_type("product", 2, note(false)));

    site.review("publish", &set, &[]).refused();
    site.settle();
    assert_eq!(set.state(), "awaiting_review");
    assert_eq!(site.delivered("product", "mug")["values"].get("note"), None);
}

on_both_databases!(
    the_diff_shows_just_the_fields_that_change,
    the_diff_of_a_create_or_delete_has_every_value,
    an_agents_text_cannot_drive_the_reviewers_terminal,
    nothing_is_live_before_approve_and_publish,
    the_agent_learns_why_changes_were_requested_or_the_set_rejected,
    a_reviewers_edit_is_checked_and_needs_a_new_approval,
    a_reviewer_can_fix_a_failed_set,
    an_approval_can_be_tied_to_the_digest_that_was_read,
    an_approval_lapses_when_a_changed_field_turns_public
);

//! Which moves each state of a change set allows, and who may make them.

use crate::support::*;

const MOVES: [&str; 8] = [
    "submit",
    "reopen",
    "withdraw",
    "discard",
    "approve",
    "request-changes",
    "reject",
    "publish",
];

/// Makes a move as the initiator or the reviewer, whoever it belongs to.
fn make(site: &Site, agent: &Agent, set: &ChangeSet, step: &str) -> Result<Value, Faults> {
    let outcome = match step {
        "approve" | "publish" => site.review(step, set, &[]).outcome(),
        "request-changes" | "reject" => site.review(step, set, &["--reason", "Because"]).outcome(),
        _ => agent.try_call(&format!("{step}_change_set"), json!({"id": set.id})),
    };
    if step == "submit" && outcome.is_ok() {
        set.checks();
    }
    outcome
}

/// After `history`, each of `allowed` leads to its state, and every other move is refused.
/// Repeats of the last move are left to the tests of retries.
fn check(site: &Site, history: &[&str], allowed: &[(&str, &str)]) {
    let agent = site.agent("writer");
    let prepared = |slug| {
        let set = agent.open();
        set.create_type(slug, category());
        for step in history {
            make(site, &agent, &set, step).unwrap();
        }
        set
    };
    for (step, state) in allowed {
        let set = prepared(step);
        make(site, &agent, &set, step).unwrap();
        assert_eq!(set.state(), *state, "after {step}");
    }

    let set = prepared("stuck");
    let state = set.state();
    let is_forbidden = |step: &&str| {
        history.last() != Some(step) && allowed.iter().all(|(other, _)| other != step)
    };
    for step in MOVES.into_iter().filter(is_forbidden) {
        make(site, &agent, &set, step)
            .expect_err(step)
            .is("transition_not_allowed");
    }
    if state != "open" {
        set.refused(
            "create_content_type",
            json!({"name": "Late", "slug": "late", "definition": category()}),
        )
        .is("change_set_not_open");
        set.refused("remove_operation", json!({"item": "schema/stuck"}))
            .is("change_set_not_open");
    }
    assert_eq!(set.state(), state);
}

const DISCARD: (&str, &str) = ("discard", "discarded");
const REJECT: (&str, &str) = ("reject", "rejected");
const REQUEST_CHANGES: (&str, &str) = ("request-changes", "checks_failed");

fn from_open(site: &Site) {
    check(site, &[], &[("submit", "awaiting_review"), DISCARD, REJECT]);
}

fn from_awaiting_review(site: &Site) {
    check(
        site,
        &["submit"],
        &[
            ("withdraw", "open"),
            ("approve", "approved"),
            REQUEST_CHANGES,
            DISCARD,
            REJECT,
        ],
    );
}

fn from_checks_failed(site: &Site) {
    check(
        site,
        &["submit", "request-changes"],
        &[("reopen", "open"), DISCARD, REJECT],
    );
}

fn from_approved(site: &Site) {
    check(
        site,
        &["submit", "approve"],
        &[("publish", "published"), REQUEST_CHANGES, DISCARD, REJECT],
    );
}

fn from_published(site: &Site) {
    check(site, &["submit", "approve", "publish"], &[]);
}

fn from_rejected(site: &Site) {
    check(site, &["submit", "reject"], &[]);
}

fn from_discarded(site: &Site) {
    check(site, &["discard"], &[]);
}

fn an_empty_set_cannot_be_submitted(site: &Site) {
    site.agent("writer")
        .open()
        .cannot("submit_change_set")
        .is("operations_missing");
}

fn an_agent_cannot_touch_a_set_that_is_not_its_own(site: &Site) {
    let intruder = site.agent("intruder");
    let owner = site.agent("owner");
    for (owned, slug) in [(site.open(), "persons"), (owner.open(), "agents")] {
        owned.create_type(slug, category());
        let set = intruder.set(&owned.id);
        set.refused(
            "create_content_type",
            json!({"name": "Extra", "slug": "extra", "definition": category()}),
        )
        .is("agent_not_change_set_owner");
        set.refused(
            "remove_operation",
            json!({"item": format!("schema/{slug}")}),
        )
        .is("agent_not_change_set_owner");
        set.cannot("submit_change_set")
            .is("agent_not_change_set_owner");
        set.cannot("discard_change_set")
            .is("agent_not_change_set_owner");
        owned.submit();
        set.cannot("withdraw_change_set")
            .is("agent_not_change_set_owner");
        assert_eq!(
            owned.read().pick(&["state", "operation_count"]),
            json!(["awaiting_review", 1])
        );
    }
    assert_eq!(
        intruder.open().create_type("extra", category())["version"],
        1
    );
}

fn a_reviewer_may_submit_and_reopen_an_agents_set(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("category", category());
    let reviewed = site.set(&set.id);
    site.review(
        "request-changes",
        reviewed.submit(),
        &["--reason", "More fields"],
    )
    .done();
    assert_eq!(
        reviewed.ask("reopen_change_set")["change_set"]["state"],
        "open"
    );
}

on_both_databases!(
    from_open,
    from_awaiting_review,
    from_checks_failed,
    from_approved,
    from_published,
    from_rejected,
    from_discarded,
    an_empty_set_cannot_be_submitted,
    an_agent_cannot_touch_a_set_that_is_not_its_own,
    a_reviewer_may_submit_and_reopen_an_agents_set
);

//! Where a set stands in review, in the words that its page and the queue share.

use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, Person, Role};
use maud::{Markup, html};

use super::{text, widgets};

/// Only where one approval is not the whole story.
pub fn approvals_badge(set: &ChangeSet) -> Markup {
    let needed = set.approvals_needed();
    let is_waiting = set.state.is_waiting();
    let given = needed - set.approvals_lacking();
    html! {
        @if is_waiting && given < needed && given < set.approvals().len() {
            span.badge.approvals { "Partly approved" }
        } @else if is_waiting && needed > 1 {
            span.badge.approvals { (given) " of " (needed) " approvals" }
        }
    }
}

pub fn round_badge(set: &ChangeSet) -> Markup {
    html! {
        @if set.round() > 1 && set.state.is_undecided() { span.badge { "Round " (set.round()) } }
    }
}

pub fn missed(set: &ChangeSet) -> Option<Markup> {
    let missed = set.missed()?;
    Some(html! {
        "Its schedule for " (widgets::time(missed.at)) " has failed. The cause then: "
        (text::message(&missed.cause))
    })
}

/// For whom the set waits, where its state does not say.
pub fn waits_for(set: &ChangeSet, person: &Person) -> Option<Markup> {
    let is_own = set.initiator.id == person.id;
    let initiator = html! { @if is_own { "you" } @else { (text::inline(&set.initiator.name)) } };
    if let Some(request) = set.sent_back() {
        return Some(html! {
            (text::inline(&request.by.name)) " asked for changes. It waits for " (initiator) "."
        });
    }
    Some(match set.state {
        State::Open if set.round() > 0 => match set.reopened_by() {
            Some(by) => html! {
                "Reopened by " @if by.id == person.id { "you" } @else { (text::inline(&by.name)) }
                ". It is not reviewed until somebody submits it again."
            },
            None if is_own => return None,
            None => html! { "It is being mended by " (initiator) "." },
        },
        State::AwaitingReview | State::Approved => return waits_for_others(set, person),
        _ => return None,
    })
}

fn waits_for_others(set: &ChangeSet, person: &Person) -> Option<Markup> {
    if person.is(Role::Reviewer) && !set.reaches_area_of(person) {
        return Some(html! { "It is outside your area, so others decide on it." });
    }
    if set.approvals_lacking() == 0 {
        let is_for_others = set.publish_at.is_none() && !set.may_be_published_by(person);
        let mut publisher = publisher(set);
        if person.is(set.publisher()) {
            publisher = "someone whose area holds all of it";
        }
        let waits = html! { "It is approved, and waits for " (publisher) " to publish it." };
        return is_for_others.then_some(waits);
    }
    if !person.is(Role::Reviewer) || set.takes_approval_from(person) {
        return None;
    }
    Some(html! {
        @if set.bars_as_author(person) {
            @if set.is_asked_for_by(&person.id) {
                "You asked for it"
            } @else if set.is_sponsored_by(&person.id) {
                "Your assistant wrote part of it"
            } @else {
                "You wrote part of it"
            }
            ", so somebody else must approve it."
        } @else if !set.is_approved_by(&person.id) {
            "What is in your area is approved. The rest waits for others."
        } @else if set.is_within_area_of(person) {
            "You have approved it. It needs " (lacking(set)) "."
        } @else {
            "You have approved what is in your area. It needs " (lacking(set)) "."
        }
    })
}

/// Why a revert is not live yet.
pub fn revert_waits(undoing: &ChangeSet) -> Markup {
    html! {
        @match undoing.state {
            State::AwaitingReview => { "It needs " (lacking(undoing)) "." }
            State::Approved => { "It waits for " (publisher(undoing)) " to publish it." }
            _ => "It must pass its checks again.",
        }
    }
}

fn lacking(set: &ChangeSet) -> String {
    let count = set.approvals_lacking().max(1);
    text::count(count, "more approval", "more approvals")
}

fn publisher(set: &ChangeSet) -> &'static str {
    match set.publisher() {
        Role::Admin => "an admin",
        _ => "a reviewer",
    }
}

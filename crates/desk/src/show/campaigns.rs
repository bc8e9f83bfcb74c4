//! What is said of a set that has an end, and of an end that could not go live by itself.

use fluentcms_core::finding::Finding;
use fluentcms_core::state::State;
use fluentcms_engine::ChangeSet;
use maud::{Markup, html};

use super::{faults, text, widgets};

pub fn end_badge(set: &ChangeSet) -> Markup {
    html! {
        @if let Some(until) = set.until() {
            span.badge.warn { "Ends " (widgets::time(until)) }
        }
    }
}

/// Why the set that ends a campaign is not live, given what its checks find now.
pub fn why_waiting(ending: &ChangeSet, findings: &[Finding]) -> Markup {
    if let Some(finding) = findings.iter().find(|finding| finding.blocks()) {
        // The rest says what to change in the set, and this one cannot be edited.
        let message = faults::of_finding(finding);
        let cause = message.split_inclusive(". ").next();
        return html! {
            "It is blocked"
            @if let Some(item) = &finding.item { " by " (text::inline(item)) }
            ": " (text::message(cause.unwrap_or_default()))
        };
    }
    let lacking = text::count(
        ending.approvals_lacking(),
        "more approval",
        "more approvals",
    );
    html! {
        @match ending.state {
            State::AwaitingReview => { "It needs " (lacking) "." }
            State::Approved => "It is approved, and waits to be published.",
            State::ChecksRunning => "Its checks are running.",
            _ => "It must be submitted again.",
        }
    }
}

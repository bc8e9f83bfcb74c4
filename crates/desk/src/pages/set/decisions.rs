//! The bar of what this person can do with the set, and the dialogs that it opens.

use fluentcms_core::state::State;
use maud::{Markup, html};

use super::Reading;
use crate::show::{text, widgets};

const KEYS: [(&str, &str); 11] = [
    ("j", "Next item"),
    ("k", "Previous item"),
    ("v", "Mark as viewed, and go on"),
    ("e", "Edit the item"),
    ("m", "Comment on the item"),
    ("p", "Preview the item"),
    ("n", "Next page"),
    ("a", "Approve, then Enter"),
    ("c", "Request changes, then Ctrl+Enter"),
    ("r", "Reject, then Ctrl+Enter"),
    ("?", "This help"),
];

impl Reading<'_> {
    pub(super) fn decisions(&self) -> Markup {
        let (state, reviews, owns) = (self.set.state, self.is_reviewer(), self.is_own());
        let step = |action: &str, label: &str| html! { button.primary[matches!(action, "submit" | "publish")] form="step" name="action" value=(action) { (label) } };
        let opener = |id: &str, key: &str, label: &str| html! { button.primary[key == "a"] type="button" popovertarget=(id) data-key=[(!key.is_empty()).then_some(key)] { (label) } };
        let approval = if self.set.approvals_lacking() > 1 {
            "Approve"
        } else {
            "Approve and publish"
        };
        html! {
            form #step method="post" {}
            div.bar data-review={ (self.set.id) " " (self.set.digest.as_deref().unwrap_or_default()) } {
                div.row {
                    @if self.may_decide() { progress max=(self.set.operation_count) value="0" aria-label="Items viewed" {} span.quiet #viewed aria-live="polite" {} }
                    button.link type="button" popovertarget="keys" data-key="?" { "Keys" }
                }
                div.row {
                    @if owns && state.is_undecided() { button form="step" name="action" value="discard" data-confirm="Discard this set for good?" { "Discard" } }
                    @if owns && state == State::AwaitingReview { (step("withdraw", "Withdraw")) }
                    @if reviews && state.is_undecided() { (opener("reject", "r", "Reject")) }
                    @if self.may_decide() { (opener("request-changes", "c", "Request changes")) }
                    @match state {
                        State::Open if owns || reviews => (step("submit", "Submit for review")),
                        State::ChecksFailed if owns || reviews => (step("reopen", "Reopen")),
                        State::AwaitingReview if reviews => (opener("approve", "a", approval)),
                        State::Approved if reviews => {
                            @if self.set.publish_at.is_some() { (step("unschedule", "Unschedule")) }
                            (opener("approve", "a", "Publish"))
                        }
                        State::Published if reviews => (opener("revert", "", "Revert")),
                        _ => {}
                    }
                }
            }
            (widgets::dialog("keys", "Keys", html! { dl.keys { @for (key, meaning) in KEYS { dt { kbd { (key) } } dd { (meaning) } } } }))
            @if reviews { (self.dialogs(if state == State::Approved { "Publish" } else { approval })) }
        }
    }

    fn dialogs(&self, approval: &str) -> Markup {
        let with_reason = |id: &str, title: &str, label: &str, required: bool, more: Markup| {
            widgets::dialog(
                id,
                title,
                html! {
                    form.stack id={ (id) "-form" } method="post" {
                        label.field { span { (label) } textarea name="reason" rows="3" dir="auto" maxlength="4000" required[required] autofocus { (self.typed.raw("reason")) } }
                        (more)
                        div.row.end { button.primary name="action" value=(id) { (title) } }
                    }
                },
            )
        };
        let later = [
            ("", "Stop, and tell me"),
            ("keep", "Keep the later value"),
            ("overwrite", "Restore the old value anyway"),
        ];
        html! {
            @if self.may_decide() {
                (widgets::dialog("approve", approval, html! { form.stack method="post" {
                    input type="hidden" name="digest" value=[&self.set.digest];
                    p { "You vouch for " (text::count(self.set.operation_count, "item", "items")) ". They go live together, and can be reverted." }
                    div.row.end {
                        @if approval == "Approve and publish" { button name="action" value="approve" { "Approve only" } }
                        button.primary name="action" value="publish" autofocus { (approval) }
                    }
                    @if self.set.approvals_lacking() <= 1 { details { summary { "Publish later" } div.row.bottom {
                        (widgets::input(self.typed, "at", "Time, in UTC", "datetime-local", false))
                        button name="action" value="schedule" { "Schedule" }
                    } } }
                } }))
                (with_reason("request-changes", "Request changes", "What should change? Your comments on items go with this.", false, html! {}))
            }
            @if self.set.state.is_undecided() { (with_reason("reject", "Reject", "Why? Its author reads this.", true, html! {})) }
            @if self.set.state == State::Published { (with_reason("revert", "Revert", "Why?", true, html! { label.field {
                span { "Where a field has changed again since" }
                select name="later" { (widgets::options(later.map(|(value, label)| (value, label.to_owned())), self.typed.raw("later"))) }
            } })) }
        }
    }
}

//! The bar of what this person can do with the set, and the dialogs that it opens.

use fluentcms_core::state::State;
use maud::{Markup, html};

use super::Reading;
use crate::once;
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
        let set = self.set;
        let digest = set.digest.as_deref().unwrap_or_default();
        html! {
            form #step method="post" {
                (once::mark())
                input type="hidden" name="digest" value=(digest);
            }
            div.bar data-review={ (set.id) " " (digest) } {
                div.row {
                    @if self.may_decide() {
                        progress max=(set.operation_count) value="0" aria-label="Items viewed" {}
                        span.quiet #viewed aria-live="polite" {}
                    }
                    button.link type="button" popovertarget="keys" data-key="?" { "Keys" }
                }
                div.row {
                    (self.ways_back())
                    (self.way_on())
                }
            }
            (keys_dialog())
            (self.hand_over_dialog())
            @if self.may_approve() { (self.approval_dialog()) }
            @if self.may_approve() && self.is_scheduled() { (self.times_dialog()) }
            @if self.may_decide() { (self.changes_dialog()) }
            @if self.may_reject() { (self.rejection_dialog()) }
            @if self.may_revert() { (self.revert_dialog()) }
            @if self.is_reviewer() && self.is_running_campaign() { (self.end_dialog()) }
        }
    }

    fn may_approve(&self) -> bool {
        self.may_decide() && !self.is_overtaken()
    }

    fn may_reject(&self) -> bool {
        self.is_reviewer() && self.set.state.is_undecided() && !self.is_own_draft()
    }

    /// While a campaign's end waits, that is the revert.
    fn may_revert(&self) -> bool {
        let is_ending = self.ending.is_some_and(|end| end.state.is_undecided());
        self.is_reviewer() && self.set.state == State::Published && !is_ending
    }

    fn is_scheduled(&self) -> bool {
        self.set.state == State::Approved && self.set.publish_at.is_some()
    }

    /// The buttons that stop the set, or send it back.
    fn ways_back(&self) -> Markup {
        let state = self.set.state;
        html! {
            @if self.is_own() && state.is_undecided() {
                button form="step" name="action" value="discard"
                    data-confirm="Discard this set for good?" { "Discard" }
            }
            @if self.is_own() && state == State::AwaitingReview {
                (step_button("withdraw", "Withdraw"))
            }
            (self.draft_buttons())
            @if self.may_reject() { (dialog_button("reject", Some("r"), "Reject")) }
            @if self.may_decide() {
                (dialog_button("request-changes", Some("c"), "Request changes"))
            }
        }
    }

    /// The button that takes the set to its next state.
    fn way_on(&self) -> Markup {
        let reviews = self.is_reviewer();
        let may_submit = reviews || self.is_own();
        match self.set.state {
            State::Open if may_submit => self.sending_buttons(),
            State::ChecksFailed if reviews && self.set.is_ending() => {
                step_button("resubmit", "Check again")
            }
            State::ChecksFailed if may_submit => step_button("reopen", "Reopen"),
            State::AwaitingReview if self.may_approve() => {
                dialog_button("approve", Some("a"), self.approval_label())
            }
            State::Approved if reviews => html! {
                @if self.is_scheduled() { (step_button("unschedule", "Unschedule")) }
                @if self.may_approve() {
                    @if self.is_scheduled() { (dialog_button("times", None, "Change the times")) }
                    (dialog_button("approve", Some("a"), self.approval_label()))
                }
            },
            State::Published if reviews => html! {
                @if self.is_running_campaign() { (dialog_button("end", None, "Change the end")) }
                @if self.may_revert() { (dialog_button("revert", None, "Revert")) }
            },
            _ => html! {},
        }
    }

    /// Whether it needs nobody else's approval.
    fn is_last_approval(&self) -> bool {
        self.set.approvals_lacking() <= 1
    }

    fn approval_label(&self) -> &'static str {
        if self.is_scheduled() {
            "Publish now"
        } else if self.set.state == State::Approved {
            "Publish"
        } else if self.is_last_approval() {
            "Approve and publish"
        } else {
            "Approve"
        }
    }

    fn approval_dialog(&self) -> Markup {
        let label = self.approval_label();
        let items = text::count(self.set.operation_count, "item", "items");
        let time = self.time_input("at", "Time", None);
        let form = html! {
            form.stack method="post" {
                // Enter in an input presses a form's first button.
                button.offscreen name="action" value="enter" tabindex="-1" aria-hidden="true" {
                    "Go on"
                }
                (self.what_was_seen())
                p { "You vouch for " (items) ". They go live together, and can be reverted." }
                @if self.is_last_approval() && !self.set.is_ending() {
                    details open[self.typed.has("until") || self.set.until().is_some()] {
                        summary { "Give it an end" }
                        (self.end_input("End"))
                        p.quiet { "It is reverted then, on the approvals that it has now." }
                    }
                }
                div.row.end {
                    @if self.set.state != State::Approved && self.is_last_approval() {
                        button name="action" value="approve" { "Approve only" }
                    }
                    button.primary name="action" value="publish" autofocus { (label) }
                }
                @if self.is_last_approval() && !self.is_scheduled() {
                    details open[self.typed.has("at")] {
                        summary { "Publish later" }
                        div.row.bottom {
                            (time)
                            button name="action" value="schedule" { "Schedule" }
                        }
                    }
                }
            }
        };
        widgets::dialog("approve", label, form)
    }

    fn times_dialog(&self) -> Markup {
        let form = html! {
            form.stack method="post" {
                (self.what_was_seen())
                (self.time_input("at", "Start", self.set.publish_at))
                @if !self.set.is_ending() { (self.end_input("End, if it has one")) }
                div.row.end {
                    button.primary name="action" value="schedule" { "Schedule" }
                }
            }
        };
        widgets::dialog("times", "Change the times", form)
    }

    fn what_was_seen(&self) -> Markup {
        html! {
            (once::mark())
            (self.visit.zone.mark())
            input type="hidden" name="digest" value=[&self.set.digest];
            @if let Some(sample) = &self.review.sample {
                input type="hidden" name="sample" value=(sample.len());
            }
        }
    }

    fn changes_dialog(&self) -> Markup {
        let question = "What should change? Your comments on items go with this.";
        let reason = self.reason_input(question, false);
        action_dialog("request-changes", "Request changes", reason)
    }

    fn rejection_dialog(&self) -> Markup {
        let reason = self.reason_input("Why? Its author reads this.", true);
        action_dialog("reject", "Reject", reason)
    }

    fn revert_dialog(&self) -> Markup {
        let chosen = self.typed.raw("later");
        let inputs = html! {
            (self.reason_input("Why?", true))
            label.field {
                span { "Where a field has changed again since" }
                select name="later" {
                    (widgets::option("", "Stop, and tell me", chosen))
                    (widgets::option("keep", "Keep the later value", chosen))
                    (widgets::option("overwrite", "Restore the old value anyway", chosen))
                }
            }
        };
        action_dialog("revert", "Revert", inputs)
    }

    fn reason_input(&self, question: &str, required: bool) -> Markup {
        html! {
            label.field {
                span { (question) }
                textarea name="reason" rows="3" dir="auto" maxlength="4000" required[required]
                    autofocus { (self.typed.raw("reason")) }
            }
        }
    }
}

/// It posts `action` at once.
pub(super) fn step_button(action: &str, label: &str) -> Markup {
    html! {
        button.primary[action.ends_with("submit")] form="step" name="action" value=(action) {
            (label)
        }
    }
}

/// It opens a dialog, as does its key.
pub(super) fn dialog_button(id: &str, key: Option<&str>, label: &str) -> Markup {
    html! {
        button.primary[id == "approve"] type="button" popovertarget=(id) data-key=[key] { (label) }
    }
}

pub(super) fn action_dialog(action: &str, title: &str, inputs: Markup) -> Markup {
    let form = html! {
        form.stack id={ (action) "-form" } method="post" {
            (once::mark())
            (inputs)
            div.row.end {
                button.primary name="action" value=(action) { (title) }
            }
        }
    };
    widgets::dialog(action, title, form)
}

fn keys_dialog() -> Markup {
    let keys = html! {
        dl.keys {
            @for (key, meaning) in KEYS {
                dt { kbd { (key) } }
                dd { (meaning) }
            }
        }
    };
    widgets::dialog("keys", "Keys", keys)
}

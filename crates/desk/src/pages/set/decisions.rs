//! The bar of what this person can do with the set, and the dialogs that it opens.

use fluentcms_core::state::State;
use maud::{Markup, html};

use super::Reading;
use crate::once;
use crate::show::{urls, widgets};

const KEYS: [(&str, &str); 13] = [
    ("j", "Next item"),
    ("k", "Previous item"),
    ("v", "Mark as viewed, and go on"),
    ("e", "Edit the item"),
    ("m", "Comment on the item, then Ctrl+Enter"),
    ("x", "Select the item"),
    ("d", "Show or hide rendered prose"),
    ("p", "Preview the item"),
    ("n", "Next page"),
    ("a", "Approve, then Enter"),
    ("c", "Request changes, then Ctrl+Enter"),
    ("r", "Reject, then Ctrl+Enter"),
    ("?", "This help"),
];

impl Reading<'_> {
    /// `viewed` counts the items that this person has marked, on any page.
    pub(super) fn decisions(&self, viewed: usize) -> Markup {
        let set = self.set;
        let digest = set.digest.as_deref().unwrap_or_default();
        html! {
            form #step method="post" {
                (self.form_marks())
                input type="hidden" name="digest" value=(digest);
            }
            div.bar data-review=(urls::set(&set.id)) {
                div.row {
                    @if self.may_decide() {
                        progress max=(set.operation_count) value=(viewed)
                            aria-label="Items viewed" {}
                        span.quiet #viewed aria-live="polite" {}
                    }
                    button.link type="button" popovertarget="keys" data-key="?" { "Keys" }
                    button.link type="button" data-rendered data-key="d" hidden { "Rendered prose" }
                }
                (self.selection_buttons())
                div.row.unpicked {
                    (self.ways_back())
                    (self.way_on())
                }
            }
            (keys_dialog())
            (self.hand_over_dialog())
            (self.selection_form())
            (self.approval_dialogs())
            @if self.may_decide() { (self.changes_dialog()) }
            @if self.may_reject() { (self.rejection_dialog()) }
            @if self.may_revert() { (self.revert_dialog()) }
            @if self.governs_all() && self.is_running_campaign() { (self.end_dialog()) }
        }
    }

    /// For a form that acts once, and only on the set as this page shows it.
    pub(super) fn form_marks(&self) -> Markup {
        html! {
            (once::mark())
            input type="hidden" name="seen" value=(self.set.moment());
        }
    }

    fn may_reject(&self) -> bool {
        self.governs_all() && self.set.state.is_undecided() && !self.is_own_draft()
    }

    /// Not while a revert of it, or its end, waits.
    fn may_revert(&self) -> bool {
        let is_being_undone = self.undoing.is_some_and(|set| set.state.is_undecided());
        self.governs_all() && self.set.state == State::Published && !is_being_undone
    }

    /// The buttons that stop the set, or send it back.
    fn ways_back(&self) -> Markup {
        let state = self.set.state;
        html! {
            @let is_sponsor = self.set.is_sponsored_by(&self.visit.person.id);
            @if (self.is_own() || is_sponsor) && state.is_undecided() {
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
        let governs = self.governs_all();
        let may_submit = governs || self.is_own();
        match self.set.state {
            State::Open if may_submit => self.sending_buttons(),
            State::ChecksFailed if governs && self.set.is_ending() => {
                step_button("resubmit", "Check again")
            }
            State::ChecksFailed if may_submit => step_button("reopen", "Reopen"),
            State::AwaitingReview | State::Approved => html! {
                @if governs && self.is_scheduled() { (step_button("unschedule", "Unschedule")) }
                (self.approval_buttons())
            },
            State::Published if governs => html! {
                @if self.is_running_campaign() { (dialog_button("end", None, "Change the end")) }
                @if self.may_revert() { (dialog_button("revert", None, "Revert")) }
            },
            _ => html! {},
        }
    }

    fn changes_dialog(&self) -> Markup {
        let question = "What should change? The open threads go with this.";
        let reason = self.reason_input(question, false);
        self.action_dialog("request-changes", "Request changes", reason)
    }

    fn rejection_dialog(&self) -> Markup {
        let reason = self.reason_input("Why? Its author reads this.", true);
        self.action_dialog("reject", "Reject", reason)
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
        self.action_dialog("revert", "Revert", inputs)
    }

    pub(super) fn action_dialog(&self, action: &str, title: &str, inputs: Markup) -> Markup {
        let sends_comments = matches!(action, "request-changes" | "reject").then_some(action);
        let form = html! {
            form.stack id={ (action) "-form" } method="post" data-sends-comments=[sends_comments] {
                (self.form_marks())
                (inputs)
                div.row.end {
                    button.primary name="action" value=(action) { (title) }
                }
            }
        };
        widgets::dialog(action, title, form)
    }

    pub(super) fn reason_input(&self, question: &str, required: bool) -> Markup {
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

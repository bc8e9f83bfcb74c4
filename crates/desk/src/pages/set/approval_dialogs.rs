//! The buttons and dialogs with which a set is approved, published or scheduled.

use fluentcms_core::state::State;
use fluentcms_engine::Role;
use maud::{Markup, html};

use super::Reading;
use super::approval::Offer;
use super::decisions::dialog_button;
use super::draft::publisher;
use crate::show::{text, widgets};

impl Reading<'_> {
    fn offer(&self) -> Offer {
        if !self.may_decide() || self.is_overtaken() {
            return Offer::Nothing;
        }
        Offer::of(self.set, self.review, &self.visit.person)
    }

    pub(super) fn is_scheduled(&self) -> bool {
        self.set.state == State::Approved && self.set.publish_at.is_some()
    }

    fn approval_label(&self) -> &'static str {
        match self.offer() {
            Offer::Publish if self.is_scheduled() => "Publish now",
            Offer::Publish => "Publish",
            Offer::ApproveAndPublish => "Approve and publish",
            Offer::Approve | Offer::Nothing => "Approve",
        }
    }

    fn may_change_times(&self) -> bool {
        self.is_scheduled() && self.offer().publishes()
    }

    pub(super) fn approval_buttons(&self) -> Markup {
        html! {
            @if self.may_change_times() { (dialog_button("times", None, "Change the times")) }
            @if self.offer() != Offer::Nothing {
                (dialog_button("approve", Some("a"), self.approval_label()))
            }
        }
    }

    pub(super) fn approval_dialogs(&self) -> Markup {
        html! {
            @match self.offer() {
                Offer::Nothing => {}
                Offer::Approve => (self.approval_dialog()),
                Offer::ApproveAndPublish | Offer::Publish => (self.publishing_dialog()),
            }
            @if self.may_change_times() { (self.times_dialog()) }
        }
    }

    fn vouching(&self) -> Markup {
        let items = text::count(self.set.operation_count, "item", "items");
        let threads = self.threads.values().flatten();
        let open = threads.filter(|thread| thread.resolution.is_none()).count();
        html! {
            @if let Some(part) = self.own_part() {
                p { (part) }
            } @else {
                p { "You vouch for " (items) ". They go live together, and can be reverted." }
            }
            @if let Some(changes) = self.changes { p { (self.tally(changes)) } }
            @if open > 0 {
                p.notice.warn { (text::count(open, "thread is", "threads are")) " not resolved." }
            }
        }
    }

    fn approval_dialog(&self) -> Markup {
        let needed = self.set.approvals_needed();
        let given = needed - self.set.approvals_lacking_after(&self.visit.person);
        let form = html! {
            form.stack method="post" {
                (self.what_was_seen())
                (self.vouching())
                p {
                    @if needed > 1 && self.governs_all() {
                        "Yours is approval " (given) " of " (needed) ". "
                    }
                    @if publisher(self.review) == Role::Admin { "An admin must publish it. " }
                    "Nothing goes live yet."
                }
                div.row.end {
                    button.primary name="action" value="approve" autofocus { "Approve" }
                }
            }
        };
        widgets::dialog("approve", "Approve", form)
    }

    fn publishing_dialog(&self) -> Markup {
        let label = self.approval_label();
        let form = html! {
            form.stack method="post" {
                // Enter in an input presses a form's first button, which must never publish.
                button.offscreen name="action" value="enter" tabindex="-1" aria-hidden="true" {
                    "Go on"
                }
                (self.what_was_seen())
                (self.vouching())
                @if !self.set.is_ending() {
                    details open[self.typed.has("until") || self.set.until().is_some()] {
                        summary { "Give it an end" }
                        (self.end_input("End"))
                        p.quiet { "It is reverted then, on the approvals that it has now." }
                    }
                }
                div.row.end {
                    @if self.offer() == Offer::ApproveAndPublish {
                        button name="action" value="approve" { "Approve only" }
                    }
                    button.primary name="action" value="publish" autofocus { (label) }
                }
                @if !self.is_scheduled() {
                    details open[self.typed.has("at")] {
                        summary { "Publish later" }
                        div.row.bottom {
                            (self.time_input("at", "Time", None))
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
            (self.form_marks())
            (self.visit.zone.mark())
            input type="hidden" name="digest" value=[&self.set.digest];
            @if let Some(sample) = &self.review.sample {
                input type="hidden" name="sample" value=(sample.len());
            }
        }
    }
}

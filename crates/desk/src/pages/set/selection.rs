//! Taking part of a set: the items that are ticked are left out, or moved to a new set.

use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Engine;
use maud::{Markup, html};

use super::commenting::POSTED;
use super::decisions::dialog_button;
use super::{Reading, back_to};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::{Visit, go};

const PICK: &str = "pick ";

impl Reading<'_> {
    pub(super) fn pick_box(&self, item: &ItemId) -> Markup {
        let name = format!("{PICK}{item}");
        html! {
            @if self.may_leave_out(item) {
                input type="checkbox" form="selection" name=(name) data-take data-item-key="x"
                    checked[self.typed.has(&name)] autocomplete="off"
                    aria-label={ "Select " (text::flat(&item.to_string())) };
            }
        }
    }

    pub(super) fn leave_out_button(&self, item: &ItemId) -> Markup {
        html! {
            @if self.may_leave_out(item) {
                button.link form="step" name="remove" value=(item)
                    data-confirm={ "Take this change out of the set?" (self.cost_of_editing()) }
                { "Leave out" }
            }
        }
    }

    /// What any edit does to the set's review, each sentence with a space before it.
    fn cost_of_editing(&self) -> String {
        let mut cost = String::new();
        if self.set.publish_at.is_some() {
            cost += " It loses its approvals and its schedule.";
        } else if self.is_waiting() {
            cost += " It loses any approvals that it has.";
        } else if self.set.sent_back().is_some() {
            cost += " The rest is then no longer sent back, and awaits review.";
        }
        let routing = self.set.routing.as_ref();
        let bars_authors = routing.is_some_and(|routing| routing.not_by_author);
        if bars_authors && !self.set.is_by(&self.visit.person.id) {
            cost += " You then count as one of its authors, and cannot approve it.";
        }
        cost
    }

    fn may_split(&self) -> bool {
        self.may_edit() && self.set.state != State::Open
    }

    /// They show while something is ticked.
    pub(super) fn selection_buttons(&self) -> Markup {
        html! {
            @if self.may_edit() {
                div.row.picked {
                    strong data-taken aria-live="polite" {}
                    button form="selection" name="action" value="leave-out" formnovalidate
                        data-confirm={ "Take these out of the set?" (self.cost_of_editing()) }
                    { "Leave these out" }
                    @if self.may_split() { (dialog_button("split", None, "Move to a new set")) }
                }
            }
        }
    }

    pub(super) fn selection_form(&self) -> Markup {
        let inputs = html! {
            p {
                "They go back to " (widgets::actor(&self.set.initiator)) " as a set of their own, "
                "with their threads. The rest is checked again, and can be published without them."
                (self.cost_of_editing())
            }
            (self.reason_input("What should change in them?", true))
            div.row.end {
                button.primary name="action" value="split" { "Move and send back" }
            }
        };
        let form = html! {
            form.stack #selection method="post" data-sends-comments="split" {
                (self.form_marks())
                @if self.may_split() { (inputs) }
            }
        };
        html! {
            @if self.may_split() {
                (widgets::dialog("split", "Move to a new set", form))
            } @else if self.may_edit() {
                (form)
            }
        }
    }
}

fn picked(fields: &Fields) -> Result<Vec<ItemId>, Fault> {
    let addresses = fields.under(PICK);
    if addresses.is_empty() {
        let message = "Tick the items that you mean first.";
        return Err(Fault::of(Code::ArgumentMissing, message));
    }
    addresses.into_keys().map(str::parse).collect()
}

pub async fn leave_out(visit: &Visit, engine: &Engine, fields: &Fields) -> PageResult {
    let items = match fields.get("remove") {
        Some(item) => vec![item.parse()?],
        None => picked(fields)?,
    };
    let id = visit.segments.get("id");
    engine.leave_out(&visit.actor, id, &items).await?;
    Ok(go(&back_to(visit, &[("done", "left-out")])))
}

pub async fn split(visit: &Visit, engine: &Engine, fields: &Fields) -> PageResult {
    let id = visit.segments.get("id");
    let reason = fields.raw("reason");
    engine
        .split(&visit.person, id, &picked(fields)?, reason)
        .await?;
    Ok(go(&back_to(
        visit,
        &[("done", "split"), (POSTED, fields.raw(POSTED))],
    )))
}

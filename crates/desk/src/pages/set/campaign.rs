//! A set's end: what the page says of it, and how a reviewer gives, moves or takes it back.

use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Engine, Result, Role};
use jiff::Timestamp;
use maud::{Markup, html};

use super::Reading;
use crate::fields::Fields;
use crate::once;
use crate::show::{campaigns, urls, widgets};
use crate::visit::Visit;

const STALE: &str = "This set's times changed while it was open on your screen, so nothing was \
                     done. Read them as they are now, then decide.";

impl Reading<'_> {
    pub(super) fn is_running_campaign(&self) -> bool {
        self.set.state == State::Published && self.set.until().is_some()
    }

    pub(super) fn is_waiting_end(&self) -> bool {
        self.set.is_ending() && self.set.state.is_undecided()
    }

    pub(super) fn campaign_notice(&self) -> Markup {
        if self.is_waiting_end() {
            return self.waiting_end_notice();
        }
        if let Some(until) = self.set.until() {
            return html! {
                p.notice {
                    "This is a campaign. It ends at " (widgets::time(until)) ", when it is "
                    "reverted. Later changes to the same fields stay."
                }
            };
        }
        let Some(ending) = self.ending else {
            return html! {};
        };
        let url = urls::set(&ending.id);
        html! {
            @if ending.state.is_undecided() {
                p.notice.warn {
                    "This campaign should have ended, and is still live. "
                    a href=(url) { "Its end is waiting" } "."
                }
            } @else if self.set.state == State::Reverted {
                p.notice { "This campaign " a href=(url) { "has ended" } "." }
            } @else {
                p.notice {
                    "This campaign stays live: " a href=(url) { "its end" }
                    " was rejected or reverted."
                }
            }
        }
    }

    fn waiting_end_notice(&self) -> Markup {
        let is_blocked = self.report.findings.iter().any(|finding| finding.blocks());
        html! {
            div.notice.warn role="status" {
                p {
                    "This set ends a campaign, which is still live. "
                    (campaigns::why_waiting(self.set, &self.report.findings))
                }
                p {
                    @if is_blocked { "Mend that in another set, and publish it. " }
                    @if self.set.state == State::ChecksFailed { "Then check this one again. " }
                    "Rejecting this set keeps the campaign for good."
                }
            }
        }
    }

    pub(super) fn end_input(&self, label: &str) -> Markup {
        self.time_input("until", label, self.set.until())
    }

    /// It also tells the server which time the page showed.
    pub(super) fn time_input(&self, name: &str, label: &str, time: Option<Timestamp>) -> Markup {
        let zone = &self.visit.zone;
        let shown = time.map(|time| zone.typed(time));
        let value = self.typed.get(name).or(shown.as_deref());
        html! {
            input type="hidden" name={ "seen_" (name) } value=[time];
            label.field {
                span { (label) ", in " (zone.name()) }
                input type="datetime-local" name=(name) value=[value] step="any";
            }
        }
    }

    pub(super) fn end_dialog(&self) -> Markup {
        let form = html! {
            form.stack method="post" {
                (once::mark())
                (self.visit.zone.mark())
                (self.end_input("End"))
                p.quiet { "Once its end is taken back, the set can be undone only by a revert." }
                div.row.spread.reversed {
                    button.primary name="action" value="move-end" { "Move the end" }
                    button name="action" value="drop-end" formnovalidate { "Take the end back" }
                }
            }
        };
        widgets::dialog("end", "Change the end", form)
    }
}

/// What was typed into the `time_input` of this name.
pub fn future_time(visit: &Visit, fields: &Fields, name: &str) -> Option<Timestamp> {
    let shown = fields.raw(&format!("seen_{name}")).parse().ok();
    let at = visit.zone.read_over(fields.raw(name), shown)?;
    (at > Timestamp::now()).then_some(at)
}

/// The end that was typed, if any. It must come after `start`.
pub fn typed_end(
    visit: &Visit,
    fields: &Fields,
    start: Option<Timestamp>,
) -> Result<Option<Timestamp>> {
    if !fields.has("until") {
        return Ok(None);
    }
    match future_time(visit, fields, "until") {
        Some(until) if start.is_none_or(|start| until > start) => Ok(Some(until)),
        _ => Err(end_too_early(visit).into()),
    }
}

fn end_too_early(visit: &Visit) -> Fault {
    let zone = visit.zone.name();
    let message = format!("Choose an end that is still to come, and after the start, in {zone}.");
    Fault::of(Code::ArgumentInvalid, message)
}

/// Refuses a form that would replace an end that its page did not show.
pub fn check_end_seen(set: &ChangeSet, fields: &Fields) -> Result<()> {
    if set.until() == fields.raw("seen_until").parse().ok() {
        return Ok(());
    }
    Err(stale().into())
}

fn stale() -> Fault {
    Fault::of(Code::VersionConflict, STALE)
}

pub async fn move_end(visit: &Visit, id: &str, fields: &Fields) -> Result<ChangeSet> {
    let set = set_for_reviewer(visit, id).await?;
    let until = typed_end(visit, fields, None)?.ok_or_else(|| end_too_early(visit))?;
    if set.until() == Some(until) {
        return Ok(set);
    }
    // The engine would publish a set that is only approved.
    if set.state != State::Published {
        return Err(stale().into());
    }
    check_end_seen(&set, fields)?;
    visit
        .engine
        .publish_until(&visit.person, id, None, until)
        .await
}

pub async fn drop_end(visit: &Visit, id: &str, fields: &Fields) -> Result<ChangeSet> {
    let set = set_for_reviewer(visit, id).await?;
    let has_ended = visit.engine.ending_of(&visit.actor, &set).await?.is_some();
    if set.state != State::Published || (has_ended && set.until().is_none()) {
        return Err(stale().into());
    }
    if set.until().is_some() {
        check_end_seen(&set, fields)?;
    }
    visit.engine.schedule(&visit.person, id, None).await
}

/// Pressed after the start has passed, it must not take the end from a campaign that is live.
pub async fn unschedule(visit: &Visit, engine: &Engine, id: &str) -> Result<ChangeSet> {
    if !set_for_reviewer(visit, id).await?.state.is_undecided() {
        return Err(stale().into());
    }
    engine.schedule(&visit.person, id, None).await
}

async fn set_for_reviewer(visit: &Visit, id: &str) -> Result<ChangeSet> {
    visit.person.require(Role::Reviewer)?;
    Ok(visit.engine.review(&visit.actor, id).await?.change_set)
}

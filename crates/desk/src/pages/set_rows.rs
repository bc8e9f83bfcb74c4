//! Sets as the rows of a list, each with where it stands.

use fluentcms_core::state::State;
use fluentcms_engine::ChangeSet;
use maud::{Markup, html};

use crate::failure::Failure;
use crate::show::{campaigns, standing, text, urls, widgets};
use crate::visit::Visit;

pub struct Row {
    pub set: ChangeSet,
    is_in_conflict: bool,
    /// It is the draft that the person works in.
    is_current: bool,
    remarks: Vec<Markup>,
}

pub async fn load(visit: &Visit, sets: Vec<ChangeSet>) -> Result<Vec<Row>, Failure> {
    let mut rows = Vec::new();
    for set in sets {
        rows.push(Row {
            is_in_conflict: visit.engine.is_in_conflict(&visit.actor, &set).await?,
            is_current: visit.draft.as_ref().is_some_and(|draft| draft.id == set.id),
            remarks: remarks(visit, &set).await?,
            set,
        });
    }
    Ok(rows)
}

async fn remarks(visit: &Visit, set: &ChangeSet) -> Result<Vec<Markup>, Failure> {
    let Visit { engine, actor, .. } = visit;
    let mut remarks = Vec::new();
    if set.is_ending() && set.state.is_undecided() {
        let findings = match set.state {
            State::ChecksRunning => Vec::new(),
            _ => engine.checks(actor, &set.id).await?.report.findings,
        };
        remarks.push(html! {
            "This campaign should have ended. " (campaigns::why_waiting(set, &findings))
        });
        return Ok(remarks);
    }
    if set.reverts.is_some() && set.state.is_undecided() {
        remarks.push(html! { "A revert: what it undoes is still live." });
    }
    if let Some(at) = set.publish_at {
        remarks.push(html! { "It goes live at " (widgets::time(at)) "." });
    }
    remarks.extend(standing::missed(set));
    remarks.extend(standing::waits_for(set, &visit.person));
    Ok(remarks)
}

pub fn list(rows: &[Row]) -> Markup {
    html! {
        div.card.rows {
            @for Row { set, is_in_conflict, is_current, remarks } in rows {
                a.set href=(urls::set(&set.id)) data-stop {
                    span.why { (text::clipped(&set.rationale, 160)) }
                    span.quiet {
                        (widgets::actor(&set.initiator))
                        " · " (text::count(set.operation_count, "item", "items"))
                        " · " (widgets::time(set.created_at))
                        @for remark in remarks { span.cause { (remark) } }
                    }
                    span.row {
                        @if *is_current { span.badge.warn { "Current" } }
                        @if *is_in_conflict { span.badge.bad { "In conflict" } }
                        (standing::round_badge(set))
                        (standing::approvals_badge(set))
                        @if set.state.is_undecided() && let Some(risk) = &set.risk {
                            (widgets::risk(risk))
                        }
                        (campaigns::end_badge(set))
                        (widgets::state(set))
                    }
                }
            }
        }
    }
}

//! One request: what was asked, how far it has come, and its answer.

use fluentcms_core::Fault;
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, Request, RequestStatus, RunQuery};
use maud::{Markup, html};

use super::{runs, subject};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::pages::{PAGE_SIZE, set_rows, unknown_action};
use crate::show::{asking, text, urls, widgets};
use crate::visit::{Visit, go};

pub async fn show(visit: Visit) -> PageResult {
    page(visit, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let Visit { engine, person, .. } = &visit;
    let id = visit.segments.get("id");
    let outcome = match fields.raw("action") {
        "cancel" => engine.cancel_request(person, id).await,
        "repeat" => engine.repeat_request(person, id).await,
        _ => return Err(unknown_action().into()),
    };
    match outcome {
        Ok(request) => Ok(go(&urls::request(&request.id))),
        Err(error) => page(visit, &error.into_faults()).await,
    }
}

async fn page(mut visit: Visit, faults: &[Fault]) -> PageResult {
    let engine = visit.engine.clone();
    let request = engine
        .request(&visit.person, visit.segments.get("id"))
        .await?;
    engine.mark_request_read(&visit.person, &request).await?;
    visit.answers = engine.count_unread_answers(&visit.person).await?;
    let mut query = RunQuery::default();
    query.request_id = Some(request.id.clone());
    let (runs, _) = engine.runs(&query, 0..PAGE_SIZE).await?;
    let mut sets: Vec<ChangeSet> = Vec::new();
    for id in request.draft.iter().chain(&request.change_set_id) {
        if sets.iter().all(|set| set.id != *id) {
            sets.push(engine.change_set(&visit.actor, id).await?);
        }
    }
    let draft = sets.first().filter(|_| request.draft.is_some());
    let may_repeat = request.may_be_repeated_by(&visit.person)
        && draft.is_none_or(|set| set.takes_help_for(&visit.person));
    let is_moving = request.status.is_pending()
        || runs.iter().any(|run| !run.state.has_ended())
        || sets.iter().any(|set| set.state == State::ChecksRunning);
    let sets = set_rows::load(&visit, sets).await?;
    let progress = html! {
        @if !sets.is_empty() {
            h2 { @if sets.len() > 1 { "Its sets" } @else { "Its set" } }
            (set_rows::list(&sets))
        }
        @if !runs.is_empty() { h2 { "Runs" } (runs::table(&runs)) }
    };
    let moment = format!("{} {}", request.status.name(), request.changed_at);
    let body = html! {
        dl.card.facts {
            dt { (text::inline(&request.asker.name)) " asks" }
            dd { (text::block(&request.text)) }
            (subject::particulars(&request.subject))
        }
        (asking::live("standing", &moment, is_moving, standing(&visit, &request, may_repeat)))
        (asking::live("progress", &progress.0, is_moving, progress.clone()))
    };
    let title = format!("Request {}", request.number);
    Ok(visit.page(&title, html! {}, faults, body))
}

fn standing(visit: &Visit, request: &Request, may_repeat: bool) -> Markup {
    let agent = asking::agent_of(request);
    html! {
        div.card.padded.stack {
            div.row.spread {
                p.row role="status" {
                    (asking::status(request))
                    span.quiet {
                        @match request.status {
                            RequestStatus::Open => { "It waits for " (agent) ", since " }
                            RequestStatus::Taken => { (agent) " has had it since " }
                            RequestStatus::Cancelled => "It was cancelled on ",
                            _ => { "The answer of " (agent) ", on " }
                        }
                        (widgets::time(request.changed_at))
                    }
                }
                @if request.may_be_cancelled_by(&visit.person) {
                    (widgets::action("cancel", "", "Cancel the request", None))
                } @else if may_repeat {
                    (widgets::action("repeat", "", "Ask again", None))
                }
            }
            @if let Some(reply) = &request.reply { (text::block(reply)) }
            @if request.status == RequestStatus::Open && request.addressee.is_none() {
                p.quiet { "An assistant sees it when it is told to look at the site's requests." }
            }
        }
    }
}

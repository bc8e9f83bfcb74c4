//! One run, with what was said and called in it.

use fluentcms_engine::{Run, RunState, RunStep, StepContent};
use maud::{Markup, html};

use super::{runs, subject};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::pages::unknown_action;
use crate::show::{asking, text, urls, widgets};
use crate::visit::{Visit, go};

pub async fn show(visit: Visit) -> PageResult {
    let Visit { engine, person, .. } = &visit;
    let run = engine.run(visit.segments.get("id")).await?;
    // The script asks only for the steps that it lacks.
    let after = visit.query.serial("after").unwrap_or(0);
    let steps = engine.run_steps(&run, after).await?;
    let request = match &run.request_id {
        Some(id) => Some(engine.request(person, id).await?),
        None => None,
    };
    let is_moving = !run.state.has_ended();
    let stop = html! {
        @if run.may_be_stopped_by(person, request.as_ref()) {
            (widgets::action("stop", "", "Stop", None))
        }
    };
    let standing = html! {
        div.row.spread { p role="status" { (asking::run_state(&run)) } (stop) }
        @if let Some(outcome) = &run.outcome {
            div.notice.bad[run.state == RunState::Failed] { (text::block(outcome)) }
        }
    };
    let particulars = particulars(&run);
    let body = html! {
        (asking::live("standing", run.state.name(), is_moving, standing))
        (asking::live("particulars", &particulars.0, is_moving, particulars.clone()))
        h2 { "Steps" }
        @if steps.is_empty() && !is_moving && after == 0 {
            (widgets::empty(if run.steps == 0 {
                "It ended before the model was asked."
            } else {
                "Its steps are no longer kept."
            }))
        }
        ol.run-steps data-steps { @for step in &steps { (line(step)) } }
    };
    let title = format!("A run of {}", runs::title(&run));
    Ok(visit.page(&title, html! {}, &[], body))
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    if fields.raw("action") != "stop" {
        return Err(unknown_action().into());
    }
    let id = visit.segments.get("id");
    let run = visit.engine.stop_run(Some(&visit.person), id).await?;
    Ok(go(&urls::run(&run.id)))
}

fn particulars(run: &Run) -> Markup {
    let limits = run.limits;
    html! {
        dl.card.facts {
            dt { "Started by" }
            dd {
                (run.trigger.label()) ", " (widgets::time(run.created_at))
                @if let Some(id) = &run.request_id {
                    " · " a href=(urls::request(id)) { "Its request" }
                }
                @for address in &run.items { div { (subject::item(address)) } }
            }
            dt { "Agent" }
            dd {
                (text::inline(&run.agent.name))
                @if let Some(model) = &run.model { ", with " (text::inline(model)) }
            }
            dt { "Spent" }
            dd {
                (run.steps) " of " (limits.max_steps) " steps · "
                (text::digits(run.tokens as usize)) " of "
                (text::count(limits.max_tokens as usize, "token", "tokens"))
                @if let (Some(start), Some(end)) = (run.started_at, run.ended_at) {
                    " · " (end.duration_since(start).as_secs()) " of " (limits.max_seconds)
                    " seconds"
                }
            }
            dt { "Set" }
            dd {
                @if let Some(id) = &run.change_set_id {
                    a href=(urls::set(id)) { "Open its set" }
                } @else {
                    span.quiet { "None" }
                }
            }
        }
    }
}

fn line(step: &RunStep) -> Markup {
    let folded = |heading: &str, words: &str| {
        html! { details { summary { (heading) } (text::block(words)) } }
    };
    let content = match &step.content {
        StepContent::Instructions { text } => folded("Its standing instructions", text),
        StepContent::Input { text } => folded("What it was told", text),
        StepContent::Reply { text, .. } if !text.is_empty() => text::block(text),
        StepContent::Trouble { text } => html! { p.finding.warn { (text::inline(text)) } },
        StepContent::Call {
            tool,
            arguments,
            result,
            is_error,
        } => html! {
            details {
                summary {
                    code { (text::inline(tool)) } " "
                    @if *is_error { span.badge.bad { "Refused" } " " }
                    span.quiet { (text::clipped(arguments, 90)) }
                }
                pre { (text::revealed(arguments, false)) }
                pre { (text::revealed(result, false)) }
            }
        },
        _ => html! {},
    };
    html! { li data-step=(step.number) hidden[content.0.is_empty()] { (content) } }
}

//! The list of runs.

use fluentcms_engine::{Run, RunQuery};
use maud::{Markup, html};

use crate::failure::PageResult;
use crate::pages::PAGE_SIZE;
use crate::show::{asking, text, urls, widgets};
use crate::visit::Visit;

pub async fn list(visit: Visit) -> PageResult {
    let mut query = RunQuery::default();
    query.task_id = visit.query.get("task").map(str::to_owned);
    query.change_set_id = visit.query.get("in").map(str::to_owned);
    let start = visit.offset("page", PAGE_SIZE);
    let (runs, total) = visit.engine.runs(&query, start..start + PAGE_SIZE).await?;
    let body = html! {
        (live_table(&runs))
        (widgets::pager(&visit, "page", total.div_ceil(PAGE_SIZE)))
    };
    Ok(visit.page("Runs", html! {}, &[], body))
}

pub fn live_table(runs: &[Run]) -> Markup {
    if runs.is_empty() {
        return widgets::empty("No built-in agent has run yet.");
    }
    let is_moving = runs.iter().any(|run| !run.state.has_ended());
    let table = table(runs);
    asking::live("runs", &table.0, is_moving, table.clone())
}

pub fn table(runs: &[Run]) -> Markup {
    let rows = html! { @for run in runs { (row(run)) } };
    let headings = ["Run", "Started by", "State", "Spent", "Set"];
    widgets::stacking_table("Runs", &headings, rows)
}

fn row(run: &Run) -> Markup {
    html! {
        tr {
            th scope="row" {
                a href=(urls::run(&run.id)) { (text::inline(title(run))) }
                div.quiet { (widgets::time(run.created_at)) }
            }
            td data-label="Started by" { (run.trigger.label()) }
            td data-label="State" { (asking::run_state(run)) }
            td.quiet data-label="Spent" {
                (text::count(run.steps as usize, "step", "steps")) ", "
                (text::count(run.tokens as usize, "token", "tokens"))
            }
            td data-label="Set" {
                @if let Some(id) = &run.change_set_id {
                    a href=(urls::set(id)) { (text::short_id(id)) }
                } @else {
                    span.quiet { "None" }
                }
            }
        }
    }
}

pub fn title(run: &Run) -> &str {
    run.task.as_deref().unwrap_or(&run.agent.name)
}

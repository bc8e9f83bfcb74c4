//! The tasks, their latest runs, and the library to start from.

use fluentcms_core::Fault;
use fluentcms_engine::{LibraryTask, Role, RunQuery, Task};
use maud::{Markup, html};

use super::{runs, what_to_set};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::pages::unknown_action;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

const RUNS_SHOWN: usize = 10;

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let engine = &visit.engine;
    let by = Some(&*visit.person);
    let id = fields.raw("about");
    let next = match fields.raw("action") {
        "run" => engine.run_task(by, id).await.map(|run| urls::run(&run.id)),
        "remove" => engine
            .remove_task(by, id)
            .await
            .map(|_| "/tasks".to_owned()),
        _ => return Err(unknown_action().into()),
    };
    match next {
        Ok(url) => Ok(go(&url)),
        Err(error) => page(&visit, &error.into_faults()).await,
    }
}

async fn page(visit: &Visit, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let engine = &visit.engine;
    let is_admin = visit.person.is(Role::Admin);
    let tasks = engine.tasks().await?;
    let (runs, total) = engine.runs(&RunQuery::default(), 0..RUNS_SHOWN).await?;
    let rows = html! { @for task in &tasks { (row(task, is_admin)) } };
    let library = html! { @for task in &engine.catalogue().library { (library_row(task)) } };
    let body = html! {
        (what_to_set(visit, &engine.agents().await?))
        @if tasks.is_empty() {
            (widgets::empty("A task is work that a built-in agent repeats. There is none yet."))
        } @else {
            (widgets::stacking_table("Tasks", &["Task", "Agent", "Starts", "Actions"], rows))
        }
        h2 { "Latest runs" }
        (runs::live_table(&runs))
        @if total > runs.len() { div.pager { (widgets::button_link("/runs", "All runs")) } }
        @if is_admin {
            h2 { "The library" }
            (widgets::stacking_table("The library", &["Task", "What it does", "Actions"], library))
        }
    };
    let actions = html! { @if is_admin { a.button.primary href="/task-editor" { "New task" } } };
    Ok(visit.page("Tasks", actions, faults, body))
}

fn row(task: &Task, is_admin: bool) -> Markup {
    let definition = &task.definition;
    let before_removing = "Its runs stop, and its sets stay. Remove this task?";
    html! {
        tr {
            th scope="row" {
                a href=(urls::with("/runs", &[("task", &task.id)])) { (text::inline(&definition.name)) }
            }
            td data-label="Agent" {
                (text::inline(&task.agent.name))
                @if let Some(model) = &definition.model { div.quiet { (text::inline(model)) } }
            }
            td data-label="Starts" {
                (text::inline(&definition.occasions()))
                @if let Some(next) = task.next_run_at { div.quiet { "Next: " (widgets::time(next)) } }
            }
            td {
                div.row.actions {
                    (widgets::action("run", &task.id, "Run now", None))
                    @if is_admin {
                        a.button.small href=(urls::with("/task-editor", &[("task", &task.id)])) { "Edit" }
                        (widgets::action("remove", &task.id, "Remove", Some(before_removing)))
                    }
                }
            }
        }
    }
}

fn library_row(task: &LibraryTask) -> Markup {
    html! {
        tr {
            th scope="row" { (task.title) }
            td { (task.description) }
            td {
                a.button.small href=(urls::with("/task-editor", &[("from", &task.name)]))
                    aria-label={ "Set up: " (task.title) } { "Set up" }
            }
        }
    }
}

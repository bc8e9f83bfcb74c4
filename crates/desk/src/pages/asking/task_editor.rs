//! The form of a task.

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Result, Role, Task, TaskDefinition, TaskEvent};
use maud::{Markup, html};

use super::{built_in, what_to_set};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::once;
use crate::show::{text, widgets};
use crate::visit::{Visit, go};

const TOOL: &str = "tool.";
const ON: &str = "on.";
/// The digest of what the form first showed.
const SHOWN: &str = "shown";
const LIMITS: [(&str, &str); 3] = [
    ("max_steps", "Steps in a run"),
    ("max_tokens", "Tokens in a run"),
    ("max_seconds", "Seconds for a run"),
];
const OVERTAKEN: &str = "Somebody has changed this task since you opened it. Saving again puts \
                         what this form holds in place of that.";

pub async fn show(visit: Visit) -> PageResult {
    visit.person.require(Role::Admin)?;
    let typed = match edited(&visit).await? {
        Some(task) => typed(&task.definition, &task.agent.name),
        None => {
            let mut start = match visit.query.get("from") {
                Some(name) => visit.engine.catalogue().library_task(name)?.definition(),
                None => TaskDefinition::default(),
            };
            start.zone = Some(visit.zone.name().to_owned());
            typed(&start, "")
        }
    };
    page(&visit, &typed, &typed.digest(&[]), &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    visit.person.require(Role::Admin)?;
    let task = edited(&visit).await?;
    let stored = task
        .as_ref()
        .map(|it| typed(&it.definition, &it.agent.name));
    let shown = stored.map(|it| it.digest(&[])).unwrap_or_default();
    if task.is_some() && shown != fields.raw(SHOWN) {
        let fault = Fault::of(Code::VersionConflict, OVERTAKEN);
        return page(&visit, &fields, &shown, &[fault]).await;
    }
    match store(&visit, task.as_ref(), &fields).await {
        Ok(_) => Ok(go("/tasks?done=saved")),
        Err(error) => page(&visit, &fields, &shown, &error.into_faults()).await,
    }
}

async fn edited(visit: &Visit) -> std::result::Result<Option<Task>, Failure> {
    match visit.query.get("task") {
        Some(id) => Ok(Some(visit.engine.task(id).await?)),
        None => Ok(None),
    }
}

async fn store(visit: &Visit, task: Option<&Task>, fields: &Fields) -> Result<Task> {
    let by = Some(&*visit.person);
    let agent = fields.raw("agent");
    match task {
        Some(task) => visit.engine.edit_task(by, task, agent, read(fields)).await,
        None => visit.engine.add_task(by, agent, read(fields)).await,
    }
}

/// A limit that is no number is 0, which the engine refuses with its range.
fn read(fields: &Fields) -> TaskDefinition {
    let mut task = TaskDefinition::default();
    task.name = fields.raw("name").to_owned();
    task.prompt = fields.raw("prompt").to_owned();
    task.tools = fields.under(TOOL).into_keys().map(str::to_owned).collect();
    task.model = fields.get("model").map(str::to_owned);
    task.cron = fields.get("cron").map(str::to_owned);
    task.zone = fields.get("cron_zone").map(str::to_owned);
    let events = fields.under(ON).into_keys();
    task.on = events.filter_map(|name| name.parse().ok()).collect();
    task.paused = fields.has("paused");
    task.limits.max_steps = fields.number("max_steps").unwrap_or(0);
    task.limits.max_tokens = fields.number("max_tokens").unwrap_or(0);
    task.limits.max_seconds = fields.number("max_seconds").unwrap_or(0);
    task
}

fn typed(task: &TaskDefinition, agent: &str) -> Fields {
    let mut typed = Fields::default();
    typed.insert("name", &task.name);
    typed.insert("agent", agent);
    typed.insert("prompt", &task.prompt);
    typed.insert("model", task.model.as_deref().unwrap_or_default());
    typed.insert("cron", task.cron.as_deref().unwrap_or_default());
    typed.insert("cron_zone", task.zone.as_deref().unwrap_or_default());
    typed.insert("paused", if task.paused { "on" } else { "" });
    typed.insert("max_steps", &task.limits.max_steps.to_string());
    typed.insert("max_tokens", &task.limits.max_tokens.to_string());
    typed.insert("max_seconds", &task.limits.max_seconds.to_string());
    for tool in &task.tools {
        typed.insert(&format!("{TOOL}{tool}"), "on");
    }
    for event in &task.on {
        typed.insert(&format!("{ON}{}", event.name()), "on");
    }
    typed
}

async fn page(visit: &Visit, typed: &Fields, shown: &str, faults: &[Fault]) -> PageResult {
    let agents = visit.engine.agents().await?;
    let mut options: Vec<(&str, &str)> =
        built_in(&agents).map(|it| (&*it.name, &*it.name)).collect();
    // A task keeps a revoked agent until another is chosen.
    if let Some(name) = typed.get("agent")
        && options.iter().all(|(known, _)| *known != name)
    {
        options.push((name, name));
    }
    let body = html! {
        (what_to_set(visit, &agents))
        @if options.is_empty() {
            p.empty { "A task needs a built-in agent. " a href="/agents#policy" { "Add one" } " first." }
        } @else {
            form.card.padded.stack method="post" {
                (once::mark())
                input type="hidden" name=(SHOWN) value=(shown);
                div.inputs {
                    (widgets::input(typed, "name", "Name", "text", true))
                    (widgets::select(typed, "agent", "Agent", &options))
                    (widgets::input(typed, "model", "Model, if not the server's", "text", false))
                }
                label.field {
                    span { "Prompt" }
                    textarea name="prompt" rows="12" required dir="auto" { (typed.raw("prompt")) }
                }
                (occasion_inputs(typed))
                (tool_inputs(visit, typed))
                div.inputs {
                    @for (name, label) in LIMITS { (widgets::input(typed, name, label, "number", true)) }
                }
                div.row { button.primary { "Save" } (widgets::button_link("/tasks", "Cancel")) }
            }
        }
    };
    let title = if visit.query.has("task") {
        "Edit the task"
    } else {
        "New task"
    };
    Ok(visit.page(title, html! {}, faults, body))
}

fn occasion_inputs(typed: &Fields) -> Markup {
    html! {
        fieldset.stack {
            legend { "It starts by hand, and" }
            div.row {
                @for event in TaskEvent::ALL {
                    @let name = format!("{ON}{}", event.name());
                    (widgets::checkbox(&name, &text::label(event.occasion()), typed.has(&name)))
                }
            }
            div.inputs {
                div.field {
                    (widgets::input(typed, "cron", "On this schedule", "text", false))
                    span.quiet {
                        "Minute, hour, day, month and weekday: " code.cron { "0 6 * * MON" }
                        " is Mondays at 06:00."
                    }
                }
                (widgets::input(typed, "cron_zone", "In this time zone", "text", false))
            }
            (widgets::checkbox("paused", "Paused: only by hand for now", typed.has("paused")))
        }
    }
}

fn tool_inputs(visit: &Visit, typed: &Fields) -> Markup {
    let mut tools: Vec<&String> = visit.engine.catalogue().tools.iter().collect();
    tools.sort_unstable();
    html! {
        fieldset.stack {
            legend { "Allowed tools" }
            p.quiet { "With none ticked, it has every tool that its agent's scopes allow." }
            div.tool-choices {
                @for tool in tools {
                    @let name = format!("{TOOL}{tool}");
                    (widgets::checkbox(&name, tool, typed.has(&name)))
                }
            }
        }
    }
}

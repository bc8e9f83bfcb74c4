//! Starting, listing, reading and stopping runs.

use std::sync::Arc;

use fluentcms_core::fault::clip;
use fluentcms_engine::{Engine, Operator, Person, Run, RunQuery, RunState, StepContent};
use fluentcms_runner::Runner;
use fluentcms_tools::{Code, Fault};
use serde_json::json;

use crate::app::Site;
use crate::output::{BOLD, Outcome, Output, set_off, time};

pub async fn start(site: &Site, by: Option<&Person>, name: &str, wait: bool) -> Outcome {
    let engine = &site.engine;
    let mut run = engine.run_task(by, name).await?;
    if wait {
        let runner: Arc<dyn Operator> = Arc::new(Runner::new(site.toolbox.clone()));
        let has_model = engine.settings().model.is_some();
        run = engine
            .await_run(&run.id, has_model.then_some(runner))
            .await?;
    }
    let output = Output::new(json!({"run": run}), summary(engine, &run));
    if matches!(run.state, RunState::Failed | RunState::Stopped) {
        let message = "The run ended before its work was done.";
        return Ok(output.failing_with(vec![Fault::of(Code::RunEnded, message)]));
    }
    Ok(output)
}

pub async fn list(engine: &Engine, name: Option<&str>, limit: u32) -> Outcome {
    let mut query = RunQuery::default();
    if let Some(name) = name {
        query.task_id = Some(engine.task(name).await?.id);
    }
    let (runs, _) = engine.runs(&query, 0..limit as usize).await?;
    let headings = [
        "ID",
        "TIME",
        "TASK",
        "STARTED BY",
        "STATE",
        "TOKENS",
        "OUTCOME",
    ];
    Ok(Output::list(&runs, headings, row))
}

pub async fn log(engine: &Engine, id: &str) -> Outcome {
    let run = engine.run(id).await?;
    let steps = engine.run_steps(&run, 0).await?;
    let mut text = String::new();
    for step in &steps {
        let (heading, body) = match &step.content {
            StepContent::Instructions { text } => ("Instructions", text.clone()),
            StepContent::Input { text } => ("Input", text.clone()),
            StepContent::Reply { text, .. } if !text.is_empty() => ("The model", text.clone()),
            StepContent::Trouble { text } => ("Trouble", text.clone()),
            StepContent::Call {
                tool,
                arguments,
                result,
                ..
            } => ("Call", format!("{tool} {arguments}\n{}", clip(result, 500))),
            _ => continue,
        };
        text += &format!("{BOLD}{heading}{BOLD:#}\n{}\n\n", set_off(&body));
    }
    text += &summary(engine, &run);
    Ok(Output::new(json!({"run": run, "steps": steps}), text))
}

pub async fn stop(engine: &Engine, by: Option<&Person>, name: &str) -> Outcome {
    let runs = match engine.run(name).await {
        Ok(run) => vec![engine.stop_run(by, &run.id).await?],
        Err(_) => engine.stop_task(by, name).await?,
    };
    let mut lines: Vec<String> = runs.iter().map(|run| summary(engine, run)).collect();
    if lines.is_empty() {
        lines.push("It has no run to stop.".to_owned());
    }
    Ok(Output::new(json!({"runs": runs}), lines.join("\n")))
}

fn summary(engine: &Engine, run: &Run) -> String {
    let mut text = format!("Run {}: {}.", run.id, run.state.name());
    if run.state == RunState::Queued {
        text += " A running server takes it.";
    }
    if let Some(outcome) = &run.outcome {
        text += &format!("\n{}", set_off(outcome));
    }
    if let Some(id) = &run.change_set_id {
        text += &format!("\nIts set: {id}");
    }
    format!("{text}\n{}", run.url(engine))
}

fn row(run: &Run) -> [String; 7] {
    let outcome = run.outcome.as_deref().unwrap_or_default();
    [
        run.id.clone(),
        time(run.created_at),
        run.task.clone().unwrap_or_default(),
        run.trigger.label().to_owned(),
        run.state.name().to_owned(),
        run.tokens.to_string(),
        clip(outcome.lines().next().unwrap_or_default(), 60),
    ]
}

//! `task`: standing tasks and their runs.

mod runs;
mod terms;

use clap::Subcommand;
use fluentcms_engine::{LibraryTask, Task, TaskDefinition};
use fluentcms_tools::{Code, Fault};
use serde_json::json;

use self::terms::Terms;
use super::administrator;
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, harmless, time};

#[derive(Subcommand)]
pub enum Command {
    /// Add a task
    Add {
        name: String,
        /// The built-in agent that does it
        #[arg(long)]
        agent: String,
        #[command(flatten)]
        terms: Terms,
    },
    /// Change a task; what is not named stays
    Edit {
        name: String,
        /// Another built-in agent
        #[arg(long)]
        agent: Option<String>,
        /// A new name
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
        #[command(flatten)]
        terms: Terms,
    },
    /// List the tasks
    List,
    /// List the tasks to start from
    Library,
    /// Remove a task, and stop its runs
    Remove { name: String },
    /// Have a server run a task now
    Run {
        name: String,
        /// Wait for its end; with a model, run it here if no server does
        #[arg(long)]
        wait: bool,
    },
    /// List runs, newest first
    Runs {
        /// Only this task's [default: all, those for requests too]
        name: Option<String>,
        /// The most runs to list
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: u32,
    },
    /// Show what was said and called in a run
    Log { run: String },
    /// Stop a task's runs, or one run by its id; its set stays open
    Stop {
        #[arg(value_name = "NAME_OR_RUN")]
        name: String,
    },
}

impl Command {
    /// The task's own model, for the commands that set one.
    pub fn model_mut(&mut self) -> Option<&mut Option<String>> {
        match self {
            Self::Add { terms, .. } | Self::Edit { terms, .. } => Some(&mut terms.task_model),
            _ => None,
        }
    }
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let by = administrator(site, common).await?;
    let by = by.as_ref();
    match command {
        Command::Add { name, agent, terms } => {
            let mut definition = TaskDefinition::default();
            definition.name = name;
            terms.apply(engine.catalogue(), &mut definition)?;
            if definition.prompt.is_empty() {
                let message = "Give --prompt, or --from with one that `task library` lists.";
                return Err(Fault::of(Code::ArgumentMissing, message).into());
            }
            Ok(saved(&engine.add_task(by, &agent, definition).await?))
        }
        Command::Edit {
            name,
            agent,
            rename,
            terms,
        } => {
            let seen = engine.task(&name).await?;
            let mut definition = seen.definition.clone();
            definition.name = rename.unwrap_or(definition.name);
            terms.apply(engine.catalogue(), &mut definition)?;
            let agent = agent.as_ref().unwrap_or(&seen.agent.name);
            Ok(saved(
                &engine.edit_task(by, &seen, agent, definition).await?,
            ))
        }
        Command::List => {
            let headings = ["NAME", "AGENT", "STARTS", "NEXT RUN", "MODEL"];
            Ok(Output::list(&engine.tasks().await?, headings, row))
        }
        Command::Library => {
            let library = &engine.catalogue().library;
            Ok(Output::list(library, ["NAME", "DOES"], library_row))
        }
        Command::Remove { name } => {
            let task = engine.remove_task(by, &name).await?;
            let text = format!("{} is removed.", harmless(&task.definition.name));
            Ok(Output::new(json!({"task": task}), text))
        }
        Command::Run { name, wait } => runs::start(site, by, &name, wait).await,
        Command::Runs { name, limit } => runs::list(engine, name.as_deref(), limit).await,
        Command::Log { run } => runs::log(engine, &run).await,
        Command::Stop { name } => runs::stop(engine, by, &name).await,
    }
}

fn saved(task: &Task) -> Output {
    let mut text = format!(
        "{} is done by {}, and starts {}.",
        task.definition.name,
        task.agent.name,
        task.definition.occasions()
    );
    if let Some(next) = task.next_run_at {
        text += &format!(" Its next run is at {}.", time(next));
    }
    Output::new(json!({"task": task}), harmless(&text))
}

fn row(task: &Task) -> [String; 5] {
    let definition = &task.definition;
    [
        definition.name.clone(),
        task.agent.name.clone(),
        definition.occasions(),
        task.next_run_at.map(time).unwrap_or_default(),
        definition.model.clone().unwrap_or_default(),
    ]
}

fn library_row(task: &LibraryTask) -> [String; 2] {
    [task.name.clone(), task.description.clone()]
}

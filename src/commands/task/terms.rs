//! The options that `task add` and `task edit` share.

use clap::Args;
use fluentcms_engine::{Catalogue, TaskDefinition};
use fluentcms_tools::{Code, Fault};

#[derive(Args)]
pub struct Terms {
    /// Take the prompt and the tools of one that `task library` lists
    #[arg(long, value_name = "LIBRARY_TASK")]
    from: Option<String>,
    /// What to do, in plain words
    #[arg(long)]
    prompt: Option<String>,
    /// The only tools that it may call; '' for all of its agent's
    #[arg(long, value_delimiter = ',', value_name = "TOOL,…")]
    tools: Option<Vec<String>>,
    /// Another model of the server's provider; '' for the server's own. Here --model means the same
    #[arg(long, value_name = "NAME")]
    pub(super) task_model: Option<String>,
    /// Minute, hour, day, month and weekday, such as '0 6 * * MON'; '' for no schedule
    #[arg(long)]
    cron: Option<String>,
    /// The schedule's time zone, such as Europe/Paris [default: UTC]
    #[arg(long)]
    zone: Option<String>,
    /// Any of publish, facts_stale and translation_outdated; '' for none
    #[arg(long, value_delimiter = ',', value_name = "EVENT,…")]
    on: Option<Vec<String>>,
    /// It starts only by hand; end this with =false
    #[arg(long, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_name = "BOOL")]
    paused: Option<bool>,
    /// The most replies of the model in a run [default: 40]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// The most tokens in a run [default: 500000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// The longest run [default: 600]
    #[arg(long, value_name = "SECONDS")]
    max_seconds: Option<u32>,
}

impl Terms {
    pub fn apply(self, catalogue: &Catalogue, task: &mut TaskDefinition) -> Result<(), Fault> {
        if let Some(name) = &self.from {
            let start = catalogue.library_task(name)?;
            task.prompt = start.prompt.clone();
            task.tools = start.tools.clone();
        }
        if let Some(prompt) = self.prompt {
            task.prompt = prompt;
        }
        if let Some(tools) = self.tools {
            task.tools = tools;
        }
        if let Some(names) = self.on {
            task.on.clear();
            for name in names.iter().filter(|name| !name.is_empty()) {
                let event = name.parse().map_err(|advice| {
                    Fault::of(Code::ArgumentInvalid, format!("For --on, {advice}.")).at("on")
                })?;
                task.on.push(event);
            }
        }
        task.model = self.task_model.or(task.model.take());
        task.cron = self.cron.or(task.cron.take());
        task.zone = self.zone.or(task.zone.take());
        task.paused = self.paused.unwrap_or(task.paused);
        let limits = &mut task.limits;
        limits.max_steps = self.max_steps.unwrap_or(limits.max_steps);
        limits.max_tokens = self.max_tokens.unwrap_or(limits.max_tokens);
        limits.max_seconds = self.max_seconds.unwrap_or(limits.max_seconds);
        Ok(())
    }
}

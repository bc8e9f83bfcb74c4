use clap::Subcommand;
use fluentcms_core::fault::clip;
use fluentcms_engine::AuditQuery;

use crate::app::Site;
use crate::output::{Outcome, Output, time};

#[derive(Subcommand)]
pub enum Command {
    /// List audit events, newest first
    List {
        /// The most events to list
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: u32,
        /// Only security events: keys, people and refusals
        #[arg(long)]
        security: bool,
        /// Only the events of this set
        #[arg(long, value_name = "ID")]
        change_set: Option<String>,
    },
    /// List tool calls, newest first
    Calls {
        /// The most calls to list
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: u32,
    },
    /// List calls to the model, newest first; --json adds each prompt and reply
    ModelCalls {
        /// The most calls to list
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: u32,
    },
}

pub async fn run(site: &Site, command: Command) -> Outcome {
    match command {
        Command::List { limit, security, change_set } => {
            let change_set_id = match change_set {
                Some(prefix) => Some(site.engine.complete_set_id(&prefix).await?),
                None => None,
            };
            let events =
                site.engine.audit_events(&AuditQuery { security_only: security, change_set_id, limit }).await?;
            Ok(Output::list(&events, ["TIME", "EVENT", "BY", "SET", "ABOUT"], |event| {
                let set = event.change_set_id.iter().flat_map(|id| id.chars().take(8)).collect();
                let about = event.item.clone().unwrap_or_else(|| clip(&event.details.to_string(), 80));
                [time(event.at), event.event.clone(), event.actor.name.clone(), set, about]
            }))
        }
        Command::ModelCalls { limit } => {
            let headings = ["TIME", "MODEL", "FOR", "BY", "TOKENS", "OUTCOME"];
            Ok(Output::list(&site.engine.model_calls(limit).await?, headings, |call| {
                let purpose = call.rule.as_ref().map_or_else(|| call.purpose.clone(), |rule| format!("rules/{rule}"));
                let (by, tokens) = (call.actor.name.clone(), call.tokens.to_string());
                [time(call.at), call.model.clone(), purpose, by, tokens, call.outcome.clone()]
            }))
        }
        Command::Calls { limit } => {
            Ok(Output::list(&site.engine.tool_calls(limit).await?, ["TIME", "TOOL", "BY", "MS", "OUTCOME"], |call| {
                let outcome = if call.succeeded { "ok".to_owned() } else { clip(&call.error_codes.join(", "), 80) };
                [time(call.at), call.tool.clone(), call.actor.name.clone(), format!("{:.1}", call.duration_ms), outcome]
            }))
        }
    }
}

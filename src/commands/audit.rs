//! `audit`: reading and verifying the logs.

use std::io::{self, BufWriter};

use clap::Subcommand;
use fluentcms_core::fault::clip;
use fluentcms_engine::{
    AuditEvent, AuditExport, AuditQuery, Engine, LoggedCall, ModelCall, Unreviewed, UnreviewedQuery,
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Deserializer, Value, json};

use crate::app::Site;
use crate::cli::moment;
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
    /// Check that no event was altered or removed, and print the head to keep elsewhere
    Verify {
        /// A head printed earlier, which must still be in the log
        #[arg(long, value_name = "HASH")]
        head: Option<String>,
    },
    /// Print audit events, oldest first
    Export {
        /// From this date or time on, in UTC
        #[arg(long, alias = "since", value_name = "DATE", value_parser = moment)]
        from: Option<Timestamp>,
        /// Up to this time, or to the end of this date
        #[arg(long, alias = "until", value_name = "DATE", value_parser = end)]
        to: Option<Timestamp>,
        /// JSON Lines or CSV
        #[arg(long, default_value = "jsonl", value_parser = ["jsonl", "csv"])]
        format: String,
    },
    /// List what went live with no person's review, newest first
    Unreviewed {
        /// From this date or time on, in UTC
        #[arg(long, value_name = "DATE", value_parser = moment)]
        from: Option<Timestamp>,
        /// Up to this time, or to the end of this date
        #[arg(long, value_name = "DATE", value_parser = end)]
        to: Option<Timestamp>,
        /// Only entries of this type, or media
        #[arg(long = "type", value_name = "SLUG")]
        slug: Option<String>,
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

fn end(text: &str) -> Result<Timestamp, &'static str> {
    let start = moment(text)?;
    let has_time = text.contains(['T', 't', ' ']);
    if has_time {
        return Ok(start);
    }
    let day = SignedDuration::from_hours(24);
    Ok(start.checked_add(day).unwrap_or(start))
}

pub async fn run(site: &Site, as_json: bool, command: Command) -> Outcome {
    let engine = &site.engine;
    match command {
        Command::Verify { head } => verify(engine, head.as_deref()).await,
        Command::Export { from, to, format } => {
            let export = AuditExport {
                from,
                until: to,
                as_csv: !as_json && format == "csv",
            };
            if as_json {
                return export_as_json(engine, export).await;
            }
            let mut stdout = BufWriter::new(io::stdout());
            engine.export_audit(export, &mut stdout).await?;
            Ok(Output::default())
        }
        Command::List {
            limit,
            security,
            change_set,
        } => {
            let change_set_id = match change_set {
                Some(prefix) => Some(engine.complete_set_id(&prefix).await?),
                None => None,
            };
            let query = AuditQuery {
                security_only: security,
                change_set_id,
                before: None,
                limit,
            };
            let events = engine.audit_events(&query).await?;
            let headings = ["TIME", "EVENT", "BY", "SET", "ABOUT"];
            Ok(Output::list(&events, headings, event_row))
        }
        Command::Unreviewed { from, to, slug } => {
            let mut query = UnreviewedQuery::default();
            query.from = from;
            query.until = to;
            query.slug = slug;
            let changes = engine.unreviewed(&query).await?;
            let headings = ["TIME", "CHANGE", "FIELDS", "BY", "SET", "WHY", "STILL LIVE"];
            Ok(Output::list(&changes, headings, unreviewed_row))
        }
        Command::ModelCalls { limit } => {
            let calls = engine.model_calls(limit).await?;
            let headings = ["TIME", "MODEL", "FOR", "BY", "TOKENS", "OUTCOME"];
            Ok(Output::list(&calls, headings, model_call_row))
        }
        Command::Calls { limit } => {
            let calls = engine.tool_calls(0, limit).await?;
            let headings = ["TIME", "TOOL", "BY", "MS", "OUTCOME"];
            Ok(Output::list(&calls, headings, tool_call_row))
        }
    }
}

async fn verify(engine: &Engine, head: Option<&str>) -> Outcome {
    let seen = engine.verify_audit(head).await?;
    let text = format!(
        "All {} events are as they were written. Keep this head elsewhere:\n  {}",
        seen.events, seen.head
    );
    Ok(Output::new(json!(seen), text))
}

async fn export_as_json(engine: &Engine, export: AuditExport) -> Outcome {
    let mut lines = Vec::new();
    engine.export_audit(export, &mut lines).await?;
    let events = Deserializer::from_slice(&lines).into_iter::<Value>();
    let items: Value = events.flatten().collect();
    Ok(Output::new(json!({"items": items}), ""))
}

fn short_id(id: &str) -> String {
    id.chars().take(8).collect()
}

fn event_row(event: &AuditEvent) -> [String; 5] {
    let set = event.change_set_id.as_deref().unwrap_or_default();
    let about = match &event.item {
        Some(item) => item.clone(),
        None => clip(&event.details.to_string(), 80),
    };
    [
        time(event.at),
        event.event.clone(),
        event.actor.name.clone(),
        short_id(set),
        about,
    ]
}

fn model_call_row(call: &ModelCall) -> [String; 6] {
    let purpose = match &call.rule {
        Some(rule) => format!("rules/{rule}"),
        None => call.purpose.clone(),
    };
    [
        time(call.at),
        call.model.clone(),
        purpose,
        call.actor.name.clone(),
        call.tokens.to_string(),
        call.outcome.clone(),
    ]
}

fn tool_call_row(call: &LoggedCall) -> [String; 5] {
    let outcome = if call.succeeded {
        "ok".to_owned()
    } else {
        clip(&call.error_codes.join(", "), 80)
    };
    [
        time(call.at),
        call.tool.clone(),
        call.actor.name.clone(),
        format!("{:.1}", call.duration_ms),
        outcome,
    ]
}

fn unreviewed_row(change: &Unreviewed) -> [String; 7] {
    let why = match &change.rule {
        Some(rule) => format!("{} (rules/{rule})", change.reason),
        None => change.reason.to_owned(),
    };
    let mut fields = clip(&change.fields.join(", "), 40);
    if !change.locales.is_empty() {
        fields += &format!(" in {}", change.locales.join(", "));
    }
    let is_still_live = if change.still_unreviewed { "yes" } else { "no" };
    [
        time(change.published_at),
        format!("{} {}", change.kind.name(), change.item),
        fields,
        change.by.name.clone(),
        short_id(&change.change_set_id),
        why,
        is_still_live.to_owned(),
    ]
}

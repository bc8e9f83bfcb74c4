use clap::Subcommand;
use fluentcms_core::fault::clip;
use fluentcms_engine::{AuditExport, AuditQuery, Unreviewed, UnreviewedQuery};
use jiff::Timestamp;
use serde_json::json;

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
    let (start, day) = (moment(text)?, jiff::SignedDuration::from_hours(24));
    Ok(if text.contains(':') {
        start
    } else {
        start.checked_add(day).unwrap_or(start)
    })
}

pub async fn run(site: &Site, as_json: bool, command: Command) -> Outcome {
    match command {
        Command::Verify { head } => {
            let seen = site.engine.verify_audit(head.as_deref()).await?;
            Ok(Output::new(
                json!(seen),
                format!(
                    "All {} events are as they were written. Keep this head elsewhere:\n  {}",
                    seen.events, seen.head
                ),
            ))
        }
        Command::Export { from, to, .. } if as_json => {
            let mut lines = Vec::new();
            site.engine
                .export_audit(
                    AuditExport {
                        from,
                        until: to,
                        as_csv: false,
                    },
                    &mut lines,
                )
                .await?;
            let items: serde_json::Value = serde_json::Deserializer::from_slice(&lines)
                .into_iter::<serde_json::Value>()
                .flatten()
                .collect();
            Ok(Output::new(json!({"items": items}), ""))
        }
        Command::Export { from, to, format } => {
            let export = AuditExport {
                from,
                until: to,
                as_csv: format == "csv",
            };
            site.engine
                .export_audit(export, &mut std::io::BufWriter::new(std::io::stdout()))
                .await?;
            Ok(Output::default())
        }
        Command::List {
            limit,
            security,
            change_set,
        } => {
            let change_set_id = match change_set {
                Some(prefix) => Some(site.engine.complete_set_id(&prefix).await?),
                None => None,
            };
            let events = site
                .engine
                .audit_events(&AuditQuery {
                    security_only: security,
                    change_set_id,
                    before: None,
                    limit,
                })
                .await?;
            Ok(Output::list(
                &events,
                ["TIME", "EVENT", "BY", "SET", "ABOUT"],
                |event| {
                    let set = event
                        .change_set_id
                        .iter()
                        .flat_map(|id| id.chars().take(8))
                        .collect();
                    let about = event
                        .item
                        .clone()
                        .unwrap_or_else(|| clip(&event.details.to_string(), 80));
                    [
                        time(event.at),
                        event.event.clone(),
                        event.actor.name.clone(),
                        set,
                        about,
                    ]
                },
            ))
        }
        Command::Unreviewed { from, to, slug } => {
            let mut query = UnreviewedQuery::default();
            query.from = from;
            query.until = to;
            query.slug = slug;
            let headings = ["TIME", "CHANGE", "FIELDS", "BY", "SET", "WHY", "STILL LIVE"];
            Ok(Output::list(
                &site.engine.unreviewed(&query).await?,
                headings,
                unreviewed_row,
            ))
        }
        Command::ModelCalls { limit } => {
            let headings = ["TIME", "MODEL", "FOR", "BY", "TOKENS", "OUTCOME"];
            Ok(Output::list(
                &site.engine.model_calls(limit).await?,
                headings,
                |call| {
                    let purpose = call
                        .rule
                        .as_ref()
                        .map_or_else(|| call.purpose.clone(), |rule| format!("rules/{rule}"));
                    let (by, tokens) = (call.actor.name.clone(), call.tokens.to_string());
                    [
                        time(call.at),
                        call.model.clone(),
                        purpose,
                        by,
                        tokens,
                        call.outcome.clone(),
                    ]
                },
            ))
        }
        Command::Calls { limit } => Ok(Output::list(
            &site.engine.tool_calls(0, limit).await?,
            ["TIME", "TOOL", "BY", "MS", "OUTCOME"],
            |call| {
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
            },
        )),
    }
}

fn unreviewed_row(change: &Unreviewed) -> [String; 7] {
    let why = match &change.rule {
        Some(rule) => format!("{} (rules/{rule})", change.reason),
        None => change.reason.to_owned(),
    };
    [
        time(change.published_at),
        format!("{} {}", change.kind.name(), change.item),
        clip(&change.fields.join(", "), 40),
        change.by.name.clone(),
        change.change_set_id.chars().take(8).collect(),
        why,
        if change.still_unreviewed { "yes" } else { "no" }.to_owned(),
    ]
}

//! `webhook`: webhooks and their deliveries.

use clap::Subcommand;
use fluentcms_engine::{Delivery, WebhookFormat, WebhookStatus};
use serde_json::json;

use super::administrator;
use crate::app::Site;
use crate::cli::Common;
use crate::output::{BOLD, Outcome, Output, harmless, time};

#[derive(Subcommand)]
pub enum Command {
    /// Add a webhook, and print its signing secret
    Add {
        url: String,
        /// json, or slack for a message that Slack or Mattermost shows
        #[arg(long, default_value = "json")]
        format: WebhookFormat,
        /// Any of publish, revert, review_needed, checks_failed, changes_requested, reply, missed
        /// and facts_stale [default: publish,revert; for slack, all but checks_failed]
        #[arg(long, value_delimiter = ',', value_name = "EVENT,…")]
        events: Vec<String>,
    },
    /// List the webhooks
    List,
    /// Remove a webhook, named by its id or its address
    Remove { id: String },
    /// Send to a webhook again, after its receiver answered 410
    Enable { id: String },
    /// List deliveries, newest first
    Deliveries {
        /// The most deliveries to list
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: u32,
    },
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let by = administrator(site, common).await?;
    match command {
        Command::Add {
            url,
            format,
            events,
        } => {
            let (webhook, secret) = engine
                .add_webhook_in(format, by.as_ref(), &url, &events)
                .await?;
            let mut text = format!("It gets: {}. ", webhook.events.join(", "));
            if format == WebhookFormat::Slack {
                text += "A running server sends the messages.";
            } else {
                text +=
                    &format!("Verify its signatures with this secret:\n\n  {BOLD}{secret}{BOLD:#}");
            }
            let json = json!({"webhook": webhook, "secret": secret});
            Ok(Output::new(json, text))
        }
        Command::List => {
            let statuses = engine.webhook_statuses().await?;
            let headings = ["ID", "URL", "EVENTS", "STATE", "FORMAT"];
            Ok(Output::list(&statuses, headings, webhook_row))
        }
        Command::Enable { id } => {
            let webhook = engine.enable_webhook(by.as_ref(), &id).await?;
            let text = format!(
                "{} is sent to from the next event on.",
                harmless(&webhook.url)
            );
            Ok(Output::new(json!({"webhook": webhook}), text))
        }
        Command::Remove { id } => {
            let webhook = engine.remove_webhook(by.as_ref(), &id).await?;
            let text = format!("Nothing more is sent to {}.", harmless(&webhook.url));
            Ok(Output::new(json!({"webhook": webhook}), text))
        }
        Command::Deliveries { limit } => {
            let headings = [
                "TIME",
                "WEBHOOK",
                "EVENT",
                "STATE",
                "ATTEMPTS",
                "LAST OUTCOME",
            ];
            let deliveries = engine.webhook_deliveries(limit).await?;
            Ok(Output::list(&deliveries, headings, delivery_row))
        }
    }
}

fn webhook_row(status: &WebhookStatus) -> [String; 5] {
    let webhook = &status.webhook;
    let state = match status.disabled_at {
        Some(at) => format!("disabled {}", time(at)),
        None => "active".to_owned(),
    };
    [
        webhook.id.clone(),
        webhook.url.clone(),
        webhook.events.join(","),
        state,
        status.format.name().to_owned(),
    ]
}

fn delivery_row(delivery: &Delivery) -> [String; 6] {
    let last_outcome = match delivery.attempts.last() {
        Some(attempt) => attempt.outcome.clone(),
        None => String::new(),
    };
    [
        time(delivery.created_at),
        delivery.webhook_id.chars().take(8).collect(),
        delivery.event.clone(),
        delivery.state.to_owned(),
        delivery.attempts.len().to_string(),
        last_outcome,
    ]
}

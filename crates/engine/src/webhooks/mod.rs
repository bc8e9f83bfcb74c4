//! The addresses that are told of events. Only an administrator sets them.

mod queue;
mod send;

use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, WebhookRow};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use url::Url;

pub use self::queue::{Attempt, Delivery};
use crate::audit::Event;
use crate::error::refuse;
use crate::gate::random_bytes;
use crate::{ActorRef, Engine, Person, Result, Role, new_id, time_of};

pub(crate) const PUBLISH: &str = "publish";
pub(crate) const REVERT: &str = "revert";
pub(crate) const REVIEW_NEEDED: &str = "review_needed";
pub(crate) const CHECKS_FAILED: &str = "checks_failed";
pub(crate) const CHANGES_REQUESTED: &str = "changes_requested";
pub(crate) const REPLY: &str = "reply";
pub(crate) const MISSED: &str = "missed";
pub(crate) const FACTS_STALE: &str = "facts_stale";
/// Those of release 0.1. [`Webhook::EVENTS`] has them all.
pub const WEBHOOK_EVENTS: [&str; 4] = [PUBLISH, REVERT, REVIEW_NEEDED, CHECKS_FAILED];
const SECRET_PREFIX: &str = "whsec_";
const WEBHOOKS: usize = 20;

#[derive(Debug, Serialize)]
pub struct Webhook {
    pub id: String,
    pub url: String,
    pub events: Vec<String>,
    pub created_at: Timestamp,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct WebhookStatus {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// When its receiver answered that it is gone. Nothing is sent to it until it is enabled.
    pub disabled_at: Option<Timestamp>,
    pub format: WebhookFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WebhookFormat {
    #[default]
    Json,
    /// A message that Slack or Mattermost shows.
    Slack,
}

impl WebhookFormat {
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Slack => "slack",
        }
    }

    /// What a webhook gets unless it names others.
    pub fn usual_events(self) -> &'static [&'static str] {
        match self {
            Self::Json => &[PUBLISH, REVERT],
            Self::Slack => &[
                PUBLISH,
                REVERT,
                REVIEW_NEEDED,
                CHANGES_REQUESTED,
                REPLY,
                MISSED,
                FACTS_STALE,
            ],
        }
    }

    fn of(row: &WebhookRow) -> Self {
        let format = row.format.as_deref().and_then(|name| name.parse().ok());
        format.unwrap_or_default()
    }
}

impl FromStr for WebhookFormat {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        let mut formats = [Self::Json, Self::Slack].into_iter();
        let format = formats.find(|format| format.name() == name);
        format.ok_or("use json or slack")
    }
}

impl Webhook {
    pub const EVENTS: &[&str] = &[
        PUBLISH,
        REVERT,
        REVIEW_NEEDED,
        CHECKS_FAILED,
        CHANGES_REQUESTED,
        REPLY,
        MISSED,
        FACTS_STALE,
    ];

    fn from_row(row: &WebhookRow) -> Result<Self> {
        Ok(Self {
            id: row.id.clone(),
            url: row.url.clone(),
            events: serde_json::from_str(&row.events)?,
            created_at: time_of(row.created_at),
        })
    }

    fn asks_for(&self, event: &str) -> bool {
        self.events.iter().any(|wanted| wanted == event)
    }

    /// The rest of an address is often a secret, and every reviewer reads the audit log.
    fn event(&self, name: &'static str, by: ActorRef) -> Event {
        let url = Url::parse(&self.url).ok();
        let host = url.as_ref().and_then(Url::host_str);
        let details = json!({"id": self.id, "host": host, "events": self.events});
        Event::new(name, by, details)
    }
}

impl Engine {
    /// Gives the webhook and its signing secret. With no events named, it gets publishes and
    /// reverts.
    pub async fn add_webhook(
        &self,
        by: Option<&Person>,
        url: &str,
        events: &[String],
    ) -> Result<(Webhook, String)> {
        self.add_webhook_in(WebhookFormat::Json, by, url, events)
            .await
    }

    /// The same in any format. With no events named, it gets that format's usual ones.
    pub async fn add_webhook_in(
        &self,
        format: WebhookFormat,
        by: Option<&Person>,
        url: &str,
        events: &[String],
    ) -> Result<(Webhook, String)> {
        let url = valid_url(url)?;
        if let Err(cause) = self.0.outbound.allows(&url) {
            return Err(Fault::of(Code::OutboundDenied, format!("{cause}."))
                .at("url")
                .into());
        }
        let events = valid_events(events, format)?;
        let mut writer = self.writer_as(by, Role::Admin).await?;
        if writer.tx.webhooks().await?.len() >= WEBHOOKS {
            let message = format!("A site may have {WEBHOOKS} webhooks. Remove one first.");
            return refuse(Code::LimitExceeded, message);
        }
        let secret = format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(random_bytes()?));
        let row = WebhookRow {
            id: new_id(),
            url: url.into(),
            events: json!(events).to_string(),
            secret: secret.clone(),
            created_at: writer.now.as_microsecond(),
            disabled_at: None,
            paused_until: None,
            format: (format != WebhookFormat::Json).then(|| format.name().to_owned()),
        };
        let webhook = Webhook::from_row(&row)?;
        writer.tx.save_webhook(row).await?;
        writer.watch_facts_for(&webhook).await?;
        let event = webhook.event("webhook.added", ActorRef::administrator(by));
        writer.audit(event).await?;
        writer.commit().await?;
        Ok((webhook, secret))
    }

    /// `name` is its address, its id, or the start of its id.
    pub async fn remove_webhook(&self, by: Option<&Person>, name: &str) -> Result<Webhook> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let webhook = Webhook::from_row(&named(&mut writer.tx, name).await?)?;
        writer.tx.remove_webhook(&webhook.id).await?;
        let event = webhook.event("webhook.removed", ActorRef::administrator(by));
        writer.audit(event).await?;
        writer.commit().await?;
        Ok(webhook)
    }

    /// Sends to a disabled webhook again, from the next event on.
    pub async fn enable_webhook(&self, by: Option<&Person>, name: &str) -> Result<Webhook> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut row = named(&mut writer.tx, name).await?;
        let webhook = Webhook::from_row(&row)?;
        if row.disabled_at.is_some() {
            row.disabled_at = None;
            writer.tx.save_webhook(row).await?;
            writer.watch_facts_for(&webhook).await?;
            let event = webhook.event("webhook.enabled", ActorRef::administrator(by));
            writer.audit(event).await?;
            writer.commit().await?;
        }
        Ok(webhook)
    }

    pub async fn webhooks(&self) -> Result<Vec<Webhook>> {
        let statuses = self.webhook_statuses().await?;
        Ok(statuses.into_iter().map(|status| status.webhook).collect())
    }

    pub async fn webhook_statuses(&self) -> Result<Vec<WebhookStatus>> {
        let mut statuses = Vec::new();
        for row in self.0.store.read().await?.webhooks().await? {
            statuses.push(WebhookStatus {
                webhook: Webhook::from_row(&row)?,
                disabled_at: row.disabled_at.map(time_of),
                format: WebhookFormat::of(&row),
            });
        }
        Ok(statuses)
    }
}

async fn named(db: &mut Db, name: &str) -> Result<WebhookRow> {
    let mut rows = db.webhooks().await?;
    rows.retain(|row| row.url == name || (name.len() >= 4 && row.id.starts_with(name)));
    if rows.len() != 1 {
        let message = format!("`{}` does not name one webhook.", clip(name, 80));
        return refuse(Code::WebhookNotFound, message);
    }
    Ok(rows.remove(0))
}

fn valid_url(text: &str) -> Result<Url> {
    if let Ok(url) = Url::parse(text.trim())
        && matches!(url.scheme(), "http" | "https")
        && url.as_str().len() <= 2_000
    {
        return Ok(url);
    }
    let message = "Give an http:// or https:// address of up to 2,000 characters.";
    Err(Fault::of(Code::ArgumentInvalid, message).at("url").into())
}

fn valid_events(given: &[String], format: WebhookFormat) -> Result<Vec<String>> {
    if given.is_empty() {
        return Ok(format
            .usual_events()
            .iter()
            .map(ToString::to_string)
            .collect());
    }
    let mut events = Vec::new();
    for event in given {
        let event = event.trim().replace('-', "_");
        if !Webhook::EVENTS.contains(&event.as_str()) {
            let advice = suggest(&event, Webhook::EVENTS.iter().copied());
            let message = format!("There is no event `{}`. {advice}", clip(&event, 80));
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("events")
                .into());
        }
        events.push(event);
    }
    Ok(events)
}

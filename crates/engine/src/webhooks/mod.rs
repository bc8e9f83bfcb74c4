//! The addresses that are told of events. Only an administrator sets them.

mod queue;
mod send;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::{Code, Fault};
use fluentcms_store::WebhookRow;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

pub use self::queue::{Attempt, Delivery};

use crate::audit::Event;
use crate::error::refuse;
use crate::gate::random_bytes;
use crate::{ActorRef, Engine, Person, Result, Role, new_id, time_of};

pub(crate) const PUBLISH: &str = "publish";
pub(crate) const REVERT: &str = "revert";
pub(crate) const REVIEW_NEEDED: &str = "review_needed";
pub(crate) const CHECKS_FAILED: &str = "checks_failed";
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

impl Webhook {
    fn from_row(row: WebhookRow) -> Result<Self> {
        Ok(Self {
            id: row.id,
            url: row.url,
            events: serde_json::from_str(&row.events)?,
            created_at: time_of(row.created_at),
        })
    }

    /// The rest of an address is often a secret, and every reviewer reads the audit log.
    fn event(&self, name: &'static str, by: Option<&Person>) -> Event {
        let host = url::Url::parse(&self.url)
            .ok()
            .and_then(|url| url.host_str().map(str::to_owned));
        Event::new(
            name,
            ActorRef::administrator(by),
            json!({"id": self.id, "host": host, "events": self.events}),
        )
    }
}

impl Engine {
    /// Gives the webhook and its signing secret. With no events named, it gets publishes and reverts.
    pub async fn add_webhook(
        &self,
        by: Option<&Person>,
        url: &str,
        events: &[String],
    ) -> Result<(Webhook, String)> {
        let Some(url) = url::Url::parse(url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= 2_000)
        else {
            return Err(Fault::of(
                Code::ArgumentInvalid,
                "Give an http:// or https:// address of up to 2,000 characters.",
            )
            .at("url")
            .into());
        };
        if let Err(cause) = self.0.outbound.allows(&url) {
            return Err(Fault::of(Code::OutboundDenied, format!("{cause}."))
                .at("url")
                .into());
        }
        let mut events: Vec<String> = events
            .iter()
            .map(|event| event.trim().replace('-', "_"))
            .collect();
        if let Some(unknown) = events
            .iter()
            .find(|event| !WEBHOOK_EVENTS.contains(&event.as_str()))
        {
            let message = format!(
                "There is no event `{}`. {}",
                clip(unknown, 80),
                suggest(unknown, WEBHOOK_EVENTS)
            );
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("events")
                .into());
        }
        if events.is_empty() {
            events = vec![PUBLISH.to_owned(), REVERT.to_owned()];
        }
        let mut writer = self.writer_as(by, Role::Admin).await?;
        if writer.tx.webhooks().await?.len() >= WEBHOOKS {
            return refuse(
                Code::LimitExceeded,
                format!("A site may have {WEBHOOKS} webhooks. Remove one first."),
            );
        }
        let secret = format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(random_bytes()?));
        let (events, created_at) = (json!(events).to_string(), writer.now.as_microsecond());
        let row = WebhookRow {
            id: new_id(),
            url: url.into(),
            events,
            secret: secret.clone(),
            created_at,
        };
        let webhook = Webhook::from_row(row.clone())?;
        writer.tx.add_webhook(row).await?;
        writer.audit(webhook.event("webhook.added", by)).await?;
        writer.commit().await.map(|()| (webhook, secret))
    }

    /// `name` is its address, its id, or the start of its id.
    pub async fn remove_webhook(&self, by: Option<&Person>, name: &str) -> Result<Webhook> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut named = writer.tx.webhooks().await?;
        named.retain(|row| row.url == name || (name.len() >= 4 && row.id.starts_with(name)));
        let Some(row) = named.pop().filter(|_| named.is_empty()) else {
            return refuse(
                Code::WebhookNotFound,
                format!("`{}` does not name one webhook.", clip(name, 80)),
            );
        };
        let webhook = Webhook::from_row(row)?;
        writer.tx.remove_webhook(&webhook.id).await?;
        writer.audit(webhook.event("webhook.removed", by)).await?;
        writer.commit().await.map(|()| webhook)
    }

    pub async fn webhooks(&self) -> Result<Vec<Webhook>> {
        self.0
            .store
            .read()
            .await?
            .webhooks()
            .await?
            .into_iter()
            .map(Webhook::from_row)
            .collect()
    }
}

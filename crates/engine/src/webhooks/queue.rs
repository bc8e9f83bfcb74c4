//! A delivery is a job, written in the transaction of the change that it tells of.

use fluentcms_core::changes::LocaleChanges;
use fluentcms_core::state::State;
use fluentcms_store::WebhookRow;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{FACTS_STALE, Webhook, WebhookFormat};
use crate::jobs::{Job, JobKind, Payload};
use crate::notices::Notice;
use crate::writer::{Transition, Writer};
use crate::{ChangeSet, Engine, Initiator, Result, compute, new_id, now};

/// Standard Webhooks advises staying under 20 KB. A receiver reads the rest from `/api/v1/changes`.
const BODY_BYTES: usize = 20_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub at: Timestamp,
    pub succeeded: bool,
    /// The status of the reply, or why there was none.
    pub outcome: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Message {
    pub webhook_id: String,
    pub event: String,
    pub body: String,
    pub attempts: Vec<Attempt>,
}

impl Payload for Message {
    const KIND: JobKind = JobKind::Webhook;
}

#[derive(Debug, Serialize)]
pub struct Delivery {
    pub id: String,
    pub webhook_id: String,
    pub event: String,
    /// `pending`, `delivered` or `failed`.
    pub state: &'static str,
    pub created_at: Timestamp,
    pub next_attempt_at: Option<Timestamp>,
    pub attempts: Vec<Attempt>,
}

impl Delivery {
    fn of(job: Job<Message>) -> Self {
        let last_attempt = job.payload.attempts.last();
        let state = if !job.is_finished() {
            "pending"
        } else if last_attempt.is_some_and(|attempt| attempt.succeeded) {
            "delivered"
        } else {
            "failed"
        };
        Self {
            id: job.id,
            webhook_id: job.payload.webhook_id,
            event: job.payload.event,
            state,
            created_at: job.created_at,
            next_attempt_at: job.due_at,
            attempts: job.payload.attempts,
        }
    }
}

#[derive(Serialize)]
struct Body<'a> {
    #[serde(rename = "type")]
    event: &'a str,
    timestamp: Timestamp,
    data: Data<'a>,
}

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    changes: Option<Changes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change_set: Option<SetSummary<'a>>,
    #[serde(flatten)]
    particulars: Particulars<'a>,
}

#[derive(Serialize)]
struct Changes {
    revision: i64,
    items: Vec<LocaleChanges>,
    total: usize,
}

#[derive(Serialize)]
struct SetSummary<'a> {
    id: &'a str,
    url: String,
    state: State,
    rationale: &'a str,
    initiator: Initiator,
    operation_count: usize,
    reverts: Option<&'a str>,
}

/// What the events that people cause have besides their set.
#[derive(Default, Serialize)]
struct Particulars<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    facts: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    facts_total: Option<usize>,
}

impl<'a> Particulars<'a> {
    fn of(notice: &'a Notice) -> Self {
        let mut particulars = Self::default();
        match notice {
            Notice::ChangesRequested { by, reason } | Notice::Rejected { by, reason } => {
                particulars.by = Some(&by.name);
                particulars.text = Some(reason);
            }
            Notice::Reply {
                by, id, item, text, ..
            } => {
                particulars.by = Some(&by.name);
                particulars.text = Some(text);
                particulars.item = item.as_deref();
                particulars.comment_id = Some(id);
            }
            Notice::Missed { cause } => particulars.text = Some(cause),
            Notice::FactsStale { facts, total } => {
                particulars.facts = Some(facts);
                particulars.facts_total = Some(*total);
            }
            _ => {}
        }
        particulars
    }
}

impl Writer {
    pub async fn tell_webhooks(&mut self, notice: &Notice, set: Option<&ChangeSet>) -> Result<()> {
        let mut receivers = Vec::new();
        for row in self.webhooks_for(notice.event()).await? {
            match WebhookFormat::of(&row) {
                // To a program the event means that a set has passed its checks, each time.
                WebhookFormat::Json if *notice == Notice::PublishNeeded => {}
                WebhookFormat::Slack if *notice == Notice::ReviewStillNeeded => {}
                WebhookFormat::Json => receivers.push(row.id),
                WebhookFormat::Slack => self.chat_to(&row.id, notice, set).await?,
            }
        }
        if receivers.is_empty() {
            return Ok(());
        }
        let body = self.body(notice, set).await?;
        for webhook_id in receivers {
            self.deliver(&webhook_id, notice.event(), body.clone())
                .await?;
        }
        Ok(())
    }

    /// Those that are active, and ask for the event.
    pub async fn webhooks_for(&mut self, event: &str) -> Result<Vec<WebhookRow>> {
        let mut rows = Vec::new();
        for row in self.tx.webhooks().await? {
            if row.disabled_at.is_none() && Webhook::from_row(&row)?.asks_for(event) {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    pub(super) async fn watch_facts_for(&mut self, webhook: &Webhook) -> Result<()> {
        if webhook.asks_for(FACTS_STALE) {
            self.watch_facts().await?;
        }
        Ok(())
    }

    pub async fn deliver(&mut self, webhook_id: &str, event: &str, body: String) -> Result<()> {
        let message = Message {
            webhook_id: webhook_id.to_owned(),
            event: event.to_owned(),
            body,
            attempts: Vec::new(),
        };
        let job = Job::apart(format!("msg_{}", new_id()), now(), message);
        self.enqueue(&job).await
    }

    async fn body(&mut self, notice: &Notice, set: Option<&ChangeSet>) -> Result<String> {
        let change_set = set.map(|set| SetSummary {
            id: &set.id,
            url: set.url(&self.engine),
            state: set.state,
            rationale: &set.rationale,
            initiator: set.initiator_in_full(),
            operation_count: set.operation_count,
            reverts: set.reverts.as_deref(),
        });
        let mut body = Body {
            event: notice.event(),
            timestamp: self.now,
            data: Data {
                changes: None,
                change_set,
                particulars: Particulars::of(notice),
            },
        };
        let is_publish = matches!(notice, Notice::Published { .. });
        let published = self.publishes.clone().filter(|_| is_publish);
        if let Some(Transition { before, after }) = published {
            let revision = after.revision;
            let changed = compute(move || after.locale_changes_since(&before)).await?;
            let total = changed.len();
            body.data.changes = Some(Changes {
                revision,
                items: Vec::new(),
                total,
            });
            let room = BODY_BYTES.saturating_sub(serde_json::to_string(&body)?.len());
            let items = as_many_as_fit(changed, room)?;
            body.data.changes = Some(Changes {
                revision,
                items,
                total,
            });
        }
        Ok(serde_json::to_string(&body)?)
    }
}

fn as_many_as_fit(changed: Vec<LocaleChanges>, room: usize) -> Result<Vec<LocaleChanges>> {
    let mut items = Vec::new();
    let mut bytes = 0;
    for item in changed {
        bytes += serde_json::to_string(&item)?.len() + ",".len();
        if bytes > room {
            break;
        }
        items.push(item);
    }
    Ok(items)
}

impl Engine {
    /// Newest first.
    pub async fn webhook_deliveries(&self, limit: u32) -> Result<Vec<Delivery>> {
        let mut db = self.0.store.read().await?;
        let mut deliveries = Vec::new();
        for row in db.webhook_jobs(limit.into()).await? {
            deliveries.push(Delivery::of(Job::from_row(row)?));
        }
        Ok(deliveries)
    }
}

//! A delivery is a job, written in the transaction of the change that it tells of.

use fluentcms_core::changes::Changed;
use fluentcms_core::state::State;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Webhook;
use crate::jobs::{Job, JobKind, Payload};
use crate::writer::{Transition, Writer};
use crate::{ActorRef, ChangeSet, Engine, Result, compute, new_id, now};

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
    change_set: SetSummary<'a>,
}

#[derive(Serialize)]
struct Changes {
    revision: i64,
    items: Vec<Changed>,
    total: usize,
}

#[derive(Serialize)]
struct SetSummary<'a> {
    id: &'a str,
    url: String,
    state: State,
    rationale: &'a str,
    initiator: &'a ActorRef,
    operation_count: usize,
    reverts: Option<&'a str>,
}

impl Writer {
    pub async fn notify(
        &mut self,
        event: &str,
        set: &ChangeSet,
        published: Option<Transition>,
    ) -> Result<()> {
        let mut receivers = Vec::new();
        for row in self.tx.webhooks().await? {
            let webhook = Webhook::from_row(&row)?;
            if row.disabled_at.is_none() && webhook.events.iter().any(|wanted| wanted == event) {
                receivers.push(webhook.id);
            }
        }
        if receivers.is_empty() {
            return Ok(());
        }
        let body = self.body(event, set, published).await?;
        for webhook_id in receivers {
            let message = Message {
                webhook_id,
                event: event.to_owned(),
                body: body.clone(),
                attempts: Vec::new(),
            };
            let mut job = Job::new(format!("msg_{}", new_id()), set, now(), message);
            // In a line of its own, so that an address that fails holds up no other.
            job.change_set_id = job.id.clone();
            self.enqueue(&job).await?;
        }
        Ok(())
    }

    async fn body(
        &mut self,
        event: &str,
        set: &ChangeSet,
        published: Option<Transition>,
    ) -> Result<String> {
        let change_set = SetSummary {
            id: &set.id,
            url: set.url(&self.engine),
            state: set.state,
            rationale: &set.rationale,
            initiator: &set.initiator,
            operation_count: set.operation_count,
            reverts: set.reverts.as_deref(),
        };
        let mut body = Body {
            event,
            timestamp: self.now,
            data: Data {
                changes: None,
                change_set,
            },
        };
        if let Some(Transition { before, after }) = published {
            let revision = after.revision;
            let changed = compute(move || after.changes_since(&before)).await?;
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

fn as_many_as_fit(changed: Vec<Changed>, room: usize) -> Result<Vec<Changed>> {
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

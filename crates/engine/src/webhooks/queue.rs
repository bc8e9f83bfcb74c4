//! A delivery is a job, written in the transaction of the change that it tells of.

use std::sync::Arc;

use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::JobRow;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Webhook;
use crate::jobs::WEBHOOK;
use crate::writer::Writer;
use crate::{ChangeSet, Engine, Result, compute, new_id, time_of};

/// A receiver reads the rest from `/api/v1/changes`.
const ITEMS_SENT: usize = 1_000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub at: Timestamp,
    pub succeeded: bool,
    /// The status of the reply, or why there was none.
    pub outcome: String,
}

/// What a delivery's job holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Message {
    pub webhook_id: String,
    pub event: String,
    pub body: String,
    pub attempts: Vec<Attempt>,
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

impl Writer {
    /// `sites` are those before and after a publish.
    pub async fn notify(
        &mut self,
        event: &str,
        set: &ChangeSet,
        sites: Option<[Arc<Snapshot>; 2]>,
    ) -> Result<()> {
        let mut webhooks = self
            .tx
            .webhooks()
            .await?
            .into_iter()
            .map(Webhook::from_row)
            .collect::<Result<Vec<_>>>()?;
        webhooks.retain(|webhook| webhook.events.iter().any(|each| each == event));
        if webhooks.is_empty() {
            return Ok(());
        }
        let mut data = match sites {
            Some([before, after]) => compute(move || changes(&before, &after)).await?,
            None => json!({}),
        };
        data["change_set"] = json!({
            "id": set.id, "url": set.url(&self.engine), "state": set.state, "rationale": set.rationale,
            "initiator": set.initiator, "operation_count": set.operation_count, "reverts": set.reverts,
        });
        let body = json!({"type": event, "timestamp": self.now, "data": data}).to_string();
        for webhook in webhooks {
            let message = Message {
                webhook_id: webhook.id,
                event: event.to_owned(),
                body: body.clone(),
                attempts: Vec::new(),
            };
            let job = self.job(
                format!("msg_{}", new_id()),
                WEBHOOK,
                set,
                serde_json::to_string(&message)?,
            );
            // In a line of its own, so that an address that fails holds up no other.
            self.new_jobs.push(job.id.clone());
            self.tx
                .save_job(JobRow {
                    change_set_id: job.id.clone(),
                    ..job
                })
                .await?;
        }
        Ok(())
    }
}

fn changes(before: &Snapshot, after: &Snapshot) -> Value {
    let items = after.changes_since(before);
    json!({"revision": after.revision, "items": items[..items.len().min(ITEMS_SENT)], "total": items.len()})
}

impl Engine {
    /// Newest first.
    pub async fn webhook_deliveries(&self, limit: u32) -> Result<Vec<Delivery>> {
        let delivery = |job: JobRow| {
            let Message {
                webhook_id,
                event,
                attempts,
                ..
            } = serde_json::from_str(&job.status)?;
            let state = match job.due_at {
                Some(_) => "pending",
                None if attempts.last().is_some_and(|last| last.succeeded) => "delivered",
                None => "failed",
            };
            Ok(Delivery {
                id: job.id,
                webhook_id,
                event,
                state,
                created_at: time_of(job.created_at),
                next_attempt_at: job.due_at.map(time_of),
                attempts,
            })
        };
        self.0
            .store
            .read()
            .await?
            .webhook_jobs(limit.into())
            .await?
            .into_iter()
            .map(delivery)
            .collect()
    }
}

//! The log of tool calls. Rows for reads are batched; a write's row is durable before its reply.

use std::time::Duration;

use fluentcms_core::fault::clip;
use fluentcms_store::{Store, ToolCallRow};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout_at};

use crate::audit::Event;
use crate::reads::DAY_MICROS;
use crate::{Actor, ActorKind, ActorRef, Engine, Result, now, time_of};

const BATCHED_FOR: Duration = Duration::from_millis(50);
/// How many rows wait in memory while the database is busy or down.
const BACKLOG: usize = 50_000;

pub struct ToolCall {
    pub tool: String,
    pub read_only: bool,
    pub error_codes: Vec<String>,
    pub duration: Duration,
}

#[derive(Debug, Serialize)]
pub struct LoggedCall {
    pub at: Timestamp,
    pub tool: String,
    /// Absent when a person made the call.
    pub agent: Option<String>,
    pub actor: ActorRef,
    pub succeeded: bool,
    pub error_codes: Vec<String>,
    pub duration_ms: f64,
}

impl LoggedCall {
    pub(crate) fn from_row(row: ToolCallRow) -> Result<Self> {
        let actor = ActorRef::decode(&row.actor)?;
        let error_codes: Vec<String> = serde_json::from_str(&row.error_codes)?;
        Ok(Self {
            at: time_of(row.called_at),
            tool: row.tool,
            agent: (actor.kind == ActorKind::Agent).then(|| actor.name.clone()),
            actor,
            succeeded: error_codes.is_empty(),
            error_codes,
            duration_ms: row.duration_micros as f64 / 1000.0,
        })
    }
}

enum Message {
    Row(ToolCallRow),
    Flush(oneshot::Sender<()>),
}

pub(crate) struct CallLog(mpsc::Sender<Message>);

impl CallLog {
    pub fn start(store: Store) -> Self {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        tokio::spawn(write_batches(store, receiver));
        Self(sender)
    }

    pub async fn flush(&self) {
        let (done, written) = oneshot::channel();
        if self.0.send(Message::Flush(done)).await.is_ok() {
            written.await.ok();
        }
    }
}

async fn write_batches(store: Store, mut messages: mpsc::Receiver<Message>) {
    let mut rows = Vec::new();
    while let Some(first) = messages.recv().await {
        let flushes = gather_batch(first, &mut messages, &mut rows).await;
        write_rows(&store, &mut rows).await;
        for done in flushes {
            done.send(()).ok();
        }
    }
}

/// Adds to `rows` until the batch's time is up or someone waits for it. Gives those who wait.
async fn gather_batch(
    first: Message,
    messages: &mut mpsc::Receiver<Message>,
    rows: &mut Vec<ToolCallRow>,
) -> Vec<oneshot::Sender<()>> {
    let deadline = Instant::now() + BATCHED_FOR;
    let mut flushes = Vec::new();
    let mut next = Some(first);
    while let Some(message) = next {
        match message {
            Message::Row(row) => rows.push(row),
            Message::Flush(done) => flushes.push(done),
        }
        next = messages.try_recv().ok();
        if next.is_none() && flushes.is_empty() && Instant::now() < deadline {
            next = timeout_at(deadline, messages.recv()).await.ok().flatten();
        }
    }
    flushes
}

/// Rows that cannot be written are kept for the next batch.
async fn write_rows(store: &Store, rows: &mut Vec<ToolCallRow>) {
    if rows.is_empty() {
        return;
    }
    match store.add_tool_calls(rows).await {
        Ok(()) => rows.clear(),
        Err(error) => {
            rows.truncate(BACKLOG);
            tracing::error!("{} tool calls are not logged yet: {error}", rows.len());
        }
    }
}

impl Engine {
    /// Returns once the row is durable, unless the call only read.
    pub async fn record_call(&self, actor: &Actor, call: ToolCall) {
        let row = ToolCallRow {
            called_at: now().as_microsecond(),
            tool: clip(&call.tool, 64),
            actor: actor.reference().encode(),
            error_codes: json!(call.error_codes).to_string(),
            duration_micros: i64::try_from(call.duration.as_micros()).unwrap_or(i64::MAX),
        };
        let is_queued = self.0.call_log.0.send(Message::Row(row)).await.is_ok();
        if is_queued && !call.read_only {
            self.0.call_log.flush().await;
        }
    }

    /// Removes older tool calls and finished jobs, webhook deliveries among them. The audit log is
    /// never cut.
    pub async fn forget_calls(&self, older_than_days: u32) -> Result<()> {
        let mut writer = self.writer().await?;
        let days = i64::from(older_than_days).min(36_500);
        let before = writer.now.as_microsecond() - days * DAY_MICROS;
        let tool_calls = writer.tx.remove_tool_calls_before(before).await?;
        let jobs = writer.tx.remove_finished_jobs_before(before).await?;
        if tool_calls + jobs > 0 {
            let details =
                json!({"before": time_of(before), "tool_calls": tool_calls, "jobs": jobs});
            let event = Event::new("site.logs_pruned", ActorRef::system("retention"), details);
            writer.audit(event).await?;
        }
        writer.commit().await
    }

    /// Newest first.
    pub async fn tool_calls(&self, skip: u32, limit: u32) -> Result<Vec<LoggedCall>> {
        let mut db = self.0.store.read().await?;
        let rows = db.tool_calls(skip.into(), limit.into()).await?;
        rows.into_iter().map(LoggedCall::from_row).collect()
    }
}

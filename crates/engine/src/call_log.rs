//! The log of tool calls. Rows for reads are batched; a write's row is durable before its reply.
//!
//! A write to a set commits its row with its change, which saves a second commit. If the call then
//! fails or runs on, the row is corrected.

use std::cell::RefCell;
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
use crate::writer::Writer;
use crate::{Actor, ActorKind, ActorRef, Engine, Result, now, time_of};

const BATCHED_FOR: Duration = Duration::from_millis(50);
/// How many rows wait in memory while the database is busy or down.
const BACKLOG: usize = 50_000;
/// A committed row's duration is not corrected for less.
const TOLERATED_MICROS: i64 = 10_000;

tokio::task_local! {
    static CALL: RunningCall;
}

struct RunningCall {
    actor: Actor,
    tool: String,
    started: Instant,
    committed: RefCell<Option<ToolCallRow>>,
}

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
    Correction(ToolCallRow),
    Flush(oneshot::Sender<()>),
}

#[derive(Default)]
struct Batch {
    rows: Vec<ToolCallRow>,
    corrections: Vec<ToolCallRow>,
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
    let mut batch = Batch::default();
    while let Some(first) = messages.recv().await {
        let flushes = gather_batch(first, &mut messages, &mut batch).await;
        write_rows(&store, &mut batch).await;
        for done in flushes {
            done.send(()).ok();
        }
    }
}

/// Adds to the batch until its time is up or someone waits for it. Gives those who wait.
async fn gather_batch(
    first: Message,
    messages: &mut mpsc::Receiver<Message>,
    batch: &mut Batch,
) -> Vec<oneshot::Sender<()>> {
    let deadline = Instant::now() + BATCHED_FOR;
    let mut flushes = Vec::new();
    let mut next = Some(first);
    while let Some(message) = next {
        match message {
            Message::Row(row) => batch.rows.push(row),
            Message::Correction(row) => batch.corrections.push(row),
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
async fn write_rows(store: &Store, batch: &mut Batch) {
    let Batch { rows, corrections } = batch;
    if rows.is_empty() && corrections.is_empty() {
        return;
    }
    match store.log_tool_calls(rows, corrections).await {
        Ok(()) => *batch = Batch::default(),
        Err(error) => {
            rows.truncate(BACKLOG);
            corrections.truncate(BACKLOG);
            tracing::error!("{} tool calls are not logged yet: {error}", rows.len());
        }
    }
}

fn row_of(actor: &Actor, tool: &str, error_codes: &[String], duration: Duration) -> ToolCallRow {
    ToolCallRow {
        called_at: now().as_microsecond(),
        tool: clip(tool, 64),
        actor: actor.reference().encode(),
        error_codes: json!(error_codes).to_string(),
        duration_micros: i64::try_from(duration.as_micros()).unwrap_or(i64::MAX),
    }
}

impl Writer {
    /// Commits, with the row of the tool call in hand if that has none yet.
    pub(crate) async fn commit_with_call(mut self) -> Result<()> {
        let unlogged = CALL.try_with(|call| {
            let is_unlogged = call.committed.borrow().is_none();
            is_unlogged.then(|| row_of(&call.actor, &call.tool, &[], call.started.elapsed()))
        });
        let Ok(Some(row)) = unlogged else {
            return self.commit().await;
        };
        self.tx.add_tool_call(&row).await?;
        self.commit().await?;
        CALL.try_with(|call| call.committed.replace(Some(row))).ok();
        Ok(())
    }
}

impl Engine {
    /// Runs one call of a tool, which must end with [`Self::record_call`].
    pub fn as_call<F: Future>(
        actor: Actor,
        tool: String,
        call: F,
    ) -> impl Future<Output = F::Output> {
        let running = RunningCall {
            actor,
            tool,
            started: Instant::now(),
            committed: RefCell::default(),
        };
        CALL.scope(running, call)
    }

    /// Returns once the row is durable, unless the call only read.
    pub async fn record_call(&self, actor: &Actor, call: ToolCall) {
        let mut row = row_of(actor, &call.tool, &call.error_codes, call.duration);
        let mut must_wait = !call.read_only;
        let message = match CALL.try_with(|running| running.committed.take()) {
            Ok(Some(committed)) => {
                must_wait = !call.error_codes.is_empty();
                let ran_on = row.duration_micros - committed.duration_micros;
                if !must_wait && ran_on < TOLERATED_MICROS {
                    return;
                }
                row.called_at = committed.called_at;
                Message::Correction(row)
            }
            Ok(None) | Err(_) => Message::Row(row),
        };
        if self.0.call_log.0.send(message).await.is_ok() && must_wait {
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
        let (run_steps, runs) = writer.tx.remove_runs_before(before).await?;
        if tool_calls + jobs + run_steps + runs > 0 {
            let mut details =
                json!({"before": time_of(before), "tool_calls": tool_calls, "jobs": jobs});
            if run_steps + runs > 0 {
                details["run_steps"] = json!(run_steps);
                details["runs"] = json!(runs);
            }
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

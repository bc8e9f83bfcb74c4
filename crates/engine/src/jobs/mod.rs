//! Background work: rows written with the change that causes them, leased by any process, and safe
//! to run twice.
//!
//! Each kind has a lane of its own, so that none waits behind another. A set's jobs of one kind run
//! in order.

mod progress;
mod worker;

use fluentcms_store::{Db, JobRow};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::progress::Progress;
pub(crate) use self::worker::Queue;
use crate::writer::Writer;
use crate::{ChangeSet, Result, time_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JobKind {
    Checks,
    Import,
    Schedule,
    Webhook,
    Mail,
    Chat,
    StaleFacts,
    Run,
    Timer,
}

impl JobKind {
    pub const ALL: [Self; 9] = [
        Self::Checks,
        Self::Import,
        Self::Schedule,
        Self::Webhook,
        Self::Mail,
        Self::Chat,
        Self::StaleFacts,
        Self::Run,
        Self::Timer,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Checks => "checks",
            Self::Import => "import",
            Self::Schedule => "schedule",
            Self::Webhook => "webhook",
            Self::Mail => "mail",
            Self::Chat => "chat",
            Self::StaleFacts => "stale_facts",
            Self::Run => "run",
            Self::Timer => "timer",
        }
    }

    fn of(row: &JobRow) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == row.kind)
    }
}

/// What a job of one kind holds. It is stored as JSON, so a change to it needs a migration.
pub(crate) trait Payload: Serialize + DeserializeOwned {
    const KIND: JobKind;
}

#[derive(Clone)]
pub(crate) struct Job<P> {
    pub id: String,
    /// The set that it is for. Jobs of one kind that share it run in order.
    pub change_set_id: String,
    /// The set's count of edits when the job was made or, for one that edits the set, when it
    /// ended.
    pub edits: i64,
    pub attempts: i64,
    /// When it is next free to be taken; absent once it is finished.
    pub due_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub payload: P,
}

impl<P: Payload> Job<P> {
    /// One that is due at once, and not stored yet.
    pub fn new(id: String, set: &ChangeSet, now: Timestamp, payload: P) -> Self {
        Self {
            change_set_id: set.id.clone(),
            edits: set.edits,
            ..Self::apart(id, now, payload)
        }
    }

    /// The same, in a line of its own, so that it neither waits for another nor holds one up.
    pub fn apart(id: String, now: Timestamp, payload: P) -> Self {
        Self {
            change_set_id: id.clone(),
            id,
            edits: 0,
            attempts: 0,
            due_at: Some(now),
            created_at: now,
            payload,
        }
    }

    /// Absent also when the id is that of another kind of job.
    pub async fn load(db: &mut Db, id: &str) -> Result<Option<Self>> {
        match db.job(id).await? {
            Some(row) if JobKind::of(&row) == Some(P::KIND) => Ok(Some(Self::from_row(row)?)),
            _ => Ok(None),
        }
    }

    pub fn from_row(row: JobRow) -> Result<Self> {
        Ok(Self {
            payload: serde_json::from_str(&row.payload)?,
            id: row.id,
            change_set_id: row.change_set_id,
            edits: row.edits,
            attempts: row.attempts,
            due_at: row.due_at.map(time_of),
            created_at: time_of(row.created_at),
        })
    }

    fn to_row(&self) -> Result<JobRow> {
        Ok(JobRow {
            id: self.id.clone(),
            kind: P::KIND.name().to_owned(),
            change_set_id: self.change_set_id.clone(),
            edits: self.edits,
            attempts: self.attempts,
            due_at: self.due_at.map(Timestamp::as_microsecond),
            payload: serde_json::to_string(&self.payload)?,
            created_at: self.created_at.as_microsecond(),
        })
    }

    pub fn is_finished(&self) -> bool {
        self.due_at.is_none()
    }
}

impl Writer {
    /// Stores a job, in place of any with its id, that this process will see finished before it
    /// exits.
    pub async fn enqueue<P: Payload>(&mut self, job: &Job<P>) -> Result<()> {
        self.new_jobs.push(job.id.clone());
        self.save_job(job).await
    }

    pub async fn save_job<P: Payload>(&mut self, job: &Job<P>) -> Result<()> {
        Ok(self.tx.save_job(job.to_row()?).await?)
    }

    /// Commits that the job is next due then.
    pub async fn put_off<P: Payload>(self, job: Job<P>, until: Timestamp) -> Result<()> {
        self.end_attempt(job, Some(until)).await
    }

    /// Commits when the job is next due or, with no time, that it is finished.
    pub async fn end_attempt<P: Payload>(
        mut self,
        mut job: Job<P>,
        due_at: Option<Timestamp>,
    ) -> Result<()> {
        job.due_at = due_at;
        // Counted again, so that a late renewal of this attempt's lease cannot move that time.
        job.attempts += 1;
        self.save_job(&job).await?;
        self.commit().await
    }

    pub async fn finish<P: Payload>(&mut self, mut job: Job<P>) -> Result<()> {
        job.due_at = None;
        self.save_job(&job).await
    }
}

//! Background work: rows written with the change that causes them, leased by any process, and safe to run twice.
//!
//! Each kind has a lane of its own, so that none waits behind another. A set's jobs of one kind run in order.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fluentcms_store::JobRow;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::writer::Writer;
use crate::{ChangeSet, Engine, Result, new_id, now};

const POLL: Duration = Duration::from_millis(100);
/// A job whose process has died is free again after this long. A running job renews it.
const LEASE: Duration = Duration::from_secs(6);
const ATTEMPTS: i64 = 3;

pub(crate) const CHECKS: &str = "checks";
pub(crate) const IMPORT: &str = "import";
pub(crate) const SCHEDULE: &str = "schedule";
pub(crate) const WEBHOOK: &str = "webhook";

/// How far some work has come. Its clones share one count.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<(usize, usize)>>);

impl Progress {
    pub fn expect(&self, total: usize) {
        self.0.lock().1 = total;
    }

    pub fn reach(&self, done: usize) {
        self.0.lock().0 = done;
    }

    /// What is done, and the total.
    pub fn read(&self) -> (usize, usize) {
        *self.0.lock()
    }
}

#[derive(Default)]
pub(crate) struct Queue {
    wake: Notify,
    has_worker: AtomicBool,
    /// The latest jobs that this process caused.
    own: Mutex<VecDeque<String>>,
    /// The jobs that this process is running. Progress is not stored, since a job commits only at its end.
    running: Mutex<HashMap<String, Progress>>,
}

impl Queue {
    pub fn announce(&self, jobs: Vec<String>) {
        for job in jobs {
            let mut own = self.own.lock();
            own.truncate(100);
            own.push_front(job);
            self.wake.notify_waiters();
        }
    }

    pub fn progress_of(&self, id: &str) -> Option<(usize, usize)> {
        self.running.lock().get(id).map(Progress::read)
    }
}

impl Writer {
    pub async fn enqueue(&mut self, kind: &str, set: &ChangeSet, status: String) -> Result<String> {
        Ok(self.enqueue_as(new_id(), kind, set, status).await?.id)
    }

    /// Enqueues a job under an id of the caller's, in place of any that had it.
    pub async fn enqueue_as(
        &mut self,
        id: String,
        kind: &str,
        set: &ChangeSet,
        status: String,
    ) -> Result<JobRow> {
        let job = self.job(id.clone(), kind, set, status);
        self.tx.save_job(job.clone()).await?;
        self.new_jobs.push(id);
        Ok(job)
    }

    /// A job that is due now, and not stored yet.
    pub fn job(&self, id: String, kind: &str, set: &ChangeSet, status: String) -> JobRow {
        let (now, change_set_id) = (self.now.as_microsecond(), set.id.clone());
        JobRow {
            id,
            kind: kind.to_owned(),
            change_set_id,
            edits: set.edits,
            attempts: 0,
            due_at: Some(now),
            status,
            created_at: now,
        }
    }

    pub async fn finish(&mut self, job: JobRow) -> Result<()> {
        Ok(self
            .tx
            .save_job(JobRow {
                due_at: None,
                ..job
            })
            .await?)
    }
}

impl Engine {
    /// Runs jobs for as long as it is polled.
    pub async fn work(&self) {
        self.0.jobs.has_worker.store(true, Ordering::Relaxed);
        // A webhook's receiver may be slow, so those have three lanes.
        let deliver = || self.work_on(WEBHOOK);
        tokio::join!(
            self.work_on(CHECKS),
            self.work_on(IMPORT),
            self.work_on(SCHEDULE),
            deliver(),
            deliver(),
            deliver()
        );
    }

    async fn work_on(&self, kind: &str) {
        let mut failing = false;
        loop {
            // Made before looking, so that a job announced meanwhile is not slept through.
            let announced = self.0.jobs.wake.notified();
            let outcome = self.run_due_job(kind).await;
            if let (Err(error), false) = (&outcome, failing) {
                tracing::warn!("background work is held up, since {error}");
            }
            failing = outcome.is_err();
            if !matches!(outcome, Ok(true)) {
                tokio::time::timeout(POLL, announced).await.ok();
            }
        }
    }

    /// Lets a moment pass for checks to finish.
    pub(crate) async fn wait_for_jobs(&self) -> Result<()> {
        self.wait_for(CHECKS).await
    }

    /// Lets a moment pass for jobs of one kind to finish. A process without a worker does the work itself.
    pub(crate) async fn wait_for(&self, kind: &str) -> Result<()> {
        if self.0.jobs.has_worker.load(Ordering::Relaxed) || !self.run_due_job(kind).await? {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }

    /// Returns once every job that this process caused is done, here or elsewhere.
    pub async fn finish_own_jobs(&self) -> Result<()> {
        while let Some(id) = { self.0.jobs.own.lock().pop_back() } {
            while let Some(next) = self.next_in_line(&id).await? {
                match next.due_at {
                    Some(due_at) if due_at <= now().as_microsecond() => {
                        self.run_job(&next.id).await?
                    }
                    _ => tokio::time::sleep(Duration::from_millis(10)).await,
                }
            }
        }
        Ok(())
    }

    /// The job itself or the one that it waits behind, until it is finished.
    async fn next_in_line(&self, id: &str) -> Result<Option<JobRow>> {
        let mut db = self.0.store.read().await?;
        // A delivery gets its first attempt; the retries are a server's.
        let is_ours =
            |job: &JobRow| job.due_at.is_some() && (job.kind != WEBHOOK || job.attempts == 0);
        let Some(job) = db.job(id).await?.filter(is_ours) else {
            return Ok(None);
        };
        Ok(db
            .pending_jobs(&job.change_set_id, &job.kind)
            .await?
            .into_iter()
            .next())
    }

    async fn run_due_job(&self, kind: &str) -> Result<bool> {
        let due = self
            .0
            .store
            .read()
            .await?
            .due_job(kind, now().as_microsecond())
            .await?;
        let Some(job) = due else { return Ok(false) };
        self.run_job(&job.id).await.map(|()| true)
    }

    async fn run_job(&self, id: &str) -> Result<()> {
        let Some(job) = self.lease(id, None).await? else {
            return Ok(());
        };
        let progress = Progress::default();
        self.0
            .jobs
            .running
            .lock()
            .insert(job.id.clone(), progress.clone());
        let outcome = self.run_leased(job, progress).await;
        self.0.jobs.running.lock().remove(id);
        outcome
    }

    async fn run_leased(&self, job: JobRow, progress: Progress) -> Result<()> {
        let (engine, id, attempt) = (self.clone(), job.id.clone(), job.attempts);
        let mut running = tokio::spawn(async move {
            match (job.kind.as_str(), attempt <= ATTEMPTS) {
                (CHECKS, true) => engine.run_checks(job).await,
                (CHECKS, false) => engine.abandon_checks(job).await,
                (IMPORT, true) => engine.run_import(job, progress).await,
                (IMPORT, false) => engine.abandon_import(job).await,
                (SCHEDULE, _) => engine.run_schedule(job).await,
                (WEBHOOK, _) => engine.run_webhook(job).await,
                (kind, _) => Err(crate::Error::Internal(format!(
                    "this release cannot run a job of kind {kind}"
                ))),
            }
        });
        loop {
            match tokio::time::timeout(LEASE / 3, &mut running).await {
                Ok(outcome) => return outcome?,
                Err(_) => drop(self.lease(&id, Some(attempt)).await?),
            }
        }
    }

    /// Takes a job that is due, or renews the lease of the attempt that `held` names.
    async fn lease(&self, id: &str, held: Option<i64>) -> Result<Option<JobRow>> {
        let mut writer = self.writer().await?;
        let now = writer.now.as_microsecond();
        let is_ours = |job: &JobRow| {
            job.due_at
                .is_some_and(|due_at| held.map_or(due_at <= now, |held| held == job.attempts))
        };
        let Some(job) = writer.tx.job(id).await?.filter(is_ours) else {
            return Ok(None);
        };
        let job = JobRow {
            attempts: held.unwrap_or(job.attempts + 1),
            due_at: Some(now + LEASE.as_micros() as i64),
            ..job
        };
        writer.tx.save_job(job.clone()).await?;
        writer.commit().await?;
        Ok(Some(job))
    }
}

//! Background work: rows written with the change that causes them, leased by any process, and safe to run twice.

use std::collections::VecDeque;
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

#[derive(Default)]
pub(crate) struct Queue {
    wake: Notify,
    has_worker: AtomicBool,
    /// The latest jobs that this process caused.
    own: Mutex<VecDeque<String>>,
}

impl Queue {
    pub fn announce(&self, jobs: Vec<String>) {
        for job in jobs {
            let mut own = self.own.lock();
            own.truncate(100);
            own.push_front(job);
            self.wake.notify_one();
        }
    }
}

impl Writer {
    pub async fn enqueue(&mut self, kind: &str, set: &ChangeSet, status: String) -> Result<String> {
        let id = new_id();
        let (change_set_id, due_at) = (set.id.clone(), Some(self.now.as_microsecond()));
        let job = JobRow {
            id: id.clone(),
            kind: kind.to_owned(),
            change_set_id,
            edits: set.edits,
            attempts: 0,
            due_at,
            status,
        };
        self.tx.save_job(job).await?;
        self.new_jobs.push(id.clone());
        Ok(id)
    }

    pub async fn finish(&mut self, job: JobRow) -> Result<()> {
        Ok(self.tx.save_job(JobRow { due_at: None, ..job }).await?)
    }
}

impl Engine {
    /// Runs jobs for as long as it is polled.
    pub async fn work(&self) {
        self.0.jobs.has_worker.store(true, Ordering::Relaxed);
        let mut failing = false;
        loop {
            let outcome = self.run_due_job().await;
            if let (Err(error), false) = (&outcome, failing) {
                tracing::warn!("background work is held up, since {error}");
            }
            failing = outcome.is_err();
            if !matches!(outcome, Ok(true)) {
                tokio::time::timeout(POLL, self.0.jobs.wake.notified()).await.ok();
            }
        }
    }

    /// Lets a moment pass for jobs to finish. A process without a worker does the work itself.
    pub(crate) async fn wait_for_jobs(&self) -> Result<()> {
        if self.0.jobs.has_worker.load(Ordering::Relaxed) || !self.run_due_job().await? {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(())
    }

    /// Returns once every job that this process caused is done, here or elsewhere.
    pub async fn finish_own_jobs(&self) -> Result<()> {
        while let Some(id) = { self.0.jobs.own.lock().pop_back() } {
            loop {
                let due_at = self.0.store.read().await?.job(&id).await?.and_then(|job| job.due_at);
                match due_at {
                    None => break,
                    Some(due_at) if due_at <= now().as_microsecond() => self.run_job(&id).await?,
                    Some(_) => tokio::time::sleep(Duration::from_millis(10)).await,
                }
            }
        }
        Ok(())
    }

    async fn run_due_job(&self) -> Result<bool> {
        let Some(job) = self.0.store.read().await?.due_job(now().as_microsecond()).await? else { return Ok(false) };
        self.run_job(&job.id).await.map(|()| true)
    }

    async fn run_job(&self, id: &str) -> Result<()> {
        let Some(job) = self.lease(id, None).await? else { return Ok(()) };
        let (engine, attempt) = (self.clone(), job.attempts);
        let mut running = tokio::spawn(async move {
            match (job.kind.as_str(), attempt <= ATTEMPTS) {
                (CHECKS, true) => engine.run_checks(job).await,
                (CHECKS, false) => engine.abandon_checks(job).await,
                (kind, _) => Err(crate::Error::Internal(format!("this release cannot run a job of kind {kind}"))),
            }
        });
        loop {
            match tokio::time::timeout(LEASE / 3, &mut running).await {
                Ok(outcome) => return outcome?,
                Err(_) => drop(self.lease(id, Some(attempt)).await?),
            }
        }
    }

    /// Takes a job that is due, or renews the lease of the attempt that `held` names.
    async fn lease(&self, id: &str, held: Option<i64>) -> Result<Option<JobRow>> {
        let mut writer = self.writer().await?;
        let now = writer.now.as_microsecond();
        let is_ours =
            |job: &JobRow| job.due_at.is_some_and(|due_at| held.map_or(due_at <= now, |held| held == job.attempts));
        let Some(job) = writer.tx.job(id).await?.filter(is_ours) else { return Ok(None) };
        let job =
            JobRow { attempts: held.unwrap_or(job.attempts + 1), due_at: Some(now + LEASE.as_micros() as i64), ..job };
        writer.tx.save_job(job.clone()).await?;
        writer.commit().await?;
        Ok(Some(job))
    }
}

//! Takes jobs that are due, and holds their leases while they run.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fluentcms_store::{Db, JobRow};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Job, JobKind, Progress};
use crate::writer::Writer;
use crate::{Caller, ChangeSet, Engine, Error, Result, now};

/// A job whose process has died is free again after this long. A running job renews it.
const LEASE: Duration = Duration::from_secs(6);
const ATTEMPTS: i64 = 3;
const OWN_JOBS_REMEMBERED: usize = 100;
const MOMENT: Duration = Duration::from_millis(10);
/// One initiator's checks, or a webhook's receiver, may be slow, so those have three.
const LANES: [(JobKind, usize); 4] = [
    (JobKind::Checks, 3),
    (JobKind::Import, 1),
    (JobKind::Schedule, 1),
    (JobKind::Webhook, 3),
];
const NOTICE_LANES: [JobKind; 3] = [JobKind::Mail, JobKind::Chat, JobKind::StaleFacts];

/// The lanes of a kind look for work one at a time, so that one job sends one of them for the lock.
type Looking = tokio::sync::Mutex<()>;

#[derive(Default)]
pub(crate) struct Queue {
    wake: Notify,
    has_worker: AtomicBool,
    /// The latest jobs that this process caused, oldest first.
    own: Mutex<VecDeque<String>>,
    /// The jobs that this process is running. Progress is not stored, since a job commits only at
    /// its end.
    running: Mutex<HashMap<String, Progress>>,
}

impl Queue {
    pub fn announce(&self, jobs: Vec<String>) {
        if jobs.is_empty() {
            return;
        }
        let mut own = self.own.lock();
        own.extend(jobs);
        while own.len() > OWN_JOBS_REMEMBERED {
            own.pop_front();
        }
        self.wake();
    }

    /// Has every idle lane look for work. They never look by themselves.
    pub fn wake(&self) {
        self.wake.notify_waiters();
    }

    pub fn progress_of(&self, id: &str) -> Option<(usize, usize)> {
        self.running.lock().get(id).map(Progress::read)
    }

    fn next_own(&self) -> Option<String> {
        self.own.lock().pop_front()
    }
}

impl Engine {
    /// Runs jobs for as long as it is polled.
    pub async fn work(&self) {
        self.0.jobs.has_worker.store(true, Ordering::Relaxed);
        let lanes = join_all(LANES.map(|(kind, lanes)| self.work_on(kind, lanes)));
        tokio::join!(
            lanes,
            self.keep_watch(),
            self.0.media.clear_abandoned_parts()
        );
    }

    /// Sends notices for as long as it is polled. Only a server does, beside [`Self::work`].
    pub async fn send_notices(&self) {
        join_all(NOTICE_LANES.map(|kind| self.work_on(kind, 1))).await;
    }

    pub(crate) async fn work_on(&self, kind: JobKind, lanes: usize) {
        let looking = Looking::default();
        join_all((0..lanes).map(|_| self.run_lane(kind, &looking))).await;
    }

    async fn run_lane(&self, kind: JobKind, looking: &Looking) {
        let mut was_failing = false;
        loop {
            // Made before looking, so that a job announced meanwhile is not slept through.
            let woken = self.0.jobs.wake.notified();
            let outcome = self.run_due_job(kind, looking).await;
            if let Err(error) = &outcome
                && !was_failing
            {
                tracing::warn!("background work is held up, since {error}");
            }
            was_failing = outcome.is_err();
            if !matches!(outcome, Ok(true)) {
                woken.await;
            }
        }
    }

    /// Lets a moment pass for jobs of one kind to finish. A process without a worker does the work
    /// itself.
    pub(crate) async fn wait_for(&self, kind: JobKind) -> Result<()> {
        let has_worker = self.0.jobs.has_worker.load(Ordering::Relaxed);
        if has_worker || !self.run_due_job(kind, &Looking::default()).await? {
            tokio::time::sleep(MOMENT).await;
        }
        Ok(())
    }

    /// Returns once every job that this process caused is done, here or elsewhere.
    pub async fn finish_own_jobs(&self) -> Result<()> {
        while let Some(id) = self.0.jobs.next_own() {
            while let Some(next) = self.next_in_line(&id).await? {
                if !self.run_if_due(&next).await? {
                    tokio::time::sleep(MOMENT).await;
                }
            }
        }
        Ok(())
    }

    /// Runs the job, or the one that it waits behind, if nobody else does.
    pub(crate) async fn advance_line_of(&self, id: &str) -> Result<()> {
        if let Some(next) = self.next_in_line(id).await? {
            self.run_if_due(&next).await?;
        }
        Ok(())
    }

    /// Says whether it was due, though another process may have got it first.
    async fn run_if_due(&self, job: &JobRow) -> Result<bool> {
        if !is_due(job, now().as_microsecond()) {
            return Ok(false);
        }
        if let Some(job) = self.lease_if_due(&job.id).await? {
            self.run_job(job).await?;
        }
        Ok(true)
    }

    /// The job itself or the one that it waits behind, until it is finished.
    async fn next_in_line(&self, id: &str) -> Result<Option<JobRow>> {
        let mut db = self.0.store.read().await?;
        let Some(job) = db.job(id).await? else {
            return Ok(None);
        };
        // A delivery gets its first attempt; the retries are a server's.
        let is_retry = JobKind::of(&job) == Some(JobKind::Webhook) && job.attempts > 0;
        if job.due_at.is_none() || is_retry {
            return Ok(None);
        }
        let line = db.pending_jobs(&job.change_set_id, &job.kind).await?;
        Ok(line.into_iter().next())
    }

    /// Says whether there was one.
    async fn run_due_job(&self, kind: JobKind, looking: &Looking) -> Result<bool> {
        let turn = looking.lock().await;
        let Some(job) = self.lease_due_job(kind).await? else {
            return Ok(false);
        };
        drop(turn);
        self.run_job(job).await?;
        Ok(true)
    }

    fn run_job(&self, job: JobRow) -> BoxFuture<'_, Result<()>> {
        async move {
            let id = job.id.clone();
            let progress = Progress::default();
            let running = &self.0.jobs.running;
            running.lock().insert(id.clone(), progress.clone());
            let outcome = self.run_leased(job, progress).await;
            running.lock().remove(&id);
            outcome
        }
        .boxed()
    }

    async fn run_leased(&self, job: JobRow, progress: Progress) -> Result<()> {
        let id = job.id.clone();
        let attempt = job.attempts;
        let mut running = tokio::spawn(self.clone().perform_in_turn(job, progress));
        loop {
            match tokio::time::timeout(LEASE / 3, &mut running).await {
                Ok(outcome) => return outcome?,
                Err(_) => self.renew_lease(&id, attempt).await?,
            }
        }
    }

    async fn perform_in_turn(self, row: JobRow, progress: Progress) -> Result<()> {
        let caller = match JobKind::of(&row) {
            // It publishes, at a time that was promised.
            Some(JobKind::Schedule) => None,
            Some(JobKind::Checks | JobKind::Import) => Some(self.caller_of(&row).await),
            _ => Some(Caller::system()),
        };
        let work = self.perform(row, progress).boxed();
        match caller {
            Some(caller) => caller.run_job(work).await,
            None => work.await,
        }
    }

    /// Whoever began the job's set. If that cannot be read, the job itself finds out why.
    async fn caller_of(&self, row: &JobRow) -> Caller {
        let Ok(mut db) = self.0.store.read().await else {
            return Caller::system();
        };
        match ChangeSet::load(&mut db, &row.change_set_id).await {
            Ok(set) => Caller::with_account(set.account()),
            Err(_) => Caller::system(),
        }
    }

    async fn perform(self, row: JobRow, progress: Progress) -> Result<()> {
        let is_hopeless = row.attempts > ATTEMPTS;
        match JobKind::of(&row) {
            Some(JobKind::Checks) if is_hopeless => self.abandon_checks(Job::from_row(row)?).await,
            Some(JobKind::Checks) => self.run_checks(Job::from_row(row)?).await,
            Some(JobKind::Import) if is_hopeless => self.abandon_import(Job::from_row(row)?).await,
            Some(JobKind::Import) => self.run_import(Job::from_row(row)?, progress).await,
            Some(JobKind::Schedule) => self.run_schedule(Job::from_row(row)?).await,
            Some(JobKind::Webhook) => self.run_webhook(Job::from_row(row)?).await,
            Some(JobKind::Mail) => self.run_mailing(Job::from_row(row)?).await,
            Some(JobKind::Chat) => self.run_chat(Job::from_row(row)?).await,
            Some(JobKind::StaleFacts) => self.scan_stale_facts(Job::from_row(row)?).await,
            Some(JobKind::Run) => self.perform_run(row).boxed().await,
            Some(JobKind::Timer) => self.ring_timer(Job::from_row(row)?).boxed().await,
            None => Err(Error::Internal(format!(
                "this release cannot run a job of kind {}",
                row.kind
            ))),
        }
    }

    /// Every process sees the same job first. So the choice is made again under the lock, where
    /// those who came too late for that one get the next.
    fn lease_due_job(&self, kind: JobKind) -> BoxFuture<'_, Result<Option<JobRow>>> {
        async move {
            // A lease that ends during the wait for the lock may have its renewal waiting too.
            let asked_at = now();
            let mut db = self.0.store.read().await?;
            if due_job(&mut db, kind, asked_at).await?.is_none() {
                return Ok(None);
            }
            drop(db);
            let mut writer = self.writer().await?;
            match due_job(&mut writer.tx, kind, asked_at).await? {
                Some(job) => Ok(Some(take_lease(writer, job).await?)),
                None => Ok(None),
            }
        }
        .boxed()
    }

    fn lease_if_due<'a>(&'a self, id: &'a str) -> BoxFuture<'a, Result<Option<JobRow>>> {
        async move {
            let mut writer = self.writer().await?;
            let now = writer.now.as_microsecond();
            match writer.tx.job(id).await?.filter(|job| is_due(job, now)) {
                Some(job) => Ok(Some(take_lease(writer, job).await?)),
                None => Ok(None),
            }
        }
        .boxed()
    }

    async fn renew_lease(&self, id: &str, attempt: i64) -> Result<()> {
        let mut writer = self.writer().await?;
        if let Some(mut job) = writer.tx.job(id).await?
            && job.due_at.is_some()
            && job.attempts == attempt
        {
            job.due_at = Some(writer.now.as_microsecond() + LEASE.as_micros() as i64);
            writer.tx.save_job(job).await?;
            writer.commit().await?;
        }
        Ok(())
    }
}

async fn due_job(db: &mut Db, kind: JobKind, now: Timestamp) -> Result<Option<JobRow>> {
    let now = now.as_microsecond();
    Ok(match kind {
        JobKind::Checks => db.due_job_of_idle_initiator(kind.name(), now).await?,
        _ => db.due_job(kind.name(), now).await?,
    })
}

async fn take_lease(mut writer: Writer, mut job: JobRow) -> Result<JobRow> {
    job.attempts += 1;
    job.due_at = Some(writer.now.as_microsecond() + LEASE.as_micros() as i64);
    writer.tx.save_job(job.clone()).await?;
    writer.commit().await?;
    Ok(job)
}

fn is_due(job: &JobRow, now: i64) -> bool {
    job.due_at.is_some_and(|due_at| due_at <= now)
}

//! An import as background work. Its rows and its end commit together, so a crash leaves it to be
//! run again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::fault::clip;
use fluentcms_core::import::Remarks;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::ImportFileRow;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::import::{Import, ImportOrder, ImportSummary, Skipping};
use crate::error::refuse;
use crate::jobs::{Job, JobKind, Payload, Progress};
use crate::writer::Writer;
use crate::{Actor, ActorRef, Agent, ChangeSet, Engine, Error, Result, Target, compute};

/// Long enough for a small file, so that its sender asks once.
const AWAITED_FOR: Duration = Duration::from_secs(1);
const FAULTS_KEPT: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    Done,
    Failed,
}

pub struct ImportJob {
    pub id: String,
    pub state: JobState,
    /// Rows handled, of `total`, which is 0 until the file is parsed.
    pub done: usize,
    pub total: usize,
    pub errors: Vec<Fault>,
    pub summary: Option<ImportSummary>,
    pub change_set: ChangeSet,
}

/// What is stored beside the file.
#[derive(Serialize, Deserialize)]
struct Request {
    import: Import,
    sender: Sender,
    opened_its_set: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    existing_only: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    locale: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    group: Option<String>,
}

/// Enough to look the sender up again, so that a key revoked or rotated meanwhile imports nothing.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sender {
    Person {
        email: String,
    },
    Agent {
        key_hash: String,
        /// So that the end of a built-in agent's run ends its import too.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        run: Option<String>,
    },
}

impl Sender {
    fn of(actor: &Actor) -> Self {
        match actor {
            Actor::Person(person) => Self::Person {
                email: person.email.clone(),
            },
            Actor::Agent(agent) => Self::Agent {
                key_hash: agent.key_hash.clone(),
                run: actor.assignment().map(|it| it.run_id.clone()),
            },
        }
    }

    async fn look_up(self, engine: &Engine) -> Result<Actor> {
        match self {
            Self::Person { email } => {
                let person = engine.person(Some(&email)).await?;
                Ok(Actor::Person(Arc::new(person)))
            }
            Self::Agent { key_hash, run } => {
                let mut db = engine.0.store.read().await?;
                Ok(Actor::Agent(
                    Agent::at_work(&mut db, &key_hash, run.as_deref()).await?,
                ))
            }
        }
    }
}

/// Empty until the job ends.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ImportOutcome {
    total: usize,
    errors: Vec<Fault>,
    summary: Option<ImportSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped_keys: Vec<String>,
    #[serde(skip_serializing_if = "Remarks::is_empty")]
    remarks: Remarks,
}

impl Payload for ImportOutcome {
    const KIND: JobKind = JobKind::Import;
}

impl Engine {
    /// Stores the file, and leaves the work to a job.
    pub async fn queue_import(
        &self,
        actor: &Actor,
        target: &Target,
        import: Import,
        file: Vec<u8>,
    ) -> Result<ImportJob> {
        let queued = self.queue_order(actor, target, import.into(), file);
        Ok(queued.await?.result)
    }

    /// The same for an order.
    pub async fn queue_order(
        &self,
        actor: &Actor,
        target: &Target,
        order: ImportOrder,
        file: Vec<u8>,
    ) -> Result<Skipping<ImportJob>> {
        order.check(&file)?;
        let ImportOrder {
            import,
            existing_only,
            locale,
            group,
        } = order;
        let (digest, content) = compute(move || {
            let digest = hex::encode(Sha256::digest(&file));
            (digest, BASE64_STANDARD.encode(file))
        })
        .await?;
        let mut draft = self
            .in_locale(locale.as_deref())
            .draft(actor, target)
            .await?;
        if draft.set.state != State::Open {
            let message = format!(
                "The set is {}, and only an open one takes an import.",
                draft.set.state.name()
            );
            return refuse(Code::ChangeSetNotOpen, message);
        }
        draft.destination(&import).await?;
        // Named after all that decides its result, so that a repeat of the call finds it.
        let mut identity = json!([draft.set.id, actor.id(), import, digest]).to_string();
        if existing_only {
            identity += "existing_only";
        }
        identity += locale.as_deref().unwrap_or_default();
        if let Some(group) = &group {
            identity += &format!(" grouped by {group}");
        }
        let id = hex::encode(&Sha256::digest(identity)[..16]);
        if let Some(earlier) = Job::<ImportOutcome>::load(&mut draft.writer.tx, &id).await? {
            let stands = earlier.edits == draft.set.edits && earlier.payload.summary.is_some();
            if !earlier.is_finished() || stands {
                return Ok(self.import_job_of(earlier, draft.commit().await?.set));
            }
        }
        if let Some(name) = &import.file_name {
            draft.set.add_sources(std::slice::from_ref(name))?;
        } else if draft.set.sources.is_empty() {
            let source = format!("Imported file, SHA-256 {digest}");
            draft.set.add_sources(&[source])?;
        }
        let sender = Sender::of(&draft.actor);
        let details = json!({
            "job": id,
            "type": import.slug,
            "file_name": import.file_name,
            "sha256": digest,
        });
        let request = serde_json::to_string(&Request {
            import,
            sender,
            // A run gets no other set, so a failure must not discard this one.
            opened_its_set: draft.is_new && actor.assignment().is_none(),
            existing_only,
            locale,
            group,
        })?;
        let (mut writer, committed) = draft.write().await?;
        writer
            .save(&committed.set, "import.queued", actor.reference(), details)
            .await?;
        let payload = ImportOutcome::default();
        let job = Job::new(id.clone(), &committed.set, writer.now, payload);
        writer.enqueue(&job).await?;
        let file = ImportFileRow {
            job_id: id,
            request,
            content,
        };
        writer.tx.save_import_file(file).await?;
        writer.commit().await?;
        Ok(self.import_job_of(job, committed.set.shown_to(actor)))
    }

    /// How an import stands, after waiting a moment if it is not over.
    pub async fn import_job(&self, actor: &Actor, id: &str) -> Result<ImportJob> {
        Ok(self.follow_order(actor, id).await?.result)
    }

    /// The same, with the rows that it skipped.
    pub async fn follow_order(&self, actor: &Actor, id: &str) -> Result<Skipping<ImportJob>> {
        let started = Instant::now();
        loop {
            let mut db = self.0.store.read().await?;
            let Some(job) = Job::load(&mut db, id.trim()).await? else {
                let message = format!("There is no job `{}`.", clip(id, 80));
                return Err(Fault::of(Code::JobNotFound, message).at("id").into());
            };
            let set = ChangeSet::load(&mut db, &job.change_set_id).await?;
            if set.initiator.id != actor.id() && !set.has_asked(&mut db, actor).await? {
                set.open_to(actor)?;
            }
            if job.is_finished() || started.elapsed() >= AWAITED_FOR {
                return Ok(self.import_job_of(job, set.shown_to(actor)));
            }
            drop(db);
            self.wait_for(JobKind::Import).await?;
        }
    }

    fn import_job_of(&self, job: Job<ImportOutcome>, change_set: ChangeSet) -> Skipping<ImportJob> {
        let ImportOutcome {
            total,
            errors,
            summary,
            skipped_keys,
            remarks,
        } = job.payload;
        let state = if job.due_at.is_some() {
            if job.attempts == 0 {
                JobState::Queued
            } else {
                JobState::Running
            }
        } else if summary.is_some() {
            JobState::Done
        } else {
            JobState::Failed
        };
        let (done, total) = match state {
            JobState::Queued => (0, 0),
            JobState::Running => self.0.jobs.progress_of(&job.id).unwrap_or_default(),
            JobState::Done => (total, total),
            JobState::Failed => (0, total),
        };
        let result = ImportJob {
            id: job.id,
            state,
            done,
            total,
            errors,
            summary,
            change_set,
        };
        Skipping {
            result,
            skipped_keys,
            remarks,
        }
    }

    pub(crate) async fn run_import(
        &self,
        job: Job<ImportOutcome>,
        progress: Progress,
    ) -> Result<()> {
        let Some(file) = self.0.store.read().await?.import_file(&job.id).await? else {
            return Ok(());
        };
        match self.import_stored(&job, file, &progress).await {
            Err(Error::Refused(faults)) => {
                let (_, total) = progress.read();
                self.fail_import(job, total, faults).await
            }
            outcome => outcome,
        }
    }

    pub(crate) async fn abandon_import(&self, job: Job<ImportOutcome>) -> Result<()> {
        let message = "The import stopped three times before it finished, and stored nothing. The \
                       server's log has the cause.";
        let fault = Fault::of(Code::ImportCrashed, message);
        self.fail_import(job, 0, vec![fault]).await
    }

    async fn import_stored(
        &self,
        job: &Job<ImportOutcome>,
        file: ImportFileRow,
        progress: &Progress,
    ) -> Result<()> {
        let Request {
            import,
            sender,
            opened_its_set,
            existing_only,
            locale,
            group,
        } = serde_json::from_str(&file.request)?;
        let order = ImportOrder {
            import,
            existing_only,
            locale,
            group,
        };
        let bytes = compute(move || BASE64_STANDARD.decode(file.content)).await?;
        let bytes = bytes.map_err(|error| {
            Error::Internal(format!("a stored import file is damaged: {error}"))
        })?;
        let actor = sender.look_up(self).await?;
        let target = Target::set(&job.change_set_id);
        let staged = self
            .stage_import(&actor, &target, &order, bytes, progress)
            .await;
        if let Err(Error::Refused(faults)) = &staged {
            self.note_refusal(&actor, "import_entries", faults).await;
        }
        let (mut draft, staged) = staged?;
        if !draft.writer.is_pending(job).await? {
            return Ok(());
        }
        let (mut writer, committed) = draft.write().await?;
        let mut set = committed.set;
        if opened_its_set && set.operation_count == 0 {
            writer.discard_unless_awaited(&mut set, &job.id).await?;
        }
        let (_, total) = progress.read();
        let payload = ImportOutcome {
            total,
            errors: Vec::new(),
            summary: Some(staged.result),
            skipped_keys: staged.skipped_keys,
            remarks: staged.remarks,
        };
        let ended = Job {
            edits: set.edits,
            payload,
            ..job.clone()
        };
        writer.end_import(ended).await
    }

    async fn fail_import(
        &self,
        job: Job<ImportOutcome>,
        total: usize,
        mut errors: Vec<Fault>,
    ) -> Result<()> {
        if errors.len() > FAULTS_KEPT {
            let omitted = errors.len() - FAULTS_KEPT;
            errors.truncate(FAULTS_KEPT);
            let message = format!("{omitted} more errors are not shown.");
            errors.push(Fault::of(Code::ErrorsOmitted, message));
        }
        let mut writer = self.writer().await?;
        if !writer.is_pending(&job).await? {
            return Ok(());
        }
        let payload = ImportOutcome {
            total,
            errors,
            ..ImportOutcome::default()
        };
        writer.end_import(Job { payload, ..job }).await
    }
}

impl Writer {
    /// Keeps a set from being submitted without rows that are on their way to it.
    pub(super) async fn refuse_pending_import(&mut self, set: &ChangeSet) -> Result<()> {
        let jobs = self
            .tx
            .pending_jobs(&set.id, JobKind::Import.name())
            .await?;
        let Some(job) = jobs.last() else {
            return Ok(());
        };
        let message = format!(
            "An import into this set, job {}, is not over. Submit when it is.",
            job.id
        );
        refuse(Code::ImportPending, message)
    }

    /// Discards a set that this job has left empty, unless another import is on its way to it.
    async fn discard_unless_awaited(&mut self, set: &mut ChangeSet, job_id: &str) -> Result<()> {
        let jobs = self
            .tx
            .pending_jobs(&set.id, JobKind::Import.name())
            .await?;
        if jobs.len() != 1 {
            return Ok(());
        }
        set.enter(State::Discarded);
        let by = ActorRef::system("import");
        let details = json!({"job": job_id});
        self.save(set, "change_set.discarded", by, details).await
    }

    async fn is_pending(&mut self, job: &Job<ImportOutcome>) -> Result<bool> {
        let stored = self.tx.job(&job.id).await?;
        Ok(stored.is_some_and(|stored| stored.due_at.is_some()))
    }

    async fn end_import(mut self, job: Job<ImportOutcome>) -> Result<()> {
        self.tx.remove_import_file(&job.id).await?;
        self.finish(job).await?;
        self.commit().await
    }
}

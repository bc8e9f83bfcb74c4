//! How a run ends, and what that means for its request.

use fluentcms_core::fault::clip;
use fluentcms_core::state::State;
use fluentcms_store::RunFilter;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Run, RunState};
use crate::asking::{Request, RequestStatus, Task};
use crate::audit::Event;
use crate::change_set::TEXT_LIMIT;
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Engine, Error, Person, Result, Role};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// With the model's last words.
    Done(String),
    /// With a sentence for people.
    Failed(FailureCause, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureCause {
    StepLimit,
    TokenLimit,
    TimeLimit,
    RateLimited,
    ModelFailed,
    Nonsense,
    /// Its set does not pass its checks, or was not submitted.
    Unfinished,
    /// Its server stopped.
    Interrupted,
    NoModel,
    /// Its agent, or its asker, may not go on.
    Refused,
    InternalError,
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        if let Error::Refused(_) = &error {
            return Self::Failed(FailureCause::Refused, error.to_string());
        }
        tracing::error!("a run has failed, since {error}");
        let message = "The server could not go on; its log has the cause.";
        Self::Failed(FailureCause::InternalError, message.to_owned())
    }
}

impl Run {
    /// `request` is the run's own.
    pub fn may_be_stopped_by(&self, person: &Person, request: Option<&Request>) -> bool {
        let is_asker = request.is_some_and(|request| request.asker.id == person.id);
        !self.state.has_ended() && (is_asker || person.is(Role::Reviewer))
    }
}

impl Engine {
    /// From then on it writes nothing. Its set stays as it is.
    pub async fn stop_run(&self, by: Option<&Person>, id: &str) -> Result<Run> {
        let mut writer = self.writer().await?;
        let mut run = Run::load(&mut writer.tx, id).await?;
        if run.state.has_ended() {
            return Ok(run);
        }
        if let Some(person) = by {
            let person = writer.person(person, Role::Author).await?;
            let request = writer.request_of(&run).await?;
            if !run.may_be_stopped_by(&person, request.as_ref()) {
                person.require(Role::Reviewer)?;
            }
        }
        writer.stop(&mut run, &ActorRef::administrator(by)).await?;
        writer.commit().await?;
        Ok(run)
    }

    /// Gives the runs that it has stopped.
    pub async fn stop_task(&self, by: Option<&Person>, name: &str) -> Result<Vec<Run>> {
        let mut writer = self.writer_as(by, Role::Reviewer).await?;
        let task = Task::find(&mut writer.tx, name).await?;
        let by = ActorRef::administrator(by);
        let stopped = writer.stop_runs(task.runs(), &by).await?;
        writer.commit().await?;
        Ok(stopped)
    }
}

impl Writer {
    pub(in crate::asking) async fn stop_runs(
        &mut self,
        filter: RunFilter<'_>,
        by: &ActorRef,
    ) -> Result<Vec<Run>> {
        let mut runs = Run::in_state(&mut self.tx, filter, RunState::Running).await?;
        runs.extend(Run::in_state(&mut self.tx, filter, RunState::Queued).await?);
        for run in &mut runs {
            self.stop(run, by).await?;
        }
        Ok(runs)
    }

    /// The job of one that is running stays, until its server has noticed.
    async fn stop(&mut self, run: &mut Run, by: &ActorRef) -> Result<()> {
        if run.state == RunState::Queued {
            self.tx.remove_job(&run.id).await?;
        } else {
            self.hold_for_review(run).await?;
        }
        run.state = RunState::Stopped;
        run.outcome = Some(format!("Stopped by {}.", by.name));
        self.close(run, "run.stopped", by.clone()).await
    }

    /// Work that a person has stopped never goes live by itself.
    async fn hold_for_review(&mut self, run: &Run) -> Result<()> {
        let Some(id) = &run.change_set_id else {
            return Ok(());
        };
        let mut set = ChangeSet::load(&mut self.tx, id).await?;
        let is_unjudged = matches!(
            set.state,
            State::Open | State::ChecksRunning | State::ChecksFailed
        );
        if is_unjudged && set.initiator.id == run.agent.id {
            set.reviewer_stepped_in = true;
            self.tx.save_change_set(set.to_row()?).await?;
        }
        Ok(())
    }

    pub(super) async fn end_run(&mut self, run: &mut Run, ending: Ending) -> Result<()> {
        let (event, outcome) = match ending {
            Ending::Done(words) => {
                run.state = RunState::Done;
                ("run.done", words)
            }
            Ending::Failed(cause, message) => {
                run.state = RunState::Failed;
                run.cause = Some(cause);
                ("run.failed", message)
            }
        };
        run.outcome = Some(clip(outcome.trim(), TEXT_LIMIT - 1)).filter(|it| !it.is_empty());
        self.close(run, event, run.agent.clone()).await
    }

    /// Answers its request, unless the model has.
    async fn close(&mut self, run: &mut Run, event: &'static str, by: ActorRef) -> Result<()> {
        run.ended_at = Some(self.now);
        self.tx.save_run(run.to_row()?).await?;
        let details = json!({
            "run": run.id,
            "cause": run.cause,
            "steps": run.steps,
            "tokens": run.tokens,
        });
        let event = Event::new(event, by.clone(), details);
        self.audit(event.in_set(run.change_set_id.as_deref()))
            .await?;
        if let Some(mut request) = self.request_of(run).await?
            && request.status.is_pending()
            && !run.trigger.is_follow_up()
        {
            request.reply = run.outcome.clone();
            request.change_set_id = run.change_set_id.clone().or(request.change_set_id);
            let status = match run.state {
                RunState::Done => RequestStatus::Done,
                _ => RequestStatus::Declined,
            };
            self.move_request(&mut request, status, by).await?;
        }
        Ok(())
    }

    pub(super) async fn request_of(&mut self, run: &Run) -> Result<Option<Request>> {
        match &run.request_id {
            Some(id) => Ok(Some(Request::load(&mut self.tx, id).await?)),
            None => Ok(None),
        }
    }
}

//! Performing a run's job. Its lease keeps it to one server, and it is never begun twice.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use fluentcms_store::JobRow;

use super::{Ending, FailureCause, Run, RunState, Shift};
use crate::jobs::JobKind;
use crate::{Engine, Error, Result};

const RUNS_AT_ONCE: usize = 3;
const STOP_NOTICED_WITHIN: Duration = Duration::from_millis(500);

/// Whatever puts the model to work with the tools.
pub trait Operator: Send + Sync {
    /// The future is dropped when the run is stopped, or is out of time.
    fn operate(&self, shift: Shift) -> Pin<Box<dyn Future<Output = Ending> + Send + '_>>;
}

impl Engine {
    /// Starts tasks on their schedules, and performs runs, for as long as it is polled. Only a
    /// server does, beside [`Self::work`].
    pub async fn run_agents(&self, operator: Arc<dyn Operator>) {
        let engine = self.operated_by(operator);
        tokio::join!(
            engine.work_on(JobKind::Run, RUNS_AT_ONCE),
            engine.work_on(JobKind::Timer, 1)
        );
    }

    /// Gives the run once it has ended. With an operator, this process performs it unless a server
    /// does.
    pub async fn await_run(&self, id: &str, operator: Option<Arc<dyn Operator>>) -> Result<Run> {
        let engine = operator.map(|operator| self.operated_by(operator));
        loop {
            let run = self.run(id).await?;
            if run.state.has_ended() {
                return Ok(run);
            }
            if let Some(engine) = &engine {
                engine.advance_line_of(id).await?;
            }
            tokio::time::sleep(STOP_NOTICED_WITHIN / 2).await;
        }
    }

    fn operated_by(&self, operator: Arc<dyn Operator>) -> Self {
        let mut engine = self.clone();
        engine.1.operator = Some(operator);
        engine
    }

    pub(crate) async fn perform_run(&self, job: JobRow) -> Result<()> {
        let Some(operator) = &self.1.operator else {
            return Err(Error::Internal("a run has no operator".to_owned()));
        };
        let ending = match self.begin_shift(&job.id).await {
            Ok(Begun::Shift(shift)) => self.supervise(operator.as_ref(), *shift).await,
            Ok(Begun::Ended(ending)) => ending,
            Err(error) => Some(error.into()),
        };
        let mut writer = self.writer().await?;
        if let Some(row) = writer.tx.run(&job.id).await? {
            let mut run = Run::from_row(row)?;
            if let Some(ending) = ending.filter(|_| !run.state.has_ended()) {
                writer.end_run(&mut run, ending).await?;
            }
        }
        writer.tx.remove_job(&job.id).await?;
        writer.commit().await
    }

    async fn begin_shift(&self, id: &str) -> Result<Begun> {
        let failed = |cause, message: &str| {
            Ok(Begun::Ended(Some(Ending::Failed(
                cause,
                message.to_owned(),
            ))))
        };
        let mut writer = self.writer().await?;
        let run = Run::load(&mut writer.tx, id).await?;
        if run.state.has_ended() {
            return Ok(Begun::Ended(None));
        }
        if run.state == RunState::Running {
            let message = "The server stopped before the run had finished.";
            return failed(FailureCause::Interrupted, message);
        }
        let Some(model) = &self.settings().model else {
            let message = "The server has no model. Ask an admin to start it with one.";
            return failed(FailureCause::NoModel, message);
        };
        let Some((brief, agent, model)) = writer.begin_run(run, model).await? else {
            let words = "Nothing was left to answer or to mend.".to_owned();
            return Ok(Begun::Ended(Some(Ending::Done(words))));
        };
        writer.commit().await?;
        let shift = Shift::new(self.clone(), brief, agent, model);
        Ok(Begun::Shift(Box::new(shift)))
    }

    /// Gives no ending if something else has ended the run.
    async fn supervise(&self, operator: &dyn Operator, shift: Shift) -> Option<Ending> {
        let id = shift.brief().run.id.clone();
        let seconds = shift.brief().run.limits.max_seconds;
        tokio::select! {
            ending = operator.operate(shift) => Some(ending),
            () = self.run_ended(&id) => None,
            () = tokio::time::sleep(Duration::from_secs(seconds.into())) => {
                let message = format!("The run reached its limit of {seconds} seconds.");
                Some(Ending::Failed(FailureCause::TimeLimit, message))
            }
        }
    }

    async fn run_ended(&self, id: &str) {
        loop {
            tokio::time::sleep(STOP_NOTICED_WITHIN).await;
            if self.run(id).await.is_ok_and(|run| run.state.has_ended()) {
                return;
            }
        }
    }
}

enum Begun {
    Shift(Box<Shift>),
    /// With no ending if it had one already.
    Ended(Option<Ending>),
}

//! The agents that the server runs itself. Nobody holds their keys.

use std::sync::Arc;

use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use jiff::Timestamp;

use super::{Run, RunState};
use crate::error::refuse;
use crate::gate::active_agent;
use crate::{Actor, Agent, ChangeSet, Result};

/// The expiry of an agent that has no key to leak: the start of the year 9000.
pub(crate) const NEVER: Timestamp = Timestamp::constant(221_845_392_000, 0);

/// The run in which a built-in agent acts. It works in that run's one set, and in no other.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub run_id: String,
    pub request_id: Option<String>,
    pub task_id: Option<String>,
    /// Absent until its first write.
    pub change_set_id: Option<String>,
}

impl Assignment {
    pub(super) fn of(run: &Run) -> Self {
        Self {
            run_id: run.id.clone(),
            request_id: run.request_id.clone(),
            task_id: run.task_id.clone(),
            change_set_id: run.change_set_id.clone(),
        }
    }

    pub fn allows(&self, set: &ChangeSet) -> Result<()> {
        let advice = match &self.change_set_id {
            Some(id) if *id == set.id => return Ok(()),
            None if set.number == 0 => return Ok(()),
            Some(id) => format!("Use its own, {id}."),
            None => "Its first write opens that.".to_owned(),
        };
        let message = format!("A run works in one set, and this is another. {advice}");
        refuse(Code::AgentNotChangeSetOwner, message)
    }
}

impl Agent {
    /// Whether the server runs it, with its model.
    pub fn is_built_in(&self) -> bool {
        self.built_in
    }

    /// The same agent as the database has it now. One whose run has ended is refused, so that a
    /// server which has lost a run cannot go on with it.
    pub(crate) async fn afresh(&self, db: &mut Db) -> Result<Arc<Self>> {
        let run_id = self.assignment.as_ref().map(|it| it.run_id.as_str());
        Self::at_work(db, &self.key_hash, run_id).await
    }

    /// The holder of a key, in this run if one is named.
    pub(crate) async fn at_work(
        db: &mut Db,
        key_hash: &str,
        run_id: Option<&str>,
    ) -> Result<Arc<Self>> {
        let mut agent = active_agent(db, key_hash).await?;
        if let Some(id) = run_id {
            let run = Run::load(db, id).await?;
            if run.state != RunState::Running {
                return refuse(Code::RunEnded, "This run has ended.");
            }
            Arc::make_mut(&mut agent).assignment = Some(Assignment::of(&run));
        }
        Ok(agent)
    }
}

impl Actor {
    pub(crate) fn assignment(&self) -> Option<&Assignment> {
        self.agent()?.assignment.as_ref()
    }

    /// The id of the task for which it is being run.
    pub(crate) fn task_id(&self) -> Option<&str> {
        self.assignment()?.task_id.as_deref()
    }
}

pub(crate) fn refuse_downloads(agent: &Agent) -> std::result::Result<(), Fault> {
    if !(agent.built_in && agent.downloads) {
        return Ok(());
    }
    let message = "A built-in agent cannot download, since a URL can carry content out.";
    Err(Fault::of(Code::ArgumentInvalid, message).at("downloads"))
}

//! Calls a built-in agent back to its set, when a person has something to say about it.

use super::{Run, Trigger};
use crate::notices::Notice;
use crate::writer::Writer;
use crate::{ActorKind, Agent, ChangeSet, Result};

impl Writer {
    pub(crate) async fn follow_up_on(&mut self, notice: &Notice, set: &ChangeSet) -> Result<()> {
        match notice {
            Notice::ChangesRequested { .. } => self.follow_up(set, Trigger::SentBack).await,
            Notice::Reply { by, .. } if by.id != set.initiator.id => {
                self.follow_up(set, Trigger::Comment).await
            }
            _ => Ok(()),
        }
    }

    /// The new run has the terms of the set's last, so a task's tools still bind.
    pub(crate) async fn follow_up(&mut self, set: &ChangeSet, trigger: Trigger) -> Result<()> {
        if set.initiator.kind != ActorKind::Agent || !set.state.is_undecided() {
            return Ok(());
        }
        let agent = Agent::with_id(&mut self.tx, &set.initiator.id).await?;
        if !agent.is_some_and(|agent| agent.is_built_in() && agent.is_active()) {
            return Ok(());
        }
        let Some(earlier) = Run::last_in(&mut self.tx, set).await? else {
            return Ok(());
        };
        let run = Run {
            task: earlier.task,
            task_id: earlier.task_id,
            request_id: earlier.request_id,
            tools: earlier.tools,
            limits: earlier.limits,
            lineage: earlier.lineage,
            change_set_id: Some(set.id.clone()),
            ..Run::new(set.initiator.clone(), trigger, self.now)
        };
        self.queue_run(run).await?;
        Ok(())
    }
}

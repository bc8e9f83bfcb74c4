//! Adding, changing, removing and starting tasks.

use fluentcms_core::{Code, Fault};
use fluentcms_store::RunFilter;
use serde_json::json;

use super::{Task, TaskDefinition, TaskEvent};
use crate::actions::find_agent;
use crate::asking::{Run, RunState, Trigger};
use crate::audit::Event;
use crate::error::refuse;
use crate::writer::Writer;
use crate::{ActorRef, Agent, Engine, Person, Result, Role, new_id};

const TASKS_AT_MOST: usize = 100;

impl Engine {
    /// `agent` is the name of a built-in one.
    pub async fn add_task(
        &self,
        by: Option<&Person>,
        agent: &str,
        definition: TaskDefinition,
    ) -> Result<Task> {
        let definition = definition.valid(self.catalogue())?;
        let mut writer = self.writer_as(by, Role::Admin).await?;
        if writer.tx.tasks().await?.len() >= TASKS_AT_MOST {
            let message = format!("A site has {TASKS_AT_MOST} tasks at most. Remove one first.");
            return refuse(Code::LimitExceeded, message);
        }
        let task = Task {
            id: new_id(),
            agent: writer.built_in_agent(agent).await?,
            definition,
            next_run_at: None,
            created_at: writer.now,
        };
        writer.store_task(by, task, "task.added").await
    }

    /// `seen` is the task as the caller read it. If it has changed since, nothing is saved.
    pub async fn edit_task(
        &self,
        by: Option<&Person>,
        seen: &Task,
        agent: &str,
        definition: TaskDefinition,
    ) -> Result<Task> {
        let definition = definition.valid(self.catalogue())?;
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut task = Task::find(&mut writer.tx, &seen.id).await?;
        if task.definition != seen.definition || task.agent != seen.agent {
            let message = "Somebody has changed this task meanwhile. Read it again, then edit it.";
            return refuse(Code::VersionConflict, message);
        }
        if task.agent.name != agent {
            task.agent = writer.built_in_agent(agent).await?;
        }
        task.definition = definition;
        writer.store_task(by, task, "task.edited").await
    }

    /// Stops its runs. Its sets, and the record of its runs, stay.
    pub async fn remove_task(&self, by: Option<&Person>, name: &str) -> Result<Task> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let task = Task::find(&mut writer.tx, name).await?;
        let by = ActorRef::administrator(by);
        writer.stop_runs(task.runs(), &by).await?;
        writer.tx.remove_job(&Task::timer_id(&task.id)).await?;
        writer.tx.remove_task(&task.id).await?;
        let details = json!({"task": task.definition.name});
        writer
            .audit(Event::new("task.removed", by, details))
            .await?;
        writer.commit().await?;
        Ok(task)
    }

    /// Queues a run for a server. If one waits or runs already, gives that.
    pub async fn run_task(&self, by: Option<&Person>, name: &str) -> Result<Run> {
        let mut writer = self.writer_as(by, Role::Reviewer).await?;
        let task = Task::find(&mut writer.tx, name).await?;
        writer.built_in_agent(&task.agent.name).await?;
        for state in [RunState::Running, RunState::Queued] {
            let runs = Run::in_state(&mut writer.tx, task.runs(), state).await?;
            if let Some(run) = runs.into_iter().find(|run| !run.trigger.is_follow_up()) {
                return Ok(run);
            }
        }
        let run = Run::of_task(&task, Trigger::Manual, writer.now);
        let details = json!({"task": task.definition.name, "run": run.id});
        let event = Event::new("run.requested", ActorRef::administrator(by), details);
        writer.audit(event).await?;
        let run = writer.queue_run(run).await?;
        writer.commit().await?;
        Ok(run)
    }
}

impl Task {
    pub(in crate::asking) fn runs(&self) -> RunFilter<'_> {
        RunFilter {
            task_id: Some(&self.id),
            ..RunFilter::default()
        }
    }
}

impl Writer {
    async fn built_in_agent(&mut self, name: &str) -> Result<ActorRef> {
        let agent: Agent = find_agent(&mut self.tx, name).await?;
        let problem = if !agent.is_built_in() {
            "is not built in, so the server cannot run it"
        } else if !agent.is_active() {
            "is revoked"
        } else {
            return Ok(agent.reference());
        };
        let message = format!("`{}` {problem}. Choose another agent.", agent.name);
        Err(Fault::of(Code::ArgumentInvalid, message).at("agent").into())
    }

    async fn store_task(
        mut self,
        by: Option<&Person>,
        mut task: Task,
        event: &'static str,
    ) -> Result<Task> {
        let name = &task.definition.name;
        for other in Task::all(&mut self.tx).await? {
            if other.id != task.id && other.definition.name.to_lowercase() == name.to_lowercase() {
                let message = format!("There is a task `{name}` already. Choose another name.");
                return Err(Fault::of(Code::NameTaken, message).at("name").into());
            }
        }
        self.tx.save_task(task.to_row()?).await?;
        task.next_run_at = self.set_timer(&task).await?;
        if task.awaits(TaskEvent::FactsStale) {
            self.watch_facts().await?;
        }
        let details = json!({"agent": task.agent.name, "task": task.definition});
        let event = Event::new(event, ActorRef::administrator(by), details);
        self.audit(event).await?;
        self.commit().await?;
        Ok(task)
    }
}

//! Beginning a run: what it is for, and in which set it works.

use fluentcms_core::Code;
use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use serde_json::json;

use super::{Run, RunState, Trigger};
use crate::asking::sight::sees_item;
use crate::asking::{Request, RequestStatus, Task};
use crate::audit::Event;
use crate::error::refuse;
use crate::writer::Writer;
use crate::{Actor, Agent, ChangeSet, Model, Result};

const BARRED_ITEMS_NAMED: i64 = 200;

/// All of it is as the run's agent may see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Brief {
    /// As it began.
    pub run: Run,
    /// Its task's.
    pub prompt: Option<String>,
    pub request: Option<Request>,
    /// Items for which its task has a change waiting, or one that was turned down.
    pub barred: Vec<String>,
    /// Its set is only to be talked about.
    pub only_answers: bool,
}

impl Writer {
    /// Absent if there is nothing left to do. Gives the agent and the model with the brief.
    pub(super) async fn begin_run(
        &mut self,
        mut run: Run,
        site_model: &Model,
    ) -> Result<Option<(Brief, Agent, Model)>> {
        let task = match &run.task_id {
            Some(id) => Task::with_id(&mut self.tx, id).await?,
            None => None,
        };
        if let Some(task) = &task {
            run.follow(task);
        }
        let agent = Agent::with_id(&mut self.tx, &run.agent.id).await?;
        let Some(agent) = agent.filter(Agent::is_active) else {
            return refuse(Code::KeyNotAccepted, "Its agent is revoked.");
        };
        let request = self.request_for(&run, &agent).await?;
        let mut only_answers = false;
        if let Some(id) = run.change_set_id.as_ref() {
            let set = ChangeSet::load(&mut self.tx, id).await?;
            // Anybody may comment, so only a reviewer's verdict lets a comment lead to a write.
            let is_asked_to_write = run.trigger == Trigger::SentBack || set.sent_back().is_some();
            only_answers = !(is_asked_to_write && is_its_turn(&set));
            let is_to_mend = run.trigger == Trigger::SentBack && !only_answers;
            if !set.state.is_undecided()
                || !(is_to_mend || self.awaits_answer(&set, &agent).await?)
            {
                return Ok(None);
            }
        } else {
            self.take_up_set(&mut run, request.as_ref()).await?;
        }
        let model = match &run.model {
            Some(name) => site_model.sibling(name),
            None => site_model.clone(),
        };
        run.model = Some(model.name().to_owned());
        run.state = RunState::Running;
        run.started_at = Some(self.now);
        self.tx.save_run(run.to_row()?).await?;
        let details = json!({
            "run": run.id,
            "trigger": run.trigger,
            "task": run.task,
            "request": run.request_id,
            "model": run.model,
        });
        let event = Event::new("run.started", agent.reference(), details);
        self.audit(event.in_set(run.change_set_id.as_deref()))
            .await?;

        let site = self.engine.catch_up(&mut self.tx).await?;
        let is_seen = |item: &ItemId| sees_item(&agent.policy.scopes, &site, item);
        run.items
            .retain(|address| address.parse().is_ok_and(|item| is_seen(&item)));
        let engine = self.engine.clone();
        let barred = engine.barred_items(&mut self.tx, &run, &site, BARRED_ITEMS_NAMED);
        let barred = barred.await?.into_iter().filter(is_seen);
        let brief = Brief {
            prompt: task.map(|task| task.definition.prompt),
            request: request.map(|request| request.shown_to(&agent)),
            barred: barred.map(|item| item.to_string()).collect(),
            only_answers,
            run,
        };
        Ok(Some((brief, agent, model)))
    }

    /// An earlier run may have answered, or the thread may be one that the agent cannot see.
    async fn awaits_answer(&mut self, set: &ChangeSet, agent: &Agent) -> Result<bool> {
        let actor = Actor::Agent(agent.clone().into());
        let engine = self.engine.clone();
        let threads = engine.visible_threads(&mut self.tx, &actor, set).await?;
        Ok(threads.iter().any(|it| it.awaits_answer_from(&agent.id)))
    }

    /// Takes it, unless the run follows up on an answer.
    async fn request_for(&mut self, run: &Run, agent: &Agent) -> Result<Option<Request>> {
        let Some(mut request) = self.request_of(run).await? else {
            return Ok(None);
        };
        let site = self.engine.catch_up(&mut self.tx).await?;
        let is_visible = request.is_visible_to(&mut self.tx, agent, &site).await?;
        if run.trigger.is_follow_up() {
            return Ok(is_visible.then_some(request));
        }
        if !is_visible {
            let message = "The agent may no longer see all that the request is about.";
            return refuse(Code::AgentScopeDenied, message);
        }
        if request.status == RequestStatus::Open {
            self.take_request(&mut request, agent.reference()).await?;
        }
        Ok(Some(request))
    }

    /// Gives the run its asker's draft, or the set that an earlier run left unfinished.
    async fn take_up_set(&mut self, run: &mut Run, request: Option<&Request>) -> Result<()> {
        let earlier = match (request, &run.task_id) {
            (Some(request), _) if request.draft.is_some() => {
                run.change_set_id = request.draft.clone();
                return Ok(());
            }
            (Some(request), _) => request.change_set_id.clone(),
            (None, Some(task_id)) => self.tx.unfinished_set_of_task(task_id).await?,
            (None, None) => None,
        };
        let Some(id) = earlier else {
            return Ok(());
        };
        let set = ChangeSet::load(&mut self.tx, &id).await?;
        // A request has one set, even if that was submitted before its run failed.
        let is_kept = is_its_turn(&set) || (request.is_some() && set.state.is_undecided());
        if is_kept && set.initiator.id == run.agent.id {
            if let Some(last) = Run::last_in(&mut self.tx, &set).await? {
                run.add_lineage(&last.lineage);
            }
            run.change_set_id = Some(id);
        }
        Ok(())
    }
}

/// Whether the set is with its agent, and not with a person.
fn is_its_turn(set: &ChangeSet) -> bool {
    match set.state {
        State::Open => set.reopened_by().is_none(),
        State::ChecksFailed => true,
        _ => false,
    }
}

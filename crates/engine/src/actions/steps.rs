//! The steps that a set's initiator takes.

use fluentcms_core::Code;
use fluentcms_core::scope::Power;
use fluentcms_core::state::{State, Step};
use serde_json::json;

use crate::error::refuse;
use crate::writer::Writer;
use crate::{Actor, ActorRef, ChangeSet, Engine, Result};

const REOPENED: &str = "change_set.reopened";

impl Engine {
    pub async fn submit(&self, actor: &Actor, id: &str) -> Result<ChangeSet> {
        self.take_step(
            actor,
            id,
            Step::Submit,
            State::ChecksRunning,
            "change_set.submitted",
        )
        .await
    }

    pub async fn reopen(&self, actor: &Actor, id: &str) -> Result<ChangeSet> {
        self.take_step(actor, id, Step::Reopen, State::Open, REOPENED)
            .await
    }

    pub async fn withdraw(&self, actor: &Actor, id: &str) -> Result<ChangeSet> {
        self.take_step(
            actor,
            id,
            Step::Withdraw,
            State::Open,
            "change_set.withdrawn",
        )
        .await
    }

    pub async fn discard(&self, actor: &Actor, id: &str) -> Result<ChangeSet> {
        self.take_step(
            actor,
            id,
            Step::Discard,
            State::Discarded,
            "change_set.discarded",
        )
        .await
    }

    async fn take_step(
        &self,
        actor: &Actor,
        id: &str,
        step: Step,
        to: State,
        event: &'static str,
    ) -> Result<ChangeSet> {
        let (mut writer, actor) = self.writer_for(actor).await?;
        actor.scope().allows(Power::Write)?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if matches!(step, Step::Submit | Step::Reopen) {
            set.open_to(&actor)?;
        } else {
            set.owned_by(&actor)?;
        }
        if set.just_took(step, actor.id()) {
            return Ok(set.shown_to(&actor));
        }
        step.allowed_from(set.state)?;
        if let Actor::Person(person) = &actor
            && set.initiator.id != person.id
            && matches!(step, Step::Submit | Step::Reopen)
        {
            let verb = if step == Step::Submit {
                "submit"
            } else {
                "reopen"
            };
            writer.require_all_of(person, &set, verb).await?;
        }
        if step == Step::Submit {
            writer.refuse_pending_import(&set).await?;
        }
        if matches!(step, Step::Submit | Step::Discard) {
            writer.end_help_with(&set, &actor.reference()).await?;
        }
        set.last_step = Some((step, actor.id().to_owned()));
        if to == State::ChecksRunning {
            if set.operation_count == 0 {
                let message = "The set is empty. Write something to it first, or discard it.";
                return refuse(Code::OperationsMissing, message);
            }
            set.submitted_with = actor.agent().map(|agent| agent.key_hash.clone());
            writer.begin_round(&mut set).await?;
            writer
                .start_checks(&mut set, event, actor.reference())
                .await?;
        } else if step == Step::Reopen {
            writer.reopen(&mut set, actor.reference()).await?;
        } else {
            set.enter(to);
            writer
                .save(&set, event, actor.reference(), json!({}))
                .await?;
        }
        writer.commit().await?;
        Ok(set.shown_to(&actor))
    }
}

impl Writer {
    /// It checks neither the set's state nor anybody's right to it.
    pub(crate) async fn reopen(&mut self, set: &mut ChangeSet, by: ActorRef) -> Result<()> {
        self.keep_old_comments(set).await?;
        set.enter(State::Open);
        set.last_step = Some((Step::Reopen, by.id.clone()));
        if set.initiator.id != by.id {
            set.standing.reopened_by = Some(by.clone());
        }
        self.save(set, REOPENED, by, json!({})).await
    }
}

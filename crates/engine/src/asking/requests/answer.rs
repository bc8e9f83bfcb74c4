//! What an agent does with a request: taking it, giving it back, and answering it.

use fluentcms_core::scope::Power;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use super::{Request, RequestStatus, not_found};
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::notices::Notice;
use crate::writer::Writer;
use crate::{Actor, ActorRef, ChangeSet, Engine, Person, Result, Role};

impl Engine {
    /// One agent takes a request, and only that one can answer it or give it back. An answer to an
    /// open request takes it too.
    pub async fn answer_request(
        &self,
        actor: &Actor,
        id: &str,
        status: RequestStatus,
        reply: Option<&str>,
        change_set_id: Option<&str>,
    ) -> Result<Request> {
        let (mut writer, actor) = self.writer_for(actor).await?;
        let Some(agent) = actor.agent() else {
            let message = "Only an agent answers a request. A person can cancel it.";
            return refuse(Code::TransitionNotAllowed, message);
        };
        actor.scope().allows(Power::Write)?;
        let reply = reply.filter(|reply| !reply.trim().is_empty());
        let reply = reply.map(|it| required_text("reply", it, TEXT_LIMIT));
        let reply = reply.transpose()?;
        let site = self.catch_up(&mut writer.tx).await?;
        let mut request = Request::load(&mut writer.tx, id).await?;
        if !request.is_visible_to(&mut writer.tx, agent, &site).await? {
            return Err(not_found(id).into());
        }
        let is_retry = request.status == status
            && (status == RequestStatus::Open || request.is_held_by(&agent.id))
            && (reply.is_none() || reply == request.reply)
            && change_set_id.is_none_or(|id| request.change_set_id.as_deref() == Some(id));
        if is_retry {
            return Ok(request.shown_to(agent));
        }
        check_step(&request, &actor, status)?;
        if request.status == RequestStatus::Open {
            writer.take_request(&mut request, agent.reference()).await?;
        }
        if let Some(id) = change_set_id {
            writer.attach_set(&mut request, &actor, id).await?;
        }
        let says_more =
            status != RequestStatus::Taken || reply.is_some() || change_set_id.is_some();
        request.reply = reply.or(request.reply);
        if !status.is_pending() && request.reply.is_none() && request.change_set_id.is_none() {
            let message = "Add `reply`: what you did, or why you did not.";
            return Err(Fault::of(Code::ArgumentMissing, message).at("reply").into());
        }
        if says_more {
            writer
                .move_request(&mut request, status, agent.reference())
                .await?;
        }
        writer.commit().await?;
        Ok(request.shown_to(agent))
    }
}

fn check_step(request: &Request, actor: &Actor, to: RequestStatus) -> Result<()> {
    request.require_pending()?;
    if let Some(holder) = request.taken_by.as_ref().filter(|by| by.id != actor.id()) {
        let message = format!("{} has taken this request. Leave it to them.", holder.name);
        return refuse(Code::RequestTaken, message);
    }
    let message = match to {
        RequestStatus::Cancelled => "Only a person cancels a request. Decline it, and say why.",
        RequestStatus::Open if actor.assignment().is_some() => {
            "No other agent could take this request. Decline it, and say why."
        }
        _ => return Ok(()),
    };
    Err(Fault::of(Code::ArgumentInvalid, message)
        .at("status")
        .into())
}

impl Request {
    pub(super) fn require_pending(&self) -> Result<()> {
        if self.status.is_pending() {
            return Ok(());
        }
        let message = format!("This request is {} already.", self.status.name());
        refuse(Code::RequestClosed, message)
    }
}

impl Writer {
    pub(in crate::asking) async fn take_request(
        &mut self,
        request: &mut Request,
        agent: ActorRef,
    ) -> Result<()> {
        let asker = self.tx.person(&request.asker.id).await?;
        if asker.is_none_or(|row| row.disabled_at.is_some()) {
            let message = "The person who asked is disabled, so nothing is done in their name.";
            return refuse(Code::RequestClosed, message);
        }
        request.status = RequestStatus::Taken;
        request.taken_by = Some(agent.clone());
        request.reply = None;
        request.changed_at = self.now;
        self.save_request(request, "request.taken", agent).await
    }

    /// For a request that is taken. Its asker is told of an answer that is not their own doing.
    pub(in crate::asking) async fn move_request(
        &mut self,
        request: &mut Request,
        status: RequestStatus,
        by: ActorRef,
    ) -> Result<()> {
        let event = match status {
            RequestStatus::Taken => "request.updated",
            RequestStatus::Open => "request.given_back",
            RequestStatus::Done => "request.done",
            _ => "request.declined",
        };
        request.status = status;
        request.changed_at = self.now;
        if status == RequestStatus::Open {
            request.taken_by = None;
        } else if !status.is_pending() && by.id != request.asker.id {
            request.is_unread = true;
            self.tell_asker(request).await?;
        }
        self.save_request(request, event, by).await
    }

    async fn tell_asker(&mut self, request: &Request) -> Result<()> {
        let asker = Person::with_id(&mut self.tx, &request.asker.id).await?;
        let Some(asker) = asker.filter(|it| it.is(Role::Author)) else {
            return Ok(());
        };
        if !self.engine.mail_is_on(&mut self.tx).await? {
            return Ok(());
        }
        let notice = Notice::Answered {
            request_id: request.id.clone(),
        };
        self.mail_to(&[asker], &notice, None).await
    }

    /// A set that was checked before its asker was known is checked again: they may not approve
    /// it, and it may lie outside their area.
    async fn attach_set(&mut self, request: &mut Request, actor: &Actor, id: &str) -> Result<()> {
        let mut set = ChangeSet::load(&mut self.tx, id).await?;
        request.change_set_id = Some(set.id.clone());
        if request.draft.as_ref() == Some(&set.id) {
            return Ok(());
        }
        set.owned_by(actor)?;
        if !set.state.is_undecided() || !set.serve(request) {
            return Ok(());
        }
        const EVENT: &str = "change_set.asked_for";
        if set.state.is_waiting() || set.state == State::ChecksRunning {
            return self.start_checks(&mut set, EVENT, actor.reference()).await;
        }
        let details = json!({"request": request.id});
        self.save(&set, EVENT, actor.reference(), details).await
    }
}

//! Asking, and asking again.

use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::RequestFilter;
use serde_json::json;

use super::subject::valid_subject;
use super::{Request, RequestStatus, RequestSubject};
use crate::actions::{find_agent, own_draft};
use crate::asking::{Run, Trigger};
use crate::audit::Event;
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::writer::Writer;
use crate::{ActorRef, Agent, ChangeSet, Engine, Person, Result, Role, new_id};

/// For each person.
const OPEN_AT_MOST: i64 = 100;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewRequest {
    pub text: String,
    pub subject: RequestSubject,
    /// The id of the asker's draft, if the agent is to write there.
    pub draft: Option<String>,
    /// An agent's name.
    pub addressee: Option<String>,
}

impl Request {
    pub fn may_be_repeated_by(&self, person: &Person) -> bool {
        matches!(
            self.status,
            RequestStatus::Declined | RequestStatus::Cancelled
        ) && self.asker.id == person.id
    }
}

impl Agent {
    /// An agent with a key answers by a write. Somebody else's assistant is theirs to instruct.
    pub fn may_be_asked_by(&self, person: &Person) -> bool {
        let can_answer = self.built_in || !self.policy.scopes.read_only;
        let is_for_them = self.sponsor().is_none_or(|it| it.id == person.id);
        self.is_active() && can_answer && is_for_them
    }
}

impl Engine {
    /// The same words about the same thing, while they wait, are the same request.
    pub async fn add_request(&self, person: &Person, new: NewRequest) -> Result<Request> {
        let text = required_text("text", &new.text, TEXT_LIMIT)?;
        let mut writer = self.writer_as(Some(person), Role::Author).await?;
        let mut site = self.catch_up(&mut writer.tx).await?;
        let mut sites = vec![site.clone()];
        let mut draft = None;
        if let Some(id) = &new.draft {
            let set = writer.draft_to_help_with(person, id).await?;
            site = self.proposal(&mut writer.tx, &set).await?.after.clone();
            sites.push(site.clone());
            draft = Some(set.id);
        }
        let agent = match &new.addressee {
            Some(name) => Some(find_agent(&mut writer.tx, name).await?),
            None => None,
        };
        let request = Request {
            id: new_id(),
            number: writer.tx.last_request_number().await? + 1,
            status: RequestStatus::Open,
            text,
            asker: person.as_sponsor(),
            subject: valid_subject(new.subject, &sites, &site)?,
            draft,
            addressee: agent.as_ref().map(Agent::reference),
            taken_by: None,
            reply: None,
            change_set_id: None,
            created_at: writer.now,
            changed_at: writer.now,
            is_unread: false,
        };
        if let Some(earlier) = writer.pending_twin_of(&request).await? {
            writer.commit().await?;
            return Ok(earlier);
        }
        writer
            .post_request(person, &request, agent, "request.added")
            .await?;
        writer.commit().await?;
        Ok(request)
    }

    /// Opens a declined or cancelled request again. A built-in agent goes on in the set that it
    /// left.
    pub async fn repeat_request(&self, person: &Person, id: &str) -> Result<Request> {
        let mut writer = self.writer_as(Some(person), Role::Author).await?;
        let mut request = Request::load(&mut writer.tx, id).await?;
        if request.status.is_pending() && request.asker.id == person.id {
            return Ok(request);
        }
        if !request.may_be_repeated_by(person) {
            let message = "Only its asker can repeat a request, once it is declined or cancelled.";
            return refuse(Code::TransitionNotAllowed, message);
        }
        if let Some(id) = &request.draft {
            writer.draft_to_help_with(person, id).await?;
        }
        let agent = match &request.addressee {
            Some(addressee) => Agent::with_id(&mut writer.tx, &addressee.id).await?,
            None => None,
        };
        // A run that has declined it may still be saying its last words.
        writer
            .stop_runs(request.runs(), &person.reference())
            .await?;
        request.status = RequestStatus::Open;
        request.taken_by = None;
        request.reply = None;
        request.is_unread = false;
        request.changed_at = writer.now;
        writer
            .post_request(person, &request, agent, "request.repeated")
            .await?;
        writer.commit().await?;
        Ok(request)
    }
}

impl Writer {
    /// A set of theirs that has failed its checks, or is sent back, is reopened.
    async fn draft_to_help_with(&mut self, person: &Person, id: &str) -> Result<ChangeSet> {
        let mut set = ChangeSet::load(&mut self.tx, id).await?;
        if set.state == State::ChecksFailed && set.initiator.id == person.id {
            self.reopen(&mut set, person.reference()).await?;
        }
        own_draft(self, person, id).await
    }

    async fn pending_twin_of(&mut self, request: &Request) -> Result<Option<Request>> {
        let new = request.to_row()?;
        for status in [RequestStatus::Open, RequestStatus::Taken] {
            let filter = RequestFilter {
                status: Some(status.name()),
                asker_id: Some(&new.asker_id),
                ..RequestFilter::default()
            };
            for row in self.tx.requests(&filter, 0, OPEN_AT_MOST).await? {
                if row.text == new.text
                    && row.subject == new.subject
                    && row.draft_id == new.draft_id
                    && row.addressee_id == new.addressee_id
                {
                    return Ok(Some(Request::from_row(&mut self.tx, row).await?));
                }
            }
        }
        Ok(None)
    }

    /// Stores an open request, with a run if it is for a built-in agent.
    async fn post_request(
        &mut self,
        asker: &Person,
        request: &Request,
        addressee: Option<Agent>,
        event: &'static str,
    ) -> Result<()> {
        let open = RequestFilter {
            status: Some(RequestStatus::Open.name()),
            asker_id: Some(&asker.id),
            ..RequestFilter::default()
        };
        if self.tx.count_requests(&open).await? >= OPEN_AT_MOST {
            let message = format!(
                "You have {OPEN_AT_MOST} requests that no agent has taken. Cancel some, or wait."
            );
            return refuse(Code::LimitExceeded, message);
        }
        if let Some(agent) = &addressee {
            self.check_addressee(asker, request, agent).await?;
        }
        self.save_request(request, event, asker.reference()).await?;
        if let Some(agent) = addressee.filter(Agent::is_built_in) {
            let mut run = Run::new(agent.reference(), Trigger::Request, self.now);
            run.request_id = Some(request.id.clone());
            self.queue_run(run).await?;
        }
        Ok(())
    }

    async fn check_addressee(
        &mut self,
        asker: &Person,
        request: &Request,
        agent: &Agent,
    ) -> Result<()> {
        let site = self.engine.catch_up(&mut self.tx).await?;
        let problem = if !agent.is_active() {
            "is revoked or has expired"
        } else if agent.sponsor().is_some_and(|it| it.id != asker.id) {
            "is somebody else's assistant"
        } else if !agent.may_be_asked_by(asker) {
            "may only read, so it could not answer"
        } else if !request.is_visible_to(&mut self.tx, agent, &site).await? {
            "may not see all that this is about"
        } else {
            return Ok(());
        };
        let message = format!("`{}` {problem}. Ask another agent.", agent.name);
        Err(Fault::of(Code::ArgumentInvalid, message).at("for").into())
    }

    pub(in crate::asking) async fn save_request(
        &mut self,
        request: &Request,
        event: &'static str,
        by: ActorRef,
    ) -> Result<()> {
        self.tx.save_request(request.to_row()?).await?;
        let mut details = json!({"request": request.id});
        if request.status == RequestStatus::Open {
            details["text"] = json!(request.text);
            details["about"] = json!(request.subject.about);
            details["for"] = json!(request.addressee.as_ref().map(|agent| &agent.name));
        }
        let set = request.change_set_id.as_ref().or(request.draft.as_ref());
        let event = Event::new(event, by, details).in_set(set.map(String::as_str));
        self.audit(event).await
    }
}

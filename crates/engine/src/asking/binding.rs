//! Ties a set to the request or the run for which it is written.
//!
//! An asker counts as an author of the set, and their area binds what an agent writes to it.

use fluentcms_core::Code;
use fluentcms_core::scope::Area;
use fluentcms_core::state::State;
use fluentcms_store::{Db, RequestFilter, RequestRow};
use jiff::SignedDuration;

use super::{Request, RequestStatus, Run};
use crate::error::refuse;
use crate::writer::Writer;
use crate::{Actor, ActorKind, Agent, ChangeSet, Declaration, Person, Result, Sponsor};

/// After this long, a request that is still taken no longer claims its agent's new sets.
const CLAIM_LASTS: SignedDuration = SignedDuration::from_hours(24);
const CANCELLED_CLAIM_LASTS: SignedDuration = SignedDuration::from_hours(1);
const HELD_AT_MOST: i64 = 1_000;

impl ChangeSet {
    /// The id of the request for which it was made.
    pub fn request_id(&self) -> Option<&str> {
        self.standing.request_id.as_deref()
    }

    /// Whether it is a person's, and an agent has written to it.
    pub fn is_helped(&self) -> bool {
        self.standing.is_helped
    }

    /// Whether this person can ask an agent to work in it.
    pub fn takes_help_for(&self, person: &Person) -> bool {
        let is_with_them = matches!(self.state, State::Open | State::ChecksFailed);
        self.initiator.id == person.id && is_with_them && self.reverts.is_none()
    }

    pub fn is_asked_for_by(&self, person_id: &str) -> bool {
        self.standing.askers.iter().any(|id| id == person_id)
    }

    /// A connection keeps its own sponsor, whose caps it must not leave. Says whether the asker is
    /// new to the set.
    pub(super) fn serve(&mut self, request: &Request) -> bool {
        let standing = &mut self.standing;
        standing.request_id.get_or_insert(request.id.clone());
        standing.sponsor.get_or_insert(request.asker.clone());
        let is_new = !standing.askers.contains(&request.asker.id);
        if is_new {
            standing.askers.push(request.asker.id.clone());
        }
        is_new
    }

    /// Where an agent may write in it, for the people who asked.
    pub(crate) async fn asked_area(&self, db: &mut Db) -> Result<Area> {
        let mut ids: Vec<&String> = self.standing.askers.iter().collect();
        if self.initiator.kind == ActorKind::Person {
            ids.push(&self.initiator.id);
        }
        let mut area = Area::default();
        for id in ids {
            if let Some(person) = Person::with_id(db, id).await? {
                area = area.shared_with(&person.area);
            }
        }
        Ok(area)
    }

    /// Whether it is a person's draft, and the actor holds their request for help with it.
    pub(crate) async fn has_asked(&self, db: &mut Db, actor: &Actor) -> Result<bool> {
        let is_draft = self.initiator.kind == ActorKind::Person && self.state == State::Open;
        if !is_draft || actor.agent().is_none() {
            return Ok(false);
        }
        let filter = RequestFilter {
            status: Some(RequestStatus::Taken.name()),
            asker_id: Some(&self.initiator.id),
            taker_id: Some(actor.id()),
            draft_id: Some(&self.id),
            ..RequestFilter::default()
        };
        Ok(db.count_requests(&filter).await? > 0)
    }

    /// Notes that an agent has written to a person's draft.
    pub(crate) fn note_helper(&mut self, sponsor: Option<&Sponsor>) {
        self.standing.is_helped = true;
        if let Some(sponsor) = sponsor
            && !self.is_written_by(&sponsor.id)
        {
            self.editors.push(sponsor.id.clone());
        }
    }
}

impl Request {
    fn may_have_a_set_of(&self, agent: &Agent) -> Result<()> {
        if self.status == RequestStatus::Cancelled {
            return refuse(Code::RequestClosed, "This request is cancelled. Leave it.");
        }
        if !self.is_held_by(&agent.id) {
            let message = "This session names a request that you have not taken. Take it first.";
            return refuse(Code::TransitionNotAllowed, message);
        }
        let Some(id) = &self.draft else {
            return Ok(());
        };
        let message = format!("This request is for its asker's draft. Write to the set {id}.");
        refuse(Code::ArgumentInvalid, message)
    }
}

impl Writer {
    /// For a set that an agent is about to open.
    pub(crate) async fn bind_new_set(&mut self, agent: &Agent, set: &mut ChangeSet) -> Result<()> {
        let request = match &agent.assignment {
            Some(assignment) => {
                let run = Run::load(&mut self.tx, &assignment.run_id).await?;
                set.standing.declaration = Declaration {
                    model: run.model,
                    task: run.task,
                };
                match run.request_id {
                    Some(id) => Some(Request::load(&mut self.tx, &id).await?),
                    None => None,
                }
            }
            None => self.request_in_hand(agent, set).await?,
        };
        if let Some(request) = request {
            set.serve(&request);
        }
        Ok(())
    }

    /// The one that the set's session names, or else the one that was taken last. Nothing tells an
    /// assistant of a cancellation, so that does not at once free its work from the asker.
    async fn request_in_hand(&mut self, agent: &Agent, set: &ChangeSet) -> Result<Option<Request>> {
        if let Some(id) = &set.session_id
            && let Some(row) = self.tx.request(id).await?
        {
            let request = Request::from_row(&mut self.tx, row).await?;
            request.may_have_a_set_of(agent)?;
            return Ok(Some(request));
        }
        for (status, lasts) in [
            (RequestStatus::Taken, CLAIM_LASTS),
            (RequestStatus::Cancelled, CANCELLED_CLAIM_LASTS),
        ] {
            let since = (self.now - lasts).as_microsecond();
            let held = self.requests_of(agent, status).await?.into_iter();
            let latest = held.max_by_key(|row| row.changed_at);
            if let Some(row) = latest.filter(|row| row.changed_at > since) {
                return Ok(Some(Request::from_row(&mut self.tx, row).await?));
            }
        }
        Ok(None)
    }

    async fn requests_of(
        &mut self,
        agent: &Agent,
        status: RequestStatus,
    ) -> Result<Vec<RequestRow>> {
        let filter = RequestFilter {
            status: Some(status.name()),
            taker_id: Some(&agent.id),
            ..RequestFilter::default()
        };
        Ok(self.tx.requests(&filter, 0, HELD_AT_MOST).await?)
    }

    /// In the transaction that first stores the set, so that no crash leaves it unaccounted for.
    pub(crate) async fn link_new_set(&mut self, actor: &Actor, set: &ChangeSet) -> Result<()> {
        if let Some(assignment) = actor.assignment() {
            let mut run = Run::load(&mut self.tx, &assignment.run_id).await?;
            run.change_set_id = Some(set.id.clone());
            self.tx.save_run(run.to_row()?).await?;
        }
        if let Some(id) = set.request_id()
            && let Some(mut row) = self.tx.request(id).await?
            && row.status == RequestStatus::Taken.name()
        {
            row.change_set_id = Some(set.id.clone());
            self.tx.save_request(row).await?;
        }
        Ok(())
    }

    /// Whether the actor may write to the set as its owner's helper.
    pub(crate) async fn may_help(&mut self, actor: &Actor, set: &ChangeSet) -> Result<bool> {
        if !set.has_asked(&mut self.tx, actor).await? {
            return Ok(false);
        }
        if let Some(assignment) = actor.assignment() {
            assignment.allows(set)?;
        }
        Ok(true)
    }
}

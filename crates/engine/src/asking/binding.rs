//! Ties a set to the request or the run for which it is written.
//!
//! An asker counts as an author of the set, and their area binds what an agent writes to it.

use fluentcms_core::Code;
use fluentcms_core::scope::Area;
use fluentcms_core::state::State;
use fluentcms_store::{Db, RequestFilter};
use jiff::SignedDuration;

use super::{Request, RequestStatus, Run};
use crate::error::refuse;
use crate::writer::Writer;
use crate::{Actor, Agent, ChangeSet, Declaration, Person, Result, Sponsor};

/// After this long, a request that is still taken no longer claims its agent's new sets.
const CLAIM_LASTS: SignedDuration = SignedDuration::from_hours(24);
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
        if self.initiator.kind == crate::ActorKind::Person {
            ids.push(&self.initiator.id);
        }
        let mut area = Area::default();
        for id in ids {
            if let Some(person) = db.person(id).await?.map(Person::from_row) {
                area = area.shared_with(&person.area);
            }
        }
        Ok(area)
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

    /// The one that the set's session names, or else the one that was taken last.
    async fn request_in_hand(&mut self, agent: &Agent, set: &ChangeSet) -> Result<Option<Request>> {
        let mut held = self.requests_held_by(agent).await?;
        let is_named = |id: &String| set.session_id.as_ref() == Some(id);
        let since = (self.now - CLAIM_LASTS).as_microsecond();
        held.retain(|row| is_named(&row.id) || row.changed_at > since);
        let latest = held
            .into_iter()
            .max_by_key(|row| (is_named(&row.id), row.changed_at));
        match latest {
            Some(row) => Ok(Some(Request::from_row(&mut self.tx, row).await?)),
            None => Ok(None),
        }
    }

    async fn requests_held_by(
        &mut self,
        agent: &Agent,
    ) -> Result<Vec<fluentcms_store::RequestRow>> {
        let filter = RequestFilter {
            status: Some(RequestStatus::Taken.name()),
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

    /// Whether the set is a person's draft, with which they have asked this agent to help.
    pub(crate) async fn may_help(&mut self, actor: &Actor, set: &ChangeSet) -> Result<bool> {
        let Some(agent) = actor.agent().filter(|it| it.id != set.initiator.id) else {
            return Ok(false);
        };
        let held = self.requests_held_by(agent).await?;
        let is_asked = held.iter().any(|request| {
            request.draft_id.as_ref() == Some(&set.id) && request.asker_id == set.initiator.id
        });
        if !is_asked {
            return Ok(false);
        }
        if let Some(assignment) = &agent.assignment {
            assignment.allows(set)?;
        }
        if set.state != State::Open {
            let owner = &set.initiator.name;
            let message = format!("{owner} has moved on with this set: it is no longer a draft.");
            return refuse(Code::ChangeSetNotOpen, message);
        }
        Ok(true)
    }
}

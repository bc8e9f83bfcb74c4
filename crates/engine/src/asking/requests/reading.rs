//! Who reads which requests.

use std::ops::Range;

use fluentcms_core::item::ItemId;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::{Db, RequestFilter};

use super::{Request, RequestStatus};
use crate::asking::sight::{sees_item, sees_place};
use crate::{Actor, Agent, ChangeSet, Engine, Person, Result};

/// How many of its latest are searched, for an agent from which content is hidden.
const SEARCHED_AT_MOST: i64 = 1_000;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RequestQuery {
    pub status: Option<RequestStatus>,
    /// Only those that the reader has asked.
    pub mine: bool,
}

impl Request {
    /// Free text could hold anything, so an agent from which content is hidden reads only what a
    /// person chose to address to it. A built-in agent reads only the request that it is run for.
    pub(in crate::asking) async fn is_visible_to(
        &self,
        db: &mut Db,
        agent: &Agent,
        site: &Snapshot,
    ) -> Result<bool> {
        if let Some(assignment) = &agent.assignment
            && assignment.request_id.as_ref() != Some(&self.id)
        {
            return Ok(false);
        }
        let scope = &agent.policy.scopes;
        match &self.addressee {
            Some(addressee) if addressee.id != agent.id => return Ok(false),
            None => return Ok(!scope.hides_content()),
            Some(_) if !scope.hides_content() => return Ok(true),
            Some(_) => {}
        }
        let subject = &self.subject;
        let names_a_place = subject.path.is_some() || subject.passage.is_some();
        for address in &subject.about {
            let item: ItemId = address.parse()?;
            if !sees_item(scope, site, &item)
                || (names_a_place && !sees_place(scope, site, &item, subject.path.as_deref()))
            {
                return Ok(false);
            }
        }
        // A request about a whole draft is about all that it held then.
        if let Some(id) = &self.draft
            && subject.about.is_empty()
            && self.status == RequestStatus::Open
        {
            for address in db.operation_items(id).await? {
                if !sees_item(scope, site, &address.parse()?) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The requests for help with this draft that have no answer yet.
    pub(super) async fn pending_on(db: &mut Db, set: &ChangeSet) -> Result<Vec<Self>> {
        let filter = RequestFilter {
            draft_id: Some(&set.id),
            ..RequestFilter::default()
        };
        let mut requests = Vec::new();
        for row in db.requests(&filter, 0, SEARCHED_AT_MOST).await? {
            if row.status.parse().is_ok_and(RequestStatus::is_pending) {
                requests.push(Self::from_row(db, row).await?);
            }
        }
        Ok(requests)
    }

    /// A finding may quote a hidden value. The agent's own reads give those that it may see.
    pub(in crate::asking) fn shown_to(mut self, agent: &Agent) -> Self {
        if agent.policy.scopes.hides_content() {
            self.subject.finding = None;
        }
        self
    }
}

impl Engine {
    /// Those in the window, newest first, and the number of all. A person reads every request, and
    /// an agent those that it could take or has taken.
    pub async fn requests(
        &self,
        actor: &Actor,
        query: &RequestQuery,
        window: Range<usize>,
    ) -> Result<(Vec<Request>, usize)> {
        let mut filter = RequestFilter {
            status: query.status.map(RequestStatus::name),
            asker_id: query.mine.then(|| actor.id()),
            ..RequestFilter::default()
        };
        let mut requests = Vec::new();
        if let Some(agent) = actor.agent()
            && (agent.built_in || agent.policy.scopes.hides_content())
        {
            filter.addressee_id = Some(&agent.id);
            let site = self.published().await?;
            let mut db = self.0.store.read().await?;
            for row in db.requests(&filter, 0, SEARCHED_AT_MOST).await? {
                let request = Request::from_row(&mut db, row).await?;
                if request.is_visible_to(&mut db, agent, &site).await? {
                    requests.push(request.shown_to(agent));
                }
            }
            let total = requests.len();
            let shown = requests.into_iter().skip(window.start).take(window.len());
            return Ok((shown.collect(), total));
        }
        filter.open_to = actor.agent().map(|agent| agent.id.as_str());
        let mut db = self.0.store.read().await?;
        let skip = i64::try_from(window.start).unwrap_or(i64::MAX);
        for row in db.requests(&filter, skip, window.len() as i64).await? {
            requests.push(Request::from_row(&mut db, row).await?);
        }
        Ok((requests, db.count_requests(&filter).await? as usize))
    }

    /// It applies no scope, and so is for people alone.
    pub async fn request(&self, _reader: &Person, id: &str) -> Result<Request> {
        Request::load(&mut self.0.store.read().await?, id).await
    }

    /// The requests for help with this draft that have no answer yet.
    pub async fn help_asked_for(&self, _reader: &Person, set: &ChangeSet) -> Result<Vec<Request>> {
        Request::pending_on(&mut self.0.store.read().await?, set).await
    }

    /// Notes that its asker has seen the answer, unless another has come since.
    pub async fn mark_request_read(&self, person: &Person, seen: &Request) -> Result<()> {
        if !seen.is_unread || seen.asker.id != person.id {
            return Ok(());
        }
        let mut writer = self.writer().await?;
        if let Some(mut row) = writer.tx.request(&seen.id).await?
            && row.changed_at == seen.changed_at.as_microsecond()
        {
            row.is_unread = false;
            writer.tx.save_request(row).await?;
        }
        writer.commit().await
    }

    /// How many of the person's requests have an answer that they have not seen.
    pub async fn count_unread_answers(&self, person: &Person) -> Result<usize> {
        let mut db = self.0.store.read().await?;
        Ok(db.count_unread_requests(&person.id).await? as usize)
    }
}

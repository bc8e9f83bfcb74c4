//! Taking a request back.

use fluentcms_store::RunFilter;

use super::{Request, RequestStatus};
use crate::writer::Writer;
use crate::{ActorKind, ActorRef, ChangeSet, Engine, Person, Result, Role};

impl Request {
    pub(super) fn runs(&self) -> RunFilter<'_> {
        RunFilter {
            request_id: Some(&self.id),
            ..RunFilter::default()
        }
    }

    pub fn may_be_cancelled_by(&self, person: &Person) -> bool {
        self.status.is_pending() && (self.asker.id == person.id || person.is(Role::Reviewer))
    }
}

impl Engine {
    /// Stops any run on it. A set that was begun for it stays as it is.
    pub async fn cancel_request(&self, person: &Person, id: &str) -> Result<Request> {
        let mut writer = self.writer().await?;
        let person = writer.person(person, Role::Author).await?;
        let mut request = Request::load(&mut writer.tx, id).await?;
        if request.status == RequestStatus::Cancelled {
            return Ok(request);
        }
        request.require_pending()?;
        if !request.may_be_cancelled_by(&person) {
            person.require(Role::Reviewer)?;
        }
        writer.cancel(&mut request, &person.reference()).await?;
        writer.commit().await?;
        Ok(request)
    }
}

impl Writer {
    async fn cancel(&mut self, request: &mut Request, by: &ActorRef) -> Result<()> {
        request.status = RequestStatus::Cancelled;
        request.is_unread = request.asker.id != by.id;
        request.changed_at = self.now;
        self.save_request(request, "request.cancelled", by.clone())
            .await?;
        self.stop_runs(request.runs(), by).await?;
        Ok(())
    }

    /// Cancels the requests for help with a set that is no longer its asker's draft.
    pub(crate) async fn end_help_with(&mut self, set: &ChangeSet, by: &ActorRef) -> Result<()> {
        if set.initiator.kind != ActorKind::Person {
            return Ok(());
        }
        for mut request in Request::pending_on(&mut self.tx, set).await? {
            let words = "The draft was submitted, dropped or handed over before this was done.";
            request.reply = Some(words.to_owned());
            self.cancel(&mut request, by).await?;
        }
        Ok(())
    }
}

//! An approval counts only while its person may approve.

use fluentcms_core::state::State;
use fluentcms_store::{Db, SetFilter};
use serde_json::json;

use crate::notices::Notice;
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Person, Result, Role, Verdict};

impl Writer {
    /// Strikes out the set's approvals by people who are no longer reviewers, and names them.
    pub(super) async fn lapse_approvals(&mut self, set: &mut ChangeSet) -> Result<Vec<ActorRef>> {
        set.lapse_approvals(&mut self.tx).await
    }
    /// After someone is disabled or demoted, so that no set looks ready that is not.
    pub(super) async fn lapse_approvals_everywhere(&mut self, by: &ActorRef) -> Result<()> {
        let waiting = SetFilter {
            states: vec![State::AwaitingReview.name(), State::Approved.name()],
            ..SetFilter::default()
        };
        for row in self.tx.change_sets(&waiting, i64::MAX, i64::MAX).await? {
            let mut set = ChangeSet::from_row(&row)?;
            self.lapse_schedule(&mut set, by).await?;
            let lapsed = self.lapse_approvals(&mut set).await?;
            if lapsed.is_empty() {
                continue;
            }
            let goes_back = set.state == State::Approved && set.approvals_lacking() > 0;
            let lost_time = set.publish_at.filter(|_| goes_back);
            if goes_back {
                set.enter(State::AwaitingReview);
                set.last_step = None;
                set.standing.sent_by = None;
                self.tell(Notice::ReviewNeeded, &set).await?;
            }
            let details = json!({"approvers": lapsed});
            self.save(&set, "change_set.approval_lapsed", by.clone(), details)
                .await?;
            if let Some(at) = lost_time {
                let cause = "An approver has been disabled or demoted.";
                self.miss_schedule(&mut set, at, cause, by.clone()).await?;
            }
        }
        Ok(())
    }
}

impl ChangeSet {
    pub(crate) async fn lapse_approvals(&mut self, db: &mut Db) -> Result<Vec<ActorRef>> {
        let people = db.people().await?.into_iter().map(Person::from_row);
        let reviewers: Vec<Person> = people.filter(|person| person.is(Role::Reviewer)).collect();
        let mut lapsed = Vec::new();
        for decision in &mut self.decisions {
            let stands = decision.decision == Verdict::Approved
                && decision.edits == self.edits
                && !decision.lapsed;
            if stands && reviewers.iter().all(|person| person.id != decision.by.id) {
                decision.lapsed = true;
                lapsed.push(decision.by.clone());
            }
        }
        Ok(lapsed)
    }
}

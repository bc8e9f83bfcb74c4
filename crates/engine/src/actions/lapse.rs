//! An approval counts only while, and where, its person may approve.

use fluentcms_core::state::State;
use fluentcms_store::{Db, SetFilter};
use serde_json::json;

use crate::notices::Notice;
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Person, Result, Role, Verdict};

/// The approvals that have stopped counting, for all of a set or for part of it.
#[derive(Default)]
pub(crate) struct Lapses {
    approvers: Vec<ActorRef>,
    has_lost_role: bool,
}

impl Lapses {
    /// The start of a sentence. Absent if there are none.
    pub fn cause(&self) -> Option<&'static str> {
        if self.has_lost_role {
            return Some("An approver has been disabled or demoted");
        }
        (!self.approvers.is_empty()).then_some("An approver's area has been narrowed")
    }
}

impl Writer {
    /// Strikes out the set's approvals as far as their people could no longer give them.
    pub(super) async fn lapse_approvals(&mut self, set: &mut ChangeSet) -> Result<Lapses> {
        set.lapse_approvals(&mut self.tx).await
    }

    /// After someone is disabled, demoted or given another area, so that no set looks ready that
    /// is not.
    pub(super) async fn lapse_approvals_everywhere(&mut self, by: &ActorRef) -> Result<()> {
        let waiting = SetFilter {
            states: vec![State::AwaitingReview.name(), State::Approved.name()],
            ..SetFilter::default()
        };
        for row in self.tx.change_sets(&waiting, i64::MAX, i64::MAX).await? {
            let mut set = ChangeSet::from_row(&row)?;
            // A set that was checked before there were areas does not know what it changes.
            if set.standing.plots.is_none() {
                set.standing.plots = Some(self.engine.present_plots(&mut self.tx, &set).await?);
            }
            self.lapse_schedule(&mut set, by).await?;
            let lapsed = self.lapse_approvals(&mut set).await?;
            let Some(cause) = lapsed.cause() else {
                continue;
            };
            let goes_back = set.state == State::Approved && set.approvals_lacking() > 0;
            let lost_time = set.publish_at.filter(|_| goes_back);
            if goes_back {
                set.enter(State::AwaitingReview);
                set.last_step = None;
                set.standing.sent_by = None;
                self.tell(Notice::ReviewNeeded, &set).await?;
            }
            let details = json!({"approvers": lapsed.approvers});
            self.save(&set, "change_set.approval_lapsed", by.clone(), details)
                .await?;
            if let Some(at) = lost_time {
                let cause = format!("{cause}.");
                self.miss_schedule(&mut set, at, &cause, by.clone()).await?;
            }
        }
        Ok(())
    }
}

impl ChangeSet {
    pub(crate) async fn lapse_approvals(&mut self, db: &mut Db) -> Result<Lapses> {
        let people = db.people().await?.into_iter().map(Person::from_row);
        let reviewers: Vec<Person> = people.filter(|person| person.is(Role::Reviewer)).collect();
        let plots = self.plots().clone();
        let mut lapses = Lapses::default();
        for decision in &mut self.decisions {
            let stands = decision.decision == Verdict::Approved
                && decision.edits == self.edits
                && !decision.lapsed;
            if !stands {
                continue;
            }
            match reviewers.iter().find(|person| person.id == decision.by.id) {
                Some(person) => {
                    let left = decision.area.shared_with(&person.area);
                    if left.lacks(&plots) == decision.area.lacks(&plots) {
                        continue;
                    }
                    decision.lapsed = !left.holds_any(&plots);
                    decision.area = left;
                }
                None => {
                    decision.lapsed = true;
                    lapses.has_lost_role = true;
                }
            }
            if !lapses.approvers.contains(&decision.by) {
                lapses.approvers.push(decision.by.clone());
            }
        }
        Ok(lapses)
    }
}

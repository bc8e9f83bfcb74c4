//! Ending a campaign: a revert that the server makes, on the approvals that the campaign had.

use std::sync::Arc;

use fluentcms_core::fault::clip;
use fluentcms_core::state::State;
use jiff::Timestamp;
use serde_json::json;

use super::draft::Draft;
use crate::examine::Examined;
use crate::inverse::Later;
use crate::notices::{Notice, cause_to_tell};
use crate::writer::Writer;
use crate::{Actor, ActorRef, ChangeSet, Engine, Person, Result, Role};

/// How many of the later changes that stay are named in the audit log.
const KEPT_NAMED: usize = 50;

impl ChangeSet {
    /// The set that ends this one, with no operations yet.
    pub(crate) fn ending(&self, now: Timestamp) -> Result<Self> {
        let rationale = format!("The end of: {}", clip(&self.rationale, 1_000));
        let mut ending = Self::new(ActorRef::campaign(), &rationale, None, now)?;
        ending.reverts = Some(self.id.clone());
        ending.is_ending = true;
        ending.take_authors(self);
        Ok(ending)
    }

    /// Whoever could not approve the campaign cannot approve its end.
    fn take_authors(&mut self, campaign: &Self) {
        self.editors = campaign.editors.clone();
        self.editors.push(campaign.initiator.id.clone());
        if let Some(sponsor) = campaign.sponsor() {
            self.editors.push(sponsor.id.clone());
        }
        self.editors.extend(campaign.standing.askers.clone());
        self.reviewer_stepped_in = false;
    }

    /// Counts the campaign's approvals for the diff that this set has now.
    pub(crate) fn carry_approvals(&mut self, campaign: &Self) {
        for approval in campaign.approvals() {
            let mut carried = approval.clone();
            carried.digest = self.digest.clone();
            carried.edits = self.edits;
            self.decisions.push(carried);
        }
    }
}

impl Engine {
    /// `person` gave the campaign its end. The writer comes back for its commit.
    pub(super) async fn end_campaign(
        &self,
        writer: Writer,
        mut campaign: ChangeSet,
        person: Person,
    ) -> Result<Writer> {
        campaign.until = None;
        let ending = campaign.ending(writer.now)?;
        let mut draft = Draft::new(writer, Actor::Person(Arc::new(person.clone())), ending).await?;
        draft.by = ActorRef::campaign();
        let conflicts = draft.stage_inverse(&campaign, Later::EndCampaign).await?;
        let kept: Vec<&str> = conflicts
            .iter()
            .take(KEPT_NAMED)
            .map(|kept| kept.message.as_str())
            .collect();
        campaign.ended_after = Some(draft.site.revision);
        if draft.changes_nothing() {
            let details =
                json!({"message": "Later sets have replaced all that it changed.", "kept": kept});
            draft
                .writer
                .save(&campaign, "change_set.ended", ActorRef::campaign(), details)
                .await?;
            return Ok(draft.writer);
        }

        let (mut writer, committed) = draft.write().await?;
        let mut ending = committed.set;
        ending.take_authors(&campaign);
        let details = json!({"reverts": campaign.id});
        writer
            .submit_at_once(&mut ending, ActorRef::campaign(), details)
            .await?;
        let examined = self.examine(&mut writer.tx, &ending).await?;
        writer.conclude_checks(&mut ending, &examined).await?;
        if !examined.report.blocks() {
            writer.approve_as_campaign(&mut ending, &campaign).await?;
        }

        campaign.undone_by = Some(ending.id.clone());
        if let Some(cause) = obstacle(&ending, &examined, &person) {
            let details = json!({"by_change_set": ending.id, "message": cause, "kept": kept});
            writer
                .save(
                    &campaign,
                    "change_set.end_waiting",
                    ActorRef::campaign(),
                    details,
                )
                .await?;
            let cause = cause_to_tell(&cause, &ending).to_owned();
            writer.tell(Notice::Missed { cause }, &ending).await?;
        } else {
            let details = json!({"by_change_set": ending.id, "kept": kept});
            writer
                .save(&campaign, "change_set.ended", ActorRef::campaign(), details)
                .await?;
            writer
                .make_live(&mut ending, examined, ActorRef::campaign())
                .await?;
        }
        Ok(writer)
    }
}

impl Writer {
    async fn approve_as_campaign(
        &mut self,
        ending: &mut ChangeSet,
        campaign: &ChangeSet,
    ) -> Result<()> {
        ending.carry_approvals(campaign);
        self.lapse_approvals(ending).await?;
        if ending.approvals_lacking() == 0 {
            ending.enter(State::Approved);
        }
        let approvers: Vec<ActorRef> = ending
            .approvals()
            .iter()
            .map(|approval| approval.by.clone())
            .collect();
        let details = json!({"from_change_set": campaign.id, "approvers": approvers, "digest": ending.digest});
        self.save(
            ending,
            "change_set.approvals_carried",
            ActorRef::campaign(),
            details,
        )
        .await
    }
}

/// Why the end must wait in the queue, if it must.
fn obstacle(ending: &ChangeSet, examined: &Examined, person: &Person) -> Option<String> {
    if let Some(fault) = examined.report.blocking_faults().into_iter().next() {
        return Some(fault.message);
    }
    if ending.approvals_lacking() > 0 {
        return Some(
            "Undoing it needs more approvals than the campaign's that still count.".to_owned(),
        );
    }
    if examined.publisher() == Role::Admin && !person.is(Role::Admin) {
        return Some("Undoing it changes routing rules, so an admin must publish that.".to_owned());
    }
    if !person.area.holds_all(examined.proposal.plots()) {
        return Some("Undoing it reaches outside the area of whoever gave it its end.".to_owned());
    }
    None
}

impl ActorRef {
    /// The server, as it ends a campaign.
    pub(crate) fn campaign() -> Self {
        Self::system("campaign")
    }
}

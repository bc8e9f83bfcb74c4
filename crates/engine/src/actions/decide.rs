//! A person's verdict on a set.

use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use serde_json::json;

use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::stored::KeptReport;
use crate::writer::Writer;
use crate::{ChangeSet, Decision, Engine, Person, Result, Role, Verdict};

impl Engine {
    /// Approves the set's diff as it is now. With `seen`, only if that is the digest of the diff the person read.
    pub async fn approve(
        &self,
        person: &Person,
        id: &str,
        seen: Option<&str>,
    ) -> Result<ChangeSet> {
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        let is_repeat = set.state == State::Approved && set.just_took(Step::Approve, &person.id);
        if !is_repeat {
            Step::Approve.allowed_from(set.state)?;
        }
        let examined = self.examine_for_approval(&mut writer.tx, &set).await?;
        if seen.is_some_and(|seen| seen.trim() != examined.proposal.digest()) {
            let message = "The set's diff does not have that digest: it has changed since you read it, or the digest is \
                           mistyped. Read it again, then decide.";
            return refuse(Code::DigestMismatch, message);
        }
        (set.digest, set.routing) = (
            Some(examined.proposal.digest().to_owned()),
            examined.report.routing,
        );
        if set
            .routing
            .as_ref()
            .is_some_and(|routing| routing.not_by_author)
            && set.is_by(&person.id)
        {
            return refuse(
                Code::ApprovalByAuthor,
                "You wrote part of this set, and its routing asks for someone else to approve it.",
            );
        }
        if is_repeat {
            return Ok(set);
        }
        writer.lapse_approvals(&mut set).await?;
        writer.add_approval(&mut set, person).await?;
        writer.commit().await?;
        Ok(set)
    }

    /// Sends the set back. Its initiator reads the reason, and any comments on items, among its findings.
    pub async fn request_changes(
        &self,
        person: &Person,
        id: &str,
        reason: &str,
        comments: &[(ItemId, String)],
    ) -> Result<ChangeSet> {
        let comment = |(item, text): &(ItemId, String)| {
            let message = format!(
                "{} comments: {}",
                person.name,
                required_text("comment", text, TEXT_LIMIT)?
            );
            Ok(Finding::blocking(
                item,
                Fault::of(Code::ChangesRequested, message),
            ))
        };
        let comments = comments.iter().map(comment).collect::<Result<Vec<_>>>()?;
        let reason = required_text("reason", reason, TEXT_LIMIT)?;
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if repeats(&set, Step::RequestChanges, person, &reason) {
            return Ok(set);
        }
        Step::RequestChanges.allowed_from(set.state)?;
        let mut kept = KeptReport::load(&mut writer.tx, &set.id).await?;
        let report = &mut kept.report;
        let request = Fault::of(
            Code::ChangesRequested,
            format!("{} asks for changes: {reason}", person.name),
        );
        report.findings.splice(
            0..0,
            std::iter::once(Finding::about_set(request)).chain(comments),
        );
        report.routing.iter_mut().for_each(|routing| {
            routing.require_review("A reviewer found a fault, so it is reviewed in full.")
        });
        writer.keep_report(&mut set, kept).await?;
        set.enter(State::ChecksFailed);
        set.reviewer_stepped_in = true;
        writer
            .decide(&mut set, person, Verdict::ChangesRequested, Some(reason))
            .await?;
        writer.commit().await?;
        Ok(set)
    }

    pub async fn reject(&self, person: &Person, id: &str, reason: &str) -> Result<ChangeSet> {
        let reason = required_text("reason", reason, TEXT_LIMIT)?;
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if repeats(&set, Step::Reject, person, &reason) {
            return Ok(set);
        }
        Step::Reject.allowed_from(set.state)?;
        set.enter(State::Rejected);
        writer
            .decide(&mut set, person, Verdict::Rejected, Some(reason))
            .await?;
        writer.commit().await?;
        Ok(set)
    }
}

fn repeats(set: &ChangeSet, step: Step, person: &Person, reason: &str) -> bool {
    set.just_took(step, &person.id)
        && set
            .decisions
            .last()
            .is_some_and(|last| last.reason.as_deref() == Some(reason))
}

impl Writer {
    /// Counts the person's approval, once. The set is approved when it has as many as its routing asks for.
    pub(super) async fn add_approval(
        &mut self,
        set: &mut ChangeSet,
        person: &Person,
    ) -> Result<()> {
        let is_new = set
            .approvals()
            .iter()
            .all(|approval| approval.by.id != person.id);
        if set.approvals_lacking() <= usize::from(is_new) {
            set.enter(State::Approved);
        }
        if is_new {
            return self.decide(set, person, Verdict::Approved, None).await;
        }
        if set.state == State::Approved {
            self.save(
                set,
                "change_set.approved",
                person.reference(),
                json!({"digest": set.digest}),
            )
            .await?;
        }
        Ok(())
    }

    async fn decide(
        &mut self,
        set: &mut ChangeSet,
        person: &Person,
        decision: Verdict,
        reason: Option<String>,
    ) -> Result<()> {
        let (step, event) = match decision {
            Verdict::Approved => (Step::Approve, "change_set.approved"),
            Verdict::ChangesRequested => (Step::RequestChanges, "change_set.changes_requested"),
            Verdict::Rejected => (Step::Reject, "change_set.rejected"),
        };
        let details = json!({"reason": reason, "digest": set.digest});
        let (by, digest) = (person.reference(), set.digest.clone());
        let sample_percent = set
            .routing
            .as_ref()
            .and_then(|routing| routing.sample_percent);
        set.decisions.push(Decision {
            by,
            decision,
            reason,
            at: self.now,
            digest,
            sample_percent,
            edits: set.edits,
            lapsed: false,
        });
        set.last_step = Some((step, person.id.clone()));
        self.save(set, event, person.reference(), details).await
    }
}

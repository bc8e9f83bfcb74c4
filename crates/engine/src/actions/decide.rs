//! A person's verdict on a set.

use fluentcms_core::Fault;
use fluentcms_core::finding::Finding;
use fluentcms_core::state::{State, Step};
use serde_json::json;

use super::Report;
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::writer::Writer;
use crate::{ChangeSet, Decision, Engine, Person, Result, Verdict};

impl Engine {
    /// Approves the set's diff as it is now. With `seen`, only if that is the digest of the diff the person read.
    pub async fn approve(&self, person: &Person, id: &str, seen: Option<&str>) -> Result<ChangeSet> {
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        let is_repeat = set.state == State::Approved && set.just_took(Step::Approve, &person.id);
        if !is_repeat {
            Step::Approve.allowed_from(set.state)?;
        }
        let digest = self.proposal(&mut writer.tx, &set).await?.digest().to_owned();
        if seen.is_some_and(|seen| seen.trim() != digest) {
            return refuse(
                "digest_mismatch",
                "The set's diff does not have that digest: it has changed since you read it, or the digest is mistyped. Read it again, then decide.",
            );
        }
        if is_repeat {
            return Ok(set);
        }
        set.digest = Some(digest);
        set.enter(State::Approved);
        writer.decide(&mut set, person, Verdict::Approved, None).await?;
        writer.commit().await?;
        Ok(set)
    }

    /// Sends the set back. Its initiator reads the reason among its findings.
    pub async fn request_changes(&self, person: &Person, id: &str, reason: &str) -> Result<ChangeSet> {
        let reason = required_text("reason", reason, TEXT_LIMIT)?;
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if repeats(&set, Step::RequestChanges, person, &reason) {
            return Ok(set);
        }
        Step::RequestChanges.allowed_from(set.state)?;
        let mut report = Report::stored(&mut writer.tx, &set.id).await?;
        let request = Fault::new("changes_requested", format!("{} asks for changes: {reason}", person.name));
        report.findings.insert(0, Finding::about_set(request));
        writer.tx.save_check_report(&set.id, serde_json::to_string(&report)?).await?;
        set.enter(State::ChecksFailed);
        writer.decide(&mut set, person, Verdict::ChangesRequested, Some(reason)).await?;
        writer.commit().await?;
        Ok(set)
    }

    pub async fn reject(&self, person: &Person, id: &str, reason: &str) -> Result<ChangeSet> {
        let reason = required_text("reason", reason, TEXT_LIMIT)?;
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if repeats(&set, Step::Reject, person, &reason) {
            return Ok(set);
        }
        Step::Reject.allowed_from(set.state)?;
        set.enter(State::Rejected);
        writer.decide(&mut set, person, Verdict::Rejected, Some(reason)).await?;
        writer.commit().await?;
        Ok(set)
    }
}

fn repeats(set: &ChangeSet, step: Step, person: &Person, reason: &str) -> bool {
    set.just_took(step, &person.id) && set.decisions.last().is_some_and(|last| last.reason.as_deref() == Some(reason))
}

impl Writer {
    pub(super) async fn decide(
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
        set.decisions.push(Decision { by, decision, reason, at: self.now, digest, edits: set.edits });
        set.last_step = Some((step, person.id.clone()));
        self.save(set, event, person.reference(), details).await
    }
}

//! A person's verdict on a set.

use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::scope::Area;
use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use serde_json::json;

use crate::change_set::TEXT_LIMIT;
use crate::conversation::Subjects;
use crate::error::{refuse, required_text};
use crate::notices::Notice;
use crate::stored::KeptReport;
use crate::writer::Writer;
use crate::{Actor, ChangeSet, Decision, Engine, NewComment, Person, Result, Role, Verdict};

impl Engine {
    /// Approves the set's diff as it is now. With `seen`, only if that is the digest of the diff
    /// the person read.
    pub async fn approve(
        &self,
        person: &Person,
        id: &str,
        seen: Option<&str>,
    ) -> Result<ChangeSet> {
        self.prepare_decision(person, id).await;
        let mut writer = self.writer().await?;
        let person = &writer.person(person, Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if set.state != State::Approved {
            Step::Approve.allowed_from(set.state)?;
        }
        let examined = self.examine_for_approval(&mut writer.tx, &set).await?;
        let percent_shown = set.percent_to_read();
        set.digest = Some(examined.proposal.digest().to_owned());
        set.note_terms(&examined);
        set.routing = examined.report.routing;
        person.require_some_of(set.plots(), "approve")?;
        // An approved set takes another approval only if those that it has have stopped being enough.
        let adds_nothing = set.state == State::Approved
            && (set.approvals_lacking() == 0 || set.has_all_approval_of(person));
        if adds_nothing && !set.just_took(Step::Approve, &person.id) {
            Step::Approve.allowed_from(set.state)?;
        }
        if seen.is_some_and(|seen| seen.trim() != examined.proposal.digest()) {
            let message = "The set's diff does not have that digest: it has changed since you \
                           read it, or the digest is mistyped. Read it again, then decide.";
            return refuse(Code::DigestMismatch, message);
        }
        if set.bars_as_author(person) {
            let deed = if set.is_asked_for_by(&person.id) {
                "You asked for"
            } else if set.is_sponsored_by(&person.id) {
                "Your assistant wrote part of"
            } else {
                "You wrote part of"
            };
            let message =
                format!("{deed} this set, and its routing asks for someone else to approve it.");
            return refuse(Code::ApprovalByAuthor, message);
        }
        if adds_nothing {
            return Ok(set);
        }
        if set.percent_to_read() > percent_shown {
            // From now on the set is shown with its present routing.
            writer.tx.save_change_set(set.to_row()?).await?;
            writer.commit().await?;
            let message = "The set's routing has changed, and asks for more than the sample that \
                           you were shown. Read it again, then decide.";
            return refuse(Code::DigestMismatch, message);
        }
        writer.lapse_approvals(&mut set).await?;
        writer.add_approval(&mut set, person).await?;
        if set.state == State::Approved && !set.may_be_published_by(person) {
            writer.tell(Notice::PublishNeeded, &set).await?;
        }
        writer.commit().await?;
        Ok(set)
    }

    /// Sends the set back. Its initiator reads the reason, and the threads that are open, among
    /// its findings. Each of `comments` starts one.
    pub async fn request_changes(
        &self,
        person: &Person,
        id: &str,
        reason: &str,
        comments: &[(ItemId, String)],
    ) -> Result<ChangeSet> {
        let reason = required_text("reason", reason, TEXT_LIMIT)?;
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if repeats(&set, Step::RequestChanges, person, &reason) {
            return Ok(set);
        }
        Step::RequestChanges.allowed_from(set.state)?;
        writer.require_some_of(person, &set, "review").await?;
        let actor = Actor::Person(person.clone().into());
        for (item, text) in comments {
            let mut comment = NewComment::new(&required_text("comment", text, TEXT_LIMIT)?);
            comment.item = Some(item.clone());
            writer
                .add_comment(&actor, set.clone(), comment, Subjects::Any)
                .await?;
        }
        let kept = KeptReport::load(&mut writer.tx, &set.id).await?;
        writer.send_back(&mut set, kept, person, reason).await?;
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
        writer.require_all_of(person, &set, "reject").await?;
        writer.end_help_with(&set, &person.reference()).await?;
        set.enter(State::Rejected);
        writer
            .decide(&mut set, person, Verdict::Rejected, Some(reason.clone()))
            .await?;
        let by = person.reference().into();
        writer.tell(Notice::Rejected { by, reason }, &set).await?;
        writer.commit().await?;
        Ok(set)
    }
}

fn repeats(set: &ChangeSet, step: Step, person: &Person, reason: &str) -> bool {
    let last_reason = set.decisions.last().and_then(|last| last.reason.as_deref());
    set.just_took(step, &person.id) && last_reason == Some(reason)
}

impl Writer {
    pub(super) async fn send_back(
        &mut self,
        set: &mut ChangeSet,
        mut kept: KeptReport,
        person: &Person,
        reason: String,
    ) -> Result<()> {
        let message = format!("{} asks for changes: {reason}", person.name);
        let request = Finding::about_set(Fault::of(Code::ChangesRequested, message));
        kept.report.findings.insert(0, request);
        if let Some(routing) = &mut kept.report.routing {
            routing.require_review("A reviewer found a fault, so it is reviewed in full.");
        }
        self.keep_report(set, kept).await?;
        set.enter(State::ChecksFailed);
        set.reviewer_stepped_in = true;
        set.standing.missed = None;
        self.decide(set, person, Verdict::ChangesRequested, Some(reason.clone()))
            .await?;
        let by = person.reference().into();
        self.tell(Notice::ChangesRequested { by, reason }, set)
            .await
    }

    /// Counts the person's approval, once. The set is approved when each part of it has as many as
    /// its routing asks for.
    pub(super) async fn add_approval(
        &mut self,
        set: &mut ChangeSet,
        person: &Person,
    ) -> Result<()> {
        let is_new = !set.has_all_approval_of(person);
        let state = if set.approvals_lacking_after(person) == 0 {
            State::Approved
        } else {
            State::AwaitingReview
        };
        // A set that stays approved keeps its schedule.
        if set.state != state {
            set.enter(state);
        }
        if is_new {
            return self.decide(set, person, Verdict::Approved, None).await;
        }
        if set.state == State::Approved {
            let details = json!({"digest": set.digest});
            self.save(set, "change_set.approved", person.reference(), details)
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
        let mut details = json!({"reason": reason, "digest": set.digest});
        let mut area = Area::default();
        if decision == Verdict::Approved && !person.area.is_everywhere() {
            area = person.area.clone();
            details["area"] = json!(area);
        }
        let sample_percent = set
            .routing
            .as_ref()
            .and_then(|routing| routing.sample_percent);
        set.decisions.push(Decision {
            by: person.reference(),
            decision,
            reason,
            at: self.now,
            digest: set.digest.clone(),
            sample_percent,
            edits: set.edits,
            lapsed: false,
            area,
        });
        set.last_step = Some((step, person.id.clone()));
        self.note_look(person, set).await?;
        self.save(set, event, person.reference(), details).await
    }
}

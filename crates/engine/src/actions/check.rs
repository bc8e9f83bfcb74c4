//! Running a submitted set's checks, and acting on its routing.

use fluentcms_core::finding::Finding;
use fluentcms_core::rules::Then;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::JobRow;
use serde_json::json;

use crate::examine::Examined;
use crate::webhooks::{CHECKS_FAILED, REVIEW_NEEDED};
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Engine, Report, Result, jobs};

impl Engine {
    pub(crate) async fn run_checks(&self, job: JobRow) -> Result<()> {
        let mut examined = self.examine_without_lock(&job).await?;
        if let Some((
            set,
            Examined {
                questions, report, ..
            },
        )) = &examined
            && !questions.is_empty()
            && !report.blocks()
        {
            self.ask_model(&set.initiator, Some(&set.id), questions)
                .await?;
            examined = self.examine_without_lock(&job).await?;
        }
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &job.change_set_id).await?;
        if let Some((_, mut examined)) = examined.filter(|_| is_awaited(&set, &job)) {
            // What goes live is judged under the lock; the rest only if the site has moved meanwhile.
            let has_moved = writer.tx.revision().await? != examined.proposal.before.revision;
            if has_moved || examined.routing().then == Then::AutoPublish {
                examined = self.examine(&mut writer.tx, &set).await?;
            }
            set.digest = Some(examined.proposal.digest().to_owned());
            writer.conclude_checks(&mut set, &examined.report).await?;
            if !examined.report.blocks() && examined.routing().then == Then::AutoPublish {
                writer
                    .make_live(&mut set, examined, ActorRef::system("routing"))
                    .await?;
            }
        }
        writer.finish(job).await?;
        writer.commit().await
    }

    async fn examine_without_lock(&self, job: &JobRow) -> Result<Option<(ChangeSet, Examined)>> {
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, &job.change_set_id).await?;
        if !is_awaited(&set, job) {
            return Ok(None);
        }
        let examined = self.examine(&mut db, &set).await?;
        Ok(Some((set, examined)))
    }

    pub(crate) async fn abandon_checks(&self, job: JobRow) -> Result<()> {
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &job.change_set_id).await?;
        if is_awaited(&set, &job) {
            let message = "The checks stopped three times before they finished; the server's log has the cause. Reopen \
                           the set and submit it again.";
            let findings = vec![Finding::about_set(Fault::of(Code::ChecksCrashed, message))];
            writer
                .conclude_checks(
                    &mut set,
                    &Report {
                        findings,
                        ..Report::default()
                    },
                )
                .await?;
        }
        writer.finish(job).await?;
        writer.commit().await
    }
}

fn is_awaited(set: &ChangeSet, job: &JobRow) -> bool {
    set.state == State::ChecksRunning && set.edits == job.edits
}

impl Writer {
    pub(crate) async fn start_checks(
        &mut self,
        set: &mut ChangeSet,
        event: &'static str,
        actor: ActorRef,
    ) -> Result<()> {
        set.enter(State::ChecksRunning);
        self.enqueue(jobs::CHECKS, set, String::new()).await?;
        self.save(
            set,
            event,
            actor,
            json!({"operations": set.operation_count}),
        )
        .await
    }

    pub(crate) async fn conclude_checks(
        &mut self,
        set: &mut ChangeSet,
        report: &Report,
    ) -> Result<()> {
        let (state, event, notice) = match report.blocks() {
            true => (
                State::ChecksFailed,
                "change_set.checks_failed",
                CHECKS_FAILED,
            ),
            false => (
                State::AwaitingReview,
                "change_set.checks_passed",
                REVIEW_NEEDED,
            ),
        };
        set.enter(state);
        self.keep_report(set, report).await?;
        self.checked = Some((notice, set.clone()));
        let details = json!({"findings": report.findings.len(), "digest": set.digest, "routing": report.routing, "risk": report.risk});
        self.save(set, event, ActorRef::system("checks"), details)
            .await
    }

    pub(super) async fn keep_report(&mut self, set: &mut ChangeSet, report: &Report) -> Result<()> {
        (set.routing, set.risk) = (report.routing.clone(), report.risk.clone());
        Ok(self
            .tx
            .save_check_report(&set.id, serde_json::to_string(report)?)
            .await?)
    }
}

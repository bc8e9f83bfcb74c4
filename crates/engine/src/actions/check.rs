//! Running a submitted set's checks.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::finding::Finding;
use fluentcms_core::proposal::Proposal;
use fluentcms_core::state::State;
use fluentcms_store::{Db, JobRow};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Engine, Result, compute, jobs};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn blocks(&self) -> bool {
        self.findings.iter().any(Finding::blocks)
    }

    pub(crate) fn blocking_faults(&self) -> Vec<Fault> {
        self.findings.iter().filter(|finding| finding.blocks()).map(Finding::to_fault).collect()
    }

    pub(crate) async fn stored(db: &mut Db, change_set_id: &str) -> Result<Self> {
        Ok(db.check_report(change_set_id).await?.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }
}

impl Engine {
    /// Checks the set against the site as it is now, and changes nothing.
    pub(crate) async fn examine(&self, db: &mut Db, set: &ChangeSet) -> Result<(Arc<Proposal>, Report)> {
        let proposal = self.proposal(db, set).await?;
        compute(move || {
            let mut findings = proposal.findings();
            if proposal.effects.is_empty() {
                findings.push(Finding::about_set(Fault::new(
                    "operations_missing",
                    "The set is empty. Write something to it.",
                )));
            }
            proposal.digest();
            (proposal, Report { findings })
        })
        .await
    }

    pub(crate) async fn run_checks(&self, job: JobRow) -> Result<()> {
        // The work is done without the lock, and done again under it only if the site has moved meanwhile.
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, &job.change_set_id).await?;
        let examined = if is_awaited(&set, &job) { Some(self.examine(&mut db, &set).await?) } else { None };
        drop(db);
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &job.change_set_id).await?;
        if let Some((mut proposal, mut report)) = examined.filter(|_| is_awaited(&set, &job)) {
            if writer.tx.revision().await? != proposal.before.revision {
                (proposal, report) = self.examine(&mut writer.tx, &set).await?;
            }
            set.digest = Some(proposal.digest().to_owned());
            writer.conclude_checks(&mut set, &report).await?;
        }
        writer.finish(job).await?;
        writer.commit().await
    }

    pub(crate) async fn abandon_checks(&self, job: JobRow) -> Result<()> {
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &job.change_set_id).await?;
        if is_awaited(&set, &job) {
            let message = "The checks stopped three times before they finished; the server's log has the cause. Reopen \
                           the set and submit it again.";
            let report = Report { findings: vec![Finding::about_set(Fault::new("checks_crashed", message))] };
            writer.conclude_checks(&mut set, &report).await?;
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
        self.save(set, event, actor, json!({"operations": set.operation_count})).await
    }

    pub(crate) async fn conclude_checks(&mut self, set: &mut ChangeSet, report: &Report) -> Result<()> {
        let (state, event) = match report.blocks() {
            true => (State::ChecksFailed, "change_set.checks_failed"),
            false => (State::AwaitingReview, "change_set.checks_passed"),
        };
        set.enter(state);
        self.tx.save_check_report(&set.id, serde_json::to_string(report)?).await?;
        let details = json!({"findings": report.findings.len(), "digest": set.digest});
        self.save(set, event, ActorRef::system("checks"), details).await
    }
}

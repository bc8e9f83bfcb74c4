//! Running a submitted set's checks, and acting on its routing.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::rules::Then;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::audit::Event;
use crate::examine::{Examined, Ruled};
use crate::jobs::{Job, JobKind, Payload};
use crate::notices::Notice;
use crate::stored::KeptReport;
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Engine, Report, Result, new_id};

const REPEATED_WITHIN: Duration = Duration::from_millis(200);

/// The job's set, and its count of edits, say all that there is to say.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checks {}

impl Payload for Checks {
    const KIND: JobKind = JobKind::Checks;
}

impl Engine {
    pub(crate) async fn run_checks(&self, job: Job<Checks>) -> Result<()> {
        let started = Instant::now();
        let mut first_look = self.examine_without_lock(&job).await?;
        let is_quick = started.elapsed() < REPEATED_WITHIN;
        if let Some((set, examined, _)) = &first_look
            && !examined.questions.is_empty()
            && !examined.report.blocks()
        {
            self.ask_model(&set.initiator, Some(&set.id), &examined.questions)
                .await?;
            first_look = self.examine_without_lock(&job).await?;
        }
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &job.change_set_id).await?;
        if let Some((_, mut examined, ruled)) = first_look
            && is_awaited(&set, &job)
        {
            // What goes live is judged under the lock; the rest only if the site has moved
            // meanwhile, and it is quick. A report names its revision, and is redone for a reader.
            let has_moved = writer.tx.revision().await? != examined.proposal.before.revision;
            if (has_moved && is_quick) || examined.routing().then == Then::AutoPublish {
                examined = self
                    .examine_after(&mut writer.tx, &set, Some(ruled))
                    .await?;
            }
            writer.conclude_checks(&mut set, &examined).await?;
            writer.audit_suspicions(&set, &examined).await?;
            if !examined.report.blocks() && examined.routing().then == Then::AutoPublish {
                writer
                    .make_live(&mut set, examined, ActorRef::system("routing"))
                    .await?;
            }
        }
        writer.finish(job).await?;
        writer.commit().await
    }

    async fn examine_without_lock(
        &self,
        job: &Job<Checks>,
    ) -> Result<Option<(ChangeSet, Examined, Ruled)>> {
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, &job.change_set_id).await?;
        if !is_awaited(&set, job) {
            return Ok(None);
        }
        let ruled = self.apply_rules(&mut db, &set).await?;
        let examined = self.examine_ruled(&mut db, &set, ruled.clone()).await?;
        Ok(Some((set, examined, ruled)))
    }

    pub(crate) async fn abandon_checks(&self, job: Job<Checks>) -> Result<()> {
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &job.change_set_id).await?;
        if is_awaited(&set, &job) {
            let message = "The checks stopped three times before they finished; the server's log \
                           has the cause. Reopen the set and submit it again.";
            let findings = vec![Finding::about_set(Fault::of(Code::ChecksCrashed, message))];
            let report = Report {
                findings,
                ..Report::default()
            };
            let kept = KeptReport {
                report,
                revision: None,
            };
            writer.record_outcome(&mut set, kept).await?;
        }
        writer.finish(job).await?;
        writer.commit().await
    }
}

fn is_awaited(set: &ChangeSet, job: &Job<Checks>) -> bool {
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
        set.standing.sent_by = Some(actor.id.clone());
        let job = Job::new(new_id(), set, self.now, Checks {});
        self.enqueue(&job).await?;
        let details = json!({"operations": set.operation_count});
        self.save(set, event, actor, details).await
    }

    /// For a set that is made, submitted and checked in one transaction.
    pub(super) async fn submit_at_once(
        &mut self,
        set: &mut ChangeSet,
        by: ActorRef,
        details: Value,
    ) -> Result<()> {
        self.begin_round(set).await?;
        set.enter(State::ChecksRunning);
        set.standing.sent_by = Some(by.id.clone());
        self.save(set, "change_set.submitted", by, details).await
    }

    pub(crate) async fn conclude_checks(
        &mut self,
        set: &mut ChangeSet,
        examined: &Examined,
    ) -> Result<()> {
        set.digest = Some(examined.proposal.digest().to_owned());
        set.note_terms(examined);
        self.record_outcome(set, examined.to_keep()).await
    }

    async fn record_outcome(&mut self, set: &mut ChangeSet, kept: KeptReport) -> Result<()> {
        let report = &kept.report;
        let (state, event, mut notice) = if report.blocks() {
            (
                State::ChecksFailed,
                "change_set.checks_failed",
                Notice::ChecksFailed,
            )
        } else {
            (
                State::AwaitingReview,
                "change_set.checks_passed",
                Notice::ReviewNeeded,
            )
        };
        if notice == Notice::ReviewNeeded && set.standing.was_waiting {
            notice = Notice::ReviewStillNeeded;
        }
        set.standing.was_waiting = false;
        let details = json!({
            "findings": report.findings.len(),
            "digest": set.digest,
            "routing": report.routing,
            "risk": report.risk,
        });
        set.enter(state);
        self.keep_report(set, kept).await?;
        self.checked = Some((notice, set.clone()));
        self.save(set, event, ActorRef::system("checks"), details)
            .await
    }

    pub(super) async fn keep_report(
        &mut self,
        set: &mut ChangeSet,
        kept: KeptReport,
    ) -> Result<()> {
        set.routing = kept.report.routing.clone();
        set.risk = kept.report.risk.clone();
        Ok(self.tx.save_check_report(&set.id, kept.encode()?).await?)
    }

    /// Some findings are security events too.
    async fn audit_suspicions(&mut self, set: &ChangeSet, examined: &Examined) -> Result<()> {
        let mut injected = BTreeSet::new();
        let mut beyond_scope = BTreeSet::new();
        for finding in &examined.report.findings {
            let Some(item) = &finding.item else {
                continue;
            };
            if flags_injection(finding, &examined.proposal.before) {
                injected.insert(item);
            } else if finding.is(Code::AgentScopeDenied) && finding.blocks() {
                beyond_scope.insert(item);
            }
        }
        self.audit_suspects(set, "rule.injection_flagged", injected)
            .await?;
        self.audit_suspects(set, "agent.scope_denied", beyond_scope)
            .await
    }

    async fn audit_suspects(
        &mut self,
        set: &ChangeSet,
        event: &'static str,
        items: BTreeSet<&String>,
    ) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let items: Vec<String> = items.into_iter().cloned().collect();
        let event = Event::about_items(event, set.initiator.clone(), items);
        self.audit(event.in_set(Some(&set.id))).await
    }
}

fn flags_injection(finding: &Finding, site: &Snapshot) -> bool {
    if finding.is(Code::RuleViolated)
        && let Some(key) = &finding.rule
        && let Some(published) = site.item(&ItemId::Rule(key.as_str().into()))
        && let Some(rule) = published.version.rule()
        && let Some(check) = &rule.definition.check
    {
        return check.type_name == "prompt_injection";
    }
    false
}

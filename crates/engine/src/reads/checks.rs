//! What a set's checks say now, which for a waiting set may be more than they said when they ran.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fluentcms_core::finding::{Finding, Severity};
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Effect;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::{Db, SetFilter};
use jiff::Timestamp;

use crate::cache::{Cache, Weighed};
use crate::examine::{is_overreach, scope_findings};
use crate::jobs::JobKind;
use crate::stored::KeptReport;
use crate::{Actor, ChangeSet, Engine, Report, Result, compute};

const CHECKS_AWAITED_FOR: Duration = Duration::from_secs(20);

pub struct Checked {
    pub change_set: ChangeSet,
    pub report: Report,
}

/// By a set's id.
pub(crate) type Rechecks = Cache<String, Recheck>;

#[derive(Clone)]
pub(crate) struct Recheck {
    /// Of the site that the set's proposal gave.
    serial: u64,
    report: Report,
}

impl Engine {
    /// What the checks find, waiting a while if they are running. On an open set, and on a waiting
    /// one when the site has moved, it runs them and stores nothing.
    pub async fn checks(&self, actor: &Actor, id: &str) -> Result<Checked> {
        let started = Instant::now();
        loop {
            let mut db = self.0.store.read().await?;
            let set = ChangeSet::load(&mut db, id).await?;
            let report = match set.state {
                State::Open => self.examine(&mut db, &set).await?.report,
                State::ChecksRunning if started.elapsed() < CHECKS_AWAITED_FOR => {
                    drop(db);
                    self.wait_for(JobKind::Checks).await?;
                    continue;
                }
                State::ChecksRunning => Report::default(),
                State::AwaitingReview | State::Approved => {
                    self.present_report(&mut db, &set).await?
                }
                _ => KeptReport::load(&mut db, &set.id).await?.report,
            };
            let mut report = self.visible_report(&mut db, actor, &set, report).await?;
            if set.sent_back().is_some() {
                let findings = &mut report.findings;
                let after_reason = findings
                    .iter()
                    .take_while(|found| found.is(Code::ChangesRequested))
                    .count();
                let requests = self.requested_changes(&mut db, actor, &set).await?;
                findings.splice(after_reason..after_reason, requests);
            }
            return Ok(Checked {
                report,
                change_set: set.shown_to(actor),
            });
        }
    }

    /// Of a waiting set. Scopes and approvals change without a publish, so they are never kept.
    async fn present_report(&self, db: &mut Db, set: &ChangeSet) -> Result<Report> {
        let mut report = self.report_on_present_site(db, set).await?;
        let proposal = self.proposal(db, set).await?;
        report.findings.retain(|finding| !is_overreach(finding));
        report
            .findings
            .extend(scope_findings(db, set, &proposal).await?);
        if set.state == State::Approved && !report.blocks() {
            let mut present = set.clone();
            present.digest = Some(compute(move || proposal.digest().to_owned()).await?);
            present.routing = report.routing.clone();
            if present.approvals_lacking() > 0 {
                let message = "What this set would do, or its routing, has changed since it was \
                               approved. It needs another approval before it can be published.";
                let finding = Finding::about_set(Fault::of(Code::ApprovalsMissing, message));
                report.findings.push(Finding {
                    severity: Severity::Warn,
                    ..finding
                });
            }
        }
        report.findings.sort_by_key(|finding| finding.severity);
        Ok(report)
    }

    async fn report_on_present_site(&self, db: &mut Db, set: &ChangeSet) -> Result<Report> {
        let kept = KeptReport::load(db, &set.id).await?;
        if kept.revision == Some(db.revision().await?) {
            return Ok(kept.report);
        }
        let serial = self.proposal(db, set).await?.after.serial();
        if let Some(known) = self.0.rechecks.get(&set.id)
            && known.value.serial == serial
        {
            return Ok(known.value.report);
        }
        let examined = self.examine(db, set).await?;
        let recheck = Weighed {
            value: Recheck {
                serial: examined.proposal.after.serial(),
                report: examined.report.clone(),
            },
            entries: examined.report.findings.len(),
        };
        self.0.rechecks.insert(set.id.clone(), recheck);
        Ok(examined.report)
    }

    /// Whether a waiting set clashes with what has been published since, in what the actor may see.
    /// It is cheap enough for each row of a list.
    pub async fn is_in_conflict(&self, actor: &Actor, set: &ChangeSet) -> Result<bool> {
        if !set.state.is_waiting() {
            return Ok(false);
        }
        let mut db = self.0.store.read().await?;
        if !db.has_moved_bases(&set.id).await? {
            return Ok(false);
        }
        let proposal = self.proposal(&mut db, set).await?;
        let visible = self.visible_proposal(actor, proposal).await?;
        // A conflict in a hidden field has no path.
        let is_seen =
            |conflict: &Finding| !actor.scope().hides_content() || conflict.path.is_some();
        Ok(visible.conflicts().iter().any(is_seen))
    }

    /// Where one of a set's operations clashes with what has been published since.
    pub async fn conflicts_on(
        &self,
        actor: &Actor,
        id: &str,
        item: &ItemId,
    ) -> Result<Vec<Finding>> {
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, id).await?;
        let proposal = self.proposal(&mut db, &set).await?;
        let visible = self.visible_proposal(actor, proposal).await?;
        let address = Some(item.to_string());
        let conflicts = visible.conflicts().iter();
        Ok(conflicts
            .filter(|conflict| conflict.item == address)
            .cloned()
            .collect())
    }

    /// Why a set's schedule is likely to fail: what blocks it now, and where another scheduled set
    /// changes the same thing.
    pub async fn schedule_warnings(&self, set: &ChangeSet) -> Result<Vec<Finding>> {
        if set.publish_at.is_none() {
            return Ok(Vec::new());
        }
        let mut db = self.0.store.read().await?;
        let mut warnings = self.present_report(&mut db, set).await?.findings;
        warnings.retain(|finding| finding.blocks() || finding.is(Code::ApprovalsMissing));
        let proposal = self.proposal(&mut db, set).await?;
        let ours: HashMap<&ItemId, &Effect> = proposal
            .effects
            .iter()
            .map(|effect| (&effect.item, effect))
            .collect();
        let approved = SetFilter {
            states: vec![State::Approved.name()],
            ..SetFilter::default()
        };
        for row in db.change_sets(&approved, i64::MAX, i64::MAX).await? {
            let other = ChangeSet::from_row(&row)?;
            if other.id == set.id {
                continue;
            }
            let Some(at) = other.publish_at else {
                continue;
            };
            if ends_before(set, &other) || ends_before(&other, set) {
                continue;
            }
            for theirs in &self.proposal(&mut db, &other).await?.effects {
                if let Some(effect) = ours.get(&theirs.item)
                    && overlap(effect, theirs)
                {
                    warnings.push(clash_warning(&theirs.item, &other.id, at));
                }
            }
        }
        Ok(warnings)
    }
}

fn ends_before(first: &ChangeSet, second: &ChangeSet) -> bool {
    first.until.is_some() && first.until <= second.publish_at
}

fn clash_warning(item: &ItemId, other_set_id: &str, at: Timestamp) -> Finding {
    let message = format!(
        "Change set {other_set_id}, scheduled for {at:.0}, changes the same thing. Whichever is \
         later will not be published."
    );
    Finding {
        severity: Severity::Warn,
        ..Finding::blocking(item, Fault::of(Code::VersionConflict, message))
    }
}

/// Only updates of an entry or the settings merge, and only where they change different fields.
fn overlap(ours: &Effect, theirs: &Effect) -> bool {
    let are_updates = ours.item.plain_entry().is_some()
        && ours.current.is_some()
        && ours.result.is_some()
        && theirs.result.is_some();
    let can_merge = are_updates || ours.item == fluentcms_core::settings::item();
    !can_merge || !ours.changed_fields().is_disjoint(&theirs.changed_fields())
}

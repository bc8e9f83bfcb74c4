//! The site and its sets as a scoped agent sees them.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Weak};

use fluentcms_core::finding::{Finding, Severity};
use fluentcms_core::proposal::Proposal;
use fluentcms_core::scope::{DENIED, Scope};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use parking_lot::Mutex;

use crate::{Actor, ChangeSet, Engine, Report, Result, compute};

const REMEMBERED: usize = 8;

/// A value, a scope, and the value as that scope sees it.
type Masked<T> = (Weak<T>, Scope, Arc<T>);

/// The latest masked forms of immutable values, kept for as long as those are in use.
pub(crate) struct Masks<T>(Mutex<VecDeque<Masked<T>>>);

impl<T> Default for Masks<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Send + Sync + 'static> Masks<T> {
    async fn of(
        &self,
        whole: Arc<T>,
        scope: &Scope,
        mask: impl FnOnce(&Scope, &T) -> T + Send + 'static,
    ) -> Result<Arc<T>> {
        if !scope.hides_content() {
            return Ok(whole);
        }
        let key = Arc::downgrade(&whole);
        if let Some((.., masked)) = self
            .0
            .lock()
            .iter()
            .find(|(each, its_scope, _)| each.ptr_eq(&key) && its_scope == scope)
        {
            return Ok(masked.clone());
        }
        let owned = scope.clone();
        let masked = compute(move || Arc::new(mask(&owned, &whole))).await?;
        let mut known = self.0.lock();
        known.retain(|(each, ..)| each.strong_count() > 0);
        known.truncate(REMEMBERED - 1);
        known.push_front((key, scope.clone(), masked.clone()));
        Ok(masked)
    }
}

impl Engine {
    pub(crate) async fn visible_site(
        &self,
        actor: &Actor,
        site: Arc<Snapshot>,
    ) -> Result<Arc<Snapshot>> {
        self.0
            .masked_sites
            .of(site, actor.scope(), Scope::mask)
            .await
    }

    pub(crate) async fn visible_proposal(
        &self,
        actor: &Actor,
        proposal: Arc<Proposal>,
    ) -> Result<Arc<Proposal>> {
        let before = self.visible_site(actor, proposal.before.clone()).await?;
        self.0
            .masked_proposals
            .of(proposal, actor.scope(), move |scope, whole| {
                whole.masked(scope, before)
            })
            .await
    }

    /// Keeps the findings that also follow from what the actor may see. The others are only counted.
    pub(crate) async fn visible_report(
        &self,
        db: &mut Db,
        actor: &Actor,
        set: &ChangeSet,
        mut report: Report,
    ) -> Result<Report> {
        if !actor.scope().hides_content() {
            return Ok(report);
        }
        let proposal = self
            .visible_proposal(actor, self.proposal(db, set).await?)
            .await?;
        let derivable = self.findings(db, set, &proposal).await?.findings;
        let derivable: HashSet<&Finding> = derivable.iter().collect();
        let is_visible = |finding: &Finding| {
            derivable.contains(finding)
                || (finding.item.is_none() && set.initiator.id == actor.id())
        };
        let (shown, hidden): (Vec<_>, Vec<_>) = report.findings.into_iter().partition(is_visible);
        report.findings = shown;
        if let Some(severity) = hidden.iter().map(|finding| finding.severity).min() {
            let advice = if severity == Severity::Block {
                "Take out what may cause them, or ask a person to look."
            } else {
                "They only warn."
            };
            let message =
                format!("There are findings about things outside this key's scope. {advice}");
            report.findings.push(Finding {
                severity,
                ..Finding::about_set(Fault::of(Code::OutsideScope, message))
            });
        }
        report
            .routing
            .iter_mut()
            .for_each(|routing| routing.reasons.clear());
        report.risk.iter_mut().for_each(|risk| risk.reasons.clear());
        Ok(report)
    }

    /// Logs a refusal by scope as a security event, once a minute for each thing attempted.
    pub async fn note_refusal(&self, actor: &Actor, attempted: &str, faults: &[Fault]) {
        let (Some(agent), Some(fault)) = (
            actor.agent(),
            faults.iter().find(|fault| fault.code == DENIED),
        ) else {
            return;
        };
        if self.0.gate.is_news(agent, &format!("{DENIED} {attempted}")) {
            let fault = Fault::of(
                Code::AgentScopeDenied,
                format!("{attempted}: {}", fault.message),
            );
            let recorded = match self.writer().await {
                Ok(writer) => {
                    writer
                        .record_refusal(agent, "agent.scope_denied", None, fault)
                        .await
                }
                Err(error) => error,
            };
            // This logs the cause if the event could not be stored.
            recorded.into_faults();
        }
    }
}

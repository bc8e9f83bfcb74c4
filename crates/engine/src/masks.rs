//! The site and its sets as a scoped agent sees them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use fluentcms_core::finding::{Finding, Severity};
use fluentcms_core::proposal::Proposal;
use fluentcms_core::rules::Risk;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;

use crate::examine::{is_overreach, track_record};
use crate::memo::{Built, Memo};
use crate::proposals::own_entries;
use crate::{Actor, ChangeSet, Engine, Report, Result, compute};

/// The part of a scope that decides what it sees, so that keys which see the same share the work.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Sight {
    types: Option<Vec<String>>,
    /// Each field's type, id and name.
    denied: Vec<[String; 3]>,
}

impl Sight {
    pub fn of(scope: &Scope) -> Self {
        let denied = scope
            .deny_fields
            .iter()
            .map(|field| [field.slug.clone(), field.id.to_string(), field.name.clone()]);
        Self {
            types: scope.types.clone(),
            denied: denied.collect(),
        }
    }
}

#[derive(Clone)]
struct MaskedSite {
    whole: Arc<Snapshot>,
    masked: Arc<Snapshot>,
}

#[derive(Default)]
pub(crate) struct Masks {
    /// By the serial of the whole site. Only a sight's latest is kept, from which the next is made.
    sites: Memo<(u64, Sight), MaskedSite>,
    /// By the serial of the site as the whole proposal leaves it.
    proposals: Memo<(u64, Sight), Arc<Proposal>>,
}

impl Masks {
    pub fn forget_idle(&self, live: &Snapshot, now: Instant) {
        self.sites.forget_idle(live, now);
        self.proposals.forget_idle(live, now);
    }
}

impl Engine {
    pub(crate) async fn visible_site(
        &self,
        actor: &Actor,
        whole: Arc<Snapshot>,
    ) -> Result<Arc<Snapshot>> {
        let scope = actor.scope();
        if !scope.hides_content() {
            return Ok(whole);
        }
        let sites = &self.0.masks.sites;
        let key = (whole.serial(), Sight::of(scope));
        let build = async {
            let is_earlier = |other: &(u64, Sight)| other.1 == key.1 && other.0 != key.0;
            let earlier = sites.find(is_earlier);
            let entries = entries_read_again(scope, &whole);
            let scope = scope.clone();
            let masking = compute(move || {
                let masked = Arc::new(match earlier {
                    Some(earlier) => scope.mask_again(&whole, &earlier.whole, &earlier.masked),
                    None => scope.mask(&whole),
                });
                MaskedSite { whole, masked }
            });
            let value = masking.await?;
            sites.forget(is_earlier);
            Ok(Built {
                site: value.whole.clone(),
                value,
                entries,
            })
        };
        Ok(sites.get_or_build(&key, None, build).await?.masked)
    }

    pub(crate) async fn visible_proposal(
        &self,
        actor: &Actor,
        whole: Arc<Proposal>,
    ) -> Result<Arc<Proposal>> {
        let scope = actor.scope();
        if !scope.hides_content() {
            return Ok(whole);
        }
        let key = (whole.after.serial(), Sight::of(scope));
        let build = async {
            let before = self.visible_site(actor, whole.before.clone()).await?;
            let scope = scope.clone();
            let masked = compute(move || Arc::new(whole.masked(&scope, before))).await?;
            Ok(Built {
                entries: own_entries(&masked),
                site: masked.after.clone(),
                value: masked,
            })
        };
        self.0.masks.proposals.get_or_build(&key, None, build).await
    }

    /// Keeps what also follows from what the actor may see. Other findings are only mentioned.
    pub(crate) async fn visible_report(
        &self,
        db: &mut Db,
        actor: &Actor,
        set: &ChangeSet,
        report: Report,
    ) -> Result<Report> {
        if !actor.scope().hides_content() {
            return Ok(report);
        }
        let whole = self.proposal(db, set).await?;
        self.visible_report_on(db, actor, set, whole, report).await
    }

    /// The same, with the proposal that the report is on.
    pub(crate) async fn visible_report_on(
        &self,
        db: &mut Db,
        actor: &Actor,
        set: &ChangeSet,
        whole: Arc<Proposal>,
        mut report: Report,
    ) -> Result<Report> {
        if !actor.scope().hides_content() {
            return Ok(report);
        }
        let is_own = set.initiator.id == actor.id();
        let proposal = self.visible_proposal(actor, whole).await?;
        let derivable = self.findings(db, set, &proposal).await?.findings;
        let derivable: HashSet<&Finding> = derivable.iter().collect();
        let mut hidden = Vec::new();
        for finding in std::mem::take(&mut report.findings) {
            let is_shown = derivable.contains(&finding)
                || finding.is(Code::MediaUnavailable)
                || (is_own && tells_only_of_its_writer(set, &finding));
            if is_shown {
                report.findings.push(finding);
            } else {
                hidden.push(finding);
            }
        }
        // In another's set, even this would follow hidden values, unless the state tells as much.
        if (is_own || set.state == State::ChecksFailed)
            && let Some(mention) = outside_scope(&hidden)
        {
            report.findings.push(mention);
        }
        report.routing = set.routing_shown_to(actor, report.routing);
        if report.risk.is_some() {
            let record = track_record(db, set).await?;
            let mut risk = compute(move || Risk::of(&proposal, record)).await?;
            risk.reasons.clear();
            report.risk = Some(risk);
        }
        Ok(report)
    }
}

fn entries_read_again(scope: &Scope, site: &Snapshot) -> usize {
    let slugs: HashSet<&str> = scope
        .deny_fields
        .iter()
        .map(|field| field.slug.as_str())
        .collect();
    let collections = slugs.into_iter().filter_map(|slug| site.collection(slug));
    collections.map(|collection| collection.entry_count()).sum()
}

fn tells_only_of_its_writer(set: &ChangeSet, finding: &Finding) -> bool {
    finding.item.is_none() || (is_overreach(finding) && set.editors.is_empty())
}

fn outside_scope(hidden: &[Finding]) -> Option<Finding> {
    let severity = hidden.iter().map(|finding| finding.severity).min()?;
    let advice = match severity {
        Severity::Block => "Take out what may cause them, or ask a person to look.",
        Severity::Warn => "They only warn.",
    };
    let message = format!("There are findings about things outside this key's scope. {advice}");
    Some(Finding {
        severity,
        ..Finding::about_set(Fault::of(Code::OutsideScope, message))
    })
}

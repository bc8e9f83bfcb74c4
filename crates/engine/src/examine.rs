//! Judges a set against the site as it is now: its findings, its routing and its risk. Nothing here
//! writes.

use std::sync::Arc;

use fluentcms_core::check_types::{Question, Rulings};
use fluentcms_core::finding::{Finding, Severity};
use fluentcms_core::item::Version;
use fluentcms_core::proposal::{Effect, Proposal};
use fluentcms_core::rules::{Assessment, Bench, Outcome, Record, Risk, Routing, Rule, Then};
use fluentcms_core::scope::LocaleLimit;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::stored::KeptReport;
use crate::{ActorKind, Agent, ChangeSet, Engine, Initiator, Person, Result, Role, compute, now};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub routing: Option<Routing>,
    pub risk: Option<Risk>,
}

impl Report {
    pub fn blocks(&self) -> bool {
        self.findings.iter().any(Finding::blocks)
    }

    pub(crate) fn blocking_faults(&self) -> Vec<Fault> {
        self.findings
            .iter()
            .filter(|finding| finding.blocks())
            .map(Finding::to_fault)
            .collect()
    }
}

pub(crate) struct Examined {
    pub proposal: Arc<Proposal>,
    pub report: Report,
    /// What no model has ruled on yet.
    pub questions: Vec<Question>,
}

/// What the rules found in a proposal. That holds under the lock if the proposal is still the set's.
#[derive(Clone)]
pub(crate) struct Ruled {
    proposal: Arc<Proposal>,
    outcome: Outcome,
}

/// Whether it says that a writer went beyond their scopes or their area.
pub(crate) fn is_overreach(finding: &Finding) -> bool {
    finding.is(Code::AgentScopeDenied) || finding.is(Code::OutsideArea)
}

impl Examined {
    pub fn routing(&self) -> Routing {
        self.report.routing.clone().unwrap_or_default()
    }

    /// Routing rules decide what skips review, so only an admin changes them.
    pub fn publisher(&self) -> Role {
        if self.proposal.effects.iter().any(changes_routing) {
            Role::Admin
        } else {
            Role::Reviewer
        }
    }

    /// Refuses a person whose role or area does not let them make it live.
    pub fn require_publisher(&self, person: &Person) -> Result<()> {
        person.require(self.publisher())?;
        person.require_all_of(self.proposal.plots(), "publish")
    }

    pub fn to_keep(&self) -> KeptReport {
        KeptReport {
            report: self.report.clone(),
            revision: Some(self.proposal.before.revision),
        }
    }
}

/// A rule before and after an effect.
pub(crate) fn rule_sides(effect: &Effect) -> [Option<&Arc<Rule>>; 2] {
    let before = effect
        .current
        .as_ref()
        .and_then(|current| current.version.rule());
    [before, effect.result.as_ref().and_then(Version::rule)]
}

pub(crate) fn changes_routing(effect: &Effect) -> bool {
    rule_sides(effect)
        .into_iter()
        .flatten()
        .any(|rule| rule.is_routing())
}

/// Runs `work` with the published rules of `site`, as of now.
pub(crate) fn on_bench<T>(
    site: &Snapshot,
    by: &Initiator,
    rulings: &Rulings,
    work: impl FnOnce(&Bench) -> T,
) -> T {
    work(&Bench {
        published: site,
        now: now(),
        rulings,
        initiator: &json!(by),
    })
}

impl Engine {
    /// Safe under the lock: it uses the rulings that are stored, and asks no model.
    pub(crate) fn examine<'a>(
        &'a self,
        db: &'a mut Db,
        set: &'a ChangeSet,
    ) -> BoxFuture<'a, Result<Examined>> {
        async move {
            let proposal = self.proposal(db, set).await?;
            self.judge(db, set, proposal).await
        }
        .boxed()
    }

    /// The costly part of that, for [`Self::examine_after`].
    pub(crate) async fn apply_rules(&self, db: &mut Db, set: &ChangeSet) -> Result<Ruled> {
        let proposal = self.proposal(db, set).await?;
        let outcome = self.findings(db, set, &proposal).await?;
        Ok(Ruled { proposal, outcome })
    }

    /// [`Self::examine`], without running the rules again if the site, the set and a model's rulings
    /// are as they were a moment ago.
    pub(crate) async fn examine_after(
        &self,
        db: &mut Db,
        set: &ChangeSet,
        ruled: Option<Ruled>,
    ) -> Result<Examined> {
        let proposal = self.proposal(db, set).await?;
        let Some(ruled) = ruled.filter(|ruled| Arc::ptr_eq(&ruled.proposal, &proposal)) else {
            return self.judge(db, set, proposal).await;
        };
        let questions = &ruled.outcome.questions;
        if !questions.is_empty() && !self.stored_rulings(db, questions).await?.is_empty() {
            return self.judge(db, set, proposal).await;
        }
        self.examine_ruled(db, set, ruled).await
    }

    /// The same for a proposal that may be laid over another site than the published one.
    pub(crate) fn judge<'a>(
        &'a self,
        db: &'a mut Db,
        set: &'a ChangeSet,
        proposal: Arc<Proposal>,
    ) -> BoxFuture<'a, Result<Examined>> {
        async move {
            let outcome = self.findings(db, set, &proposal).await?;
            self.examine_ruled(db, set, Ruled { proposal, outcome })
                .await
        }
        .boxed()
    }

    /// Adds what follows from the database as it is now, and routes the set.
    pub(crate) fn examine_ruled<'a>(
        &'a self,
        db: &'a mut Db,
        set: &'a ChangeSet,
        ruled: Ruled,
    ) -> BoxFuture<'a, Result<Examined>> {
        async move {
            let Ruled {
                proposal,
                mut outcome,
            } = ruled;
            if proposal.effects.is_empty() && set.state != State::Open {
                let message =
                    "The set is empty, so there is nothing to publish. Add to it, or discard it.";
                let fault = Fault::of(Code::OperationsMissing, message);
                outcome.findings.push(Finding::about_set(fault));
            }
            let beyond_scope = scope_findings(db, set, &proposal).await?;
            outcome.findings.extend(beyond_scope);
            let missing_files = self.missing_files(&proposal).await?;
            outcome.findings.extend(missing_files);
            route(db, set, proposal, outcome).await
        }
        .boxed()
    }

    /// The diff and the routing as they are now, with the findings of the last checks. Only a
    /// publish needs new ones.
    pub(crate) async fn examine_for_approval(
        &self,
        db: &mut Db,
        set: &ChangeSet,
    ) -> Result<Examined> {
        let proposal = self.proposal(db, set).await?;
        let findings = KeptReport::load(db, &set.id).await?.report.findings;
        let outcome = Outcome {
            findings,
            questions: Vec::new(),
        };
        route(db, set, proposal, outcome).await
    }

    /// What follows from the proposal and the rules alone.
    pub(crate) async fn findings(
        &self,
        db: &mut Db,
        set: &ChangeSet,
        proposal: &Arc<Proposal>,
    ) -> Result<Outcome> {
        let outcome = run_rules(set, proposal, Rulings::new()).await?;
        if outcome.questions.is_empty() {
            return Ok(outcome);
        }
        let rulings = self.stored_rulings(db, &outcome.questions).await?;
        if rulings.is_empty() {
            return Ok(outcome);
        }
        run_rules(set, proposal, rulings).await
    }
}

async fn run_rules(set: &ChangeSet, proposal: &Arc<Proposal>, rulings: Rulings) -> Result<Outcome> {
    let proposal = proposal.clone();
    let initiator = set.initiator_in_full();
    compute(move || {
        let by_rules = on_bench(&proposal.before, &initiator, &rulings, |bench| {
            bench.check_set(&proposal)
        });
        let mut findings = proposal.findings();
        for mut finding in by_rules.findings {
            if proposal.is_revert {
                finding.severity = Severity::Warn;
            }
            findings.push(finding);
        }
        Outcome {
            findings,
            questions: by_rules.questions,
        }
    })
    .await
}

/// Holds an agent's operations to the scopes that it has now, and anybody's to their area.
pub(crate) async fn scope_findings(
    db: &mut Db,
    set: &ChangeSet,
    proposal: &Arc<Proposal>,
) -> Result<Vec<Finding>> {
    let Some(agent) = initiating_agent(db, set).await? else {
        return area_findings(db, set, proposal).await;
    };
    let area = agent.area().shared_with(&set.asked_area(db).await?);
    let proposal = proposal.clone();
    let mut findings = compute(move || {
        let mut findings = agent.policy.scopes.findings(&proposal);
        if let Some(codes) = agent.locales() {
            findings.extend(LocaleLimit::new(codes, proposal.after.locales()).findings(&proposal));
        }
        findings.extend(area.findings(&proposal, |it| it.ai_involved));
        findings
    })
    .await?;
    // Once a reviewer has written to the set, the change may be theirs. It is reviewed in full.
    if !set.editors.is_empty() {
        let message = "This is beyond the scopes that the agent has now. If no reviewer wrote it, \
                       leave it out.";
        for finding in &mut findings {
            finding.severity = Severity::Warn;
            finding.message = message.to_owned();
        }
    }
    Ok(findings)
}

/// For a set that one person has written. Any other is reviewed in full, by people whose areas hold
/// it.
async fn area_findings(
    db: &mut Db,
    set: &ChangeSet,
    proposal: &Arc<Proposal>,
) -> Result<Vec<Finding>> {
    if !set.editors.is_empty() || set.reverts.is_some() {
        return Ok(Vec::new());
    }
    let writer = Person::with_id(db, &set.initiator.id).await?;
    let Some(writer) = writer.filter(|writer| !writer.area.is_everywhere()) else {
        return Ok(Vec::new());
    };
    let proposal = proposal.clone();
    compute(move || writer.area.findings(&proposal, |_| true)).await
}

async fn route(
    db: &mut Db,
    set: &ChangeSet,
    proposal: Arc<Proposal>,
    outcome: Outcome,
) -> Result<Examined> {
    let people = db.people().await?.into_iter().map(Person::from_row);
    let admins = people.filter(|person| person.is(Role::Admin)).count() as u32;
    let record = track_record(db, set).await?;
    let shared = proposal.clone();
    let initiator = set.initiator_in_full();
    let mut findings = outcome.findings;
    let mut assessment = Assessment::new(Risk::default(), &findings);
    let (mut routing, blocked, risk) = compute(move || {
        // Every caller needs these, and this thread is the place to work them out.
        shared.digest();
        shared.plots();
        assessment.risk = Risk::of(&shared, record);
        let (routing, blocked) = on_bench(&shared.before, &initiator, &Rulings::new(), |bench| {
            bench.route_assessed(&shared, &assessment, admins)
        });
        (routing, blocked, assessment.risk)
    })
    .await?;

    findings.extend(blocked);
    findings.sort_by_key(|finding| finding.severity);
    let has_unjudged_rule = findings
        .iter()
        .any(|finding| finding.is(Code::RuleNotJudged));
    if has_unjudged_rule {
        routing.require_review("A rule could not be judged, so a person must.");
    }
    if set.reviewer_stepped_in {
        routing.require_review(
            "A reviewer has edited this set or sent it back, so it is reviewed in full.",
        );
    }
    if set.standing.is_helped {
        routing.require_review("An agent has written to this draft, so it is reviewed in full.");
    } else if !set.reviewer_stepped_in && !set.editors.is_empty() {
        routing.require_review("This set was handed over, so it is reviewed in full.");
    }
    if routing.then == Then::AutoPublish && set.reverts.is_some() {
        routing.require_review("A revert is approved by a person.");
    }
    if routing.then == Then::AutoPublish && !key_still_holds(db, set).await? {
        routing.require_review("The key that submitted this set no longer works.");
    }
    let report = Report {
        findings,
        routing: Some(routing),
        risk: Some(risk),
    };
    Ok(Examined {
        proposal,
        report,
        questions: outcome.questions,
    })
}

/// What became of an agent's latest sets or, if it has a sponsor, of those made for them.
pub(crate) async fn track_record(db: &mut Db, set: &ChangeSet) -> Result<Option<Record>> {
    if set.initiator.kind != ActorKind::Agent {
        return Ok(None);
    }
    let initiator = set.initiator_in_full();
    let sets = initiator.sets();
    let (all, failed) = db.count_judged_sets(&sets, Record::SETS as i64).await?;
    Ok(Some(Record {
        published: (all - failed) as usize,
        rejected_or_reverted: failed as usize,
    }))
}

async fn initiating_agent(db: &mut Db, set: &ChangeSet) -> Result<Option<Agent>> {
    if set.initiator.kind != ActorKind::Agent {
        return Ok(None);
    }
    Agent::with_id(db, &set.initiator.id).await
}

/// Revoking or rotating an agent's key stops what it has pending from publishing by itself.
async fn key_still_holds(db: &mut Db, set: &ChangeSet) -> Result<bool> {
    let Some(agent) = initiating_agent(db, set).await? else {
        return Ok(true);
    };
    let submitted_with = set.submitted_with.as_ref();
    let is_same_key = submitted_with.is_none_or(|hash| *hash == agent.key_hash);
    Ok(agent.is_active() && is_same_key)
}

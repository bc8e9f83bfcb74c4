//! Judges a set against the site as it is now: its findings, its routing and its risk. Nothing here writes.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::check_types::{Question, Rulings};
use fluentcms_core::finding::{Finding, Severity};
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Proposal;
use fluentcms_core::rules::{Bench, NOT_JUDGED, Outcome, Record, Risk, Routing, Then};
use fluentcms_core::state::State;
use fluentcms_store::{Db, SetFilter};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{ActorKind, ActorRef, Agent, ChangeSet, Engine, Person, Result, Role, compute, now};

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

    pub(crate) async fn stored(db: &mut Db, change_set_id: &str) -> Result<Self> {
        Ok(db
            .check_report(change_set_id)
            .await?
            .as_deref()
            .map(serde_json::from_str)
            .transpose()?
            .unwrap_or_default())
    }
}

pub(crate) struct Examined {
    pub proposal: Arc<Proposal>,
    pub report: Report,
    /// What no model has ruled on yet.
    pub questions: Vec<Question>,
}

impl Examined {
    pub fn routing(&self) -> Routing {
        self.report.routing.clone().unwrap_or_default()
    }

    /// Routing rules decide what skips review, so only an admin changes them.
    pub fn publisher(&self) -> Role {
        let sides = self.proposal.effects.iter().flat_map(|effect| {
            [
                effect.current.as_ref().map(|current| &current.version),
                effect.result.as_ref(),
            ]
        });
        if sides
            .flatten()
            .any(|version| version.rule().is_some_and(|rule| rule.is_routing()))
        {
            Role::Admin
        } else {
            Role::Reviewer
        }
    }
}

/// Runs `work` with the published rules of `site`, as of now.
pub(crate) fn on_bench<T>(
    site: &fluentcms_core::snapshot::Snapshot,
    by: &ActorRef,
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
    pub(crate) async fn examine(&self, db: &mut Db, set: &ChangeSet) -> Result<Examined> {
        let proposal = self.proposal(db, set).await?;
        let outcome = self.findings(db, set, &proposal).await?;
        self.route(db, set, proposal, outcome).await
    }

    /// The diff and the routing as they are now, with the findings of the last checks. Only a publish needs new ones.
    pub(crate) async fn examine_for_approval(
        &self,
        db: &mut Db,
        set: &ChangeSet,
    ) -> Result<Examined> {
        let (proposal, findings) = (
            self.proposal(db, set).await?,
            Report::stored(db, &set.id).await?.findings,
        );
        self.route(
            db,
            set,
            proposal,
            Outcome {
                findings,
                questions: Vec::new(),
            },
        )
        .await
    }

    async fn route(
        &self,
        db: &mut Db,
        set: &ChangeSet,
        proposal: Arc<Proposal>,
        Outcome {
            mut findings,
            questions,
        }: Outcome,
    ) -> Result<Examined> {
        let admins = db
            .people()
            .await?
            .into_iter()
            .map(Person::from_row)
            .filter(|person| person.is(Role::Admin))
            .count() as u32;
        let (record, shared, initiator) = (
            record(db, &set.initiator).await?,
            proposal.clone(),
            set.initiator.clone(),
        );
        let ((mut routing, blocked), risk) = compute(move || {
            shared.digest();
            (
                on_bench(&shared.before, &initiator, &Rulings::new(), |bench| {
                    bench.route(&shared, admins)
                }),
                Risk::of(&shared, record),
            )
        })
        .await?;
        findings.extend(blocked);
        findings.sort_by_key(|finding| finding.severity);
        if findings.iter().any(|finding| finding.code == NOT_JUDGED) {
            routing.require_review("A rule could not be judged, so a person must.");
        }
        if set.reviewer_stepped_in {
            routing.require_review(
                "A reviewer has edited this set or sent it back, so it is reviewed in full.",
            );
        }
        if routing.then == Then::AutoPublish && set.reverts.is_some() {
            routing.require_review("A revert is approved by a person.");
        }
        if routing.then == Then::AutoPublish && !key_still_holds(db, set).await? {
            routing.require_review("The key that submitted this set no longer works.");
        }
        Ok(Examined {
            proposal,
            report: Report {
                findings,
                routing: Some(routing),
                risk: Some(risk),
            },
            questions,
        })
    }

    pub(crate) async fn findings(
        &self,
        db: &mut Db,
        set: &ChangeSet,
        proposal: &Arc<Proposal>,
    ) -> Result<Outcome> {
        let run = |rulings: Rulings| {
            let (proposal, initiator) = (proposal.clone(), set.initiator.clone());
            compute(move || {
                let mut outcome = on_bench(&proposal.before, &initiator, &rulings, |bench| {
                    bench.check_set(&proposal)
                });
                if proposal.is_revert {
                    outcome
                        .findings
                        .iter_mut()
                        .for_each(|finding| finding.severity = Severity::Warn);
                }
                outcome.findings.splice(0..0, proposal.findings());
                outcome
            })
        };
        let outcome = run(Rulings::new()).await?;
        if outcome.questions.is_empty() {
            return Ok(outcome);
        }
        let rulings = self.stored_rulings(db, &outcome.questions).await?;
        if rulings.is_empty() {
            Ok(outcome)
        } else {
            run(rulings).await
        }
    }
}

async fn record(db: &mut Db, initiator: &ActorRef) -> Result<Option<Record>> {
    if initiator.kind != ActorKind::Agent {
        return Ok(None);
    }
    let filter = |states: &[State]| SetFilter {
        states: states.iter().map(|state| state.name()).collect(),
        initiator_id: Some(&initiator.id),
        created_since: None,
    };
    let published = db.count_change_sets(&filter(&[State::Published])).await? as usize;
    let rejected_or_reverted = db
        .count_change_sets(&filter(&[State::Rejected, State::Reverted]))
        .await? as usize;
    Ok(Some(Record {
        published,
        rejected_or_reverted,
    }))
}

/// Revoking or rotating an agent's key stops what it has pending from publishing by itself.
async fn key_still_holds(db: &mut Db, set: &ChangeSet) -> Result<bool> {
    let Some(row) = db
        .agents()
        .await?
        .into_iter()
        .find(|agent| agent.id == set.initiator.id)
    else {
        return Ok(true);
    };
    let agent = Agent::from_row(row)?;
    Ok(agent.is_active()
        && set
            .submitted_with
            .as_ref()
            .is_none_or(|hash| *hash == agent.key_hash))
}

impl ChangeSet {
    /// The items that a reviewer must read, where routing asks only for a sample. Its seed never leaves the server.
    pub(crate) fn sample(&self, proposal: &Proposal, routing: &Routing) -> Option<HashSet<ItemId>> {
        let size = (proposal.effects.len() * routing.sample_percent? as usize).div_ceil(100);
        let mut items: Vec<&ItemId> = proposal.effects.iter().map(|effect| &effect.item).collect();
        items.sort_by_cached_key(|item| {
            <[u8; 32]>::from(Sha256::digest(format!("{} {item}", self.sample_seed)))
        });
        Some(items.into_iter().take(size).cloned().collect())
    }
}

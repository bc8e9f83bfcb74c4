//! Trying a rule, with an account of what was run.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::check_types::Rulings;
use fluentcms_core::item::ItemId;
use fluentcms_core::rules::{Assessment, RoutingTrial, Rule};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use serde_json::Value;

use crate::examine::on_bench;
use crate::stored::KeptReport;
use crate::{Actor, ChangeSet, Engine, Person, Result, Role, SetQuery, TriedRule, compute};

const SETS_TRIED: u32 = 50;
const ITEMS_IN_A_TRIED_SET: usize = 2_000;
const SETS_TRIED_FOR: Duration = Duration::from_secs(3);

/// Whether a model ruled on a rule's examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Judging {
    NotNeeded,
    Done,
    /// There is no model, or it did not rule on them all.
    Unanswered,
}

#[non_exhaustive]
pub struct RuleTrial {
    pub tried: TriedRule,
    pub judging: Judging,
    /// The published entries that the rule is about.
    pub entries: usize,
    /// A sentence on each.
    pub unknown_names: Vec<String>,
    /// For a routing rule, the latest sets that were submitted.
    pub past_sets: Vec<PastSet>,
    /// Those among the latest that were too large, or for which no time was left.
    pub sets_skipped: usize,
}

#[non_exhaustive]
pub struct PastSet {
    pub change_set: ChangeSet,
    pub trial: RoutingTrial,
}

impl Engine {
    /// `try_rule`, under the types that the set would leave. A routing rule is tried on past sets.
    pub async fn rule_trial(
        &self,
        person: &Arc<Person>,
        change_set_id: Option<&str>,
        key: &str,
        rule: Value,
    ) -> Result<RuleTrial> {
        let actor = Actor::Person(person.clone());
        let view = self.site_view(&actor, change_set_id).await?;
        let live = self.published().await?;
        let drafted = view.site.clone();
        let published = compute(move || Arc::new(under_types_of(&drafted, &live))).await?;
        let trying = self.try_rule_in(&actor, &view, published.clone(), key, rule);
        let (tried, judging) = trying.await?;
        let rule = tried.rule.clone();
        let entries = published
            .collections()
            .filter(|collection| rule.concerns(&collection.content_type))
            .map(|collection| collection.entry_count())
            .sum();
        let mut trial = RuleTrial {
            tried,
            judging,
            entries,
            unknown_names: rule.unknown_names(&view.site),
            past_sets: Vec::new(),
            sets_skipped: 0,
        };
        if rule.is_routing() && rule.is_enforced() {
            (trial.past_sets, trial.sets_skipped) = self.try_on_past_sets(&actor, &rule).await?;
        }
        Ok(trial)
    }

    /// Also gives the number skipped.
    async fn try_on_past_sets(
        &self,
        actor: &Actor,
        rule: &Arc<Rule>,
    ) -> Result<(Vec<PastSet>, usize)> {
        let query = SetQuery {
            states: vec![
                State::AwaitingReview,
                State::Approved,
                State::Published,
                State::Rejected,
                State::Reverted,
            ],
            mine: false,
            before: None,
            limit: SETS_TRIED,
        };
        let (mut sets, _) = self.change_sets(actor, &query).await?;
        // A revert is approved by a person, whatever the rules say.
        sets.retain(|set| set.reverts.is_none());
        let found = sets.len();
        sets.retain(|set| set.operation_count <= ITEMS_IN_A_TRIED_SET);

        let people = self.people().await?;
        let admins = people.iter().filter(|other| other.is(Role::Admin)).count() as u32;
        let published = self.published().await?;
        let started = Instant::now();
        let mut past_sets = Vec::new();
        for change_set in sets {
            if started.elapsed() > SETS_TRIED_FOR {
                break;
            }
            let mut db = self.0.store.read().await?;
            let proposal = self.proposal(&mut db, &change_set).await?;
            let report = KeptReport::load(&mut db, &change_set.id).await?.report;
            drop(db);
            let assessment = Assessment::new(report.risk.unwrap_or_default(), &report.findings);
            let published = published.clone();
            let rule = rule.clone();
            let past_set = compute(move || {
                let trial = on_bench(
                    &published,
                    &change_set.initiator_in_full(),
                    &Rulings::new(),
                    |bench| bench.try_routing(&rule, &proposal, &assessment, admins),
                );
                PastSet { change_set, trial }
            });
            past_sets.push(past_set.await?);
        }
        let skipped = found - past_sets.len();
        Ok((past_sets, skipped))
    }
}

/// The live entries, with the fields that the draft gives their types.
fn under_types_of(drafted: &Snapshot, live: &Snapshot) -> Snapshot {
    let mut revisions = Vec::new();
    for collection in live.collections() {
        let item = ItemId::Schema(collection.content_type.slug.clone());
        if let Some(revised) = drafted.item(&item)
            && revised.version.number != collection.published.version.number
        {
            revisions.push((item, Some(revised.clone())));
        }
    }
    live.with(live.revision, revisions)
}

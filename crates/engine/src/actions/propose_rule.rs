//! Proposing a rule, once its examples behave.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::check_types::{Question, Rulings};
use fluentcms_core::fault::unless_faults;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, ItemId, Version, valid_key};
use fluentcms_core::rules::Rule;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};

use super::draft::{Wanted, named_base};
use super::rule_trial::Judging;
use super::write_entry::number;
use crate::examine::on_bench;
use crate::{Actor, ChangeSet, Engine, Result, Target, View, compute};

const BACKTEST_TIME: Duration = Duration::from_secs(30);

/// A rule whose examples behave, with what it would say of the published entries.
pub struct TriedRule {
    pub rule: Arc<Rule>,
    pub backtest: Vec<Finding>,
}

pub struct ProposedRule {
    pub change_set: ChangeSet,
    pub version: i64,
    pub tried: TriedRule,
}

impl Engine {
    /// Reads a rule, runs its examples and backtests it. Nothing is stored but a model's rulings.
    pub async fn try_rule(&self, actor: &Actor, key: &str, rule: Value) -> Result<TriedRule> {
        let view = self.site_view(actor, None).await?;
        let published = view.site.clone();
        let (tried, _) = self.try_rule_in(actor, &view, published, key, rule).await?;
        Ok(tried)
    }

    pub(super) async fn try_rule_in(
        &self,
        actor: &Actor,
        view: &View,
        published: Arc<Snapshot>,
        key: &str,
        rule: Value,
    ) -> Result<(TriedRule, Judging)> {
        let key = valid_key(key)?;
        let rule = Arc::new(Rule::propose(&key, rule, &self.settings().check_types)?);
        may_propose(actor, &rule, view)?;
        let (mut faults, questions) = self
            .try_examples(actor, view, &rule, Rulings::new())
            .await?;
        let mut judging = Judging::NotNeeded;
        if faults.is_empty() && !questions.is_empty() {
            self.ask_model(&actor.reference(), None, &questions).await?;
            let rulings = self
                .stored_rulings(&mut self.0.store.read().await?, &questions)
                .await?;
            let unanswered;
            (faults, unanswered) = self.try_examples(actor, view, &rule, rulings).await?;
            judging = if unanswered.is_empty() {
                Judging::Done
            } else {
                Judging::Unanswered
            };
        }
        unless_faults((), faults)?;
        let by = actor.as_initiator();
        compute(move || {
            let runs = rule.check().is_some() && rule.is_enforced();
            let backtest = if runs {
                on_bench(&published, &by, &Rulings::new(), |bench| {
                    bench.backtest_until(&rule, Instant::now() + BACKTEST_TIME)
                })?
            } else {
                Vec::new()
            };
            Ok((TriedRule { rule, backtest }, judging))
        })
        .await?
    }

    /// Gives what is wrong with the rule's examples, and what a model has yet to rule on.
    async fn try_examples(
        &self,
        actor: &Actor,
        view: &View,
        rule: &Arc<Rule>,
        rulings: Rulings,
    ) -> Result<(Vec<Fault>, Vec<Question>)> {
        let engine = self.clone();
        let rule = rule.clone();
        let site = view.site.clone();
        let by = actor.as_initiator();
        compute(move || {
            on_bench(&site, &by, &rulings, |bench| {
                bench.try_examples(&rule, &site, &engine.settings().field_types)
            })
        })
        .await
    }

    /// The id of the target's set, unless a write would open it. The lock is given back.
    async fn stored_set_id(&self, actor: &Actor, target: &Target) -> Result<Option<String>> {
        let draft = self.draft(actor, target).await?;
        if draft.is_new {
            return Ok(None);
        }
        Ok(Some(draft.set.id))
    }

    pub async fn propose_rule(
        &self,
        actor: &Actor,
        target: &Target,
        key: &str,
        mut rule: Value,
        base_version: Option<i64>,
    ) -> Result<ProposedRule> {
        // The examples may need a model, so they are run before the lock is taken for good.
        let set = self.stored_set_id(actor, target).await?;
        let view = self.site_view(actor, set.as_deref()).await?;
        let item = ItemId::Rule(valid_key(key)?.into());
        if let Some(existing) = view.whole.item(&item)
            && let Some(existing) = existing.version.rule()
        {
            may_propose(actor, existing, &view)?;
            if rule == json!({"retired": true}) {
                rule = existing.to_json();
                rule["retired"] = json!(true);
            }
        }
        let published = self.site_view(actor, None).await?.site;
        let (tried, _) = self.try_rule_in(actor, &view, published, key, rule).await?;

        let mut draft = self.draft(actor, target).await?;
        let pending = draft.pending_on(&item).await?;
        let pending = pending.as_ref();
        let published = draft.site.item(&item).map(|rule| rule.version.clone());
        if let Some(existing) = published.as_ref().and_then(Version::rule) {
            may_propose(actor, existing, &view)?;
        }
        let Some(base) = named_base(&published, pending, base_version) else {
            return Err(conflict(key, number(&published)).into());
        };
        let wanted = Wanted::new(base, Some(Doc::Rule(tried.rule.clone())));
        let kept = draft.restage(item.clone(), pending, wanted);
        let committed = draft.commit().await?;
        let version = committed.version_of(&item).or(kept).unwrap_or_default();
        Ok(ProposedRule {
            change_set: committed.set,
            version,
            tried,
        })
    }
}

pub(super) fn may_propose(actor: &Actor, rule: &Rule, view: &View) -> Result<()> {
    let scope = actor.scope();
    if actor.agent().is_some() && rule.is_routing() {
        let message = "Only a person may propose or change a routing rule, since those decide \
                       what skips review.";
        return Err(Fault::of(Code::AgentScopeDenied, message).into());
    }
    Ok(scope.allows_rule(rule, &view.whole)?)
}

fn conflict(key: &str, published: Option<i64>) -> Fault {
    let message = match published {
        Some(version) => format!(
            "The rule `{key}` is at version {version}. Read it, and use base_version: {version}."
        ),
        None => {
            format!("There is no published rule `{key}`. Leave out `base_version` to create it.")
        }
    };
    Fault::of(Code::VersionConflict, message).at("base_version")
}

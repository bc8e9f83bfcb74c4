//! Proposing a rule, once its examples behave.

use std::sync::Arc;

use fluentcms_core::check_types::Rulings;
use fluentcms_core::fault::unless_faults;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, ItemId, Version, valid_key};
use fluentcms_core::rules::Rule;

use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};

use super::write_entry::number;
use crate::examine::on_bench;
use crate::{Actor, ChangeSet, Engine, Result, Target, View, compute};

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
        self.try_rule_in(actor, &self.site_view(actor, None).await?, key, rule)
            .await
    }

    async fn try_rule_in(
        &self,
        actor: &Actor,
        view: &View,
        key: &str,
        rule: Value,
    ) -> Result<TriedRule> {
        let rule = Arc::new(Rule::propose(
            &valid_key(key)?,
            rule,
            &self.settings().check_types,
        )?);
        may_propose(actor, &rule, view)?;
        let published = self.site_view(actor, None).await?.site;
        let try_examples = |rulings: Rulings| {
            let (engine, rule, site, by) = (
                self.clone(),
                rule.clone(),
                view.site.clone(),
                actor.reference(),
            );
            compute(move || {
                on_bench(&site, &by, &rulings, |bench| {
                    bench.try_examples(&rule, &site, &engine.settings().field_types)
                })
            })
        };
        let (mut faults, questions) = try_examples(Rulings::new()).await?;
        if faults.is_empty() && !questions.is_empty() {
            self.ask_model(&actor.reference(), None, &questions).await?;
            let rulings = self
                .stored_rulings(&mut self.0.store.read().await?, &questions)
                .await?;
            faults = try_examples(rulings).await?.0;
        }
        unless_faults((), faults)?;
        let by = actor.reference();
        compute(move || {
            let runs = rule.check().is_some() && rule.is_enforced();
            let backtest = if runs {
                on_bench(&published, &by, &Rulings::new(), |bench| {
                    bench.backtest(&rule)
                })
            } else {
                Vec::new()
            };
            TriedRule { rule, backtest }
        })
        .await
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
        let set = Some(self.draft(actor, target).await?)
            .filter(|draft| !draft.is_new)
            .map(|draft| draft.set.id);
        let view = self.site_view(actor, set.as_deref()).await?;
        let item = ItemId::Rule(valid_key(key)?.into());
        if let Some(existing) = view.whole.item(&item).and_then(|each| each.version.rule()) {
            may_propose(actor, existing, &view)?;
            if rule == json!({"retired": true}) {
                rule = json!(existing.definition);
                rule["retired"] = json!(true);
            }
        }
        let tried = self.try_rule_in(actor, &view, key, rule).await?;

        let mut draft = self.draft(actor, target).await?;
        let (pending, published) = (
            draft.pending_on(&item).await?,
            draft.site.item(&item).map(|each| each.version.clone()),
        );
        if let Some(existing) = published.as_ref().and_then(Version::rule) {
            may_propose(actor, existing, &view)?;
        }
        let own = pending.as_ref().map(|pending| &pending.operation);
        let base = match own {
            _ if base_version == number(&published) => published,
            Some(own) if [number(&own.base), number(&own.proposed)].contains(&base_version) => {
                own.base.clone()
            }
            _ => return Err(conflict(key, number(&published)).into()),
        };
        let doc = Doc::Rule(tried.rule.clone());
        let is_same =
            |version: &Option<Version>| version.as_ref().is_some_and(|version| version.doc == doc);
        let kept = match own {
            _ if is_same(&base) => {
                draft.stage(item.clone(), pending.as_ref(), None, None);
                number(&base)
            }
            Some(own) if is_same(&own.proposed) && number(&own.base) == number(&base) => {
                number(&own.proposed)
            }
            _ => {
                draft.stage(item.clone(), pending.as_ref(), base.as_ref(), Some(doc));
                None
            }
        };
        let committed = draft.commit().await?;
        let version = committed
            .versions
            .get(&item)
            .copied()
            .or(kept)
            .unwrap_or_default();
        Ok(ProposedRule {
            change_set: committed.set,
            version,
            tried,
        })
    }
}

fn may_propose(actor: &Actor, rule: &Rule, view: &View) -> Result<()> {
    let scope = actor.scope();
    if actor.agent().is_some() && rule.is_routing() {
        let message = "Only a person may propose or change a routing rule, since those decide what skips review.";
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

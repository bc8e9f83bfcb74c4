//! What the rules, or a rule on trial, say of the published site.

use std::ops::Range;
use std::time::{Duration, Instant};

use fluentcms_core::check_types::{CheckTypes, Rulings};
use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::rules::{Audit, AuditScope, Rule};
use fluentcms_core::{Code, Fault};
use serde_json::{Map, Value};

use crate::examine::on_bench;
use crate::{Actor, Engine, Result, View, compute};

const RULE_BOOK_TIME: Duration = Duration::from_secs(30);
/// Anyone who can read may write a trial rule, and nobody has reviewed it.
const TRIAL_TIME: Duration = Duration::from_secs(5);

#[non_exhaustive]
pub enum Audited {
    RuleBook,
    /// One of the book's rules, by its key.
    Rule(String),
    /// A rule as it would be proposed. It needs only its `check`.
    Trial(Map<String, Value>),
}

impl Engine {
    /// As far as the actor may see the site and the rules.
    pub async fn audit_site(
        &self,
        actor: &Actor,
        audited: Audited,
        slug: Option<String>,
        window: Range<usize>,
    ) -> Result<Audit> {
        let view = self.site_view(actor, None).await?;
        let by = actor.as_initiator();
        let engine = self.clone();
        compute(move || {
            if let Some(slug) = &slug {
                view.collection(slug)?;
            }
            let trial;
            let (rules, time) = match audited {
                Audited::RuleBook => (view.rules(None)?, RULE_BOOK_TIME),
                Audited::Rule(key) => (vec![view.checking_rule(&key)?], RULE_BOOK_TIME),
                Audited::Trial(given) => {
                    trial = view.trial_rule(given, &engine.settings().check_types)?;
                    (vec![(&trial, 0)], TRIAL_TIME)
                }
            };
            let mut scope = AuditScope::new(rules, window, Instant::now() + time);
            scope.slug = slug.as_deref();
            Ok(on_bench(&view.site, &by, &Rulings::new(), |bench| {
                bench.audit(&scope)
            })?)
        })
        .await?
    }
}

impl View {
    fn checking_rule(&self, key: &str) -> Result<(&Rule, i64)> {
        let mut rules = self.rules(None)?;
        rules.retain(|(rule, _)| rule.definition.check.is_some());
        if let Some(found) = rules.iter().find(|(rule, _)| *rule.key == *key) {
            return Ok(*found);
        }
        let advice = suggest(key, rules.iter().map(|(rule, _)| &*rule.key));
        let message = format!(
            "There is no rule `{}` with a check. {advice}",
            clip(key, 80)
        );
        Err(Fault::of(Code::RuleNotFound, message).into())
    }

    fn trial_rule(&self, mut given: Map<String, Value>, check_types: &CheckTypes) -> Result<Rule> {
        given.entry("text").or_insert("On trial.".into());
        given.entry("kind").or_insert("style".into());
        let rule = Rule::propose("trial", given.into(), check_types)?;
        let invalid = |message: &str| Fault::of(Code::RuleInvalid, message).at("rule");
        if rule.check().is_none() {
            return Err(invalid("Only a rule with a `check` can be tried on the site.").into());
        }
        for slug in rule.types() {
            self.collection(slug)?;
        }
        // A rule about a field that is not there would pass, and look like a clean site.
        let unknown = rule.unknown_names(&self.site);
        if !unknown.is_empty() {
            return Err(unknown
                .iter()
                .map(|it| invalid(it))
                .collect::<Vec<_>>()
                .into());
        }
        Ok(rule)
    }
}

//! Holds what is published to the rules, with no set.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Instant;

use super::apply::VersionedRule;
use super::{Bench, Rule};
use crate::finding::Finding;
use crate::hidden::REDIRECT;
use crate::media::MEDIA;
use crate::{Code, Fault};

/// What to audit, and which of the findings to keep.
#[non_exhaustive]
pub struct AuditScope<'a> {
    /// Each with its version.
    pub rules: Vec<(&'a Rule, i64)>,
    pub slug: Option<&'a str>,
    pub window: Range<usize>,
    pub deadline: Instant,
}

impl<'a> AuditScope<'a> {
    pub fn new(rules: Vec<(&'a Rule, i64)>, window: Range<usize>, deadline: Instant) -> Self {
        Self {
            rules,
            slug: None,
            window,
            deadline,
        }
    }
}

#[derive(Default)]
#[non_exhaustive]
pub struct Audit {
    /// Those in the window, by type, key, locale and rule.
    pub findings: Vec<Finding>,
    pub total: usize,
    /// How many entries have any.
    pub entries: usize,
    /// The number of findings, for every rule that was run.
    pub by_rule: BTreeMap<String, usize>,
    /// The keys of the rules that only a model can judge, which an audit does not ask.
    pub not_judged: Vec<String>,
}

impl Bench<'_> {
    pub fn audit(&self, scope: &AuditScope) -> Result<Audit, Fault> {
        let mut audit = Audit::default();
        let site = self.published;
        let hidden = [MEDIA, REDIRECT].map(|slug| site.collection(slug));
        for collection in site.collections().chain(hidden.into_iter().flatten()) {
            let content_type = &collection.content_type;
            if scope.slug.is_some_and(|slug| *slug != *content_type.slug) {
                continue;
            }
            let mut rules = Vec::new();
            for &(rule, version) in &scope.rules {
                let has_check = rule.definition.check.is_some();
                if has_check && rule.checks_type(&content_type.slug) && rule.concerns(content_type)
                {
                    audit.by_rule.entry(rule.key.to_string()).or_default();
                    rules.push(VersionedRule { rule, version });
                }
            }
            for entry in collection.entries() {
                let earlier = audit.total;
                if Instant::now() > scope.deadline {
                    return Err(too_slow());
                }
                let found = self.check_published(rules.clone(), entry);
                for question in &found.questions {
                    audit.leave_unjudged(&question.rule_key);
                }
                for finding in found.findings {
                    let key = finding.rule.clone().unwrap_or_default();
                    *audit.by_rule.entry(key).or_default() += 1;
                    if scope.window.contains(&audit.total) {
                        audit.findings.push(finding);
                    }
                    audit.total += 1;
                }
                audit.entries += usize::from(audit.total > earlier);
            }
        }
        for key in &audit.not_judged {
            audit.by_rule.remove(key);
        }
        Ok(audit)
    }
}

impl Audit {
    fn leave_unjudged(&mut self, key: &str) {
        if self.not_judged.iter().all(|known| known != key) {
            self.not_judged.push(key.to_owned());
        }
    }
}

fn too_slow() -> Fault {
    let message = "The audit takes too long. Audit one type or one rule at a time, or simplify the \
                   rule.";
    Fault::of(Code::LimitExceeded, message)
}

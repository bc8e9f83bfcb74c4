//! The parts that several tools' results share. Keys are sent in the order of the fields.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fluentcms_core::entry::Entry;
use fluentcms_core::finding::Finding;
use fluentcms_core::rules::Rule;
use fluentcms_core::scope::{Area, Plot};
use fluentcms_core::state::State;
use fluentcms_engine::{
    Actor, ActorRef, ChangeSet, Decision, Declaration, Engine, Initiator, Verdict,
};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, Paging, shorten};
use crate::Reader;

/// A set without its operations.
#[derive(Serialize)]
pub struct SetView {
    id: String,
    url: String,
    state: State,
    rationale: String,
    sources: Vec<String>,
    session_id: Option<String>,
    initiator: Initiator,
    created_at: String,
    digest: Option<String>,
    decisions: Vec<DecisionView>,
    /// Once someone has approved only the part that their area holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    approvals_lacking: Vec<Lacking>,
    operation_count: usize,
    reverts: Option<String>,
    publish_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<String>,
    round: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    split_from: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    split_into: Vec<String>,
    #[serde(flatten)]
    declaration: Declaration,
}

impl SetView {
    pub fn new(engine: &Engine, actor: &Actor, set: &ChangeSet) -> Self {
        let set = set.shown_to(actor);
        Self {
            url: set.url(engine),
            until: set.until().map(|time| time.to_string()),
            initiator: set.initiator_in_full(),
            round: set.round(),
            approvals_lacking: Lacking::in_set(&set),
            split_from: set.split_from().map(str::to_owned),
            split_into: set.parts().to_vec(),
            declaration: set.declaration().clone(),
            id: set.id,
            state: set.state,
            rationale: set.rationale,
            sources: set.sources,
            session_id: set.session_id,
            created_at: set.created_at.to_string(),
            digest: set.digest,
            decisions: set.decisions.into_iter().map(DecisionView::new).collect(),
            operation_count: set.operation_count,
            reverts: set.reverts,
            publish_at: set.publish_at.map(|time| time.to_string()),
        }
    }

    /// The set as it stands beside other things in a reply.
    pub fn brief(&self) -> Value {
        shorten(
            json!(self),
            PAGE_BYTES / 2,
            "get_change_set gives it whole.",
        )
    }
}

/// Both names are null for types, rules, components, the settings and redirects.
#[derive(Serialize)]
struct Lacking {
    #[serde(rename = "type")]
    slug: Option<String>,
    locale: Option<String>,
    approvals: usize,
}

impl Lacking {
    fn in_set(set: &ChangeSet) -> Vec<Self> {
        let mut lacking = Vec::new();
        let is_partial = |approval: &&Decision| !approval.area().holds_all(set.plots());
        if !set.state.is_waiting() || !set.approvals().iter().any(is_partial) {
            return lacking;
        }
        for (plot, approvals) in set.lacking_by_plot() {
            let (slug, locale) = match plot {
                Plot::Values { slug, locale } => (Some(slug.clone()), locale.clone()),
                _ => (None, None),
            };
            lacking.push(Self {
                slug,
                locale,
                approvals,
            });
        }
        lacking
    }
}

#[derive(Serialize)]
struct DecisionView {
    by: ActorRef,
    decision: Verdict,
    reason: Option<String>,
    at: String,
    #[serde(skip_serializing_if = "Area::is_everywhere")]
    area: Area,
}

impl DecisionView {
    fn new(decision: Decision) -> Self {
        Self {
            area: decision.area().clone(),
            by: decision.by,
            decision: decision.decision,
            reason: decision.reason,
            at: decision.at.to_string(),
        }
    }
}

/// What the result of every write starts with.
#[derive(Serialize)]
pub struct Written {
    change_set: Value,
    warnings: Vec<Value>,
    /// Where `warnings` is only a sample.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    by_rule: BTreeMap<String, usize>,
    next: String,
}

impl Written {
    pub fn new(engine: &Engine, actor: &Actor, set: &ChangeSet) -> Self {
        Self {
            change_set: SetView::new(engine, actor, set).brief(),
            warnings: Vec::new(),
            by_rule: BTreeMap::new(),
            next: set.state.advice().to_owned(),
        }
    }

    /// For a write that stored nothing.
    pub fn without_set(next: &str) -> Self {
        Self {
            change_set: Value::Null,
            warnings: Vec::new(),
            by_rule: BTreeMap::new(),
            next: next.to_owned(),
        }
    }

    /// Adds what the rules say of the write.
    pub fn warning_of(mut self, findings: &[Finding]) -> Self {
        self.warnings = warnings(findings);
        if !self.change_set.is_null()
            && let Some(advice) = advice_on_blocking(findings)
        {
            self.next = advice;
        }
        self
    }

    /// The same for a write of many entries, in which one rule may say the same of thousands.
    pub fn sampling(self, findings: &[Finding]) -> Self {
        let mut by_rule: BTreeMap<String, usize> = BTreeMap::new();
        let mut sample = Vec::new();
        for finding in findings {
            let count = by_rule.entry(cause_of(finding).to_owned()).or_default();
            *count += 1;
            if *count <= if finding.blocks() { 5 } else { 1 } {
                sample.push(finding.clone());
            }
        }
        Self {
            warnings: warnings(&sample),
            by_rule,
            ..self.warning_of(findings)
        }
    }

    /// Replaces the advice that goes with the set's state.
    pub fn advising(mut self, next: &str) -> Self {
        self.next = next.to_owned();
        self
    }
}

/// The result of a write that takes an item out of the site, or out of a set.
#[derive(Serialize)]
pub struct Removed {
    #[serde(flatten)]
    pub written: Written,
    pub item: String,
}

/// Its rule's key, or else its code.
fn cause_of(finding: &Finding) -> &str {
    finding.rule.as_deref().unwrap_or(&finding.code)
}

pub fn count_by_rule(findings: &[Finding]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for finding in findings {
        *counts.entry(cause_of(finding).to_owned()).or_default() += 1;
    }
    counts
}

fn warnings(findings: &[Finding]) -> Vec<Value> {
    first_findings(findings, PAGE_BYTES / 4)
}

fn advice_on_blocking(findings: &[Finding]) -> Option<String> {
    let blocking = findings.iter().filter(|finding| finding.blocks()).count();
    if blocking == 0 {
        return None;
    }
    Some(format!(
        "Stored, but the set's checks will fail: fix the {blocking} `warnings` whose severity is \
         `block` by writing again. get_change_set_checks lists them all."
    ))
}

/// As many findings as fit, and at least one.
pub fn first_findings(findings: &[Finding], bytes: usize) -> Vec<Value> {
    let findings = findings.iter().map(advised_finding);
    Paging::default().take_from(0, bytes, findings).items
}

pub fn advised_finding(finding: &Finding) -> Value {
    json!(finding.clone().advised(Reader::Agent))
}

#[derive(Serialize)]
pub struct Backtest {
    /// The entries that would fail.
    total: usize,
    items: Vec<Value>,
}

impl Backtest {
    pub fn new(findings: &[Finding]) -> Self {
        Self {
            total: findings.chunk_by(|a, b| a.item == b.item).count(),
            items: first_findings(findings, PAGE_BYTES / 2),
        }
    }
}

#[derive(Serialize)]
pub struct RuleView<'a> {
    key: &'a str,
    version: i64,
    enforced: bool,
    #[serde(flatten)]
    definition: Value,
}

impl<'a> RuleView<'a> {
    pub fn new(rule: &'a Rule, version: i64) -> Self {
        Self {
            key: &rule.key,
            version,
            enforced: rule.is_enforced(),
            definition: rule.to_json(),
        }
    }

    pub fn without_examples(mut self) -> Self {
        if let Some(members) = self.definition.as_object_mut() {
            members.shift_remove("examples");
        }
        self
    }
}

/// Something about an entry, with the locales that it concerns, on a site that has any.
#[derive(Serialize)]
pub struct InLocales<'a, T> {
    #[serde(flatten)]
    about: T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    locales: Vec<&'a str>,
}

impl<'a, T> InLocales<'a, T> {
    pub fn new(about: T, locales: Vec<&'a str>) -> Self {
        Self { about, locales }
    }
}

#[derive(Serialize)]
pub struct EntryView<'a> {
    #[serde(rename = "type")]
    slug: &'a str,
    key: &'a str,
    version: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    /// Absent for the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    locale: Option<&'a str>,
    values: Cow<'a, Map<String, Value>>,
    /// In that locale, by field name.
    #[serde(skip_serializing_if = "Option::is_none")]
    translations: Option<Map<String, Value>>,
    /// Only an entity has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    facts: Option<Map<String, Value>>,
}

impl<'a> EntryView<'a> {
    pub fn new(entry: &'a Entry) -> Self {
        Self {
            slug: &entry.id.content_type,
            key: &entry.id.key,
            version: entry.version(),
            url: entry.url(),
            locale: entry.tag(),
            values: Cow::Borrowed(&entry.values),
            translations: entry.tag().map(|_| statuses_of(entry)),
            facts: entry.content_type.entity.then(|| facts_of(entry)),
        }
    }

    pub fn leave_out_facts(&mut self) {
        self.facts = None;
    }

    pub fn keep_only(&mut self, fields: &[&str]) {
        let values = self.values.to_mut();
        values.retain(|name, _| fields.contains(&name.as_str()));
        for by_name in self.facts.iter_mut().chain(&mut self.translations) {
            by_name.retain(|name, _| fields.contains(&name.as_str()));
        }
    }
}

fn facts_of(entry: &Entry) -> Map<String, Value> {
    let mut facts = Map::new();
    for field in &entry.content_type.fields {
        if let Some(fact) = entry.fact(field) {
            facts.insert(field.name.clone(), json!(fact));
        }
    }
    facts
}

fn statuses_of(entry: &Entry) -> Map<String, Value> {
    let mut statuses = Map::new();
    for field in entry.content_type.localized_fields() {
        if let Some(locale) = entry.locale()
            && let Some(status) = entry.translation_status(field, locale)
        {
            statuses.insert(field.name.clone(), json!(status));
        }
    }
    statuses
}

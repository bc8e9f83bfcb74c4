//! Holds entries to rules.

use std::collections::{BTreeSet, HashSet};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use jiff::Timestamp;
use serde_json::Value;

use super::Rule;
use super::edits::{
    as_the_rule_knows, between_sides, changed_names, edit_between, ending_in, is_rewritten,
    is_untouched,
};
use super::locales::{in_each_locale, locales_reached};
use crate::Code;
use crate::check_types::{Edit, Question, Rulings, Subject, Violation};
use crate::entry::Entry;
use crate::fault::{Fault, clip, top_field};
use crate::finding::{Finding, Severity};
use crate::interrupt::{Interrupt, checkpoint};
use crate::item::ItemId;
use crate::locale::LocaleSet;
use crate::proposal::Proposal;
use crate::schema::{Field, FieldId};
use crate::snapshot::Snapshot;

/// The code of a finding that neither passes nor fails, and so needs a person.
pub const NOT_JUDGED: &str = Code::RuleNotJudged.name();

const ENTRIES_WORTH_A_THREAD: usize = 200;

/// The circumstances in which rules are run.
pub struct Bench<'a> {
    /// The site as published. Its rules judge, so a set cannot loosen the rule that it breaks.
    pub published: &'a Snapshot,
    pub now: Timestamp,
    pub rulings: &'a Rulings,
    /// `{kind, id, name}`.
    pub initiator: &'a Value,
}

#[derive(Clone, Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// What a model would have to answer to settle the findings that are not judged.
    pub questions: Vec<Question>,
}

/// A rule, with the version under which a model's rulings on it are stored.
#[derive(Clone, Copy)]
pub(super) struct VersionedRule<'a> {
    pub rule: &'a Rule,
    pub version: i64,
}

impl<'a> VersionedRule<'a> {
    pub fn proposed(rule: &'a Rule) -> Self {
        Self { rule, version: 0 }
    }
}

/// What makes two violations the same one, before and after a set, whatever their field is called.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    field: Option<FieldId>,
    text: Option<String>,
    question: Option<String>,
}

impl Identity {
    fn of(entry: &Entry, violation: &Violation) -> Self {
        let field = entry.content_type.field(top_field(&violation.path));
        let question = violation.question.as_ref();
        Self {
            field: field.map(|field| field.id.clone()),
            text: violation.text.clone(),
            question: question.map(|question| question.id.clone()),
        }
    }
}

impl Bench<'_> {
    /// Checks the entries that a set writes, and the pages in its blast radius as they would then
    /// read.
    pub fn check_set(&self, proposal: &Proposal) -> Outcome {
        if self.checking_rules().next().is_none() {
            return Outcome::default();
        }
        let written = proposal
            .effects
            .iter()
            .filter_map(|effect| effect.item.plain_entry());
        let entries: Vec<&Entry> = written
            .chain(proposal.affected())
            .filter_map(|id| proposal.after.entry(id))
            .map(Arc::as_ref)
            .collect();
        self.check_on_every_core(proposal, &entries)
    }

    fn check_on_every_core(&self, proposal: &Proposal, entries: &[&Entry]) -> Outcome {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share_size = entries.len().div_ceil(cores).max(ENTRIES_WORTH_A_THREAD);
        let locales = locales_reached(proposal);
        let mut shares = entries.chunks(share_size);
        thread::scope(|scope| {
            let own = shares.next().unwrap_or_default();
            let mut threads = Vec::new();
            for share in shares {
                let interrupt = Interrupt::current();
                let check = move || self.check_share(proposal, share, locales);
                threads.push(scope.spawn(move || interrupt.run(check)));
            }
            let mut outcome = self.check_share(proposal, own, locales);
            for thread in threads {
                let other = thread.join().unwrap_or_else(|cause| resume_unwind(cause));
                let other = other.unwrap_or_else(|interrupted| interrupted.resume());
                outcome.findings.extend(other.findings);
                outcome.questions.extend(other.questions);
            }
            outcome
        })
    }

    fn check_share(&self, proposal: &Proposal, entries: &[&Entry], locales: LocaleSet) -> Outcome {
        let mut outcome = Outcome::default();
        for entry in entries {
            let blast_radius = || proposal.blast_radius(&ItemId::Entry(entry.id.clone()));
            let mut edit = Edit {
                blast_radius: &blast_radius,
                set_size: proposal.effects.len(),
                ..self.edit(entry)
            };
            // A move is no reason to hold an entry to more than an update would.
            if let Some(origin) = proposal.moved_from(&entry.id) {
                edit.before = self.published.entry(&origin).map(Arc::as_ref);
                edit.fields = changed_names(edit.before, Some(entry));
            }
            // An old violation is not reported on a page that is not written, and these checks
            // could find no new one.
            let reads_the_same = proposal.keeps_values_of(entry);
            let rules = self.checking_rules().filter(|versioned| {
                let check = versioned.rule.check();
                !(reads_the_same && check.is_some_and(|check| check.reads_only_values()))
            });
            self.check_edit(
                rules.collect(),
                entry,
                &edit,
                &proposal.after,
                locales,
                &mut outcome,
            );
        }
        outcome
    }

    /// Checks one entry that is being written, whose links lead into `site`.
    pub fn check_entry(&self, entry: &Entry, site: &Snapshot, outcome: &mut Outcome) {
        self.check_edit(
            self.checking_rules().collect(),
            entry,
            &self.edit(entry),
            site,
            LocaleSet::ALL,
            outcome,
        );
    }

    /// What a rule that is only proposed says of the entries that are published.
    pub fn backtest(&self, rule: &Rule) -> Vec<Finding> {
        self.backtest_while(rule, &|| true).unwrap_or_default()
    }

    /// The same, but a rule that is not through by `deadline` is refused.
    pub fn backtest_until(&self, rule: &Rule, deadline: Instant) -> Result<Vec<Finding>, Fault> {
        let message = "This rule takes too long on the published entries. Narrow its scope to \
                       fewer types or fields, or simplify its check.";
        self.backtest_while(rule, &|| Instant::now() < deadline)
            .ok_or_else(|| Fault::of(Code::LimitExceeded, message))
    }

    fn backtest_while(&self, rule: &Rule, has_time: &dyn Fn() -> bool) -> Option<Vec<Finding>> {
        let mut findings = Vec::new();
        for collection in self.published.collections() {
            if !rule.concerns(&collection.content_type) {
                continue;
            }
            for entry in collection.entries() {
                if !has_time() {
                    return None;
                }
                let found = self.check_published(vec![VersionedRule::proposed(rule)], entry);
                findings.extend(found.findings);
            }
        }
        Some(findings)
    }

    /// What the rules find in a published entry. A question gives no finding.
    pub(super) fn check_published(&self, rules: Vec<VersionedRule>, entry: &Entry) -> Outcome {
        in_each_locale(&rules, entry, LocaleSet::ALL, &mut |rules, reading| {
            let mut outcome = Outcome::default();
            let entry = reading.of(entry);
            for &versioned in rules {
                for mut violation in self.published_violations(versioned, &entry) {
                    match violation.question.take() {
                        Some(question) => outcome.questions.push(question),
                        None => outcome
                            .findings
                            .push(finding(versioned.rule, &entry, violation)),
                    }
                }
            }
            outcome
        })
    }

    fn checking_rules(&self) -> impl Iterator<Item = VersionedRule<'_>> {
        self.published
            .rules()
            .filter(|(rule, _)| rule.definition.check.is_some())
            .map(|(rule, version)| VersionedRule { rule, version })
    }

    fn edit<'a>(&'a self, entry: &'a Entry) -> Edit<'a> {
        let before = self.published.entry(&entry.id).map(Arc::as_ref);
        edit_between(before, entry, self.initiator)
    }

    fn check_edit(
        &self,
        mut rules: Vec<VersionedRule>,
        entry: &Entry,
        edit: &Edit,
        site: &Snapshot,
        locales: LocaleSet,
        outcome: &mut Outcome,
    ) {
        rules.retain(|versioned| versioned.rule.checks_type(&entry.id.content_type));
        let found = in_each_locale(&rules, entry, locales, &mut |rules, reading| {
            let before = edit.before.map(|before| reading.of(before));
            let after = reading.of(entry);
            let edit = between_sides(edit, before.as_deref(), Some(&after));
            self.check_in_locale(rules, &after, &edit, site)
        });
        outcome.findings.extend(found.findings);
        outcome.questions.extend(found.questions);
    }

    fn check_in_locale(
        &self,
        rules: &[VersionedRule],
        entry: &Entry,
        edit: &Edit,
        site: &Snapshot,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        let is_written = edit.before.is_none_or(|before| is_rewritten(before, entry));
        for &versioned in rules {
            let rule = versioned.rule;
            if !is_written && loses_a_named_field(rule, edit.before, entry) {
                continue;
            }
            let as_published = as_the_rule_knows(rule, self.published, entry);
            let renamed_edit = as_published.as_ref().map(|after| ending_in(edit, after));
            let entry = as_published.as_ref().unwrap_or(entry);
            let edit = renamed_edit.as_ref().unwrap_or(edit);
            let violations = self.violations(versioned, entry, edit, site, &[]);
            if violations.is_empty() {
                continue;
            }
            let earlier = self.earlier_violations(versioned, edit);
            for violation in violations {
                // An old fault that the set does not touch must not hold up every later change.
                let is_old = earlier.contains(&Identity::of(entry, &violation));
                if is_old && (!is_written || violation.question.is_some()) {
                    continue;
                }
                let is_excused = is_old && is_untouched(&violation, edit);
                if let Some(question) = &violation.question {
                    outcome.questions.push(question.clone());
                }
                let mut finding = finding(rule, entry, violation);
                if is_excused {
                    finding.severity = Severity::Warn;
                    finding.message += " This is so on the published site already.";
                }
                outcome.findings.push(finding);
            }
        }
        outcome
    }

    fn earlier_violations(&self, rule: VersionedRule, edit: &Edit) -> HashSet<Identity> {
        let Some(before) = edit.before else {
            return HashSet::new();
        };
        self.published_violations(rule, before)
            .iter()
            .map(|violation| Identity::of(before, violation))
            .collect()
    }

    pub(super) fn published_violations(
        &self,
        rule: VersionedRule,
        entry: &Entry,
    ) -> Vec<Violation> {
        let edit = edit_between(Some(entry), entry, self.initiator);
        self.violations(rule, entry, &edit, self.published, &[])
    }

    pub(super) fn violations(
        &self,
        versioned: VersionedRule,
        entry: &Entry,
        edit: &Edit,
        site: &Snapshot,
        also_referred: &[&Entry],
    ) -> Vec<Violation> {
        checkpoint();
        let rule = versioned.rule;
        let is_narrowed = !rule.fields().is_empty();
        let fields = self.fields_in_scope(rule, entry);
        if is_narrowed && fields.is_empty() {
            return Vec::new();
        }
        let Some(check) = rule.check() else {
            return vec![cannot_run(rule)];
        };
        let site = site.delivered_in(entry.locale());
        let linked = linked(entry, site, also_referred);
        let mut referred: Vec<&Entry> = linked.iter().map(Arc::as_ref).collect();
        referred.extend(also_referred);
        check.run(&Subject {
            entry,
            fields,
            is_narrowed,
            edit,
            site,
            referred: &referred,
            now: self.now,
            rule_key: &rule.key,
            rule_version: versioned.version,
            rule_text: &rule.definition.text,
            rulings: self.rulings,
        })
    }

    /// A field is matched under its published name too, so that a rename in the same set does not
    /// escape the rule.
    fn fields_in_scope<'a>(&self, rule: &Rule, entry: &'a Entry) -> Vec<&'a Field> {
        let fields = entry.content_type.fields.iter();
        if rule.fields().is_empty() {
            return fields.collect();
        }
        let published = self.published.content_type(&entry.id.content_type);
        let is_named = |field: &Field| rule.fields().contains(&field.name);
        fields
            .filter(|field| {
                let old = published.and_then(|published| published.field_by_id(&field.id));
                is_named(field) || old.is_some_and(is_named)
            })
            .collect()
    }
}

fn cannot_run(rule: &Rule) -> Violation {
    let message = match rule.faults.first() {
        Some(fault) if !fault.is(Code::CheckTypeUnknown) => {
            format!(
                "The rule cannot run until it is corrected: {}",
                fault.message
            )
        }
        _ => "This server lacks the rule's check type.".to_owned(),
    };
    Violation {
        message,
        ..Violation::default()
    }
}

/// The entries that `entry` links to in its locale, each once, but for those in `except`.
fn linked(entry: &Entry, site: &Snapshot, except: &[&Entry]) -> Vec<Arc<Entry>> {
    let mut targets = BTreeSet::new();
    for link in &entry.links {
        if entry
            .locale()
            .is_none_or(|locale| entry.shows_link(link, locale))
        {
            targets.insert(&link.target);
        }
    }
    targets
        .into_iter()
        .filter(|id| except.iter().all(|other| other.id != **id))
        .filter_map(|id| site.stored_entry(id))
        .map(|target| site.as_read(target))
        .collect()
}

/// The set must then update the rule as well, and the published wording cannot be run on the new
/// schema.
fn loses_a_named_field(rule: &Rule, before: Option<&Entry>, after: &Entry) -> bool {
    let Some(before) = before else {
        return false;
    };
    if Arc::ptr_eq(&before.content_type, &after.content_type) {
        return false;
    }
    rule.names().iter().any(|name| {
        before.content_type.field(name).is_some() && after.content_type.field(name).is_none()
    })
}

fn finding(rule: &Rule, entry: &Entry, violation: Violation) -> Finding {
    let message = format!(
        "{} (Rule `{}`: {})",
        clip(&violation.message, 1_000),
        rule.key,
        clip(&rule.definition.text, 300)
    );
    let mut finding = Finding {
        code: Code::RuleViolated.name().to_owned(),
        message,
        severity: rule.definition.severity.unwrap_or(Severity::Block),
        item: Some(ItemId::Entry(entry.id.clone()).to_string()),
        path: (!violation.path.is_empty()).then_some(violation.path),
        rule: Some(rule.key.to_string()),
        text: violation.text.map(|text| clip(&text, 500)),
        replacement: violation.replacement.map(|text| clip(&text, 500)),
    };
    if violation.question.is_some() || rule.check().is_none() {
        finding.code = NOT_JUDGED.to_owned();
        finding.severity = Severity::Warn;
    }
    finding
}

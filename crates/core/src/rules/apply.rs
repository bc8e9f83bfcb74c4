//! Holds entries to rules.

use std::collections::{BTreeSet, HashSet};
use std::thread;

use jiff::Timestamp;
use serde_json::Value;

use super::Rule;
use crate::Code;
use crate::check_types::{Edit, Question, Rulings, Subject, Violation};
use crate::entry::Entry;
use crate::fault::{clip, top_field};
use crate::finding::{Finding, Severity};
use crate::item::ItemId;
use crate::proposal::{Kind, Proposal, field_changes};
use crate::schema::Field;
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

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// What a model would have to answer to settle the findings that are not judged.
    pub questions: Vec<Question>,
}

impl Bench<'_> {
    /// Checks the entries that a set writes, and the pages in its blast radius as they would then read.
    pub fn check_set(&self, proposal: &Proposal) -> Outcome {
        let mut outcome = Outcome::default();
        if self
            .published
            .rules()
            .all(|(rule, _)| rule.definition.check.is_none())
        {
            return outcome;
        }
        let written = proposal
            .effects
            .iter()
            .filter_map(|effect| effect.item.entry());
        let entries: Vec<&Entry> = written
            .chain(proposal.affected())
            .filter_map(|id| Some(&**proposal.after.entry(id)?))
            .collect();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let mut shares = entries.chunks(entries.len().div_ceil(cores).max(ENTRIES_WORTH_A_THREAD));
        thread::scope(|scope| {
            let own = shares.next().unwrap_or_default();
            let others: Vec<_> = shares
                .map(|share| scope.spawn(move || self.check_share(proposal, share)))
                .collect();
            outcome = self.check_share(proposal, own);
            for other in others {
                let Outcome {
                    findings,
                    questions,
                } = other
                    .join()
                    .unwrap_or_else(|cause| std::panic::resume_unwind(cause));
                outcome.findings.extend(findings);
                outcome.questions.extend(questions);
            }
        });
        outcome
    }

    fn check_share(&self, proposal: &Proposal, entries: &[&Entry]) -> Outcome {
        let mut outcome = Outcome::default();
        for entry in entries {
            let blast_radius = || proposal.blast_radius(&ItemId::Entry(entry.id.clone()));
            let edit = Edit {
                blast_radius: &blast_radius,
                set_size: proposal.effects.len(),
                ..self.edit(entry)
            };
            self.check_edit(entry, &edit, &proposal.after, &mut outcome);
        }
        outcome
    }

    /// Checks one entry that is being written, whose links lead into `site`.
    pub fn check_entry(&self, entry: &Entry, site: &Snapshot, outcome: &mut Outcome) {
        self.check_edit(entry, &self.edit(entry), site, outcome);
    }

    /// What a rule that is only proposed says of the entries that are published.
    pub fn backtest(&self, rule: &Rule) -> Vec<Finding> {
        let collections = self
            .published
            .collections()
            .filter(|collection| rule.concerns(&collection.content_type));
        let findings = collections
            .flat_map(|collection| collection.entries())
            .flat_map(|entry| {
                let violations =
                    self.violations((rule, 0), entry, &self.edit(entry), self.published, &[]);
                violations
                    .into_iter()
                    .filter(|each| each.question.is_none())
                    .map(|each| finding(rule, entry, each))
            });
        findings.collect()
    }

    fn edit<'a>(&'a self, entry: &'a Entry) -> Edit<'a> {
        edit_between(
            self.published.entry(&entry.id).map(|before| &**before),
            entry,
            self.initiator,
        )
    }

    fn check_edit(&self, entry: &Entry, edit: &Edit, site: &Snapshot, outcome: &mut Outcome) {
        let is_written = edit
            .before
            .is_none_or(|before| before.published.version.doc != entry.published.version.doc);
        for (rule, version) in self
            .published
            .rules()
            .filter(|(rule, _)| rule.definition.check.is_some())
        {
            if !rule.covers(&entry.id.content_type)
                || (!is_written && loses_a_named_field(rule, edit.before, entry))
            {
                continue;
            }
            let violations = self.violations((rule, version), entry, edit, site, &[]);
            let earlier = edit
                .before
                .filter(|_| !violations.is_empty())
                .map(|before| {
                    let found = self.violations(
                        (rule, version),
                        before,
                        &self.edit(before),
                        self.published,
                        &[],
                    );
                    found
                        .iter()
                        .map(|violation| identity(before, violation))
                        .collect::<HashSet<_>>()
                });
            for violation in violations {
                // An old fault that the set does not touch must not hold up every later change.
                let is_old = earlier
                    .as_ref()
                    .is_some_and(|earlier| earlier.contains(&identity(entry, &violation)));
                if is_old && (!is_written || violation.question.is_some()) {
                    continue;
                }
                let is_untouched = !violation.path.is_empty()
                    && edit
                        .fields
                        .iter()
                        .all(|name| name != top_field(&violation.path));
                outcome.questions.extend(violation.question.clone());
                let mut finding = finding(rule, entry, violation);
                if is_old && is_untouched {
                    finding.severity = Severity::Warn;
                    finding.message += " This is so on the published site already.";
                }
                outcome.findings.push(finding);
            }
        }
    }

    pub(super) fn violations(
        &self,
        (rule, version): (&Rule, i64),
        entry: &Entry,
        edit: &Edit,
        site: &Snapshot,
        also_referred: &[&Entry],
    ) -> Vec<Violation> {
        let fields = self.fields_in_scope(rule, entry);
        if fields.is_empty() && !rule.fields().is_empty() {
            return Vec::new();
        }
        let Some(check) = rule.check() else {
            return vec![Violation {
                message: "This server lacks the rule's check type.".to_owned(),
                ..Violation::default()
            }];
        };
        let targets: BTreeSet<_> = entry.links.iter().map(|link| &link.target).collect();
        let linked = targets
            .into_iter()
            .filter_map(|id| site.entry(id))
            .map(|target| &**target);
        let referred: Vec<&Entry> = linked
            .filter(|target| also_referred.iter().all(|also| also.id != target.id))
            .chain(also_referred.iter().copied())
            .collect();
        check.run(&Subject {
            entry,
            fields,
            is_narrowed: !rule.fields().is_empty(),
            edit,
            site,
            referred: &referred,
            now: self.now,
            rule_key: &rule.key,
            rule_version: version,
            rule_text: &rule.definition.text,
            rulings: self.rulings,
        })
    }

    /// A field is matched under its published name too, so that a rename in the same set does not escape the rule.
    fn fields_in_scope<'a>(&self, rule: &Rule, entry: &'a Entry) -> Vec<&'a Field> {
        let published = self.published.content_type(&entry.id.content_type);
        let in_scope = |field: &&Field| {
            let old = published.and_then(|published| published.field_by_id(&field.id));
            rule.fields().is_empty()
                || [Some(*field), old]
                    .into_iter()
                    .flatten()
                    .any(|each| rule.fields().contains(&each.name))
        };
        entry.content_type.fields.iter().filter(in_scope).collect()
    }
}

pub(super) fn edit_between<'a>(
    before: Option<&'a Entry>,
    after: &'a Entry,
    initiator: &'a Value,
) -> Edit<'a> {
    Edit {
        kind: Kind::between(before, Some(after)),
        content_type: &after.id.content_type,
        key: &after.id.key,
        fields: changed_names(before, Some(after)),
        before,
        after: Some(after),
        initiator,
        blast_radius: &|| 0,
        set_size: 1,
    }
}

pub(super) fn changed_names(before: Option<&Entry>, after: Option<&Entry>) -> Vec<String> {
    let mut names: Vec<String> = field_changes(before, after)
        .iter()
        .map(|change| change.field.name.clone())
        .collect();
    names.sort();
    names
}

/// The set must then update the rule as well, and the published wording cannot be run on the new schema.
fn loses_a_named_field(rule: &Rule, before: Option<&Entry>, after: &Entry) -> bool {
    let revised =
        before.filter(|before| !std::sync::Arc::ptr_eq(&before.content_type, &after.content_type));
    let is_lost = |before: &Entry, name: &str| {
        before.content_type.field(name).is_some() && after.content_type.field(name).is_none()
    };
    revised.is_some_and(|before| rule.names().iter().any(|name| is_lost(before, name)))
}

/// What makes two violations the same one, before and after a set, whatever their field is called.
fn identity(
    entry: &Entry,
    violation: &Violation,
) -> (Option<String>, Option<String>, Option<String>) {
    let field = entry
        .content_type
        .field(top_field(&violation.path))
        .map(|field| field.id.to_string());
    (
        field,
        violation.text.clone(),
        violation
            .question
            .as_ref()
            .map(|question| question.id.clone()),
    )
}

fn finding(rule: &Rule, entry: &Entry, violation: Violation) -> Finding {
    let is_judged = violation.question.is_none() && rule.check().is_some();
    Finding {
        code: if is_judged {
            Code::RuleViolated.name()
        } else {
            NOT_JUDGED
        }
        .to_owned(),
        message: format!(
            "{} (Rule `{}`: {})",
            clip(&violation.message, 1_000),
            rule.key,
            clip(&rule.definition.text, 300)
        ),
        severity: if is_judged {
            rule.definition.severity.unwrap_or(Severity::Block)
        } else {
            Severity::Warn
        },
        item: Some(ItemId::Entry(entry.id.clone()).to_string()),
        path: Some(violation.path).filter(|path| !path.is_empty()),
        rule: Some(rule.key.to_string()),
        text: violation.text.map(|text| clip(&text, 500)),
        replacement: violation.replacement.map(|text| clip(&text, 500)),
    }
}

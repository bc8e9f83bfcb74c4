//! A set as a person reads it in a terminal. Nothing is shortened: what is shown is what is approved.

use anstyle::Style;
use fluentcms_core::finding::Finding;
use fluentcms_core::proposal::{AffectedPage, Change, FactChange, ItemDiff};
use fluentcms_core::state::State;
use fluentcms_engine::{Actor, ChangeSet, Engine, OperationSummary, Report, Verdict};
use serde_json::{Value, json};

use crate::output::{BOLD, DIM, GREEN, RED, YELLOW, harmless, time};

/// All that a reviewer reads of a set.
pub struct Shown {
    pub set: ChangeSet,
    pub report: Report,
    pub operations: Vec<OperationSummary>,
    /// Those of the sample come first.
    pub diffs: Vec<ItemDiff>,
    pub sample_size: Option<usize>,
    pub affected: Vec<AffectedPage>,
}

impl Shown {
    pub async fn read(engine: &Engine, actor: &Actor, id: &str) -> fluentcms_engine::Result<Self> {
        let report = engine.checks(actor, id).await?.report;
        let review = engine.review(actor, id).await?;
        let mut diffs: Vec<ItemDiff> = review.diffs(0).collect();
        if let Some(sample) = &review.sample {
            diffs.sort_by_key(|diff| !sample.contains(&diff.item));
        }
        let (_, affected) = review.affected(0).await?;
        let affected = affected.collect();
        Ok(Self {
            set: review.change_set.clone(),
            report,
            operations: review.operations(0).collect(),
            diffs,
            sample_size: review.sample.as_ref().map(|sample| sample.len()),
            affected,
        })
    }

    fn is_waiting(&self) -> bool {
        matches!(self.set.state, State::AwaitingReview | State::Approved)
    }

    pub fn approvable_digest(&self) -> Option<&str> {
        if self.is_waiting() {
            self.set.digest.as_deref()
        } else {
            None
        }
    }

    pub fn is_overtaken(&self) -> bool {
        self.is_waiting() && self.report.blocks()
    }
}

/// The set's state, and what a person can do about it.
pub fn outcome(set: &ChangeSet, run: &str) -> String {
    let id = short_id(set);
    let lacking = set.approvals_lacking().max(1);
    let was_sent_back = set
        .decisions
        .last()
        .is_some_and(|last| last.decision == Verdict::ChangesRequested);
    let next = match (set.state, &set.digest) {
        (State::AwaitingReview, Some(digest)) => format!(
            " Approvals still needed: {lacking}.\n  {run} review approve {id} --publish --digest {digest}\n  {run} review request-changes {id} --reason …\n  \
             {run} review reject {id} --reason …"
        ),
        (State::Approved, _) => match set.publish_at {
            Some(at) => format!(" A server publishes it at {}.", time(at)),
            None => format!("\n  {run} review publish {id}"),
        },
        (State::ChecksFailed, _) if was_sent_back => {
            format!(" It is back with {} to fix.", harmless(&set.initiator.name))
        }
        _ => String::new(),
    };
    format!("Set {id} is {BOLD}{}{BOLD:#}.{next}", set.state.name())
}

/// For a waiting set that could no longer be published.
pub fn overtaken(set: &ChangeSet, run: &str) -> String {
    let id = short_id(set);
    format!(
        "Set {id} is {BOLD}{}{BOLD:#}, but {RED}would fail its checks now{RED:#}: the site has changed since \
         they ran.\n  {run} review request-changes {id} --reason …\n  {run} review reject {id} --reason …",
        set.state.name()
    )
}

pub fn schedule_warnings(warnings: &[Finding]) -> String {
    let mut text = format!("\n{YELLOW}Warning:{YELLOW:#} this schedule is likely to fail.");
    for warning in warnings {
        text += &format!("\n{}", finding(warning));
    }
    text
}

fn short_id(set: &ChangeSet) -> &str {
    set.id.get(..8).unwrap_or(&set.id)
}

pub fn whole(shown: &Shown) -> String {
    let Shown {
        set,
        report,
        diffs,
        affected,
        ..
    } = shown;
    let sampled = shown.sample_size;
    let kind = if set.initiator.kind == fluentcms_engine::ActorKind::Agent {
        "agent"
    } else {
        "person"
    };
    let mut lines = vec![
        format!("{BOLD}Change set {}{BOLD:#}", set.id),
        format!(
            "By       {} ({kind}), {}",
            harmless(&set.initiator.name),
            time(set.created_at)
        ),
        format!("Why      {}", harmless(&set.rationale)),
    ];
    lines.extend(
        set.sources
            .iter()
            .map(|source| format!("Source   {}", harmless(source))),
    );
    for decision in &set.decisions {
        let verdict = match decision.decision {
            Verdict::Approved if decision.has_lapsed() => {
                "approved, but has since been disabled or demoted"
            }
            Verdict::Approved => "approved",
            Verdict::ChangesRequested => "asked for changes",
            Verdict::Rejected => "rejected",
        };
        let reason = decision
            .reason
            .as_ref()
            .map(|reason| format!(": {reason}"))
            .unwrap_or_default();
        lines.push(harmless(&format!(
            "Decision {} {verdict}{reason}",
            decision.by.name
        )));
    }
    if let Some(risk) = &report.risk {
        lines.push(format!(
            "Risk     {} ({}). {}",
            risk.level,
            risk.score,
            risk.reasons.join(" ")
        ));
    }
    lines.extend(
        report
            .routing
            .iter()
            .flat_map(|routing| &routing.reasons)
            .map(|reason| format!("Routing  {}", harmless(reason))),
    );
    lines.extend(sampled.map(|size| {
        format!("\n{BOLD}Read this sample of {size}. If one is wrong, request changes.{BOLD:#}")
    }));
    for (index, diff) in diffs.iter().enumerate() {
        if Some(index) == sampled {
            lines.push(format!("\n{BOLD}The rest, outside the sample:{BOLD:#}"));
        }
        lines.push(format!(
            "\n{BOLD}{} {}{BOLD:#}",
            diff.kind.name(),
            harmless(&diff.item.to_string())
        ));
        lines.extend(diff.changes.iter().flat_map(change));
    }
    if !affected.is_empty() {
        lines.push(format!(
            "\n{BOLD}Other pages that would read differently: {}{BOLD:#}",
            affected.len()
        ));
    }
    for page in affected {
        lines.push(harmless(&page.item.to_string()));
        lines.extend(page.changes.iter().flat_map(change));
    }
    if !report.findings.is_empty() {
        lines.push(format!("\n{BOLD}Findings{BOLD:#}"));
        lines.extend(report.findings.iter().map(finding));
    }

    lines.join("\n")
}

fn change(
    Change {
        path,
        before,
        after,
        fact,
    }: &Change,
) -> Vec<String> {
    let mut lines = if before == after {
        vec![harmless(&format!("    {path}: {after}"))]
    } else {
        values(path, before, after)
    };
    if let Some(FactChange {
        before,
        after: Some(after),
    }) = fact
    {
        let [old, new] = [json!(before), json!(after)];
        let keys = [
            "source",
            "owner",
            "valid_from",
            "valid_until",
            "verified_at",
        ]
        .into_iter()
        .filter(|key| old[key] != new[key]);
        let changed: Vec<String> = keys
            .map(|key| format!("{key} {}", new[key].as_str().unwrap_or("cleared")))
            .collect();
        lines.push(format!(
            "      {DIM}{}{DIM:#}",
            harmless(&changed.join(", "))
        ));
    }
    lines
}

fn values(path: &str, before: &Value, after: &Value) -> Vec<String> {
    let path = harmless(path);
    let line = |sign: char, colour: Style, text: &str| {
        format!("  {colour}{sign} {}{colour:#}", harmless(text))
    };
    if let (Value::String(before), Value::String(after)) = (before, after)
        && (before.contains('\n') || after.contains('\n'))
    {
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_secs(1))
            .diff_lines(before, after);
        let groups = diff.grouped_ops(1);
        let changed = groups
            .iter()
            .flatten()
            .flat_map(|op| diff.iter_changes(op))
            .map(|each| {
                let text = each.value().strip_suffix('\n').unwrap_or(each.value());
                match each.tag() {
                    similar::ChangeTag::Delete => line('-', RED, text),
                    similar::ChangeTag::Insert => line('+', GREEN, text),
                    similar::ChangeTag::Equal => line(' ', Style::new(), text),
                }
            });
        return std::iter::once(format!("  {path}:"))
            .chain(changed.map(|line| format!("  {line}")))
            .collect();
    }
    let sides = [('-', RED, before), ('+', GREEN, after)]
        .into_iter()
        .filter(|(.., value)| !value.is_null());
    sides
        .map(|(sign, colour, value)| line(sign, colour, &format!("{path}: {value}")))
        .collect()
}

fn finding(finding: &Finding) -> String {
    let (label, colour) = if finding.blocks() {
        ("blocks", RED)
    } else {
        ("warns", YELLOW)
    };
    format!(
        "  {colour}{label}{colour:#} {}",
        harmless(&finding.to_fault().message)
    )
}

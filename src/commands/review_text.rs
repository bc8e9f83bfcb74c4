//! A set as a person reads it in a terminal. Nothing is shortened: what is shown is what is approved.

use anstyle::Style;
use fluentcms_core::finding::Finding;
use fluentcms_core::proposal::{Change, ItemDiff};
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, Report, Verdict};
use serde_json::Value;

use crate::output::{BOLD, GREEN, RED, YELLOW, harmless, time};

/// The set's state, and what a person can do about it.
pub fn outcome(set: &ChangeSet) -> String {
    let id = &set.id[..set.id.len().min(8)];
    let next = match (set.state, &set.digest) {
        (State::AwaitingReview, Some(digest)) => format!(
            "\n  fluentcms review approve {id} --publish --digest {digest}\n  fluentcms review request-changes {id} \
             --reason …\n  fluentcms review reject {id} --reason …"
        ),
        (State::Approved, _) => format!("\n  fluentcms review publish {id}"),
        _ => String::new(),
    };
    format!("Set {id} is {BOLD}{}{BOLD:#}.{next}", set.state.name())
}

pub fn whole(set: &ChangeSet, report: &Report, diffs: &[ItemDiff]) -> String {
    let kind = if set.initiator.kind == fluentcms_engine::ActorKind::Agent { "agent" } else { "person" };
    let mut lines = vec![
        format!("{BOLD}Change set {}{BOLD:#}", set.id),
        format!("By       {} ({kind}), {}", harmless(&set.initiator.name), time(set.created_at)),
        format!("Why      {}", harmless(&set.rationale)),
    ];
    lines.extend(set.sources.iter().map(|source| format!("Source   {}", harmless(source))));
    for decision in &set.decisions {
        let verdict = match decision.decision {
            Verdict::Approved => "approved",
            Verdict::ChangesRequested => "asked for changes",
            Verdict::Rejected => "rejected",
        };
        let reason = decision.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        lines.push(harmless(&format!("Decision {} {verdict}{reason}", decision.by.name)));
    }
    for diff in diffs {
        lines.push(format!("\n{BOLD}{} {}{BOLD:#}", diff.kind.name(), harmless(&diff.item.to_string())));
        lines.extend(diff.changes.iter().flat_map(change));
    }
    if !report.findings.is_empty() {
        lines.push(format!("\n{BOLD}Findings{BOLD:#}"));
        lines.extend(report.findings.iter().map(finding));
    }
    lines.push(format!("\n{}", outcome(set)));
    lines.join("\n")
}

fn change(Change { path, before, after }: &Change) -> Vec<String> {
    let path = harmless(path);
    let line = |sign: char, colour: Style, text: &str| format!("  {colour}{sign} {}{colour:#}", harmless(text));
    if let (Value::String(before), Value::String(after)) = (before, after)
        && (before.contains('\n') || after.contains('\n'))
    {
        let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(before, after);
        let groups = diff.grouped_ops(1);
        let changed = groups.iter().flatten().flat_map(|op| diff.iter_changes(op)).map(|each| {
            let text = each.value().strip_suffix('\n').unwrap_or(each.value());
            match each.tag() {
                similar::ChangeTag::Delete => line('-', RED, text),
                similar::ChangeTag::Insert => line('+', GREEN, text),
                similar::ChangeTag::Equal => line(' ', Style::new(), text),
            }
        });
        return std::iter::once(format!("  {path}:")).chain(changed.map(|line| format!("  {line}"))).collect();
    }
    let sides = [('-', RED, before), ('+', GREEN, after)].into_iter().filter(|(.., value)| !value.is_null());
    sides.map(|(sign, colour, value)| line(sign, colour, &format!("{path}: {value}"))).collect()
}

fn finding(finding: &Finding) -> String {
    let (label, colour) = if finding.blocks() { ("blocks", RED) } else { ("warns", YELLOW) };
    format!("  {colour}{label}{colour:#} {}", harmless(&finding.to_fault().message))
}

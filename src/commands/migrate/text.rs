//! A run's report as a person reads it in a terminal.

use fluentcms_migrate::{Cause, Report, Skipped, by_cause};

use crate::commands::import::{Submission, submission_lines};
use crate::commands::review_text::short_id;
use crate::output::{YELLOW, harmless};

const LISTED: usize = 10;
const FINDINGS: usize = 20;

pub fn report(report: &Report, submission: &Submission, dry_run: bool) -> String {
    let mut lines = skipped_lines(&report.skipped);
    let counts = &report.counts;
    lines.push(match counts.in_words() {
        words if words.is_empty() => "Nothing that was published there is new here.".to_owned(),
        words => format!("Proposed: {words}."),
    });
    let by_type = counts
        .by_type
        .iter()
        .map(|(slug, count)| format!("{count} {slug}"));
    let by_type: Vec<String> = by_type.collect();
    if !by_type.is_empty() {
        lines.push(format!("  {}", by_type.join(", ")));
    }
    let first = Submission {
        change_set: submission.change_set.clone(),
        findings: submission.findings.iter().take(FINDINGS).cloned().collect(),
        finding_count: submission.finding_count,
    };
    lines.extend(submission_lines(&first, dry_run));
    match &report.drafts {
        _ if dry_run && counts.drafts > 0 => {
            lines.push(format!("Drafts to write: {}.", counts.drafts))
        }
        Some(set) if !dry_run => lines.push(format!(
            "What was not published there is in set {}, which stays open: {} new or changed.",
            short_id(set),
            counts.drafts
        )),
        _ => {}
    }
    if report.has(Cause::DraftWaiting) {
        lines
            .push("Drafts need their types live: publish the set, then run this again.".to_owned());
    }
    lines.join("\n")
}

pub fn skipped_lines(skipped: &[Skipped]) -> Vec<String> {
    let mut lines = Vec::new();
    for (cause, group) in by_cause(skipped) {
        lines.push(format!(
            "{YELLOW}{}{YELLOW:#} ({})",
            cause.heading(),
            group.len()
        ));
        for one in group.iter().take(LISTED) {
            lines.push(format!(
                "  {}: {}",
                harmless(&one.item),
                harmless(&one.message)
            ));
        }
        if group.len() > LISTED {
            lines.push(format!(
                "  and {} more, which --json lists",
                group.len() - LISTED
            ));
        }
        if cause == Cause::FileMissing {
            lines.push(
                "  A later run with --media-from DIR or --download can still bring them."
                    .to_owned(),
            );
        }
        if cause == Cause::TypeLeftOut {
            lines.push("  If one is public content, add --include TYPE.".to_owned());
        }
        if cause == Cause::GoneHere {
            lines.push("  Add --overwrite to bring them back.".to_owned());
        }
    }
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines
}

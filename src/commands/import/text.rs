//! An import's result as a person reads it in a terminal.

use fluentcms_core::finding::Finding;
use fluentcms_tools::builtin::ImportReport;
use serde_json::Value;

use super::report::{Report, Submission};
use crate::output::{BOLD, RED, YELLOW, harmless};

const KEYS_LISTED: usize = 20;

pub fn report(report: &Report) -> String {
    let import = &report.import;
    let mut lines = vec![harmless(&import.message)];
    if let Some(line) = new_type(import) {
        lines.push(line);
    }
    if !import.unmatched_columns.is_empty() {
        let columns = harmless(&import.unmatched_columns.join(", "));
        lines.push(format!(
            "{YELLOW}Columns not imported{YELLOW:#} (see --map): {columns}"
        ));
    }
    if !import.missing_keys.is_empty() {
        lines.push(keys(
            "Not in the file",
            &import.missing_keys,
            import.missing_count,
        ));
    }
    if !import.skipped_keys.is_empty() {
        lines.push(keys("Skipped", &import.skipped_keys, import.skipped_count));
    }
    lines.extend(submission_lines(&report.submission, report.dry_run));
    lines.join("\n")
}

pub fn submission_lines(submission: &Submission, dry_run: bool) -> Vec<String> {
    let mut lines: Vec<String> = submission.findings.iter().map(finding).collect();
    let shown = submission.findings.len();
    if submission.finding_count > shown {
        lines.push(format!("  and {} more", submission.finding_count - shown));
    }
    if dry_run {
        lines.push("This was a dry run: nothing is stored.".to_owned());
    }
    if let Some(set) = &submission.change_set {
        lines.push(change_set(set));
    }
    lines
}

fn new_type(import: &ImportReport) -> Option<String> {
    let fields = import.created_type.as_ref()?["fields"].as_array()?;
    if fields.is_empty() {
        return None;
    }
    let fields: Vec<String> = fields
        .iter()
        .map(|field| format!("{} ({})", text(&field["name"]), text(&field["type"])))
        .collect();
    let key = harmless(&import.key_column);
    Some(format!("New type, keyed by {key}: {}", fields.join(", ")))
}

fn keys(heading: &str, keys: &[String], count: usize) -> String {
    let shown = keys.len().min(KEYS_LISTED);
    let mut line = format!("{heading}: {}", harmless(&keys[..shown].join(", ")));
    if count > shown {
        line += &format!(", and {} more", count - shown);
    }
    line
}

fn finding(finding: &Finding) -> String {
    let label = if finding.blocks() {
        format!("{RED}blocks{RED:#}")
    } else {
        format!("{YELLOW}warns{YELLOW:#}")
    };
    let message = harmless(&finding.message);
    match &finding.item {
        Some(item) => format!("  {label} {}: {message}", harmless(item)),
        None => format!("  {label} {message}"),
    }
}

fn change_set(set: &Value) -> String {
    let id = set["id"].as_str().unwrap_or_default();
    let id = harmless(id.get(..8).unwrap_or(id));
    let state = text(&set["state"]);
    format!("Set {id} is {BOLD}{state}{BOLD:#}.\n  fluentcms review show {id}")
}

fn text(value: &Value) -> String {
    harmless(value.as_str().unwrap_or_default())
}

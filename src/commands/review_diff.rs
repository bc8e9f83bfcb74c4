//! A set's diff and blast radius as lines for a terminal.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anstyle::Style;
use fluentcms_core::entry::{Entry, TranslationStatus};
use fluentcms_core::fault::top_field;
use fluentcms_core::proposal::{
    AffectedPage, Change, FactChange, ItemSince, Kind, Remarks, ReviewedItem, Since, UrlChange,
};
use fluentcms_core::snapshot::Snapshot;
use serde_json::{Value, json};
use similar::algorithms::{Capture, Replace, myers};
use similar::{ChangeTag, group_diff_ops};

use super::review_text::heading;
use crate::output::{DIM, GREEN, RED, harmless};

const FACT_KEYS: [&str; 5] = [
    "source",
    "owner",
    "valid_from",
    "valid_until",
    "verified_at",
];

/// `site` is as the set would leave it.
pub fn diff_lines(
    items: &[ReviewedItem],
    sample_size: Option<usize>,
    site: &Snapshot,
) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(size) = sample_size {
        let advice = format!("Read this sample of {size}. If one is wrong, request changes.");
        lines.push(heading(&advice));
    }
    for (index, ReviewedItem { diff, remarks, .. }) in items.iter().enumerate() {
        if Some(index) == sample_size {
            lines.push(heading("The rest, outside the sample:"));
        }
        let item = harmless(&diff.item.to_string());
        lines.push(heading(&format!("{} {item}", diff.kind.name())));
        lines.extend(
            remark_lines(remarks)
                .iter()
                .map(|line| harmless(&format!("    {line}"))),
        );
        let entry = diff.item.entry().and_then(|id| site.entry(id));
        // A revision is told under its component, and a move under its new key.
        if remarks.moved_from.is_some() && diff.kind == Kind::Create {
            lines.extend(lines_with_sources(&remarks.edits, entry));
        } else if remarks.follows.is_empty() && remarks.moved_to.is_none() {
            lines.extend(lines_with_sources(&diff.changes, entry));
        }
    }
    lines
}

/// A field's source stands before its first translation.
fn lines_with_sources(changes: &[Change], entry: Option<&Arc<Entry>>) -> Vec<String> {
    let mut lines = Vec::new();
    let mut shown = HashSet::new();
    for change in changes {
        let name = top_field(&change.path);
        if change.locale().is_some()
            && let Some(source) = entry.and_then(|entry| entry.values.get(name))
            && shown.insert(name)
        {
            let line = harmless(&format!("{name}, the source: {source}"));
            lines.push(format!("    {DIM}{line}{DIM:#}"));
        }
        lines.extend(change_lines(change));
    }
    lines
}

pub fn since_lines(items: &[ItemSince], round: u32) -> Vec<String> {
    if items.is_empty() {
        return vec![format!("Nothing differs from round {round}.")];
    }
    let mut lines = vec![format!("What differs from round {round}:")];
    for ItemSince { diff, since, .. } in items {
        let word = match since {
            Since::Added => "added",
            Since::LeftOut => "left out",
            _ => "changed",
        };
        let item = harmless(&diff.item.to_string());
        lines.push(heading(&format!("{word}: {} {item}", diff.kind.name())));
        lines.extend(diff.changes.iter().flat_map(change_lines));
    }
    lines
}

fn remark_lines(remarks: &Remarks) -> Vec<String> {
    let mut lines = Vec::new();
    let relations = [
        ("moved from", &remarks.moved_from),
        ("moved to", &remarks.moved_to),
        ("replaced by", &remarks.replaced_by),
    ];
    for (relation, item) in relations {
        if let Some(item) = item {
            lines.push(format!("{relation} {item}"));
        }
    }
    for component in &remarks.follows {
        lines.push(format!("takes the changes of {component}"));
    }
    lines.extend(remarks.url.as_ref().map(url_line));
    for (code, url) in &remarks.urls {
        lines.push(format!("in {code}: {}", url_line(url)));
    }
    for confirmed in &remarks.still_right {
        let since = match confirmed.status {
            Some(TranslationStatus::Outdated) => ", for a source that has changed again since",
            _ => "",
        };
        lines.push(format!(
            "{}@{} is said to be still right{since}",
            confirmed.field, confirmed.locale
        ));
    }
    lines
}

fn url_line(url: &UrlChange) -> String {
    match (&url.before, &url.after) {
        (Some(before), Some(after)) => format!("{before} redirects to {after}"),
        (Some(before), None) => format!("no longer at {before}"),
        (None, after) => format!("at {}", after.as_deref().unwrap_or_default()),
    }
}

pub fn affected_lines(pages: &[AffectedPage]) -> Vec<String> {
    if pages.is_empty() {
        return Vec::new();
    }
    let title = format!("Other pages that would read differently: {}", pages.len());
    let mut lines = vec![heading(&title)];
    for page in pages {
        lines.push(harmless(&page.item.to_string()));
        lines.extend(page.changes.iter().flat_map(change_lines));
    }
    lines
}

fn change_lines(change: &Change) -> Vec<String> {
    let mut lines = match change.movement() {
        Some((item, from, _)) => vec![harmless(&format!("  ~ {item}: moved here from [{from}]"))],
        None => value_lines(&change.path, &change.before, &change.after),
    };
    if let Some(fact) = &change.fact
        && fact.after.is_some()
    {
        lines.push(fact_line(fact));
    }
    lines
}

fn fact_line(fact: &FactChange) -> String {
    let before = json!(fact.before);
    let after = json!(fact.after);
    let mut changed = Vec::new();
    for key in FACT_KEYS {
        if before[key] != after[key] {
            let value = after[key].as_str().unwrap_or("cleared");
            changed.push(format!("{key} {value}"));
        }
    }
    format!("      {DIM}{}{DIM:#}", harmless(&changed.join(", ")))
}

fn value_lines(path: &str, before: &Value, after: &Value) -> Vec<String> {
    if before == after {
        return vec![harmless(&format!("    {path}: {after}"))];
    }
    let path = harmless(path);
    if let Value::String(before) = before
        && let Value::String(after) = after
        && (before.contains('\n') || after.contains('\n'))
    {
        return text_diff_lines(&path, before, after);
    }
    let mut lines = Vec::new();
    if !before.is_null() {
        lines.push(signed_line('-', RED, &format!("{path}: {before}")));
    }
    if !after.is_null() {
        lines.push(signed_line('+', GREEN, &format!("{path}: {after}")));
    }
    lines
}

/// The lines that differ, with one of context on either side.
fn text_diff_lines(path: &str, before: &str, after: &str) -> Vec<String> {
    let old: Vec<&str> = before.split_inclusive('\n').collect();
    let new: Vec<&str> = after.split_inclusive('\n').collect();
    // `similar::TextDiff` would compile every algorithm that it offers.
    let mut hook = Replace::new(Capture::new());
    let deadline = Some(Instant::now() + Duration::from_secs(1));
    let Ok(()) = myers::diff_deadline(&mut hook, &old, 0..old.len(), &new, 0..new.len(), deadline);
    let operations = group_diff_ops(hook.into_inner().into_ops(), 1);

    let mut lines = vec![format!("  {path}:")];
    for operation in operations.iter().flatten() {
        for change in operation.iter_changes(&old, &new) {
            let text = change.value().strip_suffix('\n').unwrap_or(change.value());
            let line = match change.tag() {
                ChangeTag::Delete => signed_line('-', RED, text),
                ChangeTag::Insert => signed_line('+', GREEN, text),
                ChangeTag::Equal => signed_line(' ', Style::new(), text),
            };
            lines.push(format!("  {line}"));
        }
    }
    lines
}

fn signed_line(sign: char, colour: Style, text: &str) -> String {
    format!("  {colour}{sign} {}{colour:#}", harmless(text))
}

//! One changed value, and what the checks say about it.

use std::time::Instant;

use fluentcms_core::field_types::parse_decimal;
use fluentcms_core::finding::Finding;
use fluentcms_core::proposal::Change;
use maud::{Markup, html};
use rust_decimal::Decimal;
use serde_json::Value;

use super::values::spelled;
use super::{text, urls, values, word_diff};

/// How far a number moves, in per cent of what it was.
pub fn percent(change: &Change) -> Option<Decimal> {
    let (old, new) = (
        parse_decimal(&change.before)?,
        parse_decimal(&change.after)?,
    );
    Some(
        new.checked_sub(old)?
            .checked_div(old.abs())?
            .checked_mul(Decimal::ONE_HUNDRED)?
            .round_dp(1),
    )
}

pub fn percent_badge(change: &Change) -> Markup {
    html! { @if let Some(percent) = percent(change).filter(|_| change.before != change.after) {
        span.badge.warn[percent.abs() >= Decimal::from(20)] dir="ltr" { @if percent >= Decimal::ZERO { "+" } (format!("{percent:.1}")) "%" }
    } }
}

pub fn change(change: &Change, flagged: &[&str], deadline: Instant) -> Markup {
    let is_blank = |value: &Value| value.as_str().is_some_and(|text| text.trim().is_empty());
    let [before, after] = [&change.before, &change.after].map(|side| {
        if is_blank(side) {
            side.to_string()
        } else {
            spelled(side)
        }
    });
    html! {
        div.row { (word_diff::render(&before, &after, flagged, deadline)) (percent_badge(change))
            @if change.after.is_null() { span.badge { "Emptied" } } @else if before == after { span.badge { "Same value" } }
        }
        @if let Some(fact) = &change.fact { @if fact.after.is_some() || !change.after.is_null() { p.quiet { (values::fact(fact.after.as_ref())) } } }
    }
}

/// Paths on the left, and how each changes on the right.
pub fn list(changes: &[Change], deadline: Instant) -> Markup {
    html! { dl.facts { @for each in changes { dt { (text::inline(&each.path)) } dd { (change(each, &[], deadline)) } } } }
}

pub fn finding(finding: &Finding, names_item: bool) -> Markup {
    let (tone, word) = match finding.code.as_str() {
        "changes_requested" => ("bad", "To change"),
        _ if finding.blocks() => ("bad", "Blocks"),
        _ => ("warn", "Warning"),
    };
    let entry = finding.item.as_ref().and_then(|item| {
        item.parse::<fluentcms_core::item::ItemId>()
            .ok()?
            .entry()
            .cloned()
    });
    html! { p.finding.(tone) {
        strong { (word) } " "
        @if names_item { @match (entry, &finding.item) {
            (Some(id), _) => { a href=(urls::entry(&id)) { (text::inline(&id.to_string())) } ": " }
            (_, Some(item)) => { (text::inline(item)) ": " }
            _ => {}
        } }
        (text::message(&finding.message))
    } }
}

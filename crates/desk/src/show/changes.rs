//! One changed value, and what the checks say about it.

use std::time::Instant;

use fluentcms_core::field_types::parse_decimal;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Change;
use fluentcms_core::schema::Field;
use jiff::Timestamp;
use maud::{Markup, html};
use rust_decimal::Decimal;
use serde_json::Value;

use super::values::spelled;
use super::{faults, text, values, widgets, word_diff};

/// From this many per cent, a move is marked.
const LARGE_MOVE: u8 = 20;

/// How far a number moves, in per cent of what it was.
pub fn percent(change: &Change) -> Option<Decimal> {
    let old = parse_decimal(&change.before)?;
    let new = parse_decimal(&change.after)?;
    let share = new.checked_sub(old)?.checked_div(old.abs())?;
    Some(share.checked_mul(Decimal::ONE_HUNDRED)?.round_dp(1))
}

pub fn percent_badge(change: &Change) -> Markup {
    if change.before == change.after {
        return html! {};
    }
    let Some(percent) = percent(change) else {
        return html! {};
    };
    let is_large = percent.abs() >= Decimal::from(LARGE_MOVE);
    html! {
        span.badge.warn[is_large] dir="ltr" {
            @if percent >= Decimal::ZERO { "+" }
            (format!("{percent:.1}")) "%"
        }
    }
}

pub fn change(change: &Change, flagged: &[&str], deadline: Instant) -> Markup {
    html! {
        div.row {
            (words(&change.before, &change.after, flagged, deadline))
            (percent_badge(change))
            (standing(change))
        }
        (record(change))
    }
}

pub fn words(before: &Value, after: &Value, flagged: &[&str], deadline: Instant) -> Markup {
    word_diff::render(
        &visibly_spelled(before),
        &visibly_spelled(after),
        flagged,
        deadline,
    )
}

/// In the reader's zone, unless that would hide a difference: seconds are not shown.
pub fn times(field: Option<&Field>, before: &Value, after: &Value) -> Option<Markup> {
    if field?.type_name != "date_time" {
        return None;
    }
    let mut sides = [None, None];
    for (side, value) in sides.iter_mut().zip([before, after]) {
        if !value.is_null() {
            let time: Timestamp = value.as_str()?.parse().ok()?;
            if time.as_second() % 60 != 0 || time.subsec_nanosecond() != 0 {
                return None;
            }
            *side = Some(widgets::time(time));
        }
    }
    let [old, new] = sides;
    Some(html! {
        div.text.diff {
            @if before == after {
                @if let Some(time) = new { (time) }
            } @else {
                @if let Some(time) = old { del { (time) } " " }
                @if let Some(time) = new { ins { (time) } }
            }
        }
    })
}

/// Says what the marked words alone would not.
pub fn standing(change: &Change) -> Markup {
    html! {
        @if change.after.is_null() {
            span.badge { "Emptied" }
        } @else if visibly_spelled(&change.before) == visibly_spelled(&change.after) {
            span.badge { "Same value" }
        }
    }
}

/// The fact's new record, if that changes.
pub fn record(change: &Change) -> Markup {
    html! {
        @if let Some(fact) = &change.fact {
            @if fact.after.is_some() || !change.after.is_null() {
                p.quiet { (values::fact(fact.after.as_ref())) }
            }
        }
    }
}

/// Blank text gets its quotes, without which it would not show.
fn visibly_spelled(value: &Value) -> String {
    match value {
        Value::String(text) if text.trim().is_empty() => value.to_string(),
        _ => spelled(value),
    }
}

pub fn finding(finding: &Finding, names_item: bool) -> Markup {
    finding_with(finding, names_item, html! {})
}

/// `action` follows its message.
pub fn finding_with(finding: &Finding, names_item: bool, action: Markup) -> Markup {
    let (tone, word) = if finding.code == "changes_requested" {
        ("bad", "To change")
    } else if finding.blocks() {
        ("bad", "Blocks")
    } else {
        ("warn", "Warning")
    };
    html! {
        p.finding.(tone) {
            strong { (word) } " "
            @if names_item {
                @if let Some(item) = &finding.item { (item_name(item)) ": " }
            }
            (with_local_time(&faults::of_finding(finding)))
            (action)
        }
    }
}

/// The warning of a rival schedule gives its time in UTC.
fn with_local_time(message: &str) -> Markup {
    if let Some((before, rest)) = message.split_once(", scheduled for ")
        && let Some((time, after)) = rest.split_once(',')
        && let Ok(time) = time.parse()
    {
        return html! {
            (text::message(before)) ", scheduled for " (widgets::time(time)) ","
            (text::message(after))
        };
    }
    text::message(message)
}

/// An entry's name is a link.
fn item_name(item: &str) -> Markup {
    match item.parse() {
        Ok(ItemId::Entry(id)) => widgets::entry_link(&id),
        _ => text::inline(item),
    }
}

//! Bounds on numbers and decimals, and on how far they move.

use std::collections::HashMap;
use std::sync::Arc;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::built_in::{
    Built, Refusal, check_type, decimal_setting, spelling, usable_bounds, violation,
};
use super::{Check, CheckType, Subject, Violation};
use crate::expression::decimal_of;
use crate::field_types::{parse_decimal, within};
use crate::schema::Field;

pub(super) fn value_range() -> Arc<dyn CheckType> {
    check_type(
        "value_range",
        "Finds numbers and decimals outside a range.",
        build_range,
    )
}

pub(super) fn max_change() -> Arc<dyn CheckType> {
    check_type(
        "max_change",
        "Finds numbers and decimals that move too far from their published value.",
        build_change,
    )
}

/// The value of a `number` or `decimal` field. One too large for a decimal is beyond every bound
/// anyway.
pub(super) fn number_in(field: &Field, value: &Value) -> Option<Decimal> {
    if !matches!(field.type_name.as_str(), "number" | "decimal") {
        return None;
    }
    if let Some(exact) = parse_decimal(value) {
        return Some(exact);
    }
    let float = value.as_f64()?;
    let furthest = if float < 0.0 {
        Decimal::MIN
    } else {
        Decimal::MAX
    };
    Some(decimal_of(float).unwrap_or(furthest))
}

#[derive(Deserialize, JsonSchema)]
struct RangeSettings {
    /// The least value allowed, as a number or a string.
    min: Option<Value>,
    /// The greatest value allowed, as a number or a string.
    max: Option<Value>,
}

struct ValueRange {
    min: Option<Decimal>,
    max: Option<Decimal>,
}

fn build_range(settings: RangeSettings) -> Built {
    let min = decimal_setting("min", settings.min)?;
    let max = decimal_setting("max", settings.max)?;
    usable_bounds(&min, &max)?;
    Ok(Arc::new(ValueRange { min, max }))
}

impl Check for ValueRange {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let mut violations = Vec::new();
        for (path, field, value) in subject.values() {
            if let Some(number) = number_in(field, value)
                && let Err(wanted) = within(&number, &self.min, &self.max, "")
            {
                let text = spelling(value);
                let message = format!("`{path}` is {text}. Make it {wanted}.");
                violations.push(violation(&path, Some(&text), message));
            }
        }
        violations
    }
}

#[derive(Deserialize, JsonSchema)]
struct ChangeSettings {
    /// The largest change allowed, up or down, as a percentage of the published value.
    percent: Option<Value>,
    /// The largest change allowed, up or down, as a number or a string.
    amount: Option<Value>,
}

struct MaxChange {
    percent: Option<Decimal>,
    amount: Option<Decimal>,
}

fn build_change(settings: ChangeSettings) -> Built {
    let percent = limit_setting("percent", settings.percent)?;
    let amount = limit_setting("amount", settings.amount)?;
    if percent.is_none() && amount.is_none() {
        return Err(("percent", "given, unless `amount` is".to_owned()));
    }
    Ok(Arc::new(MaxChange { percent, amount }))
}

fn limit_setting(name: &'static str, given: Option<Value>) -> Result<Option<Decimal>, Refusal> {
    let limit = decimal_setting(name, given)?;
    if limit.is_some_and(|limit| limit < Decimal::ZERO) {
        return Err((name, "0 or more".to_owned()));
    }
    Ok(limit)
}

impl Check for MaxChange {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let published = published_numbers(subject);
        let mut violations = Vec::new();
        for (path, field, value) in subject.values() {
            if let Some(&old) = published.get(&path)
                && let Some(new) = number_in(field, value)
                && let Some(excess) = self.excess(old, new)
            {
                let text = spelling(value);
                let message = format!("`{path}` changes from {old} to {text}, {excess}");
                violations.push(violation(&path, Some(&text), message));
            }
        }
        violations
    }
}

impl MaxChange {
    /// If the change is too large, the end of a message that says so.
    fn excess(&self, old: Decimal, new: Decimal) -> Option<String> {
        let (allowed, limit) = self.allowance(old)?;
        let low = old.saturating_sub(allowed).normalize();
        let high = old.saturating_add(allowed).normalize();
        if (low..=high).contains(&new) {
            return None;
        }
        let advice = if low == high {
            format!("Leave it at {old}")
        } else {
            format!("Keep it between {low} and {high}")
        };
        Some(format!("by more than {limit}. {advice}."))
    }

    /// How far a value may move under the tighter limit, and that limit in words.
    fn allowance(&self, old: Decimal) -> Option<(Decimal, String)> {
        let mut limits = Vec::new();
        if let Some(percent) = self.percent {
            let allowed = old.abs().saturating_mul(percent / Decimal::ONE_HUNDRED);
            limits.push((allowed, format!("{percent}%")));
        }
        if let Some(amount) = self.amount {
            limits.push((amount, amount.to_string()));
        }
        limits.into_iter().min()
    }
}

/// The published numbers, by the paths that they would now have.
fn published_numbers(subject: &Subject) -> HashMap<String, Decimal> {
    let mut numbers = HashMap::new();
    let before = subject.edit.before;
    let stored = before.and_then(|before| before.published.version.entry());
    for top in &subject.fields {
        let Some(as_published) = subject.published_value(top) else {
            continue;
        };
        // Read under the present schema, so that a renamed member still meets its old value.
        let reread = stored.and_then(|doc| doc.value(top));
        let value = reread.as_ref().unwrap_or(as_published);
        top.walk(value, &top.name, &mut |field, value, path| {
            if let Some(number) = number_in(field, value) {
                numbers.insert(path.to_owned(), number);
            }
            true
        });
    }
    numbers
}

//! Bounds on numbers and decimals, and on how far they move.

use std::collections::HashMap;
use std::sync::Arc;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::built_in::{Built, check_type, decimal_setting, usable_bounds, violation};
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

/// The value of a `number` or `decimal` field. One too large for a decimal is beyond every bound anyway.
pub(super) fn number_in(field: &Field, value: &Value) -> Option<Decimal> {
    let float = || {
        value.as_f64().map(|float| {
            decimal_of(float).unwrap_or(if float < 0.0 {
                Decimal::MIN
            } else {
                Decimal::MAX
            })
        })
    };
    ["number", "decimal"]
        .contains(&field.type_name.as_str())
        .then(|| parse_decimal(value).or_else(float))?
}

fn spelled(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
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
    let (min, max) = (
        decimal_setting("min", settings.min)?,
        decimal_setting("max", settings.max)?,
    );
    usable_bounds(&min, &max)?;
    Ok(Arc::new(ValueRange { min, max }))
}

impl Check for ValueRange {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let inspect = |(path, field, value): (String, &Field, &Value)| {
            let wanted = within(&number_in(field, value)?, &self.min, &self.max, "").err()?;
            let text = spelled(value);
            Some(violation(
                &path,
                Some(&text),
                format!("`{path}` is {text}. Make it {wanted}."),
            ))
        };
        subject.values().into_iter().filter_map(inspect).collect()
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
    let limit = |name, given| match decimal_setting(name, given)? {
        Some(limit) if limit < Decimal::ZERO => Err((name, "0 or more".to_owned())),
        limit => Ok(limit),
    };
    match (
        limit("percent", settings.percent)?,
        limit("amount", settings.amount)?,
    ) {
        (None, None) => Err(("percent", "given, unless `amount` is".to_owned())),
        (percent, amount) => Ok(Arc::new(MaxChange { percent, amount })),
    }
}

impl Check for MaxChange {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let published = published_numbers(subject);
        let inspect = |(path, field, value): (String, &Field, &Value)| {
            let (old, new) = (*published.get(&path)?, number_in(field, value)?);
            let (allowed, limit) = self.allowance(old)?;
            let (low, high) = (
                old.saturating_sub(allowed).normalize(),
                old.saturating_add(allowed).normalize(),
            );
            if (low..=high).contains(&new) {
                return None;
            }
            let advice = if low == high {
                format!("Leave it at {old}")
            } else {
                format!("Keep it between {low} and {high}")
            };
            let text = spelled(value);
            Some(violation(
                &path,
                Some(&text),
                format!("`{path}` changes from {old} to {text}, by more than {limit}. {advice}."),
            ))
        };
        subject.values().into_iter().filter_map(inspect).collect()
    }
}

impl MaxChange {
    /// How far a value may move under the tighter limit, and that limit in words.
    fn allowance(&self, old: Decimal) -> Option<(Decimal, String)> {
        let relative = self.percent.map(|percent| {
            (
                old.abs().saturating_mul(percent / Decimal::ONE_HUNDRED),
                format!("{percent}%"),
            )
        });
        relative
            .into_iter()
            .chain(self.amount.map(|amount| (amount, amount.to_string())))
            .min()
    }
}

/// The published numbers, by the paths that they would now have.
fn published_numbers(subject: &Subject) -> HashMap<String, Decimal> {
    let mut numbers = HashMap::new();
    let stored = subject
        .edit
        .before
        .and_then(|before| before.published.version.entry());
    for top in &subject.fields {
        // Read under the present schema, so that a renamed member still meets its old value.
        let value = subject.published_value(top).map(|value| {
            stored
                .and_then(|doc| doc.value(top))
                .unwrap_or_else(|| value.clone())
        });
        let Some(value) = value else { continue };
        top.walk(&value, &top.name, &mut |field, value, path| {
            numbers.extend(number_in(field, value).map(|number| (path.to_owned(), number)));
            true
        });
    }
    numbers
}

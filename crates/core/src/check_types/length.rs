//! Bounds on the length of a text or a list.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::built_in::{Built, check_type, usable_bounds, violation};
use super::letters::{BARRIER, is_han_or_kana, letters};
use super::{Check, CheckType, Subject, Text, Violation};
use crate::field_types::within;
use crate::schema::Field;

pub(super) fn length() -> Arc<dyn CheckType> {
    check_type(
        "length",
        "Finds text that is too short or too long, and lists with too few or too many items.",
        build,
    )
}

#[derive(Deserialize, JsonSchema)]
struct Length {
    min: Option<u32>,
    max: Option<u32>,
    /// Without it, a text is measured in characters and a list in items. With it, each text in a
    /// list is measured.
    unit: Option<Unit>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Unit {
    Characters,
    Words,
}

fn build(length: Length) -> Built {
    usable_bounds(&length.min, &length.max)?;
    Ok(Arc::new(length))
}

impl Check for Length {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let all = subject.texts();
        let texts: HashMap<&str, &Text> =
            all.iter().map(|text| (text.path.as_str(), text)).collect();
        let mut violations = Vec::new();
        for top in &subject.fields {
            let Some(value) = subject.entry.values.get(&top.name) else {
                continue;
            };
            top.walk(value, &top.name, &mut |field, value, path| {
                let text = texts.get(path).copied();
                let Some((count, unit)) = self.measure(field, value, text) else {
                    return true;
                };
                if let Some(message) = self.complaint(path, count, unit) {
                    violations.push(violation(path, None, message));
                }
                false
            });
        }
        violations
    }

    fn reads_only_values(&self) -> bool {
        true
    }
}

impl Length {
    /// A value's length and its unit, unless it is what lies inside that is measured.
    fn measure(
        &self,
        field: &Field,
        value: &Value,
        text: Option<&Text>,
    ) -> Option<(usize, &'static str)> {
        if let Some(text) = text {
            return Some(match self.unit {
                Some(Unit::Words) => (words(text), "words"),
                Some(Unit::Characters) | None => (text.read.chars().count(), "characters"),
            });
        }
        if self.unit.is_some() || field.leaf().is_some() {
            return None;
        }
        Some((value.as_array()?.len(), "items"))
    }

    fn complaint(&self, path: &str, count: usize, unit: &str) -> Option<String> {
        let count = u32::try_from(count).unwrap_or(u32::MAX);
        let wanted = within(&count, &self.min, &self.max, "").err()?;
        let is_short = self.min.is_some_and(|min| count < min);
        let verb = if is_short { "Lengthen" } else { "Shorten" };
        Some(format!(
            "{verb} `{path}` to {wanted} {unit}; it has {count}."
        ))
    }
}

/// As word processors count: each Chinese or Japanese character is a word.
fn words(text: &Text) -> usize {
    let read: String = letters(&text.read, text.prose)
        .iter()
        .map(|letter| letter.c)
        .collect();
    let spaced = read
        .split(|c| c == ' ' || c == BARRIER || is_han_or_kana(c))
        .filter(|word| word.contains(char::is_alphanumeric));
    let unspaced = read
        .chars()
        .filter(|c| is_han_or_kana(*c) && c.is_alphabetic());
    spaced.count() + unspaced.count()
}

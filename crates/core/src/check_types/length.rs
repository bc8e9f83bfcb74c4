//! Bounds on the length of a text or a list.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in::{Built, check_type, usable_bounds, violation};
use super::letters::{BARRIER, is_han_or_kana, letters};
use super::{Check, CheckType, Subject, Text, Violation};
use crate::field_types::within;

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
    /// Without it, a text is measured in characters and a list in items. With it, each text in a list is measured.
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
                let (count, unit) = match (texts.get(path), value.as_array(), self.unit) {
                    (Some(text), _, Some(Unit::Words)) => (words(text), "words"),
                    (Some(text), _, _) => (text.read.chars().count(), "characters"),
                    (None, Some(items), None) if field.leaf().is_none() => (items.len(), "items"),
                    _ => return true,
                };
                if let Err(wanted) = within(
                    &u32::try_from(count).unwrap_or(u32::MAX),
                    &self.min,
                    &self.max,
                    "",
                ) {
                    let verb = if self.min.is_some_and(|min| count < min as usize) {
                        "Lengthen"
                    } else {
                        "Shorten"
                    };
                    violations.push(violation(
                        path,
                        None,
                        format!("{verb} `{path}` to {wanted} {unit}; it has {count}."),
                    ));
                }
                false
            });
        }
        violations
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
    spaced.count()
        + read
            .chars()
            .filter(|c| is_han_or_kana(*c) && c.is_alphabetic())
            .count()
}

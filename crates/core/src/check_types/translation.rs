//! Holds a translation to its source.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use rust_decimal::Decimal;
use serde_json::Value;

use super::built_in::{NoSettings, check_type, distinct, quoted, violation};
use super::letters::{letters, source_of};
use super::numerals::{numerals, readings};
use super::{Check, CheckType, Subject, Violation};
use crate::entry::{Fallback, TranslationStatus};
use crate::links::{Prose, marks};
use crate::schema::Field;

pub(super) const CURRENT: &str = "translation_current";
pub(super) const MATCHES: &str = "translation_matches";

pub(super) fn current() -> Arc<dyn CheckType> {
    let summary = "Finds translations whose source has changed since they were made.";
    check_type(CURRENT, summary, |NoSettings {}| Ok(Arc::new(Current)))
}

pub(super) fn matches() -> Arc<dyn CheckType> {
    let summary =
        "Finds translations that lack a token, link or number of their source, or add one.";
    check_type(MATCHES, summary, |NoSettings {}| Ok(Arc::new(Matches)))
}

struct Current;

impl Check for Current {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let Some(locale) = subject.entry.locale() else {
            return Vec::new();
        };
        let mut violations = Vec::new();
        for field in &subject.fields {
            if subject.entry.translation_status(field, locale) == Some(TranslationStatus::Outdated)
            {
                let message = format!(
                    "`{}` was translated from another source than it would have. Translate it \
                     again, or confirm that it is still right.",
                    field.name
                );
                violations.push(violation(&field.name, None, message));
            }
        }
        violations
    }

    fn reads_only_values(&self) -> bool {
        true
    }

    fn needs_examples(&self) -> bool {
        false
    }
}

struct Matches;

impl Check for Matches {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let entry = subject.entry;
        let Some(locale) = entry.locale().filter(|locale| !locale.is_base()) else {
            return Vec::new();
        };
        let mut violations = Vec::new();
        for field in subject.fields.iter().filter(|field| field.is_localized()) {
            let Some(source) = entry.source(field) else {
                continue;
            };
            let Some(translation) = entry.value_in(field, locale, Fallback::None) else {
                continue;
            };
            let source = Fixed::of(field, &source);
            let translation = Fixed::of(field, &translation);
            let name = &field.name;
            for (text, ()) in distinct(source.missing_from(&translation)) {
                let message = format!(
                    "`{name}` lacks {}, which its source has. Add it.",
                    quoted(text)
                );
                violations.push(violation(name, Some(text), message));
            }
            for (text, ()) in distinct(translation.missing_from(&source)) {
                let message = format!(
                    "`{name}` has {}, which its source has not. Take it out, or correct it.",
                    quoted(text)
                );
                violations.push(violation(name, Some(text), message));
            }
        }
        violations
    }

    fn reads_only_values(&self) -> bool {
        true
    }

    fn needs_examples(&self) -> bool {
        false
    }
}

/// What a value says in any language, at any depth. Order and repeats do not count.
#[derive(Default)]
struct Fixed {
    /// Tokens, addresses and references.
    marks: BTreeSet<String>,
    numbers: Vec<Number>,
}

struct Number {
    written: String,
    /// `1,299` has two.
    readings: Vec<Decimal>,
    /// For `1 299`, which may be one number or two.
    parts: Vec<Number>,
}

impl Fixed {
    fn of(top: &Field, value: &Value) -> Self {
        let mut fixed = Self::default();
        top.walk(value, "", &mut |field, value, _| {
            if value.is_number() || field.type_name == "decimal" {
                fixed.add_amount(value);
            } else if let (Some(leaf), Some(text)) = (field.leaf(), value.as_str()) {
                match leaf.prose() {
                    Some(prose) => fixed.add_text(text, prose),
                    // Each locale may have a picture of its own.
                    None => {
                        let target = leaf.referred(text).filter(|target| !target.is_media());
                        fixed.marks.extend(target.map(|target| target.to_string()));
                    }
                }
            }
            true
        });
        fixed
    }

    fn add_amount(&mut self, value: &Value) {
        let written = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        let reading = written.parse::<Decimal>().ok();
        self.numbers.push(Number {
            readings: reading.iter().map(Decimal::normalize).collect(),
            written,
            parts: Vec::new(),
        });
    }

    fn add_text(&mut self, text: &str, prose: Prose) {
        let mut words = String::with_capacity(text.len());
        let mut done = 0;
        for mark in marks(text, prose) {
            words += &text[done..mark.range.start];
            words.push('_');
            done = mark.range.end;
            self.marks.insert(mark.meaning);
        }
        words += &text[done..];
        let letters = letters(&words, prose);
        let mut whole_end = 0;
        for range in numerals(&words, &letters) {
            let numeral = &letters[range.clone()];
            let number = Number {
                written: words.get(source_of(numeral)).unwrap_or_default().to_owned(),
                readings: readings(numeral).map(|number| number.normalize()).collect(),
                parts: Vec::new(),
            };
            match self.numbers.last_mut() {
                Some(whole) if range.end <= whole_end => whole.parts.push(number),
                _ => self.numbers.push(number),
            }
            whole_end = whole_end.max(range.end);
        }
    }

    fn missing_from<'a>(&'a self, other: &'a Self) -> Vec<(&'a str, ())> {
        let mut readings: HashSet<&Decimal> = HashSet::new();
        let mut spellings = HashSet::new();
        for number in other
            .numbers
            .iter()
            .flat_map(|whole| whole.parts.iter().chain([whole]))
        {
            readings.extend(&number.readings);
            spellings.insert(&number.written);
        }
        let is_there = |number: &Number| {
            spellings.contains(&number.written)
                || number
                    .readings
                    .iter()
                    .any(|reading| readings.contains(reading))
        };
        let mut missing: Vec<&str> = self
            .marks
            .difference(&other.marks)
            .map(String::as_str)
            .collect();
        for number in &self.numbers {
            let is_in_parts = !number.parts.is_empty() && number.parts.iter().all(is_there);
            if !is_there(number) && !is_in_parts {
                missing.push(&number.written);
            }
        }
        missing.into_iter().map(|text| (text, ())).collect()
    }
}

//! Prose that spells out a value which it should quote.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in::{check_type, distinct, quoted, violation};
use super::letters::{BARRIER, Letter, is_word_edge, letters, source_of};
use super::numbers::number_in;
use super::numerals::{numerals, readings};
use super::phrases::Phrases;
use super::{Check, CheckType, Subject, Text, Violation};
use crate::links::tokens;
use crate::schema::Field;

pub(super) fn copied_fact() -> Arc<dyn CheckType> {
    let summary = "Finds prose that spells out a value of an entity that the entry refers to, \
                   and gives the {{…}} to write.";
    check_type("copied_fact", summary, |check: CopiedFact| {
        Ok(Arc::new(check))
    })
}

#[derive(Deserialize, JsonSchema)]
struct CopiedFact {
    /// The types of the entities' fields to look for: ["decimal"] by default, or any type if
    /// `fields` is given.
    #[schemars(length(min = 1))]
    field_types: Option<Vec<String>>,
    /// The names of the entities' fields to look for.
    #[schemars(length(min = 1))]
    fields: Option<Vec<String>>,
}

/// The values to look for, each with the token that quotes it.
struct Facts {
    numbers: HashMap<Decimal, Vec<String>>,
    phrases: Phrases<Vec<String>>,
}

impl Check for CopiedFact {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let Some(facts) = self.facts(subject) else {
            return Vec::new();
        };
        let mut violations = Vec::new();
        for text in subject.texts() {
            let letters = prose_letters(&text);
            let copies = facts
                .numbers_in(text.written, &letters)
                .into_iter()
                .chain(facts.phrases.find(text.written, &letters));
            for (found, tokens) in distinct(copies) {
                if let Some((token, others)) = tokens.split_first() {
                    violations.push(copied(&text.path, found, token, others));
                }
            }
        }
        violations
    }

    fn names(&self) -> BTreeSet<String> {
        self.fields.iter().flatten().cloned().collect()
    }

    fn reads_only_values(&self) -> bool {
        true
    }
}

/// `others` are the tokens of other facts that have the same value.
fn copied(path: &str, found: &str, token: &str, others: &[String]) -> Violation {
    let mut message = format!(
        "{} copies a fact, and will not follow when it changes. Write {token} instead",
        quoted(found)
    );
    for other in others.iter().take(3) {
        message += &format!(" (or {other}, if that is meant)");
    }
    message.push('.');
    Violation {
        replacement: Some(token.to_owned()),
        ..violation(path, Some(found), message)
    }
}

impl CopiedFact {
    fn looks_for(&self, field: &Field) -> bool {
        let has_type = match &self.field_types {
            Some(types) => types.contains(&field.type_name),
            None => self.fields.is_some() || field.type_name == "decimal",
        };
        let has_name = self
            .fields
            .as_ref()
            .is_none_or(|names| names.contains(&field.name));
        has_type && has_name && !field.private && field.targets().is_empty()
    }

    fn facts(&self, subject: &Subject) -> Option<Facts> {
        let mut facts = Facts {
            numbers: HashMap::new(),
            phrases: Phrases::new(),
        };
        let mut has_any = false;
        for entity in subject.referred {
            if !entity.content_type.entity || entity.id == subject.entry.id {
                continue;
            }
            let fields = &entity.content_type.fields;
            for field in fields.iter().filter(|field| self.looks_for(field)) {
                let Some(value) = entity.values.get(&field.name) else {
                    continue;
                };
                let token = format!("{{{{{}#{}}}}}", entity.id, field.name);
                if let Some(number) = number_in(field, value) {
                    facts.numbers.entry(number).or_default().push(token);
                } else if let Some(text) = value.as_str() {
                    facts.phrases.add(text, vec![token]);
                }
                has_any = true;
            }
        }
        has_any.then_some(facts)
    }
}

impl Facts {
    fn numbers_in<'a>(
        &'a self,
        source: &'a str,
        letters: &[Letter],
    ) -> Vec<(&'a str, &'a Vec<String>)> {
        let mut copies = Vec::new();
        let mut done = 0;
        for numeral in numerals(source, letters) {
            if numeral.start < done {
                continue;
            }
            let Some((start, tokens)) = self.copy_at(letters, numeral.clone()) else {
                continue;
            };
            if let Some(text) = source.get(source_of(&letters[start..numeral.end])) {
                copies.push((text, tokens));
            }
            done = numeral.end;
        }
        copies
    }

    /// If the numeral copies a fact: where the copy starts, with any sign, and the fact's tokens.
    fn copy_at(&self, letters: &[Letter], numeral: Range<usize>) -> Option<(usize, &Vec<String>)> {
        let start = numeral.start;
        let has_minus =
            start > 0 && letters[start - 1].c == '-' && is_word_edge(letters, start - 1);
        for reading in readings(&letters[numeral]) {
            if has_minus && let Some(tokens) = self.number(-reading) {
                return Some((start - 1, tokens));
            }
            if let Some(tokens) = self.number(reading) {
                return Some((start, tokens));
            }
        }
        None
    }

    /// `19,900` is not a way to write 19.90.
    fn number(&self, reading: Decimal) -> Option<&Vec<String>> {
        let (fact, tokens) = self.numbers.get_key_value(&reading)?;
        (reading.scale() <= fact.scale().max(2)).then_some(tokens)
    }
}

/// The text as written, with tokens, code and bare addresses blotted out.
fn prose_letters(text: &Text) -> Vec<Letter> {
    let mut letters = letters(text.written, text.prose);
    let tokens = tokens(text.written, text.prose);
    let mut in_address = false;
    for letter in &mut letters {
        let start = letter.source().start;
        let token = tokens.get(tokens.partition_point(|token| token.range.end <= start));
        let starts_address = text
            .written
            .get(start..)
            .is_some_and(|rest| rest.starts_with("://"));
        in_address = (in_address || starts_address) && letter.c.is_ascii_graphic();
        if letter.is_verbatim
            || in_address
            || token.is_some_and(|token| token.range.contains(&start))
        {
            letter.c = BARRIER;
        }
    }
    letters
}

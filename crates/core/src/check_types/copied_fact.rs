//! Prose that spells out a value which it should quote.

use std::collections::{BTreeSet, HashMap};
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
    let summary = "Finds prose that spells out a value of an entity that the entry refers to, and gives the {{…}} to write.";
    check_type("copied_fact", summary, |check: CopiedFact| {
        Ok(Arc::new(check))
    })
}

#[derive(Deserialize, JsonSchema)]
struct CopiedFact {
    /// The types of the entities' fields to look for: ["decimal"] by default, or any type if `fields` is given.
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
            violations.extend(distinct(copies).filter_map(|(found, tokens)| {
                let (token, others) = tokens.split_first()?;
                let others: String =
                    others.iter().take(3).map(|other| format!(" (or {other}, if that is meant)")).collect();
                let message = format!(
                    "{} copies a fact, and will not follow when it changes. Write {token} instead{others}.",
                    quoted(found)
                );
                Some(Violation { replacement: Some(token.clone()), ..violation(&text.path, Some(found), message) })
            }));
        }
        violations
    }

    fn names(&self) -> BTreeSet<String> {
        self.fields.iter().flatten().cloned().collect()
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
        has_type && has_name && !field.private && field.reference().is_none()
    }

    fn facts(&self, subject: &Subject) -> Option<Facts> {
        let (mut facts, mut has_any) = (
            Facts {
                numbers: HashMap::new(),
                phrases: Phrases::new(),
            },
            false,
        );
        for entity in subject
            .referred
            .iter()
            .filter(|entry| entry.content_type.entity && entry.id != subject.entry.id)
        {
            for field in entity
                .content_type
                .fields
                .iter()
                .filter(|field| self.looks_for(field))
            {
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
        let (mut copies, mut done) = (Vec::new(), 0);
        for range in numerals(source, letters) {
            let minus = range
                .start
                .checked_sub(1)
                .filter(|sign| letters[*sign].c == '-' && is_word_edge(letters, *sign));
            let found = readings(&letters[range.clone()]).find_map(|reading| {
                let negative = minus.and_then(|sign| Some((sign, self.number(-reading)?)));
                negative.or_else(|| Some((range.start, self.number(reading)?)))
            });
            if let Some((start, tokens)) = found.filter(|_| range.start >= done) {
                copies.extend(
                    source
                        .get(source_of(&letters[start..range.end]))
                        .map(|text| (text, tokens)),
                );
                done = range.end;
            }
        }
        copies
    }

    /// `19,900` is not a way to write 19.90.
    fn number(&self, reading: Decimal) -> Option<&Vec<String>> {
        let (fact, tokens) = self.numbers.get_key_value(&reading)?;
        (reading.scale() <= fact.scale().max(2)).then_some(tokens)
    }
}

/// The text as written, with tokens, code and bare addresses blotted out.
fn prose_letters(text: &Text) -> Vec<Letter> {
    let (mut letters, tokens) = (
        letters(text.written, text.prose),
        tokens(text.written, text.prose),
    );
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

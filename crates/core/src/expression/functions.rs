//! The operators and functions that take all their arguments already evaluated.

use std::ops::RangeInclusive;

use cel::common::ast::operators as op;
use rust_decimal::{Decimal, RoundingStrategy};

use super::budget::Budget;
use super::compare::{equal, is_among, order};
use super::datum::Datum::{self, Bool, List, Map, Number, Text, Time};
use super::datum::{MapKey, Members};
use super::strings::{join, replace, split};
use crate::fault::clip;

/// Each with the number of its arguments, the receiver included.
pub(super) const FUNCTIONS: [(&str, RangeInclusive<usize>); 17] = [
    ("size", 1..=1),
    ("contains", 2..=2),
    ("startsWith", 2..=2),
    ("endsWith", 2..=2),
    ("matches", 2..=2),
    ("lowerAscii", 1..=1),
    ("upperAscii", 1..=1),
    ("trim", 1..=1),
    ("split", 2..=2),
    ("join", 1..=2),
    ("replace", 3..=3),
    ("abs", 1..=1),
    ("round", 1..=2),
    ("int", 1..=1),
    ("double", 1..=1),
    ("string", 1..=1),
    ("dyn", 1..=1),
];

pub(super) fn apply(name: &str, arguments: &[Datum], budget: &Budget) -> Result<Datum, String> {
    for argument in arguments {
        if let Some(text) = argument.as_text() {
            budget.spend_bytes(text.len())?;
        }
    }
    Ok(match (name, arguments) {
        (op::EQUALS, [a, b]) => Bool(equal(a, b, budget)?),
        (op::NOT_EQUALS, [a, b]) => Bool(!equal(a, b, budget)?),
        (op::LESS, [a, b]) => Bool(order(a, b)?.is_lt()),
        (op::LESS_EQUALS, [a, b]) => Bool(order(a, b)?.is_le()),
        (op::GREATER, [a, b]) => Bool(order(a, b)?.is_gt()),
        (op::GREATER_EQUALS, [a, b]) => Bool(order(a, b)?.is_ge()),
        (op::IN, [wanted, List(items)]) | ("contains", [List(items), wanted]) => {
            Bool(is_among(wanted, items, budget)?)
        }
        ("dyn", [same]) => same.clone(),
        _ => {
            let arguments: Vec<Datum> = arguments.iter().map(time_as_text).collect();
            compute(name, &arguments, budget)?
        }
    })
}

fn time_as_text(datum: &Datum) -> Datum {
    match datum {
        Time(text) => Text(text.clone()),
        other => other.clone(),
    }
}

/// Whatever does not compare, and so takes a time for the string that it is.
fn compute(name: &str, arguments: &[Datum], budget: &Budget) -> Result<Datum, String> {
    Ok(match (name, arguments) {
        (op::LOGICAL_NOT, [Bool(truth)]) => Bool(!truth),
        (op::NEGATE, [Number(number)]) => Number(-number),
        (op::DIVIDE | op::MODULO, [Number(_), Number(b)]) if b.is_zero() => {
            return Err("it divides by zero".to_owned());
        }
        (op::ADD, [Number(a), Number(b)]) => in_range(a.checked_add(*b))?,
        (op::SUBSTRACT, [Number(a), Number(b)]) => in_range(a.checked_sub(*b))?,
        (op::MULTIPLY, [Number(a), Number(b)]) => in_range(a.checked_mul(*b))?,
        (op::DIVIDE, [Number(a), Number(b)]) => in_range(a.checked_div(*b))?,
        (op::MODULO, [Number(a), Number(b)]) => in_range(a.checked_rem(*b))?,
        (op::ADD, [Text(a), Text(b)]) => Text(format!("{a}{b}").into()),
        (op::ADD, [List(a), List(b)]) => {
            budget.spend(a.len() + b.len())?;
            Datum::list(a.iter().chain(b.iter()).cloned())
        }
        (op::IN, [key, Map(members)]) => {
            let key = key.as_key().ok_or_else(|| misapplied(name, arguments))?;
            Bool(members.contains_key(&key))
        }
        (op::INDEX, [Map(members), key]) => {
            let key = key.as_key().ok_or_else(|| misapplied(name, arguments))?;
            member(members, &key)?
        }
        (op::INDEX, [List(items), Number(index)]) => item(items, *index)?,
        ("size", [Text(text)]) => Number(text.chars().count().into()),
        ("size", [List(items)]) => Number(items.len().into()),
        ("size", [Map(members)]) => Number(members.len().into()),
        ("contains", [Text(text), Text(part)]) => Bool(text.contains(&**part)),
        ("startsWith", [Text(text), Text(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [Text(text), Text(part)]) => Bool(text.ends_with(&**part)),
        ("lowerAscii", [Text(text)]) => Datum::text(&text.to_ascii_lowercase()),
        ("upperAscii", [Text(text)]) => Datum::text(&text.to_ascii_uppercase()),
        ("trim", [Text(text)]) => Datum::text(text.trim()),
        ("split", [Text(text), Text(separator)]) => split(text, separator, budget)?,
        ("join", [List(items)]) => join(items, "", budget)?,
        ("join", [List(items), Text(separator)]) => join(items, separator, budget)?,
        ("replace", [Text(text), Text(old), Text(new)]) => replace(text, old, new, budget)?,
        ("round", [Number(number)]) => round(*number, Decimal::ZERO)?,
        ("round", [Number(number), Number(places)]) => round(*number, *places)?,
        ("abs", [Number(number)]) => Number(number.abs()),
        ("int", [Number(number)]) => Number(number.trunc()),
        ("int", [Text(text)]) => Number(number_in(text)?.trunc()),
        ("double", [Text(text)]) => Number(number_in(text)?),
        ("string", [Number(number)]) => Datum::text(&number.to_string()),
        ("string", [Bool(truth)]) => Datum::text(&truth.to_string()),
        ("double", [same @ Number(_)]) | ("string", [same @ Text(_)]) => same.clone(),
        _ => return Err(misapplied(name, arguments)),
    })
}

fn misapplied(name: &str, arguments: &[Datum]) -> String {
    let nouns: Vec<&str> = arguments.iter().map(Datum::noun).collect();
    let name = name.replace(['_', '@'], "");
    format!("`{name}` does not apply to {}", nouns.join(" and "))
}

pub(super) fn member(members: &Members, key: &MapKey) -> Result<Datum, String> {
    members.get(key).cloned().ok_or_else(|| {
        let name = clip(&key.to_string(), 80);
        format!("`{name}` has no value (has() tests for one)")
    })
}

fn item(items: &[Datum], index: Decimal) -> Result<Datum, String> {
    if index.is_integer()
        && let Ok(position) = usize::try_from(index)
        && let Some(item) = items.get(position)
    {
        return Ok(item.clone());
    }
    Err(format!("the list has no item {index}"))
}

/// A half goes away from zero, as on an invoice. The result keeps its zeros: 11.00, not 11.
fn round(number: Decimal, places: Decimal) -> Result<Datum, String> {
    let places = match u32::try_from(places) {
        Ok(whole) if places.is_integer() && whole <= Decimal::MAX_SCALE => whole,
        _ => return Err("`round` takes 0 to 28 places".to_owned()),
    };
    let mut rounded = number.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero);
    rounded.rescale(places);
    Ok(Number(rounded))
}

fn in_range(result: Option<Decimal>) -> Result<Datum, String> {
    result
        .map(Number)
        .ok_or_else(|| "a result has more than 28 digits".to_owned())
}

fn number_in(text: &str) -> Result<Decimal, String> {
    if text.len() <= 64
        && let Ok(number) = Decimal::from_str_exact(text.trim())
    {
        return Ok(number);
    }
    Err("a string is not a number".to_owned())
}

//! The operators and functions that take all their arguments already evaluated.

use std::cmp::Ordering;

use cel::common::ast::operators as op;
use rust_decimal::Decimal;

use super::budget::Budget;
use super::datum::Datum::{self, Bool, List, Map, Null, Number, Oversized, Text};
use crate::fault::clip;

/// Each with the number of its arguments, the receiver included.
pub(super) const FUNCTIONS: [(&str, usize); 13] = [
    ("size", 1),
    ("contains", 2),
    ("startsWith", 2),
    ("endsWith", 2),
    ("matches", 2),
    ("lowerAscii", 1),
    ("upperAscii", 1),
    ("trim", 1),
    ("abs", 1),
    ("int", 1),
    ("double", 1),
    ("string", 1),
    ("dyn", 1),
];

const COMPARED_DEPTH: usize = 160;

pub(super) fn apply(name: &str, arguments: &[Datum], budget: &Budget) -> Result<Datum, String> {
    for argument in arguments {
        if let Text(text) = argument {
            budget.spend_bytes(text.len())?;
        }
    }
    Ok(match (name, arguments) {
        (op::EQUALS, [a, b]) => Bool(equal(a, b, 0, budget)?),
        (op::NOT_EQUALS, [a, b]) => Bool(!equal(a, b, 0, budget)?),
        (op::LESS, [a, b]) => Bool(order(a, b)?.is_lt()),
        (op::LESS_EQUALS, [a, b]) => Bool(order(a, b)?.is_le()),
        (op::GREATER, [a, b]) => Bool(order(a, b)?.is_gt()),
        (op::GREATER_EQUALS, [a, b]) => Bool(order(a, b)?.is_ge()),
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
        (op::IN, [wanted, List(items)]) | ("contains", [List(items), wanted]) => {
            Bool(holds(items, wanted, budget)?)
        }
        (op::IN, [Text(name), Map(members)]) => Bool(members.contains_key(name)),
        (op::INDEX, [Map(members), Text(name)]) => {
            members.get(name).cloned().ok_or_else(|| no_member(name))?
        }
        (op::INDEX, [List(items), Number(index)]) => {
            let position = usize::try_from(*index).ok().filter(|_| index.is_integer());
            position
                .and_then(|position| items.get(position))
                .cloned()
                .ok_or_else(|| format!("the list has no item {index}"))?
        }
        ("size", [Text(text)]) => Number(text.chars().count().into()),
        ("size", [List(items)]) => Number(items.len().into()),
        ("size", [Map(members)]) => Number(members.len().into()),
        ("contains", [Text(text), Text(part)]) => Bool(text.contains(&**part)),
        ("startsWith", [Text(text), Text(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [Text(text), Text(part)]) => Bool(text.ends_with(&**part)),
        ("lowerAscii", [Text(text)]) => Datum::text(&text.to_ascii_lowercase()),
        ("upperAscii", [Text(text)]) => Datum::text(&text.to_ascii_uppercase()),
        ("trim", [Text(text)]) => Datum::text(text.trim()),
        ("abs", [Number(number)]) => Number(number.abs()),
        ("int", [Number(number)]) => Number(number.trunc()),
        ("int", [Text(text)]) => Number(number_in(text)?.trunc()),
        ("double", [Text(text)]) => Number(number_in(text)?),
        ("string", [Number(number)]) => Datum::text(&number.to_string()),
        ("string", [Bool(truth)]) => Datum::text(&truth.to_string()),
        ("double", [same @ Number(_)]) | ("string", [same @ Text(_)]) | ("dyn", [same]) => {
            same.clone()
        }
        _ => {
            let nouns: Vec<&str> = arguments.iter().map(Datum::noun).collect();
            return Err(format!(
                "`{}` does not apply to {}",
                name.replace(['_', '@'], ""),
                nouns.join(" and ")
            ));
        }
    })
}

pub(super) fn no_member(name: &str) -> String {
    format!("`{}` has no value (has() tests for one)", clip(name, 80))
}

fn in_range(result: Option<Decimal>) -> Result<Datum, String> {
    result
        .map(Number)
        .ok_or_else(|| "a result has more than 28 digits".to_owned())
}

fn number_in(text: &str) -> Result<Decimal, String> {
    let number = (text.len() <= 64).then(|| Decimal::from_str_exact(text.trim()).ok());
    number
        .flatten()
        .ok_or_else(|| "a string is not a number".to_owned())
}

fn order(a: &Datum, b: &Datum) -> Result<Ordering, String> {
    match (a, b) {
        (Number(a), Number(b)) => Ok(a.cmp(b)),
        (Text(a), Text(b)) => Ok(a.cmp(b)),
        (Bool(a), Bool(b)) => Ok(a.cmp(b)),
        _ => Err(format!("{} cannot be compared with {}", a.noun(), b.noun())),
    }
}

fn holds(items: &[Datum], wanted: &Datum, budget: &Budget) -> Result<bool, String> {
    for item in items {
        if equal(item, wanted, 0, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Metered, because lists that share their items can be far larger than the work that built them.
fn equal(a: &Datum, b: &Datum, depth: usize, budget: &Budget) -> Result<bool, String> {
    budget.spend(1)?;
    let all_equal = |pairs: &mut dyn Iterator<Item = (&Datum, &Datum)>| {
        pairs
            .map(|(a, b)| equal(a, b, depth + 1, budget))
            .find(|same| *same != Ok(true))
            .unwrap_or(Ok(true))
    };
    match (a, b) {
        _ if depth > COMPARED_DEPTH => {
            Err("it compares values that are nested too deeply".to_owned())
        }
        (Null, Null) => Ok(true),
        (Text(a), Text(b)) => budget.spend_bytes(a.len().min(b.len())).map(|()| a == b),
        (Bool(_), Bool(_)) | (Number(_), Number(_)) | (Oversized, _) | (_, Oversized) => {
            order(a, b).map(Ordering::is_eq)
        }
        (List(a), List(b)) if a.len() == b.len() => all_equal(&mut a.iter().zip(b.iter())),
        (Map(a), Map(b)) if a.len() == b.len() => {
            budget.spend(a.len())?;
            budget.spend_bytes(a.keys().map(|name| name.len()).sum())?;
            Ok(a.keys().eq(b.keys()) && all_equal(&mut a.values().zip(b.values()))?)
        }
        _ => Ok(false),
    }
}

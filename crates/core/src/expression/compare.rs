//! Equality and order.

use std::cmp::Ordering;

use super::budget::Budget;
use super::datum::Datum::{self, Bool, List, Map, Null, Number, Oversized, Text, Time};
use super::datum::{MapKey, Members};

const COMPARED_DEPTH: usize = 160;

pub(super) fn order(a: &Datum, b: &Datum) -> Result<Ordering, String> {
    if let Some(order) = order_in_time(a, b) {
        return Ok(order);
    }
    match (a, b) {
        (Number(a), Number(b)) => Ok(a.cmp(b)),
        (Text(a) | Time(a), Text(b) | Time(b)) => Ok(a.cmp(b)),
        (Bool(a), Bool(b)) => Ok(a.cmp(b)),
        _ => Err(format!("{} cannot be compared with {}", a.noun(), b.noun())),
    }
}

/// As text, `…00.5Z` comes before `…00Z`. Two ordinary strings stay text, whatever they spell.
fn order_in_time(a: &Datum, b: &Datum) -> Option<Ordering> {
    if !matches!(a, Time(_)) && !matches!(b, Time(_)) {
        return None;
    }
    Some(a.as_instant()?.cmp(&b.as_instant()?))
}

pub(super) fn equal(a: &Datum, b: &Datum, budget: &Budget) -> Result<bool, String> {
    equal_at(a, b, 0, budget)
}

pub(super) fn is_among(wanted: &Datum, items: &[Datum], budget: &Budget) -> Result<bool, String> {
    for item in items {
        if equal(item, wanted, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Metered, because lists that share their items can be far larger than the work that built them.
fn equal_at(a: &Datum, b: &Datum, depth: usize, budget: &Budget) -> Result<bool, String> {
    budget.spend(1)?;
    if depth > COMPARED_DEPTH {
        return Err("it compares values that are nested too deeply".to_owned());
    }
    match (a, b) {
        (Null, Null) => Ok(true),
        (Text(a_text) | Time(a_text), Text(b_text) | Time(b_text)) => {
            budget.spend_bytes(a_text.len().min(b_text.len()))?;
            Ok(order(a, b)?.is_eq())
        }
        (Bool(_), Bool(_)) | (Number(_), Number(_)) | (Oversized, _) | (_, Oversized) => {
            Ok(order(a, b)?.is_eq())
        }
        (List(a), List(b)) => equal_lists(a, b, depth, budget),
        (Map(a), Map(b)) => equal_maps(a, b, depth, budget),
        _ => Ok(false),
    }
}

fn equal_lists(a: &[Datum], b: &[Datum], depth: usize, budget: &Budget) -> Result<bool, String> {
    if a.len() != b.len() {
        return Ok(false);
    }
    for (a, b) in a.iter().zip(b) {
        if !equal_at(a, b, depth + 1, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn equal_maps(a: &Members, b: &Members, depth: usize, budget: &Budget) -> Result<bool, String> {
    if a.len() != b.len() {
        return Ok(false);
    }
    budget.spend(a.len())?;
    budget.spend_bytes(a.keys().map(MapKey::bytes).sum())?;
    if !a.keys().eq(b.keys()) {
        return Ok(false);
    }
    for (a, b) in a.values().zip(b.values()) {
        if !equal_at(a, b, depth + 1, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

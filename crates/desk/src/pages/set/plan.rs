//! Puts a set's items in the order in which they are best read, and cuts that into pages.

use std::collections::HashMap;

use fluentcms_core::field_types::parse_decimal;
use fluentcms_core::proposal::{Change, ItemDiff, Kind};
use rust_decimal::Decimal;
use serde_json::Value;

use super::Reading;
use crate::show::changes::percent;
use crate::show::values::spelled;

/// From this many, like changes make a table.
const ALIKE: usize = 5;
/// A row weighs one.
const PAGE_WEIGHT: usize = 250;
const CARD_WEIGHT: usize = 5;

pub struct Place {
    /// Among the set's operations.
    pub index: usize,
    pub is_sampled: bool,
    /// The same for all rows of one table.
    pub table: Option<usize>,
    /// Items with findings, and then types and rules, come before the rest.
    rank: u8,
    weight: usize,
    sorted_by: (Option<Decimal>, String),
}

pub fn pages(reading: &Reading) -> Vec<Vec<Place>> {
    let (sort, mut tables, mut places) =
        (reading.visit.query.raw("sort"), HashMap::new(), Vec::new());
    for (index, diff) in reading.review.diffs(0).enumerate() {
        let is_sampled = reading
            .review
            .sample
            .as_ref()
            .is_some_and(|sample| sample.contains(&diff.item));
        let has_findings = reading
            .findings
            .contains_key(diff.item.to_string().as_str());
        let table = likeness(reading, &diff)
            .filter(|_| !has_findings)
            .map(|likeness| {
                let (number, rows) = tables.entry((is_sampled, likeness)).or_insert((index, 0));
                *rows += 1;
                *number
            });
        let bytes: usize = diff
            .changes
            .iter()
            .map(|change| size(&change.before) + size(&change.after) + 200)
            .sum();
        let rank = if has_findings {
            0
        } else {
            1 + u8::from(diff.item.entry().is_some())
        };
        let sorted_by = table
            .map(|_| sort_key(&diff, sort.trim_start_matches('-')))
            .unwrap_or_default();
        places.push(Place {
            index,
            is_sampled,
            table,
            rank,
            weight: CARD_WEIGHT + bytes / 2_000,
            sorted_by,
        });
    }
    let rows: HashMap<usize, usize> = tables.into_values().collect();
    places
        .iter_mut()
        .for_each(|place| place.table = place.table.filter(|table| rows[table] >= ALIKE));
    places.sort_by(|a, b| {
        let [first, second] = [a, b].map(|place| {
            (
                !place.is_sampled,
                place.rank,
                place.table.unwrap_or(place.index),
            )
        });
        let by_column = a.sorted_by.cmp(&b.sorted_by);
        first.cmp(&second).then(if sort.starts_with('-') {
            by_column.reverse()
        } else {
            by_column
        })
    });

    let (mut pages, mut weight): (Vec<Vec<Place>>, _) = (Vec::new(), PAGE_WEIGHT);
    for place in places {
        if weight >= PAGE_WEIGHT {
            pages.push(Vec::new());
            weight = 0;
        }
        weight += if place.table.is_some() {
            1
        } else {
            place.weight
        };
        pages
            .last_mut()
            .into_iter()
            .zip([place])
            .for_each(|(page, place)| page.push(place));
    }
    pages
}

fn size(value: &Value) -> usize {
    value
        .as_str()
        .map_or_else(|| value.to_string().len(), str::len)
}

/// The type and fields of an update that a row can show whole.
fn likeness(reading: &Reading, diff: &ItemDiff) -> Option<(String, Vec<String>)> {
    let id = diff.item.entry().filter(|id| {
        diff.kind == Kind::Update && !id.is_media() && (1..=3).contains(&diff.changes.len())
    })?;
    let is_short = |value: &Value| !value.is_array() && !value.is_object() && size(value) <= 40;
    let fits = |change: &Change| {
        is_short(&change.before)
            && is_short(&change.after)
            && !reading.names_a_file(id, &change.path)
    };
    diff.changes.iter().all(fits).then(|| {
        (
            id.content_type.to_string(),
            diff.changes
                .iter()
                .map(|change| change.path.clone())
                .collect(),
        )
    })
}

/// `column` is `key`, or `old`, `new` or `percent` with the number of a change.
fn sort_key(diff: &ItemDiff, column: &str) -> (Option<Decimal>, String) {
    let (name, number) = column.split_once('.').unwrap_or((column, "0"));
    let of = |value: &Value| (parse_decimal(value), spelled(value).to_lowercase());
    match (
        name,
        number
            .parse()
            .ok()
            .and_then(|number: usize| diff.changes.get(number)),
    ) {
        ("key", _) => (None, diff.item.to_string()),
        ("old", Some(change)) => of(&change.before),
        ("new", Some(change)) => of(&change.after),
        ("percent", Some(change)) => (percent(change), String::new()),
        _ => (None, String::new()),
    }
}

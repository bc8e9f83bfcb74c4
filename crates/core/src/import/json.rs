//! Reads JSON and JSON Lines. Values stay as written, so that no number loses a digit.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::keys::USUAL_NAMES;
use super::table::{Cell, Table, line_ends, malformed, too_large};
use crate::fault::Fault;
use crate::limits;

/// A list of objects, alone or as the only list in a wrapper such as `{"items": […]}`; or one
/// object.
pub(super) fn read_document(text: &str) -> Result<Table, Fault> {
    let document: &RawValue = serde_json::from_str(text).map_err(not_json)?;
    let mut table = Table::default();
    let mut line = 1;
    let mut counted = 0;
    for (index, row) in rows(document)?.into_iter().enumerate() {
        let start = row.get().as_ptr().addr() - text.as_ptr().addr();
        line += line_ends(&text[counted..start]);
        counted = start;
        let place = format!("line {line} (item {})", index + 1);
        table.push_named(place, cells(row.get()))?;
    }
    Ok(table)
}

fn not_json(error: serde_json::Error) -> Fault {
    let cause = cause(&error);
    let advice = match cause.as_str() {
        "trailing characters" => "For one object a line, use the format jsonl.",
        _ => "JSON has no comments, trailing commas or NaN.",
    };
    malformed(format!(
        "line {}: is not valid JSON: {cause} at column {}. {advice}",
        error.line(),
        error.column()
    ))
}

fn rows(document: &RawValue) -> Result<Vec<&RawValue>, Fault> {
    if !document.get().starts_with(['[', '{']) {
        let message = "line 1: the file must hold a list of objects, one for each entry.";
        return Err(malformed(message));
    }
    match serde_json::from_str(wrapped_list(document).unwrap_or(document).get()) {
        Ok(Parts::Items(items)) => Ok(items),
        Ok(Parts::Members(_)) => Ok(vec![document]),
        Err(_) => Err(too_large("100,000 rows and 1,000 columns")),
    }
}

pub(super) fn read_lines(text: &str) -> Result<Table, Fault> {
    if text.trim_start().starts_with('[') {
        return Err(malformed(
            "The file holds a JSON list, not one object a line. Use the format json.",
        ));
    }
    let mut table = Table::default();
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (index, line) in lines.enumerate() {
        if !line.trim().is_empty() {
            table.push_named(format!("line {}", index + 1), cells(line))?;
        }
    }
    Ok(table)
}

/// Without the parser's position, which within a row counts from the start of that row.
pub(super) fn cause(error: &serde_json::Error) -> String {
    error
        .to_string()
        .split(" at line ")
        .next()
        .unwrap_or_default()
        .to_owned()
}

fn wrapped_list(document: &RawValue) -> Option<&RawValue> {
    if !document.get().starts_with('{') {
        return None;
    }
    let Parts::Members(members) = serde_json::from_str(document.get()).ok()? else {
        return None;
    };
    let mut lists = Vec::new();
    for (name, value) in members {
        // What has a key is an entry, and no wrapper.
        if USUAL_NAMES.contains(&name.to_lowercase().as_str()) {
            return None;
        }
        if is_list_of_objects(value) {
            lists.push(value);
        }
    }
    match lists[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn is_list_of_objects(value: &RawValue) -> bool {
    let items = value.get().strip_prefix('[');
    items.is_some_and(|items| items.trim_start().starts_with('{'))
}

pub(super) fn cells(row: &str) -> Result<Vec<(String, Cell)>, String> {
    let wanted = "must be one JSON object";
    let invalid = |error| format!("{wanted}: {}.", cause(&error));
    let Parts::Members(members) = serde_json::from_str(row).map_err(invalid)? else {
        return Err(format!("{wanted}, not a list."));
    };
    members
        .into_iter()
        .map(|(name, value)| Ok((name, cell(value.get()).map_err(invalid)?)))
        .collect()
}

fn cell(json: &str) -> serde_json::Result<Cell> {
    Ok(match json.as_bytes().first() {
        Some(b'"') => Cell::String(serde_json::from_str(json)?),
        Some(b'n') => Cell::Empty,
        Some(b'-' | b'0'..=b'9') => Cell::Number(json.into()),
        _ => Cell::Json(json.into()),
    })
}

/// One level of a list or an object, with repeated names kept.
enum Parts<'a> {
    Items(Vec<&'a RawValue>),
    Members(Vec<(String, &'a RawValue)>),
}

impl<'de> Deserialize<'de> for Parts<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PartsVisitor)
    }
}

struct PartsVisitor;

impl<'de> Visitor<'de> for PartsVisitor {
    type Value = Parts<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
            if items.len() > limits::OPERATIONS_PER_SET {
                return Err(Error::custom("it has more than 100,000 items"));
            }
        }
        Ok(Parts::Items(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = object.next_entry()? {
            members.push(member);
            if members.len() > limits::FIELDS {
                return Err(Error::custom("it has more than 1,000 members"));
            }
        }
        Ok(Parts::Members(members))
    }
}

//! Reads JSON and JSON Lines. Values stay as written, so that no number loses a digit.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::table::{Cell, Table, line_ends, malformed};
use crate::fault::Fault;
use crate::limits;

/// A list of objects, alone or as the only list in a wrapper such as `{"items": […]}`; or one object.
pub(super) fn read_document(text: &str) -> Result<Table, Fault> {
    let document: &RawValue = serde_json::from_str(text).map_err(|error| {
        let advice = match cause(&error).as_str() {
            "trailing characters" => "For one object a line, use the format jsonl.",
            _ => "JSON has no comments, trailing commas or NaN.",
        };
        malformed(format!(
            "line {}: is not valid JSON: {} at column {}. {advice}",
            error.line(),
            cause(&error),
            error.column()
        ))
    })?;
    let rows = match serde_json::from_str(wrapped_list(document).unwrap_or(document).get()) {
        Ok(Parts::Items(items)) => items,
        Ok(Parts::Members(_)) => vec![document],
        Err(_) if document.get().starts_with(['[', '{']) => return Err(too_many_parts()),
        Err(_) => {
            return Err(malformed(
                "line 1: the file must hold a list of objects, one for each entry.",
            ));
        }
    };
    let (mut table, mut line, mut counted) = (Table::default(), 1, 0);
    for (index, row) in rows.into_iter().enumerate() {
        let start = row.get().as_ptr().addr() - text.as_ptr().addr();
        line += line_ends(&text[counted..start]);
        counted = start;
        table.push_named(
            format!("line {line} (item {})", index + 1),
            cells(row.get()),
        )?;
    }
    Ok(table)
}

pub(super) fn read_lines(text: &str) -> Result<Table, Fault> {
    if text.trim_start().starts_with('[') {
        return Err(malformed(
            "The file holds a JSON list, not one object a line. Use the format json.",
        ));
    }
    let mut table = Table::default();
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (index, line) in lines
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
    {
        table.push_named(format!("line {}", index + 1), cells(line))?;
    }
    Ok(table)
}

/// Without the parser's position, which within a row counts from the start of that row.
fn cause(error: &serde_json::Error) -> String {
    error
        .to_string()
        .split(" at line ")
        .next()
        .unwrap_or_default()
        .to_owned()
}

fn too_many_parts() -> Fault {
    super::table::too_large("100,000 rows and 1,000 columns")
}

fn wrapped_list(document: &RawValue) -> Option<&RawValue> {
    let object = Some(document.get()).filter(|text| text.starts_with('{'))?;
    let Parts::Members(members) = serde_json::from_str(object).ok()? else {
        return None;
    };
    let is_entry = members
        .iter()
        .any(|(name, _)| super::keys::USUAL_NAMES.contains(&name.to_lowercase().as_str()));
    let holds_objects = |value: &&RawValue| {
        value
            .get()
            .strip_prefix('[')
            .is_some_and(|v| v.trim().starts_with('{'))
    };
    let mut lists = members
        .into_iter()
        .map(|(_, value)| value)
        .filter(holds_objects);
    lists.next().filter(|_| !is_entry && lists.next().is_none())
}

fn cells(row: &str) -> Result<Vec<(String, Cell)>, String> {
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

//! Turns TOML into cells, keeping the spelling of `12.50`.

use serde_json::{Map, Number, Value};
use toml::de::{DeInteger, DeTable, DeValue};

use crate::import::table::{Cell, line_ends};
use crate::limits;

pub(super) fn members(text: &str) -> Result<Vec<(String, Cell)>, String> {
    let table = DeTable::parse(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + line_ends(&text[..text.floor_char_boundary(start)]);
        let cause = error.message().trim_end_matches('.');
        format!("line {line} of the front matter's TOML: {cause}.")
    })?;
    let mut members = Vec::new();
    for (name, value) in table.get_ref() {
        let cell = match value.get_ref() {
            DeValue::Float(float) => Cell::Number(float.as_str().trim_start_matches('+').into()),
            other => Cell::of_json(json(other, 1)?),
        };
        members.push((name.get_ref().to_string(), cell));
    }
    Ok(members)
}

/// A number that JSON cannot hold, and a date, become text.
fn json(value: &DeValue, depth: usize) -> Result<Value, String> {
    if depth > limits::NESTING + 1 {
        let most = limits::NESTING;
        return Err(format!(
            "the front matter nests more than {most} levels deep."
        ));
    }
    Ok(match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(whole) => integer(whole),
        DeValue::Float(float) => {
            let number = float.as_str().parse().ok().and_then(Number::from_f64);
            number.map_or_else(|| float.as_str().into(), Value::Number)
        }
        DeValue::Boolean(on) => (*on).into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| json(item.get_ref(), depth + 1));
            items.collect::<Result<_, _>>()?
        }
        DeValue::Table(table) => {
            let mut members = Map::new();
            for (name, value) in table {
                let value = json(value.get_ref(), depth + 1)?;
                members.insert(name.get_ref().to_string(), value);
            }
            members.into()
        }
    })
}

fn integer(whole: &DeInteger) -> Value {
    match i64::from_str_radix(whole.as_str(), whole.radix()) {
        Ok(number) => number.into(),
        Err(_) => whole.to_string().into(),
    }
}

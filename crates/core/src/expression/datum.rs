//! The values that expressions compute with.

use std::collections::BTreeMap;
use std::rc::Rc;

use rust_decimal::Decimal;
use serde_json::Value;

use crate::entry::{BLOCK_KEY, Entry};
use crate::field_types::parse_decimal;
use crate::schema::{Field, Shape};

/// Cheap to clone, whatever its size.
#[derive(Clone)]
pub(super) enum Datum {
    Null,
    Bool(bool),
    /// One exact type stands for CEL's `int`, `uint` and `double`, so that they mix freely.
    Number(Decimal),
    /// A stored number of more than 28 digits. Using it is an error.
    Oversized,
    Text(Rc<str>),
    List(Rc<Vec<Datum>>),
    Map(Rc<BTreeMap<Rc<str>, Datum>>),
}

/// The decimal that a float is written as: 1.1, not the binary fraction nearest to it.
pub(crate) fn decimal_of(float: f64) -> Option<Decimal> {
    float
        .to_string()
        .parse()
        .ok()
        .or_else(|| (float.abs() < 1.0).then_some(Decimal::ZERO))
}

impl Datum {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Rc::new(items.into_iter().collect()))
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn of_entry(entry: Option<&Entry>) -> Self {
        entry.map_or_else(
            || Self::Map(Rc::default()),
            |entry| Self::of_members(&entry.content_type.fields, &entry.values),
        )
    }

    pub fn of_json(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => parse_decimal(value)
                .or_else(|| decimal_of(number.as_f64()?))
                .map_or(Self::Oversized, Self::Number),
            Value::String(text) => Self::text(text),
            Value::Array(items) => Self::list(items.iter().map(Self::of_json)),
            Value::Object(members) => Self::of_members(&[], members),
        }
    }

    fn of_members(fields: &[Field], members: &serde_json::Map<String, Value>) -> Self {
        let member = |(name, value): (&String, &Value)| {
            (
                name.as_str().into(),
                Self::of_field(fields.iter().find(|field| field.name == *name), value),
            )
        };
        Self::Map(Rc::new(members.iter().map(member).collect()))
    }

    /// Decimals are stored as strings, so only the schema tells them from text.
    fn of_field(field: Option<&Field>, value: &Value) -> Self {
        let Some(field) = field else {
            return Self::of_json(value);
        };
        match (&field.shape, value) {
            (Shape::Leaf(_), _) if field.type_name == "decimal" => {
                parse_decimal(value).map_or(Self::Oversized, Self::Number)
            }
            (Shape::Object(fields), Value::Object(members)) => Self::of_members(fields, members),
            (Shape::List { of, .. }, Value::Array(items)) => {
                Self::list(items.iter().map(|item| Self::of_field(Some(of), item)))
            }
            (Shape::Blocks(kinds), Value::Array(items)) => Self::list(items.iter().map(|item| {
                Self::of_field(kinds.iter().find(|kind| item[BLOCK_KEY] == kind.name), item)
            })),
            _ => Self::of_json(value),
        }
    }

    /// Its type, as a message names it.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Oversized => "a number of more than 28 digits",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}

//! The values that expressions compute with.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde_json::Value;

use crate::entry::Entry;
use crate::field_types::{parse_decimal, parse_instant};
use crate::schema::{Field, Shape};

/// More than a time takes, with nanoseconds, an offset and a zone's name.
const TIME_BYTES: usize = 100;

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
    /// The value of a `date` or `date_time` field. It is a string, except that it compares by time.
    Time(Rc<str>),
    List(Rc<Vec<Datum>>),
    Map(Rc<Members>),
}

pub(super) type Members = BTreeMap<MapKey, Datum>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MapKey {
    Bool(bool),
    Number(Decimal),
    Text(Rc<str>),
}

impl MapKey {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn datum(&self) -> Datum {
        match self {
            Self::Bool(truth) => Datum::Bool(*truth),
            Self::Number(number) => Datum::Number(*number),
            Self::Text(text) => Datum::Text(text.clone()),
        }
    }

    /// What comparing it costs.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Bool(_) | Self::Number(_) => 0,
        }
    }
}

impl fmt::Display for MapKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The decimal that a float is written as: 1.1, not the binary fraction nearest to it.
pub(crate) fn decimal_of(float: f64) -> Option<Decimal> {
    match float.to_string().parse() {
        Ok(decimal) => Some(decimal),
        Err(_) => (float.abs() < 1.0).then_some(Decimal::ZERO),
    }
}

impl Datum {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Rc::new(items.into_iter().collect()))
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn of_entry(entry: Option<&Entry>) -> Self {
        match entry {
            Some(entry) => Self::of_members(&entry.content_type.fields, &entry.values),
            None => Self::Map(Rc::default()),
        }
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
        let mut read = Members::new();
        for (name, value) in members {
            let field = fields.iter().find(|field| field.name == *name);
            read.insert(MapKey::text(name), Self::of_field(field, value));
        }
        Self::Map(Rc::new(read))
    }

    /// Decimals and times are stored as strings, so only the schema tells them from text.
    fn of_field(field: Option<&Field>, value: &Value) -> Self {
        let Some(field) = field else {
            return Self::of_json(value);
        };
        match (&field.shape, value) {
            (Shape::Leaf(_), _) => Self::of_leaf(&field.type_name, value),
            (Shape::Object(fields), Value::Object(members)) => Self::of_members(fields, members),
            (Shape::List { .. } | Shape::Blocks(_), Value::Array(items)) => {
                let item = |item| Self::of_field(field.item_field(item), item);
                Self::list(items.iter().map(item))
            }
            _ => Self::of_json(value),
        }
    }

    fn of_leaf(type_name: &str, value: &Value) -> Self {
        match (type_name, value) {
            ("decimal", _) => parse_decimal(value).map_or(Self::Oversized, Self::Number),
            ("date" | "date_time", Value::String(text)) => Self::Time(text.as_str().into()),
            _ => Self::of_json(value),
        }
    }

    /// The key by which it is looked up in a map, if it is of a type that keys have.
    pub fn as_key(&self) -> Option<MapKey> {
        match self {
            Self::Bool(truth) => Some(MapKey::Bool(*truth)),
            Self::Number(number) => Some(MapKey::Number(*number)),
            Self::Text(text) | Self::Time(text) => Some(MapKey::Text(text.clone())),
            Self::Null | Self::Oversized | Self::List(_) | Self::Map(_) => None,
        }
    }

    pub fn as_text(&self) -> Option<&Rc<str>> {
        match self {
            Self::Text(text) | Self::Time(text) => Some(text),
            _ => None,
        }
    }

    /// The moment that a string names, if it spells a date or a time.
    pub fn as_instant(&self) -> Option<Timestamp> {
        let text = self.as_text().filter(|text| text.len() <= TIME_BYTES)?;
        parse_instant(text)
    }

    /// Its type, as a message names it.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Oversized => "a number of more than 28 digits",
            Self::Text(_) | Self::Time(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}

//! Values in a form that compares as people expect.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::Value;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::field_types::parse_decimal;
use crate::schema::Field;

/// How much of a text counts in an order or an index.
pub const SIGNIFICANT: usize = 200;

static COLLATOR: LazyLock<Option<CollatorBorrowed<'static>>> =
    LazyLock::new(|| CollatorBorrowed::try_new(Default::default(), Default::default()).ok());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// An entry's key, which is ordered by code point.
    Name,
    Number,
    Flag,
    Date,
    Time,
    /// It can only be there or not.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Flag(bool),
    /// The bits of the nearest float, in order, and then the exact value where a decimal holds it.
    Number(i64, Option<Decimal>),
    Time(Timestamp),
    Bytes(Box<[u8]>),
}

impl Kind {
    pub fn of(field: &Field) -> Self {
        let Some(leaf) = field.leaf() else {
            return Self::Opaque;
        };
        match field.type_name.as_str() {
            "text" | "markdown" | "enum" => Self::Text,
            "number" | "decimal" => Self::Number,
            "date" => Self::Date,
            "date_time" => Self::Time,
            _ if leaf.reference().is_some() => Self::Name,
            _ => match leaf.json_schema()["type"].as_str() {
                Some("string") => Self::Text,
                Some("number" | "integer") => Self::Number,
                Some("boolean") => Self::Flag,
                _ => Self::Opaque,
            },
        }
    }

    /// Completes the sentence "It must be …".
    pub fn wanted(self) -> &'static str {
        match self {
            Self::Text | Self::Name | Self::Opaque => "text",
            Self::Number => "a number",
            Self::Flag => "true or false",
            Self::Date => "a date such as 2030-01-31",
            Self::Time => "a date, or a time such as 2030-01-31T09:00:00Z",
        }
    }

    /// A key that equal values share.
    pub fn exact(self, value: &Value) -> Option<Key> {
        let text = text_of(value)?;
        Some(match self {
            Self::Text | Self::Name => Key::Bytes(text.as_bytes().into()),
            Self::Flag => Key::Flag(text.to_lowercase().parse().ok()?),
            Self::Date => Key::Bytes(text.parse::<Date>().ok()?.to_string().into_bytes().into()),
            Self::Time => Key::Time(
                text.parse()
                    .or_else(|_| format!("{text}T00:00:00Z").parse())
                    .ok()?,
            ),
            Self::Number => {
                // Adding zero turns -0 into 0.
                let bits = (text
                    .trim()
                    .parse::<f64>()
                    .ok()
                    .filter(|float| float.is_finite())?
                    + 0.0)
                    .to_bits() as i64;
                let plain = || f64::from_bits(bits as u64).to_string().into();
                let exact =
                    parse_decimal(&text.as_ref().into()).or_else(|| parse_decimal(&plain()));
                Key::Number(if bits < 0 { bits ^ i64::MAX } else { bits }, exact)
            }
            Self::Opaque => return None,
        })
    }

    /// A key that puts values in order: text by the Unicode collation algorithm.
    pub fn ordered(self, value: &Value) -> Option<Key> {
        let (Self::Text, Some(collator)) = (self, &*COLLATOR) else {
            return self.exact(value);
        };
        let mut bytes = Vec::new();
        let Ok(()) = collator.write_sort_key_to(start(&text_of(value)?, SIGNIFICANT), &mut bytes);
        Some(Key::Bytes(bytes.into()))
    }
}

/// A single value as text, with its accents composed.
pub fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text)
            if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes =>
        {
            Some(text.into())
        }
        Value::String(text) => Some(text.nfc().collect::<String>().into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

pub fn start(text: &str, characters: usize) -> &str {
    text.char_indices()
        .nth(characters)
        .map_or(text, |(end, _)| &text[..end])
}

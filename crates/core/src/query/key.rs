//! Values in a form that compares as people expect.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::Value;
use sha2::{Digest, Sha256};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::field_types::{parse_decimal, parse_instant};
use crate::locale::Locale;
use crate::schema::Field;
use crate::snapshot::Snapshot;

/// How much of a text counts in an order or an index.
pub const SIGNIFICANT: usize = 200;

static COLLATOR: LazyLock<Option<CollatorBorrowed<'static>>> =
    LazyLock::new(|| CollatorBorrowed::try_new(Default::default(), Default::default()).ok());

/// How the values at a path are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Flag(bool),
    /// The bits of the nearest float, in order, and then the exact value where a decimal holds it.
    Number(i64, Option<Decimal>),
    Time(Timestamp),
    Bytes(Box<[u8]>),
}

/// How an index of values makes its keys.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Comparison {
    Ordered,
    /// Text has an order in which different texts may be level, so `eq` needs another index.
    ExactText,
}

impl Comparison {
    pub fn equality(kind: KeyKind) -> Self {
        match kind {
            KeyKind::Text => Self::ExactText,
            _ => Self::Ordered,
        }
    }

    pub fn key(self, site: &Snapshot, kind: KeyKind, value: &Value) -> Option<Key> {
        match self {
            Self::Ordered => kind.ordered(site, value),
            Self::ExactText => kind.exact(value),
        }
    }

    /// Bytes in the order of their keys. Of a long exact text, its start and a hash of the whole.
    pub fn bytes(self, key: &Key) -> Vec<u8> {
        match key {
            Key::Bytes(text) if self == Self::ExactText && text.len() > SIGNIFICANT => {
                [&text[..SIGNIFICANT], &Sha256::digest(text)[..]].concat()
            }
            Key::Bytes(text) => text.to_vec(),
            _ => {
                let mut bytes = Vec::new();
                key.write_delimited(&mut bytes);
                bytes
            }
        }
    }
}

impl Key {
    /// Writes bytes that are in the order of their keys, and of which none starts with another. So
    /// more can follow them, and inverting them reverses the order.
    pub fn write_delimited(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Flag(flag) => bytes.push(u8::from(*flag)),
            Self::Time(time) => write_integer(time.as_nanosecond(), bytes),
            Self::Number(bits, exact) => {
                bytes.extend((bits ^ i64::MIN).to_be_bytes());
                write_exact(*bits, *exact, bytes);
            }
            Self::Bytes(text) => {
                for byte in text {
                    bytes.push(*byte);
                    if *byte == 0 {
                        bytes.push(1);
                    }
                }
                bytes.extend([0, 0]);
            }
        }
    }
}

fn write_integer(integer: i128, bytes: &mut Vec<u8>) {
    bytes.extend((integer ^ i128::MIN).to_be_bytes());
}

/// Orders the numbers that have the same nearest float. Nearly every one is that float as it is
/// written, and takes one byte.
fn write_exact(ordered_bits: i64, exact: Option<Decimal>, bytes: &mut Vec<u8>) {
    let Some(exact) = exact else {
        bytes.push(0);
        return;
    };
    let float = f64::from_bits(reordered(ordered_bits) as u64);
    match Some(exact).cmp(&as_written(float)) {
        Ordering::Less => bytes.push(1),
        Ordering::Equal => return bytes.push(2),
        Ordering::Greater => bytes.push(3),
    }
    let unit = 10_i128.pow(exact.scale());
    let finest = 10_i128.pow(Decimal::MAX_SCALE - exact.scale());
    write_integer(exact.mantissa() / unit, bytes);
    write_integer(exact.mantissa() % unit * finest, bytes);
}

/// Turns a float's bits into an integer in the float's order, and back.
fn reordered(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

fn as_written(float: f64) -> Option<Decimal> {
    parse_decimal(&float.to_string().into())
}

impl KeyKind {
    pub fn of(field: &Field) -> Self {
        let Some(leaf) = field.leaf() else {
            return Self::Opaque;
        };
        match field.type_name.as_str() {
            "text" | "markdown" | "enum" => return Self::Text,
            "number" | "decimal" => return Self::Number,
            "date" => return Self::Date,
            "date_time" => return Self::Time,
            _ => {}
        }
        if !field.targets().is_empty() {
            return Self::Name;
        }
        match leaf.json_schema()["type"].as_str() {
            Some("string") => Self::Text,
            Some("number" | "integer") => Self::Number,
            Some("boolean") => Self::Flag,
            _ => Self::Opaque,
        }
    }

    /// Completes the sentence "It must be …".
    pub fn wanted(self) -> &'static str {
        match self {
            Self::Text | Self::Name | Self::Opaque => "text",
            Self::Number => "a number",
            Self::Flag => "true or false",
            Self::Date => "a date such as 2030-01-31, or `now`",
            Self::Time => "a date, a time such as 2030-01-31T09:00:00Z, or `now`",
        }
    }

    /// A key that equal values share.
    pub fn exact(self, value: &Value) -> Option<Key> {
        let text = text_of(value)?;
        match self {
            Self::Text | Self::Name => Some(Key::Bytes(text.as_bytes().into())),
            Self::Flag => text.to_lowercase().parse().ok().map(Key::Flag),
            Self::Date => {
                let date: Date = text.parse().ok()?;
                Some(Key::Bytes(date.to_string().into_bytes().into()))
            }
            Self::Time => parse_instant(&text).map(Key::Time),
            Self::Number => number_key(&text),
            Self::Opaque => None,
        }
    }

    /// A key that puts values in order: text by the Unicode collation algorithm, as the locale that
    /// the reader names has it.
    pub fn ordered(self, site: &Snapshot, value: &Value) -> Option<Key> {
        if self != Self::Text {
            return self.exact(value);
        }
        let tailored = site.named_locale().and_then(Locale::collator);
        let Some(collator) = tailored.or(COLLATOR.as_ref()) else {
            return self.exact(value);
        };
        let mut bytes = Vec::new();
        let Ok(()) = collator.write_sort_key_to(start(&text_of(value)?, SIGNIFICANT), &mut bytes);
        Some(Key::Bytes(bytes.into()))
    }
}

fn number_key(text: &str) -> Option<Key> {
    let float: f64 = text.trim().parse().ok()?;
    if !float.is_finite() {
        return None;
    }
    // Adding zero turns -0 into 0.
    let float = float + 0.0;
    let exact = parse_decimal(&text.into()).or_else(|| as_written(float));
    Some(Key::Number(reordered(float.to_bits() as i64), exact))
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

//! The field types that take no settings.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{FieldType, ValueType};
use crate::fault::Fault;
use crate::form::{Form, Subject};
use crate::schema::{Nested, Shape};

#[derive(Clone, Copy)]
pub enum Plain {
    Boolean,
    Date,
    DateTime,
    Json,
}

#[derive(Deserialize, JsonSchema)]
struct NoSettings {}

impl FieldType for Plain {
    fn name(&self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::DateTime => "date_time",
            Self::Json => "json",
        }
    }

    fn summary(&self) -> &'static str {
        match self {
            Self::Boolean => "true or false",
            Self::Date => "a date such as \"2030-01-31\"",
            Self::DateTime => "a time with its offset, such as \"2030-01-31T09:00:00Z\"",
            Self::Json => "any JSON value",
        }
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<NoSettings> = Form::new(Subject::SETTING);
        FORM.read(settings, nested.path())?;
        Ok(Shape::Leaf(Arc::new(*self)))
    }
}

impl ValueType for Plain {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        let text = given.as_str().unwrap_or_default().trim();
        let normal = match self {
            Self::Boolean => given
                .as_bool()
                .or_else(|| text.to_lowercase().parse().ok())
                .map(Value::from),
            Self::Date => parse_date(text).map(|date| date.to_string().into()),
            Self::DateTime => text
                .parse::<Timestamp>()
                .ok()
                .map(|time| time.to_string().into()),
            Self::Json => Some(given.clone()),
        };
        normal.ok_or_else(|| self.summary().to_owned())
    }

    fn convert(&self, stored: &Value) -> Result<Value, String> {
        self.accept(stored)
            .or_else(|wanted| self.convert_from_other_type(stored).ok_or(wanted))
    }

    fn comparable(&self, value: &Value) -> Value {
        let mut sorted = value.clone();
        sorted.sort_all_objects();
        sorted
    }

    fn json_schema(&self) -> Value {
        match self {
            Self::Boolean => json!({"type": "boolean"}),
            Self::Date => json!({"type": "string", "format": "date"}),
            Self::DateTime => json!({"type": "string", "format": "date-time"}),
            Self::Json => json!({}),
        }
    }

    fn example(&self) -> Option<Value> {
        Some(match self {
            Self::Boolean => json!(true),
            Self::Date => json!("2030-01-31"),
            Self::DateTime => json!("2030-01-31T09:00:00Z"),
            Self::Json => json!({"any": "JSON"}),
        })
    }
}

impl Plain {
    /// Dates and times convert into each other where nothing is lost: at midnight UTC.
    fn convert_from_other_type(self, stored: &Value) -> Option<Value> {
        match self {
            Self::Boolean => match stored.as_u64()? {
                0 => Some(false.into()),
                1 => Some(true.into()),
                _ => None,
            },
            Self::Date => {
                let time = Offset::UTC.to_datetime(stored.as_str()?.parse().ok()?);
                (time.time() == Time::midnight()).then(|| time.date().to_string().into())
            }
            Self::DateTime => {
                let date = parse_date(stored.as_str()?)?;
                Some(format!("{date}T00:00:00Z").into())
            }
            Self::Json => None,
        }
    }
}

/// The parser alone would also take a time of day, and drop it.
fn parse_date(text: &str) -> Option<Date> {
    if text.len() != "2030-01-31".len() || text.matches('-').count() != 2 {
        return None;
    }
    text.parse().ok()
}

/// A time with its offset, or a date as its midnight in UTC.
pub(crate) fn parse_instant(text: &str) -> Option<Timestamp> {
    text.parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse())
        .ok()
}

//! The field types `number` and `decimal`.

use std::sync::Arc;

use rust_decimal::{Decimal, RoundingStrategy};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{FieldType, ValueType, invalid_setting, ordered, within};
use crate::fault::Fault;
use crate::form::{Form, Subject};
use crate::schema::{Nested, Shape};

/// The digits that survive a trip through a JSON number in every client.
const EXACT_DIGITS: usize = 15;

pub struct NumberType;

#[derive(Deserialize, JsonSchema)]
struct Number {
    min: Option<f64>,
    max: Option<f64>,
    #[serde(default)]
    integer: bool,
}

impl FieldType for NumberType {
    fn name(&self) -> &'static str {
        "number"
    }

    fn summary(&self) -> &'static str {
        "Use decimal for money. Settings: min, max, integer."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<Number> = Form::new(Subject::SETTING);
        let number = FORM.read(settings, nested.path())?;
        ordered(nested, ["min", "max"], &number.min, &number.max)?;
        Ok(Shape::Leaf(Arc::new(number)))
    }
}

impl ValueType for Number {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        match given {
            Value::Number(number) if number.is_f64() => {
                Ok(plain_number(number.as_f64().unwrap_or_default()))
            }
            Value::Number(_) => Ok(given.clone()),
            _ => number_from_text(given),
        }
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        let number = value.as_f64().unwrap_or_default();
        if self.integer && number.fract() != 0.0 {
            return Err("a whole number".to_owned());
        }
        within(&number, &self.min, &self.max, "")
    }

    fn json_schema(&self) -> Value {
        let kind = if self.integer { "integer" } else { "number" };
        json!({
            "type": kind,
            "minimum": self.min.map(plain_number),
            "maximum": self.max.map(plain_number),
        })
    }

    fn example(&self) -> Option<Value> {
        let candidates = [
            Some(1.0),
            self.min.map(f64::ceil),
            self.max.map(f64::floor),
            self.min,
        ];
        candidates
            .into_iter()
            .flatten()
            .map(plain_number)
            .find(|number| self.check(number).is_ok())
    }
}

/// Refuses one that would lose digits as a JSON number.
fn number_from_text(given: &Value) -> Result<Value, String> {
    let exact = parse_decimal(given).ok_or("a number")?;
    let text = exact.normalize().to_string();
    if let Ok(whole) = text.parse::<i64>() {
        return Ok(whole.into());
    }
    if let Ok(near) = text.parse::<f64>()
        && near.to_string() == text
    {
        return Ok(near.into());
    }
    Err(format!(
        "a number of at most {EXACT_DIGITS} digits (a decimal field holds more)"
    ))
}

/// `3.0` as `3`, so that equal numbers are stored alike.
fn plain_number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 9e15 {
        json!(number as i64)
    } else {
        json!(number)
    }
}

/// An exact decimal from a string, or from a JSON number that cannot have lost digits on its way
/// here.
pub fn parse_decimal(given: &Value) -> Option<Decimal> {
    let text = match given {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) if number.is_f64() => {
            let text = number.as_f64()?.to_string();
            let digits = text.replace(['-', '.'], "");
            if digits.trim_matches('0').len() > EXACT_DIGITS {
                return None;
            }
            text
        }
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    // The parser would skip underscores.
    if text.contains('_') {
        return None;
    }
    Decimal::from_str_exact(&text).ok()
}

pub struct DecimalType;

#[derive(Deserialize, JsonSchema)]
struct DecimalSettings {
    min: Option<Value>,
    max: Option<Value>,
    #[schemars(range(max = 28))]
    scale: Option<u32>,
}

impl FieldType for DecimalType {
    fn name(&self) -> &'static str {
        "decimal"
    }

    fn summary(&self) -> &'static str {
        "An exact number, returned as a string (\"19.90\"). Settings: min, max, \
         scale."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<DecimalSettings> = Form::new(Subject::SETTING);
        let DecimalSettings { min, max, scale } = FORM.read(settings, nested.path())?;
        let min = bound(nested, "min", min)?;
        let max = bound(nested, "max", max)?;
        ordered(nested, ["min", "max"], &min, &max)?;
        Ok(Shape::Leaf(Arc::new(Exact { min, max, scale })))
    }
}

fn bound(nested: &Nested, name: &str, given: Option<Value>) -> Result<Option<Decimal>, Fault> {
    let Some(given) = given else {
        return Ok(None);
    };
    match parse_decimal(&given) {
        Some(bound) => Ok(Some(bound)),
        None => Err(invalid_setting(
            nested,
            name,
            "a number, or a string such as \"0.50\"",
        )),
    }
}

struct Exact {
    min: Option<Decimal>,
    max: Option<Decimal>,
    scale: Option<u32>,
}

impl ValueType for Exact {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        let wanted = if given.is_number() {
            "sent as a string of up to 28 digits, since a JSON number this long may have lost some"
        } else {
            "a decimal number such as \"19.90\", with a point, no other separator, and up to 28 \
             digits"
        };
        let mut decimal = parse_decimal(given).ok_or(wanted)?;
        if let Some(scale) = self.scale {
            if decimal.normalize().scale() > scale {
                return Err(format!("a number with at most {scale} decimal places"));
            }
            decimal.rescale(scale);
        }
        Ok(decimal.to_string().into())
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        let decimal = parse_decimal(value).unwrap_or_default();
        within(&decimal, &self.min, &self.max, "")
    }

    fn comparable(&self, value: &Value) -> Value {
        match parse_decimal(value) {
            Some(decimal) => decimal.normalize().to_string().into(),
            None => value.clone(),
        }
    }

    fn json_schema(&self) -> Value {
        json!({"type": ["string", "number"], "pattern": r"^[+-]?(\d+\.?\d*|\.\d+)$"})
    }

    fn example(&self) -> Option<Value> {
        let rounded = |bound: Decimal, strategy| {
            bound.round_dp_with_strategy(self.scale.unwrap_or(28), strategy)
        };
        let low = self
            .min
            .map(|min| rounded(min, RoundingStrategy::ToPositiveInfinity));
        let high = self
            .max
            .map(|max| rounded(max, RoundingStrategy::ToNegativeInfinity));
        [Some(Decimal::new(1990, 2)), Some(Decimal::TEN), low, high]
            .into_iter()
            .flatten()
            .filter_map(|decimal| self.accept(&decimal.to_string().into()).ok())
            .find(|decimal| self.check(decimal).is_ok())
    }
}

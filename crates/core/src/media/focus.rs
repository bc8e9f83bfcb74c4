//! The point of a picture that its crops keep in view.

use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::Fault;
use crate::entry::Entry;
use crate::field_types::{FieldType, ValueType};
use crate::schema::{Nested, Shape};

/// A fraction is kept to four places, so that it can stand in an address and a file's name.
const STEPS: u16 = 10_000;

/// Fractions of the upright picture, from its left and from its top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Focus([u16; 2]);

impl Focus {
    pub const MIDDLE: Self = Self([STEPS / 2; 2]);

    /// Absent unless both are from 0 to 1.
    pub fn new(x: f64, y: f64) -> Option<Self> {
        let steps = |fraction: f64| {
            let is_inside = (0.0..=1.0).contains(&fraction);
            is_inside.then(|| (fraction * f64::from(STEPS)).round() as u16)
        };
        Some(Self([steps(x)?, steps(y)?]))
    }

    pub fn of(file: &Entry) -> Option<Self> {
        Self::from_json(file.values.get("focus").filter(|_| file.id.is_media())?)
    }

    pub fn from_json(value: &Value) -> Option<Self> {
        let members = value.as_object().filter(|members| members.len() == 2)?;
        Self::new(members.get("x")?.as_f64()?, members.get("y")?.as_f64()?)
    }

    /// Reads `X,Y`, as it is displayed.
    pub fn parse(text: &str) -> Option<Self> {
        let (x, y) = text.split_once(',')?;
        Self::new(x.parse().ok()?, y.parse().ok()?)
    }

    pub fn fractions(self) -> [f64; 2] {
        self.0.map(|steps| f64::from(steps) / f64::from(STEPS))
    }

    pub fn percentages(self) -> [f64; 2] {
        self.0
            .map(|steps| f64::from(steps) / f64::from(STEPS / 100))
    }

    pub fn to_json(self) -> Value {
        let [x, y] = self.fractions().map(|fraction| {
            if fraction.fract() == 0.0 {
                json!(fraction as u8)
            } else {
                json!(fraction)
            }
        });
        json!({"x": x, "y": y})
    }
}

impl fmt::Display for Focus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [x, y] = self.fractions();
        write!(f, "{x},{y}")
    }
}

/// A single value, so that its two halves are compared and shown together. Only files have it.
pub(super) struct FocusType;

impl FieldType for FocusType {
    fn name(&self) -> &'static str {
        "focus"
    }

    fn summary(&self) -> &'static str {
        "A point of a picture."
    }

    fn configure(&self, _: Value, _: &mut Nested) -> Result<Shape, Vec<Fault>> {
        Ok(Shape::Leaf(Arc::new(Self)))
    }
}

impl ValueType for FocusType {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        let wanted = "`x` and `y`, each from 0 to 1, counted from the left and from the top";
        let focus = Focus::from_json(given).ok_or(wanted)?;
        Ok(focus.to_json())
    }

    fn json_schema(&self) -> Value {
        let fraction = json!({"type": "number", "minimum": 0, "maximum": 1});
        json!({
            "type": "object",
            "required": ["x", "y"],
            "properties": {"x": fraction, "y": fraction},
        })
    }

    fn example(&self) -> Option<Value> {
        Some(Focus::MIDDLE.to_json())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_focus_is_two_fractions_kept_to_four_places() {
        for (given, kept) in [
            (json!({"y": 1.0, "x": 0}), Some(json!({"x": 0, "y": 1}))),
            (
                json!({"x": 0.123_456, "y": 0.7}),
                Some(json!({"x": 0.1235, "y": 0.7})),
            ),
            (json!({"x": 30, "y": 0.5}), None),
            (json!({"x": -0.1, "y": 0.5}), None),
            (json!({"x": 0.5}), None),
            (json!({"x": 0.5, "y": 0.5, "z": 0.5}), None),
            (json!([0.5, 0.5]), None),
        ] {
            assert_eq!(FocusType.accept(&given).ok(), kept, "{given}");
        }
        let focus = Focus::new(0.0001, 1.0).unwrap();
        assert_eq!(Focus::parse(&focus.to_string()), Some(focus));
        assert_eq!(Focus::parse("NaN,0"), None);
    }
}

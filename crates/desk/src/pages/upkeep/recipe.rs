//! The ways in which a person can change one field of many entries.

use fluentcms_core::field_types::parse_decimal;
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::EntriesUpdate;
use serde_json::{Value, json};

use crate::pages::listing::inputs::Takes;
use crate::show::text;
use crate::zone::Zone;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    Set,
    Percent,
    Add,
    AddItem,
    RemoveItem,
    Empty,
    Formula,
}

impl Recipe {
    /// Never empty, and the first is the default.
    pub fn offered_for(field: &Field) -> Vec<Self> {
        let takes = Takes::of(field);
        let mut offered = Vec::new();
        match (&field.shape, &takes) {
            (_, Takes::Nothing) => {}
            (Shape::Leaf(_), Takes::Number) => {
                offered.extend([Self::Percent, Self::Add, Self::Set])
            }
            (Shape::Leaf(_), _) if !field.unique => offered.push(Self::Set),
            (Shape::List { of, .. }, Takes::Text | Takes::Choice(_) | Takes::Target { .. })
                if of.leaf().is_some() =>
            {
                offered.extend([Self::AddItem, Self::RemoveItem]);
            }
            _ => {}
        }
        offered.push(Self::Formula);
        if !field.required {
            offered.push(Self::Empty);
        }
        offered
    }

    /// Its name in an address, and its label.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Set => ("set", "Set a value"),
            Self::Percent => ("percent", "Change by per cent"),
            Self::Add => ("add", "Add an amount"),
            Self::AddItem => ("add-item", "Add an item"),
            Self::RemoveItem => ("remove-item", "Remove an item"),
            Self::Empty => ("empty", "Empty it"),
            Self::Formula => ("formula", "Use a formula"),
        }
    }

    pub fn update(self, field: &Field, typed: &str, zone: &Zone) -> Result<EntriesUpdate, Fault> {
        let refusal = |wanted: &str| {
            let message = format!("Give {wanted} for {}.", text::field_label(field));
            Fault::of(Code::ArgumentInvalid, message)
        };
        // What is typed goes into a formula only as a JSON string, which CEL reads as the same text.
        let number = || parse_decimal(&json!(typed)).ok_or_else(|| refusal("a number"));
        let item = json!(typed);
        let name = json!(field.name);
        let old = format!("entry[{name}]");
        let unless_empty = |new: String| format!("{name} in entry ? {new} : null");

        let mut update = EntriesUpdate::default();
        let formula = match self {
            Self::Set | Self::Empty => {
                let mut value = Value::Null;
                if self == Self::Set {
                    value = Takes::of(field).read(typed, zone).map_err(refusal)?;
                }
                update.patch.values.insert(field.name.clone(), value);
                return Ok(update);
            }
            Self::Percent => unless_empty(format!(
                "round({old} * (100 + double('{}')) / 100, {})",
                number()?,
                places(field)
            )),
            Self::Add => unless_empty(format!("{old} + double('{}')", number()?)),
            Self::AddItem => {
                format!(
                    "!({name} in entry) ? [{item}] : {item} in {old} ? {old} : {old} + [{item}]"
                )
            }
            Self::RemoveItem => unless_empty(format!("{old}.filter(each, each != {item})")),
            Self::Formula => typed.to_owned(),
        };
        update.compute.insert(field.name.clone(), formula);
        Ok(update)
    }
}

/// How many decimal places a change by per cent keeps.
pub fn places(field: &Field) -> u64 {
    if field.settings.get("integer") == Some(&json!(true)) {
        return 0;
    }
    field
        .settings
        .get("scale")
        .and_then(Value::as_u64)
        .unwrap_or(2)
}

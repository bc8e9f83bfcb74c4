//! Between a value and what is typed for it.

use fluentcms_core::fault::child_path;
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::typed::Row;
use super::{Control, Input, Typed};
use crate::show::values::spelled;

impl Control {
    /// What the form shows for a value.
    pub fn typed(&self, value: &Value) -> Typed {
        if let Some(inputs) = self.members(&self.option_in(value)) {
            let typed = |input: &Input| input.control.typed(&value[&input.name]);
            let members = inputs.iter().map(|input| (input.key.clone(), typed(input)));
            return Typed::of_members(members.collect());
        }
        if let Self::List(of) = self {
            let items = value.as_array().map_or(&[][..], Vec::as_slice);
            let rows = items.iter().enumerate().map(|(id, item)| Row {
                id,
                typed: of.typed(item),
            });
            return Typed::of_rows(rows.collect());
        }
        Typed::of_text(self.as_sent_back(&self.shown(value)))
    }

    /// What the form shows for the tag of an object.
    fn option_in(&self, value: &Value) -> String {
        let Some(tag) = self.tag() else {
            return String::new();
        };
        let inputs = self.members("").unwrap_or_default();
        let input = inputs.iter().find(|input| input.name == tag);
        input.map_or_else(String::new, |input| input.control.shown(&value[tag]))
    }

    /// The text that one input shows for a value.
    fn shown(&self, value: &Value) -> String {
        match (self, value) {
            (_, Value::Null) | (Self::Flag, Value::Bool(false)) => String::new(),
            (Self::Json, _) => format!("{value:#}"),
            (Self::Lines, Value::Array(lines)) => {
                lines.iter().map(spelled).collect::<Vec<_>>().join("\n")
            }
            (Self::Date, Value::String(time)) => time.chars().take(10).collect(),
            (Self::Time(zone), Value::String(time)) => match time.parse::<Timestamp>() {
                Ok(time) => zone.typed(time),
                Err(_) => String::new(),
            },
            (Self::Kind(kinds), Value::String(name)) => {
                let kind = kinds.iter().find(|kind| kind.name == *name);
                kind.map_or(name, |kind| &kind.key).clone()
            }
            _ => spelled(value),
        }
    }

    /// The text as it comes back from a browser that has left it alone.
    fn as_sent_back(&self, text: &str) -> String {
        let text = text.replace('\0', "\u{fffd}");
        match self {
            Self::Line | Self::Pick(_) => text.replace(['\r', '\n'], ""),
            _ => text.replace("\r\n", "\n").replace('\r', "\n"),
        }
    }

    /// The value that was typed; null for nothing. What reads as `original` does stays exactly so.
    pub fn value(
        &self,
        typed: &Typed,
        original: &Value,
        path: &str,
        faults: &mut Vec<Fault>,
    ) -> Value {
        if *typed == self.typed(original) {
            return original.clone();
        }
        if let Some(inputs) = self.members_of(typed) {
            let is_other_kind = self.option(typed) != self.option_in(original);
            let mut members = Map::new();
            for input in inputs.iter() {
                let mut before = &original[&input.name];
                // Another kind's object has members that these inputs do not show.
                if is_other_kind && (before.is_object() || before.is_array()) {
                    before = &Value::Null;
                }
                let path = child_path(path, &input.name);
                let member = typed.member(&input.key);
                let value = input.control.value(member, before, &path, faults);
                if !value.is_null() {
                    members.insert(input.name.clone(), value);
                }
            }
            return if members.is_empty() {
                Value::Null
            } else {
                Value::Object(members)
            };
        }
        if let Self::List(of) = self {
            let mut items = Vec::new();
            for row in typed.rows() {
                let path = format!("{path}[{}]", items.len());
                let value = of.value(&row.typed, &original[row.id], &path, faults);
                if !value.is_null() {
                    items.push(value);
                }
            }
            return if items.is_empty() {
                Value::Null
            } else {
                Value::Array(items)
            };
        }
        match self.parse(typed.text(), original) {
            Ok(value) => value,
            Err(error) => {
                let message = format!("`{path}` must be JSON: {error}.");
                faults.push(Fault::of(Code::ValueInvalid, message).at(path));
                Value::Null
            }
        }
    }

    /// The value of one input's text. Only JSON can fail here: the engine judges the rest.
    fn parse(&self, written: &str, original: &Value) -> serde_json::Result<Value> {
        if written.trim().is_empty() {
            return Ok(Value::Null);
        }
        Ok(match self {
            Self::Prose { .. } if has_only_crlf(original) => written.replace('\n', "\r\n").into(),
            Self::Prose { .. } | Self::Choice(_) | Self::Labelled(_) => written.into(),
            Self::Kind(kinds) => {
                let kind = kinds.iter().find(|kind| kind.key == written);
                kind.map_or(written, |kind| &kind.name).into()
            }
            Self::Flag | Self::YesNo => match written.parse::<bool>() {
                Ok(answer) => answer.into(),
                Err(_) => written.into(),
            },
            Self::Time(zone) => match zone.read(written) {
                Some(time) => time.to_string().into(),
                None => written.into(),
            },
            Self::Lines => written
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .collect(),
            Self::Number => match serde_json::from_str(written) {
                Ok(Value::Number(number)) => Value::Number(number),
                _ => written.trim().into(),
            },
            Self::Json => serde_json::from_str(written)?,
            _ => written.trim().into(),
        })
    }
}

/// Such a text keeps its line breaks, or an edit of one line would change them all.
fn has_only_crlf(text: &Value) -> bool {
    let text = text.as_str().unwrap_or_default();
    let breaks = text.matches('\n').count();
    breaks > 0 && text.matches("\r\n").count() == breaks
}

//! Between a value, what was typed for it, and the fields that a browser sends.

use fluentcms_core::fault::child_path;
use fluentcms_core::limits::NESTING;
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde_json::{Map, Value, json};

use super::{Control, items_of, text_of};
use crate::fields::Fields;
use crate::show::values::spelled;

const DEEPEST: usize = 3 * NESTING + 12;

impl Control {
    /// What the form shows for a value.
    pub fn typed(&self, value: &Value) -> Value {
        if let Some(inputs) = self.members_of(value) {
            let mut members = Map::new();
            for input in inputs.iter() {
                members.insert(input.name.clone(), input.control.typed(&value[&input.name]));
            }
            return Value::Object(members);
        }
        if let Self::List(of) = self {
            return items_of(value).iter().map(|item| of.typed(item)).collect();
        }
        self.normal(&self.shown(value)).into()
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
            (Self::Time, Value::String(time)) => match time.parse::<Timestamp>() {
                Ok(time) => format!("{:.3}", Offset::UTC.to_datetime(time)),
                Err(_) => String::new(),
            },
            _ => spelled(value),
        }
    }

    /// The text as it comes back from a browser that has left it alone.
    fn normal(&self, text: &str) -> String {
        match self {
            Self::Time => match text.parse::<DateTime>() {
                Ok(time) => time.to_string(),
                Err(_) => text.to_owned(),
            },
            Self::Line => text.replace(['\r', '\n'], "").replace('\0', "\u{fffd}"),
            _ => text
                .replace("\r\n", "\n")
                .replace('\r', "\n")
                .replace('\0', "\u{fffd}"),
        }
    }

    /// What was typed under `name`, after any button that adds, moves or removes an item.
    pub fn sent(&self, fields: &Fields, name: &str) -> Value {
        let mut items_left = fields.count();
        let mut typed = self.read(fields, name, &mut items_left);
        let mut edit = fields.raw("edit").splitn(3, ' ');
        let action = edit.next().unwrap_or_default();
        let path = edit.next().unwrap_or_default();
        let argument = edit.next().unwrap_or_default();
        if let Some(path) = path.strip_prefix(name)
            && let Some(Value::Array(items)) = typed.pointer_mut(&path.replace('.', "/"))
        {
            edit_list(items, action, argument);
        }
        typed
    }

    /// Each item of a list sends a field, so `items_left` bounds what a made-up count can cost.
    fn read(&self, fields: &Fields, path: &str, items_left: &mut usize) -> Value {
        if path.matches('.').count() > DEEPEST {
            return Value::Null;
        }
        let option = match self.tag() {
            Some(tag) => fields.raw(&format!("{path}.{tag}")),
            None => "",
        };
        if let Some(inputs) = self.members(option) {
            let mut members = Map::new();
            for input in inputs.iter() {
                let path = format!("{path}.{}", input.name);
                let typed = input.control.read(fields, &path, items_left);
                members.insert(input.name.clone(), typed);
            }
            return Value::Object(members);
        }
        let Self::List(of) = self else {
            return self.normal(fields.raw(path)).into();
        };
        let claimed = fields.number(path).unwrap_or(0) as usize;
        let count = claimed.min(*items_left);
        *items_left -= count;
        (0..count)
            .map(|index| of.read(fields, &format!("{path}.{index}"), items_left))
            .collect()
    }

    /// The value that was typed; null for nothing. What was left as the form showed it stays
    /// exactly as in `original`.
    pub fn value(
        &self,
        typed: &Value,
        original: &Value,
        path: &str,
        faults: &mut Vec<Fault>,
    ) -> Value {
        if *typed == self.typed(original) {
            return original.clone();
        }
        if let Some(inputs) = self.members_of(typed) {
            let is_other_kind = self
                .tag()
                .is_some_and(|tag| text_of(&typed[tag]) != text_of(&original[tag]));
            let mut members = Map::new();
            for input in inputs.iter() {
                let name = &input.name;
                let path = child_path(path, name);
                let mut before = &original[name];
                // Another kind's object has members that these inputs do not show.
                if is_other_kind && (before.is_object() || before.is_array()) {
                    before = &Value::Null;
                }
                let value = input.control.value(&typed[name], before, &path, faults);
                if !value.is_null() {
                    members.insert(name.clone(), value);
                }
            }
            return if members.is_empty() {
                Value::Null
            } else {
                Value::Object(members)
            };
        }
        if let Self::List(of) = self {
            let shown = self.typed(original);
            let mut items = Vec::new();
            for (index, item) in items_of(typed).iter().enumerate() {
                let before = &original[former_place(items_of(&shown), item, index)];
                let value = of.value(item, before, &format!("{path}[{index}]"), faults);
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
        match self.parse(text_of(typed)) {
            Ok(value) => value,
            Err(error) => {
                let message = format!("`{path}` must be JSON: {error}.");
                faults.push(Fault::of(Code::ValueInvalid, message).at(path));
                Value::Null
            }
        }
    }

    /// The value of one input's text. Only JSON can fail here: the engine judges the rest.
    fn parse(&self, written: &str) -> serde_json::Result<Value> {
        if written.trim().is_empty() {
            return Ok(Value::Null);
        }
        Ok(match self {
            Self::Prose { .. } | Self::Choice(_) | Self::Labelled(_) => written.into(),
            Self::Flag | Self::YesNo => Value::Bool(written == "true"),
            Self::Time => format!("{written}Z").into(),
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

/// Where the item stood when the form was opened, if it has only been moved since. Otherwise its
/// `index`.
fn former_place(shown: &[Value], item: &Value, index: usize) -> usize {
    if shown.get(index) == Some(item) {
        return index;
    }
    shown
        .iter()
        .position(|earlier| earlier == item)
        .unwrap_or(index)
}

/// `argument` is an item's index or, for a new item, `TAG=OPTION` or nothing.
fn edit_list(items: &mut Vec<Value>, action: &str, argument: &str) {
    if action == "add" {
        let item = match argument.split_once('=') {
            Some((tag, option)) => json!({tag: option}),
            None => Value::Null,
        };
        items.push(item);
        return;
    }
    let Ok(index) = argument.parse::<usize>() else {
        return;
    };
    if index >= items.len() {
        return;
    }
    if action == "remove" {
        items.remove(index);
    } else if action == "raise" && index > 0 {
        items.swap(index - 1, index);
    }
}

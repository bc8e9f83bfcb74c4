//! Between a value, what was typed for it, and the fields that a browser sends.

use fluentcms_core::fault::child_path;
use fluentcms_core::limits::NESTING;
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde_json::{Map, Value, json};

use super::Control;
use crate::fields::Fields;
use crate::show::values::spelled;

const DEEPEST: usize = 3 * NESTING + 12;

pub(super) fn text(typed: &Value) -> &str {
    typed.as_str().unwrap_or_default()
}

impl Control {
    /// What the form shows for a value.
    pub fn typed(&self, value: &Value) -> Value {
        if let Some(inputs) = self.members(|tag| text(&value[tag])) {
            return inputs
                .iter()
                .map(|input| (input.name.clone(), input.control.typed(&value[&input.name])))
                .collect::<Map<_, _>>()
                .into();
        }
        let shown = match (self, value) {
            (Self::List(of), _) => {
                return value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|item| of.typed(item))
                    .collect();
            }
            (_, Value::Null) | (Self::Flag, Value::Bool(false)) => String::new(),
            (Self::Json, _) => format!("{value:#}"),
            (Self::Lines, Value::Array(lines)) => {
                lines.iter().map(spelled).collect::<Vec<_>>().join("\n")
            }
            (Self::Date, Value::String(time)) => time.chars().take(10).collect(),
            (Self::Time, Value::String(time)) => time
                .parse::<Timestamp>()
                .map(|time| format!("{:.3}", Offset::UTC.to_datetime(time)))
                .unwrap_or_default(),
            _ => spelled(value),
        };
        self.normal(&shown).into()
    }

    /// The text as it comes back from a browser that has left it alone.
    fn normal(&self, text: &str) -> String {
        match self {
            Self::Time => text
                .parse::<DateTime>()
                .map_or_else(|_| text.to_owned(), |time| time.to_string()),
            Self::Line => text.replace(['\r', '\n'], "").replace('\0', "\u{fffd}"),
            _ => text
                .replace("\r\n", "\n")
                .replace('\r', "\n")
                .replace('\0', "\u{fffd}"),
        }
    }

    /// What was typed under `name`, after any button that adds, moves or removes an item.
    pub fn sent(&self, fields: &Fields, name: &str) -> Value {
        let mut typed = self.read(fields, name, &mut fields.count());
        let mut edit = fields.raw("edit").splitn(3, ' ');
        let (action, path, argument) = (
            edit.next(),
            edit.next().unwrap_or_default(),
            edit.next().unwrap_or_default(),
        );
        let list = path
            .strip_prefix(name)
            .and_then(|path| typed.pointer_mut(&path.replace('.', "/"))?.as_array_mut());
        match (list, action, argument.parse::<usize>()) {
            (Some(items), Some("add"), _) => items.push(
                argument
                    .split_once('=')
                    .map_or(Value::Null, |(tag, option)| json!({tag: option})),
            ),
            (Some(items), Some("remove"), Ok(index)) if index < items.len() => {
                drop(items.remove(index))
            }
            (Some(items), Some("raise"), Ok(index)) if (1..items.len()).contains(&index) => {
                items.swap(index - 1, index)
            }
            _ => {}
        }
        typed
    }

    /// Each item of a list sends a field, so `items_left` bounds what a made-up count can cost.
    fn read(&self, fields: &Fields, path: &str, items_left: &mut usize) -> Value {
        if path.matches('.').count() > DEEPEST {
            return Value::Null;
        }
        if let Some(inputs) = self.members(|tag| fields.raw(&format!("{path}.{tag}"))) {
            let member = |input: &super::Input| {
                (
                    input.name.clone(),
                    input
                        .control
                        .read(fields, &format!("{path}.{}", input.name), items_left),
                )
            };
            return inputs.iter().map(member).collect::<Map<_, _>>().into();
        }
        let Self::List(of) = self else {
            return self.normal(fields.raw(path)).into();
        };
        let count = fields.number(path).unwrap_or(0).min(*items_left);
        *items_left -= count;
        (0..count)
            .map(|index| of.read(fields, &format!("{path}.{index}"), items_left))
            .collect()
    }

    /// The value that was typed; null for nothing. What was left as the form showed it stays exactly as in `original`.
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
        if let Some(inputs) = self.members(|tag| text(&typed[tag])) {
            let mut members = Map::new();
            for input in inputs.iter() {
                let value = input.control.value(
                    &typed[&input.name],
                    &original[&input.name],
                    &child_path(path, &input.name),
                    faults,
                );
                members.extend((!value.is_null()).then(|| (input.name.clone(), value)));
            }
            return if members.is_empty() {
                Value::Null
            } else {
                members.into()
            };
        }
        let written = text(typed);
        match self {
            Self::List(of) => {
                let items = typed.as_array().into_iter().flatten().enumerate();
                let items = items.map(|(index, item)| {
                    of.value(item, &original[index], &format!("{path}[{index}]"), faults)
                });
                Some(items.filter(|item| !item.is_null()).collect::<Vec<_>>())
                    .filter(|items| !items.is_empty())
                    .into()
            }
            _ if written.trim().is_empty() => Value::Null,
            Self::Prose { .. } | Self::Choice(_) => written.into(),
            Self::Flag | Self::YesNo => (written == "true").into(),
            Self::Time => format!("{written}Z").into(),
            Self::Lines => written
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .collect(),
            Self::Number => serde_json::from_str(written)
                .ok()
                .filter(Value::is_number)
                .unwrap_or_else(|| written.trim().into()),
            Self::Json => serde_json::from_str(written).unwrap_or_else(|error| {
                faults.push(
                    Fault::of(
                        Code::ValueInvalid,
                        format!("`{path}` must be JSON: {error}."),
                    )
                    .at(path),
                );
                Value::Null
            }),
            _ => written.trim().into(),
        }
    }
}

//! Fields that must have a value.

use std::sync::Arc;

use serde_json::Value;

use super::built_in::{NoSettings, check_type, violation};
use super::letters::is_invisible;
use super::{Check, CheckType, Subject, Violation};

pub(super) fn required_field() -> Arc<dyn CheckType> {
    let summary = "Finds the fields in the rule's scope that are empty or blank.";
    check_type("required_field", summary, |NoSettings {}| {
        Ok(Arc::new(RequiredField))
    })
}

struct RequiredField;

impl Check for RequiredField {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let names = subject.fields.iter().map(|field| &field.name);
        let empty = names.filter(|name| subject.entry.values.get(*name).is_none_or(is_blank));
        empty
            .map(|name| violation(name, None, format!("`{name}` is empty. Give it a value.")))
            .collect()
    }

    fn needs_fields(&self) -> bool {
        true
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.chars().all(|c| c.is_whitespace() || is_invisible(c)),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(members) => members.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

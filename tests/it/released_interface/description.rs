//! What a client can rely on, as lines such as `gives .entry.key: string` under `tool get_entry`.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;

#[derive(Default)]
pub struct Description(BTreeMap<String, BTreeSet<String>>);

impl Description {
    pub fn from_json(text: &str) -> Self {
        Self(serde_json::from_str(text).unwrap())
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", json!(self.0))
    }

    pub fn note(&mut self, subject: &str, line: String) {
        self.0.entry(subject.to_owned()).or_default().insert(line);
    }

    /// Notes the type of a result, and of everything in it.
    pub fn note_result(&mut self, subject: &str, path: &str, value: &Value) {
        let json_type = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(items) => {
                for item in items {
                    self.note_result(subject, &format!("{path}[]"), item);
                }
                "array"
            }
            Value::Object(members) => {
                for (name, member) in members {
                    self.note_result(subject, &format!("{path}.{name}"), member);
                }
                "object"
            }
        };
        if !path.is_empty() {
            self.note(subject, format!("gives {path}: {json_type}"));
        }
    }

    /// Notes what an input schema takes and requires, at any depth.
    pub fn note_arguments(&mut self, subject: &str, path: &str, schema: &Value) {
        let json_type = schema["type"].as_str().unwrap_or("any");
        if !path.is_empty() {
            self.note(subject, format!("takes {path}: {json_type}"));
        }
        for option in schema["enum"].as_array().into_iter().flatten() {
            self.note(subject, format!("takes {path} = {}", option.text()));
        }
        for name in schema["required"].as_array().into_iter().flatten() {
            self.note(subject, format!("requires {path}.{}", name.text()));
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            self.note_arguments(subject, &format!("{path}.{name}"), property);
        }
        for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
            if schema[keyword].is_object() {
                self.note_arguments(subject, &format!("{path}{step}"), &schema[keyword]);
            }
        }
    }

    /// The tools, resources and commands that were listed, and never seen to give anything.
    pub fn without_results(&self) -> Vec<&str> {
        let mut subjects = Vec::new();
        for (subject, lines) in &self.0 {
            let has = |start: &str| lines.iter().any(|line| line.starts_with(start));
            if !subject.starts_with("route ") && !has("gives ") && !has("has ") {
                subjects.push(subject.as_str());
            }
        }
        subjects
    }

    /// How a client of `released` could fail on this one.
    pub fn breaks(&self, released: &Self) -> Vec<String> {
        let mut breaks = Vec::new();
        for (subject, before) in &released.0 {
            let Some(now) = self.0.get(subject) else {
                breaks.push(format!("{subject} is gone"));
                continue;
            };
            for line in before.difference(now) {
                if !line.starts_with("requires ") {
                    breaks.push(format!("{subject} no longer {line}"));
                }
            }
            for line in now.difference(before) {
                if is_new_demand(line, before) {
                    breaks.push(format!("{subject} now {line}"));
                }
            }
        }
        breaks
    }
}

/// An argument that is itself new may require what it likes.
fn is_new_demand(line: &str, before: &BTreeSet<String>) -> bool {
    let Some(required) = line.strip_prefix("requires ") else {
        return false;
    };
    match required.rsplit_once('.') {
        Some(("", _)) | None => true,
        Some((parent, _)) => before.contains(&format!("takes {parent}: object")),
    }
}

#[test]
fn adding_is_allowed_and_changing_is_not() {
    let described = |schema: Value, result: Value| {
        let mut description = Description::default();
        description.note_arguments("tool t", "", &schema);
        description.note_result("tool t", "", &result);
        description
    };
    let schema = json!({"properties": {"a": {"type": "string", "enum": ["x"]}}});
    let result = json!({"items": [{"key": "k"}]});
    let released = described(schema.clone(), result.clone());

    let wider = json!({"properties": {
        "a": {"type": "string", "enum": ["x", "y"]},
        "b": {"type": "object", "required": ["c"]},
    }});
    let longer = json!({"items": [{"key": "k", "title": "K"}]});
    assert_eq!(described(wider, longer).breaks(&released), [""; 0]);

    let narrower = json!({"required": ["a"], "properties": {"a": {"type": "string", "enum": []}}});
    assert_eq!(
        described(narrower, result).breaks(&released),
        ["tool t no longer takes .a = x", "tool t now requires .a"]
    );
    for changed in [json!({"id": "k"}), json!({"key": 1})] {
        assert_eq!(
            described(schema.clone(), json!({"items": [changed]})).breaks(&released),
            ["tool t no longer gives .items[].key: string"]
        );
    }
    assert_eq!(Description::default().breaks(&released), ["tool t is gone"]);
}

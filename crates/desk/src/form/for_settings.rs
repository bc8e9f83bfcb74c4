//! The inputs for a check type's settings, from their JSON Schema, so that a plugin's get a form
//! too.

use serde_json::Value;

use super::{Control, Input};

pub fn settings_inputs(schema: &Value) -> Vec<Input> {
    let Some(properties) = schema["properties"].as_object() else {
        return Vec::new();
    };
    properties
        .iter()
        .map(|(name, property)| input(name, property, is_required(schema, name)))
        .collect()
}

fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"]
        .as_array()
        .is_some_and(|names| names.iter().any(|required| required == name))
}

fn input(name: &str, property: &Value, required: bool) -> Input {
    let control = control(property);
    let hint = match control {
        Control::Lines => " One on each line.",
        Control::Json => " In JSON.",
        _ => "",
    };
    let description = property["description"].as_str();
    Input {
        required,
        folded: !required && matches!(control, Control::Json),
        help: description.map(|description| format!("{description}{hint}")),
        ..Input::new(name, control)
    }
}

fn control(property: &Value) -> Control {
    if let Some(options) = property["enum"].as_array() {
        return Control::choice_of_strings(options);
    }
    match property["type"].as_str() {
        Some("array") if property["items"]["type"] == "string" => Control::Lines,
        Some("array" | "object") => Control::Json,
        Some("boolean") => Control::YesNo,
        Some("integer" | "number") => Control::Number,
        _ => Control::Line,
    }
}

//! The inputs for a check type's settings, from their JSON Schema, so that a plugin's get a form too.

use serde_json::{Value, json};

use super::{Control, Input};

pub fn settings_inputs(schema: &Value) -> Vec<Input> {
    let input = |(name, property): (&String, &Value)| {
        let required = schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&json!(name)));
        let (control, hint) = match (property["enum"].as_array(), property["type"].as_str()) {
            (Some(options), _) => (
                Control::choice(&options.iter().filter_map(Value::as_str).collect::<Vec<_>>()),
                "",
            ),
            (_, Some("array")) if property["items"]["type"] == "string" => {
                (Control::Lines, " One on each line.")
            }
            (_, Some("array" | "object")) => (Control::Json, " In JSON."),
            (_, Some("boolean")) => (Control::YesNo, ""),
            (_, Some("integer" | "number")) => (Control::Number, ""),
            _ => (Control::Line, ""),
        };
        let folded = !required && matches!(control, Control::Json);
        Input {
            required,
            folded,
            help: property["description"]
                .as_str()
                .map(|about| format!("{about}{hint}")),
            ..Input::new(name, control)
        }
    };
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(input)
        .collect()
}

//! Reads the other unambiguous forms in which clients send a value.

use serde_json::{Value, json};

pub fn to_schema(schema: &Value, value: &mut Value) {
    let Some(wanted) = schema["type"].as_str() else {
        return;
    };
    if let Some(same) = in_wanted_form(wanted, schema, value) {
        *value = same;
    }
    match value {
        Value::Array(items) => {
            for item in items {
                to_schema(&schema["items"], item);
            }
        }
        Value::Object(members) => {
            members.retain(|name, member| !is_unused(schema, name, member));
            for (name, member) in members {
                let property = schema["properties"].get(name);
                to_schema(property.unwrap_or(&schema["additionalProperties"]), member);
            }
        }
        _ => {}
    }
}

/// Some clients send null or an empty string for an argument that they leave out.
fn is_unused(object: &Value, name: &str, value: &Value) -> bool {
    let Some(property) = object["properties"].get(name) else {
        return false;
    };
    let is_required = object["required"]
        .as_array()
        .is_some_and(|names| names.iter().any(|required| required == name));
    value.is_null() || (*value == "" && !is_required && property.get("type").is_some())
}

fn in_wanted_form(wanted: &str, schema: &Value, value: &Value) -> Option<Value> {
    match (wanted, value) {
        ("string", Value::Number(number)) if !number.is_f64() => Some(json!(number.to_string())),
        ("integer", Value::Number(number)) if number.is_f64() => whole(number.as_f64()?),
        ("boolean", Value::String(text)) => {
            text.trim().to_lowercase().parse().ok().map(Value::Bool)
        }
        ("integer", Value::String(text)) => whole(text.trim().parse().ok()?),
        ("number", Value::String(text)) => parsed(text).filter(Value::is_number),
        ("object", Value::String(text)) => parsed(text).filter(Value::is_object),
        ("array", Value::String(text)) => list(schema, text),
        _ => None,
    }
}

fn parsed(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

/// A list as JSON text, or one string that stands for a list of itself.
fn list(schema: &Value, text: &str) -> Option<Value> {
    if let Some(list @ Value::Array(_)) = parsed(text) {
        return Some(list);
    }
    let is_one_item = schema["items"]["type"] == "string" && !text.starts_with('[');
    is_one_item.then(|| json!([text]))
}

fn whole(number: f64) -> Option<Value> {
    const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
    (number.fract() == 0.0 && number.abs() <= LARGEST_EXACT).then(|| json!(number as i64))
}

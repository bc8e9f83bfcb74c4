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
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| to_schema(&schema["items"], item)),
        Value::Object(given) => given.retain(|name, value| {
            let Some(property) = schema["properties"].get(name) else {
                to_schema(&schema["additionalProperties"], value);
                return true;
            };
            let required = schema["required"]
                .as_array()
                .is_some_and(|names| names.iter().any(|each| each == name));
            let unused =
                value.is_null() || (*value == "" && !required && property.get("type").is_some());
            to_schema(property, value);
            !unused
        }),
        _ => {}
    }
}

fn in_wanted_form(wanted: &str, schema: &Value, value: &Value) -> Option<Value> {
    match (wanted, value) {
        ("string", Value::Number(number)) if !number.is_f64() => Some(json!(number.to_string())),
        ("integer", Value::Number(number)) if number.is_f64() => whole(number.as_f64()?),
        ("boolean", Value::String(text)) => text
            .trim()
            .to_lowercase()
            .parse::<bool>()
            .ok()
            .map(Value::from),
        ("integer", Value::String(text)) => whole(text.trim().parse().ok()?),
        ("number", Value::String(text)) => serde_json::from_str(text).ok().filter(Value::is_number),
        ("object", Value::String(text)) => serde_json::from_str(text).ok().filter(Value::is_object),
        ("array", Value::String(text)) => serde_json::from_str(text)
            .ok()
            .filter(Value::is_array)
            .or_else(|| {
                (schema["items"]["type"] == "string" && !text.starts_with('['))
                    .then(|| json!([text]))
            }),
        _ => None,
    }
}

fn whole(number: f64) -> Option<Value> {
    const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
    (number.fract() == 0.0 && number.abs() <= LARGEST_EXACT).then(|| json!(number as i64))
}

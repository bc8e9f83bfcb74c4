//! Rewrites what `schemars` emits into the subset of JSON Schema that strict MCP clients accept.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

pub fn schema_for<T: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("description");
    }
    flatten(&mut schema);
    schema
}

fn flatten(schema: &mut Value) {
    if *schema == json!(true) {
        *schema = json!({});
    }
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    merge_alternatives(schema);
    bound_by_format(schema);
    for keyword in ["$schema", "title", "format", "default"] {
        schema.shift_remove(keyword);
    }
    // Null stands for "absent", which the reader handles before it validates.
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types
            .iter()
            .find(|name| *name != "null")
            .cloned()
            .unwrap_or_default();
        schema.insert("type".to_owned(), only);
    }
    if let Some(Value::Array(options)) = schema.get_mut("enum") {
        options.retain(|option| !option.is_null());
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    // A map says what its values are. An object that says nothing is a struct without fields.
    let is_map = schema
        .get("additionalProperties")
        .is_some_and(|values| *values != false);
    if schema.get("type").is_some_and(|name| name == "object") && !is_map {
        schema.entry("properties").or_insert_with(|| json!({}));
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(flatten);
        schema.insert("additionalProperties".to_owned(), json!(false));
    }
    for keyword in ["items", "additionalProperties"] {
        match schema.get_mut(keyword) {
            Some(Value::Bool(true)) if keyword == "additionalProperties" => {}
            Some(inner) => flatten(inner),
            None => {}
        }
    }
}

/// Keeps the range that a dropped `format` implied, so that a number too large is refused by name.
fn bound_by_format(schema: &mut Map<String, Value>) {
    let (minimum, maximum) = match schema.get("format").and_then(Value::as_str) {
        Some("uint32") => (json!(u32::MIN), json!(u32::MAX)),
        Some("int32") => (json!(i32::MIN), json!(i32::MAX)),
        _ => return,
    };
    schema.entry("minimum").or_insert(minimum);
    schema.entry("maximum").or_insert(maximum);
}

/// Folds `Option<T>`'s `anyOf`, and the `oneOf` of an enum whose variants have doc comments.
fn merge_alternatives(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(alternatives)) = schema.get("anyOf")
        && let [Value::Object(inner), null] = alternatives.as_slice()
        && null["type"] == "null"
    {
        for (keyword, value) in inner.clone() {
            schema.entry(keyword).or_insert(value);
        }
        schema.shift_remove("anyOf");
    }
    if let Some(Value::Array(alternatives)) = schema.get("oneOf")
        && alternatives
            .iter()
            .all(|alternative| alternative["type"] == "string")
    {
        let options: Vec<Value> = alternatives
            .iter()
            .flat_map(|one| {
                one["enum"]
                    .as_array()
                    .cloned()
                    .unwrap_or_else(|| vec![one["const"].clone()])
            })
            .collect();
        schema.shift_remove("oneOf");
        schema.insert("type".to_owned(), json!("string"));
        schema.insert("enum".to_owned(), options.into());
    }
}

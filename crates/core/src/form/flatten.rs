//! Rewrites what `schemars` emits into the subset of JSON Schema that strict MCP clients accept.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

pub fn plain_schema(generate: fn(SchemaGenerator) -> Schema) -> Value {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    let mut schema = generate(settings.into_generator()).to_value();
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
    merge_optional(schema);
    merge_variants(schema);
    bound_by_format(schema);
    for keyword in ["$schema", "title", "format", "default"] {
        schema.shift_remove(keyword);
    }
    remove_null(schema);
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    flatten_properties(schema);
    if let Some(items) = schema.get_mut("items") {
        flatten(items);
    }
    if let Some(values) = schema.get_mut("additionalProperties")
        && *values != true
    {
        flatten(values);
    }
}

/// Null stands for "absent", which the reader handles before it validates.
fn remove_null(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned();
        schema.insert("type".to_owned(), only.unwrap_or_default());
    }
    if let Some(Value::Array(options)) = schema.get_mut("enum") {
        options.retain(|option| !option.is_null());
    }
}

fn flatten_properties(schema: &mut Map<String, Value>) {
    // A map says what its values are. An object that says nothing is a struct without fields.
    let is_map = schema
        .get("additionalProperties")
        .is_some_and(|values| *values != false);
    if schema.get("type").is_some_and(|name| name == "object") && !is_map {
        schema.entry("properties").or_insert_with(|| json!({}));
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for property in properties.values_mut() {
            flatten(property);
        }
        schema.insert("additionalProperties".to_owned(), json!(false));
    }
}

/// Keeps the range that a dropped `format` implied, so that a number too large is refused by
/// name.
fn bound_by_format(schema: &mut Map<String, Value>) {
    let (minimum, maximum) = match schema.get("format").and_then(Value::as_str) {
        Some("uint32") => (json!(u32::MIN), json!(u32::MAX)),
        Some("int32") => (json!(i32::MIN), json!(i32::MAX)),
        _ => return,
    };
    schema.entry("minimum").or_insert(minimum);
    schema.entry("maximum").or_insert(maximum);
}

/// Folds `Option<T>`'s `anyOf`.
fn merge_optional(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf")
        && let [Value::Object(inner), null] = alternatives.as_mut_slice()
        && null["type"] == "null"
    {
        for (keyword, value) in std::mem::take(inner) {
            schema.entry(keyword).or_insert(value);
        }
        schema.shift_remove("anyOf");
    }
}

/// Folds the `oneOf` of an enum whose variants have doc comments.
fn merge_variants(schema: &mut Map<String, Value>) {
    let Some(Value::Array(variants)) = schema.get("oneOf") else {
        return;
    };
    let mut options = Vec::new();
    for variant in variants {
        if variant["type"] != "string" {
            return;
        }
        match variant["enum"].as_array() {
            Some(several) => options.extend_from_slice(several),
            None => options.push(variant["const"].clone()),
        }
    }
    schema.shift_remove("oneOf");
    schema.insert("type".to_owned(), json!("string"));
    schema.insert("enum".to_owned(), options.into());
}

//! The content types that most tests use.

use serde_json::{Value, json};

pub fn category() -> Value {
    json!({"fields": [{"name": "title", "type": "text"}]})
}

pub fn product() -> Value {
    json!({"entity": true, "description": "Something we sell.", "fields": [
        {"name": "title", "type": "text", "required": true, "description": "As on the box."},
        {"name": "price", "type": "decimal", "settings": {"min": 0}},
        {"name": "stock", "type": "number", "settings": {"integer": true}},
        {"name": "code", "type": "text", "unique": true},
    ]})
}

/// `product` with `field` added, or put in place of the field that it repeats or renames.
pub fn product_with(field: Value) -> Value {
    let mut definition = product();
    let fields = definition["fields"].as_array_mut().unwrap();
    let is_replaced =
        |old: &Value| old["name"] == field["name"] || old["name"] == field["renamed_from"];
    match fields.iter_mut().find(|old| is_replaced(old)) {
        Some(old) => *old = field,
        None => fields.push(field),
    }
    definition
}

pub fn product_without(name: &str) -> Value {
    let mut definition = product();
    let fields = definition["fields"].as_array_mut().unwrap();
    fields.retain(|field| field["name"] != name);
    definition
}

/// A page that can use products by token, by whole reference and by a reference to one field.
pub fn page() -> Value {
    json!({"fields": [
        {"name": "title", "type": "text"},
        {"name": "body", "type": "markdown"},
        {"name": "product", "type": "reference", "settings": {"target": "product"}},
        {"name": "price", "type": "reference", "settings": {"target": "product", "field": "price"}},
        {"name": "next", "type": "reference", "settings": {"target": "page"}},
    ]})
}

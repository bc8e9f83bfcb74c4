//! A type as its writers need it: a JSON Schema for its values, and an example that passes.

use serde_json::{Map, Value, json};

use super::{ContentType, Field, Shape};
use crate::entry::BLOCK_KEY;

impl ContentType {
    pub fn json_schema(&self) -> Value {
        object_schema(&self.fields)
    }

    pub fn example(&self) -> Value {
        let mut budget = EXAMPLE_VALUES;
        object_example(&self.fields, &mut budget).into()
    }
}

/// Nested lists with `min_items` multiply, so an example stops growing after this many values.
const EXAMPLE_VALUES: usize = 5_000;

fn object_schema(fields: &[Field]) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for field in fields {
        properties.insert(field.name.clone(), schema(field));
        let is_filled = field
            .leaf()
            .is_some_and(|leaf| leaf.slug_source().is_some());
        if field.required && field.default.is_none() && !is_filled {
            required.push(&field.name);
        }
    }
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

fn schema(field: &Field) -> Value {
    let mut described = match &field.shape {
        Shape::Leaf(leaf) => leaf.json_schema(),
        Shape::Object(fields) => object_schema(fields),
        Shape::List {
            of,
            min_items,
            max_items,
        } => json!({
            "type": "array",
            "items": schema(of),
            "minItems": min_items,
            "maxItems": max_items,
        }),
        Shape::Blocks(blocks) => {
            let kinds: Value = blocks.iter().map(block_schema).collect();
            json!({"type": "array", "items": {"oneOf": kinds}})
        }
    };
    if let Some(keywords) = described.as_object_mut() {
        if let Some(description) = &field.description {
            keywords.insert("description".to_owned(), description.as_str().into());
        }
        if let Some(default) = &field.default {
            keywords.insert("default".to_owned(), default.clone());
        }
        keywords.retain(|_, value| !value.is_null());
    }
    described
}

fn block_schema(block: &Field) -> Value {
    let mut described = schema(block);
    described["properties"][BLOCK_KEY] = json!({"const": block.name});
    if let Some(required) = described["required"].as_array_mut() {
        required.push(BLOCK_KEY.into());
    }
    described
}

fn object_example(fields: &[Field], budget: &mut usize) -> Map<String, Value> {
    let mut members = Map::new();
    for field in fields {
        if let Some(value) = example(field, budget) {
            members.insert(field.name.clone(), value);
        }
    }
    members
}

fn example(field: &Field, budget: &mut usize) -> Option<Value> {
    *budget = budget.checked_sub(1)?;
    if let Some(given) = field.example.as_ref().or(field.default.as_ref()) {
        let stored = field.store(given, "", &mut Vec::new())?;
        return field.load(&stored, "", &mut Vec::new());
    }
    match &field.shape {
        Shape::Leaf(leaf) => leaf.example(),
        Shape::Object(fields) => Some(object_example(fields, budget).into()),
        Shape::List {
            of,
            min_items,
            max_items,
        } => {
            let fewest = min_items.unwrap_or(0).max(1);
            let count = fewest.min(max_items.unwrap_or(usize::MAX));
            (0..count).map(|_| example(of, budget)).collect()
        }
        Shape::Blocks(blocks) => {
            let block = blocks.first()?;
            let mut values = Map::from_iter([(BLOCK_KEY.to_owned(), block.name.as_str().into())]);
            values.extend(object_example(block.children(), budget));
            Some(json!([values]))
        }
    }
}

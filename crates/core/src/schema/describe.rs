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
    let properties: Map<String, Value> = fields
        .iter()
        .map(|field| (field.name.clone(), schema(field)))
        .collect();
    let required = fields
        .iter()
        .filter(|field| field.required && field.default.is_none());
    let required: Vec<&str> = required.map(|field| field.name.as_str()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn schema(field: &Field) -> Value {
    let mut described = match &field.shape {
        Shape::Leaf(leaf) => leaf.json_schema(),
        Shape::Object(fields) => object_schema(fields),
        Shape::List {
            of,
            min_items,
            max_items,
        } => {
            json!({"type": "array", "items": schema(of), "minItems": min_items, "maxItems": max_items})
        }
        Shape::Blocks(blocks) => {
            json!({"type": "array", "items": {"oneOf": blocks.iter().map(block_schema).collect::<Value>()}})
        }
    };
    if let Some(keywords) = described.as_object_mut() {
        keywords.extend(
            field
                .description
                .as_deref()
                .map(|text| ("description".to_owned(), text.into())),
        );
        keywords.extend(
            field
                .default
                .clone()
                .map(|default| ("default".to_owned(), default)),
        );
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
    fields
        .iter()
        .filter_map(|field| Some((field.name.clone(), example(field, budget)?)))
        .collect()
}

fn example(field: &Field, budget: &mut usize) -> Option<Value> {
    *budget = budget.checked_sub(1)?;
    if let Some(given) = field.example.as_ref().or(field.default.as_ref()) {
        return field.load(
            &field.store(given, "", &mut Vec::new())?,
            "",
            &mut Vec::new(),
        );
    }
    match &field.shape {
        Shape::Leaf(leaf) => leaf.example(),
        Shape::Object(fields) => Some(object_example(fields, budget).into()),
        Shape::List {
            of,
            min_items,
            max_items,
        } => {
            let count = min_items
                .unwrap_or(0)
                .max(1)
                .min(max_items.unwrap_or(usize::MAX));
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

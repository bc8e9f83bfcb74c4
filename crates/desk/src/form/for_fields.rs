//! The inputs for a content type's fields.

use std::sync::Arc;

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::field_types::ValueType;
use fluentcms_core::links::Prose;
use fluentcms_core::schema::{Field, Shape};

use super::{Control, Input, Variants};

pub fn inputs_for(fields: &[Field]) -> Vec<Input> {
    fields.iter().map(input).collect()
}

fn input(field: &Field) -> Input {
    Input {
        required: field.required,
        help: help(field),
        ..Input::new(&field.name, control(field))
    }
}

fn help(field: &Field) -> Option<String> {
    let mut sentences = Vec::new();
    if let Some(description) = &field.description {
        sentences.push(description.as_str());
    }
    if field.private {
        sentences.push("Private: never delivered.");
    }
    let help = sentences.join(" ");
    if help.is_empty() { None } else { Some(help) }
}

fn control(field: &Field) -> Control {
    match &field.shape {
        Shape::Leaf(leaf) => leaf_control(leaf.as_ref(), &field.type_name),
        Shape::Object(fields) => Control::Group(inputs_for(fields)),
        Shape::List { of, .. } => Control::list(control(of)),
        Shape::Blocks(blocks) => Control::list(Control::Variants(variants(blocks.clone()))),
    }
}

fn leaf_control(leaf: &dyn ValueType, type_name: &str) -> Control {
    if let Some(reference) = leaf.reference() {
        return Control::Pick(reference.target.clone());
    }
    if let Some(prose) = leaf.prose() {
        let markdown = prose == Prose::Markdown;
        return Control::Prose { markdown };
    }
    let schema = leaf.json_schema();
    if let Some(options) = schema["enum"].as_array() {
        return Control::choice_of_strings(options);
    }
    match schema["format"].as_str().or(schema["type"].as_str()) {
        Some("date") => Control::Date,
        Some("date-time") => Control::Time,
        Some("boolean") => Control::YesNo,
        Some("number" | "integer") => Control::Number,
        Some("string") => Control::Line,
        _ => match type_name {
            "decimal" => Control::Line,
            _ => Control::Json,
        },
    }
}

fn variants(blocks: Vec<Field>) -> Variants {
    Variants {
        tag: BLOCK_KEY,
        options: names(&blocks),
        inputs: Arc::new(move |chosen| block_inputs(&blocks, chosen)),
    }
}

fn block_inputs(blocks: &[Field], chosen: &str) -> Vec<Input> {
    let mut inputs = vec![Input::new(BLOCK_KEY, Control::Choice(names(blocks))).required()];
    if let Some(block) = blocks.iter().find(|block| block.name == chosen) {
        inputs.extend(inputs_for(block.children()));
    }
    inputs
}

fn names(blocks: &[Field]) -> Vec<String> {
    blocks.iter().map(|block| block.name.clone()).collect()
}

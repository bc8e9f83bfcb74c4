//! The inputs for a content type's fields.

use std::sync::Arc;

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::field_types::ValueType;
use fluentcms_core::links::Prose;
use fluentcms_core::schema::{Field, Shape};

use super::{Addition, Control, Input, Variants};
use crate::show::text;

pub fn inputs_for(fields: &[Field]) -> Vec<Input> {
    fields.iter().map(|field| input(field, fields)).collect()
}

fn input(field: &Field, siblings: &[Field]) -> Input {
    let source = slug_source(field, siblings);
    Input {
        label: text::field_label(field),
        // It is filled when it is left empty.
        required: field.required && source.is_none(),
        wide: field.type_name == "slug",
        help: help(field, source),
        section: field.group().map(text::flat),
        ..Input::new(&field.name, control(field))
    }
}

fn slug_source<'a>(field: &Field, siblings: &'a [Field]) -> Option<&'a Field> {
    let name = field.leaf()?.slug_source()?;
    siblings.iter().find(|sibling| sibling.name == name)
}

fn help(field: &Field, slug_source: Option<&Field>) -> Option<String> {
    let mut sentences = Vec::new();
    sentences.extend(field.description.clone());
    if let Some(source) = slug_source {
        let label = text::field_label(source);
        sentences.push(format!("Left empty, it is made from {label}."));
    }
    if field.private {
        sentences.push("Private: never delivered.".to_owned());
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
    if !leaf.several_targets().is_empty() {
        return Control::PickAmong(leaf.several_targets().to_vec());
    }
    if let Some(prose) = leaf.prose() {
        let markdown = prose == Prose::Markdown;
        return Control::Prose { markdown };
    }
    let schema = leaf.json_schema();
    if let Some(options) = schema["enum"].as_array()
        && options.iter().all(|option| option.is_string())
    {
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
        additions: blocks.iter().map(addition).collect(),
        inputs: Arc::new(move |chosen| block_inputs(&blocks, chosen)),
    }
}

fn block_inputs(blocks: &[Field], chosen: &str) -> Vec<Input> {
    let kinds = blocks.iter().map(|block| (block.name.clone(), kind(block)));
    let mut inputs = vec![Input::new(BLOCK_KEY, Control::Labelled(kinds.collect())).required()];
    if let Some(block) = blocks.iter().find(|block| block.name == chosen) {
        inputs.extend(inputs_for(block.children()));
    }
    inputs
}

fn addition(block: &Field) -> Addition {
    Addition {
        option: block.name.clone(),
        label: format!("Add {}", kind(block)),
        section: block.group().map(text::flat),
    }
}

fn kind(block: &Field) -> String {
    text::flat(block.label().unwrap_or(&block.name))
}

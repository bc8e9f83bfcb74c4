//! The inputs for a content type's fields.

use std::sync::Arc;

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::field_types::ValueType;
use fluentcms_core::links::Prose;
use fluentcms_core::schema::{Field, Shape};
use serde_json::{Map, Value};

use super::{Addition, Control, Input, Kind, Pick, Variants};
use crate::show::text;
use crate::zone::Zone;

/// One for each field, in their order.
pub fn inputs_for(fields: &[Field], zone: &Zone) -> Vec<Input> {
    let inputs = fields.iter().map(|field| input(field, fields, zone));
    inputs.collect()
}

fn input(field: &Field, siblings: &[Field], zone: &Zone) -> Input {
    let source = slug_source(field, siblings);
    Input {
        key: field.id.to_string(),
        label: text::field_label(field),
        // It is filled when it is left empty.
        required: field.required && source.is_none(),
        wide: field.type_name == "slug",
        help: help(field, source),
        section: field.group().map(text::flat),
        default: starting_value(field),
        longest: field.settings.get("max_length").and_then(Value::as_u64),
        ..Input::new(&field.name, control(field, zone))
    }
}

/// Its default or, for an object that is whole with nothing more, its members' defaults.
pub fn starting_value(field: &Field) -> Value {
    match (&field.default, &field.shape) {
        (Some(default), _) => default.clone(),
        (None, Shape::Object(members)) => {
            let mut starts = Map::new();
            for member in members {
                let start = starting_value(member);
                if !start.is_null() {
                    starts.insert(member.name.clone(), start);
                } else if member.required && !field.required {
                    return Value::Null;
                }
            }
            if starts.is_empty() {
                Value::Null
            } else {
                starts.into()
            }
        }
        _ => Value::Null,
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

fn control(field: &Field, zone: &Zone) -> Control {
    match &field.shape {
        Shape::Leaf(_) if !field.targets().is_empty() => Control::Pick(pick(field)),
        Shape::Leaf(leaf) => leaf_control(leaf.as_ref(), &field.type_name, zone),
        Shape::Object(fields) => Control::Group(inputs_for(fields, zone)),
        Shape::List { of, .. } => Control::list(control(of, zone)),
        Shape::Blocks(blocks) => Control::list(Control::Variants(variants(blocks, zone))),
    }
}

fn pick(field: &Field) -> Pick {
    let accept = field.settings.get("accept").and_then(Value::as_array);
    let accept = accept.into_iter().flatten().filter_map(Value::as_str);
    Pick {
        slugs: field.targets().to_vec(),
        with_type: field.reference().is_none(),
        accept: accept.map(str::to_lowercase).collect(),
    }
}

fn leaf_control(leaf: &dyn ValueType, type_name: &str, zone: &Zone) -> Control {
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
        Some("date-time") => Control::Time(zone.clone()),
        Some("boolean") => Control::YesNo,
        Some("number" | "integer") => Control::Number,
        Some("string") => Control::Line,
        _ => match type_name {
            "decimal" => Control::Line,
            _ => Control::Json,
        },
    }
}

fn variants(blocks: &[Field], zone: &Zone) -> Variants {
    let additions = blocks.iter().map(addition).collect();
    let blocks = blocks.to_vec();
    let zone = zone.clone();
    Variants {
        tag: BLOCK_KEY,
        additions,
        inputs: Arc::new(move |chosen| block_inputs(&blocks, chosen, &zone)),
    }
}

fn block_inputs(blocks: &[Field], chosen: &str, zone: &Zone) -> Vec<Input> {
    let kinds = blocks.iter().map(|block| Kind {
        key: block.id.to_string(),
        name: block.name.clone(),
        label: text::field_label(block),
    });
    let mut inputs = vec![Input::new(BLOCK_KEY, Control::Kind(kinds.collect()))];
    if let Some(block) = blocks.iter().find(|block| *block.id == *chosen) {
        inputs.extend(inputs_for(block.children(), zone));
    }
    inputs
}

fn addition(block: &Field) -> Addition {
    Addition {
        option: block.id.to_string(),
        label: format!("Add {}", text::field_label(block)),
        section: block.group().map(text::flat),
    }
}

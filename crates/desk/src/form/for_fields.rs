//! The inputs for a content type's fields.

use std::sync::Arc;

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::links::Prose;
use fluentcms_core::schema::{Field, Shape};

use super::{Control, Input, Variants};

pub fn inputs_for(fields: &[Field]) -> Vec<Input> {
    let input = |field: &Field| {
        let private = field.private.then_some("Private: never delivered.");
        let help = field
            .description
            .as_deref()
            .into_iter()
            .chain(private)
            .collect::<Vec<_>>()
            .join(" ");
        Input {
            required: field.required,
            help: Some(help).filter(|help| !help.is_empty()),
            ..Input::new(&field.name, control(field))
        }
    };
    fields.iter().map(input).collect()
}

fn control(field: &Field) -> Control {
    let leaf = match &field.shape {
        Shape::Leaf(leaf) => leaf,
        Shape::Object(fields) => return Control::Group(inputs_for(fields)),
        Shape::List { of, .. } => return Control::list(control(of)),
        Shape::Blocks(blocks) => return Control::list(Control::Variants(variants(blocks.clone()))),
    };
    let schema = leaf.json_schema();
    match (
        leaf.reference(),
        leaf.prose(),
        schema["enum"].as_array(),
        schema["format"].as_str().or(schema["type"].as_str()),
    ) {
        (Some(reference), ..) => Control::Pick(reference.target.clone()),
        (_, Some(prose), ..) => Control::Prose {
            markdown: prose == Prose::Markdown,
        },
        (_, _, Some(options), _) => Control::Choice(
            options
                .iter()
                .filter_map(|option| Some(option.as_str()?.to_owned()))
                .collect(),
        ),
        (.., Some("date")) => Control::Date,
        (.., Some("date-time")) => Control::Time,
        (.., Some("boolean")) => Control::YesNo,
        (.., Some("number" | "integer")) => Control::Number,
        (.., Some("string")) => Control::Line,
        _ if field.type_name == "decimal" => Control::Line,
        _ => Control::Json,
    }
}

fn variants(blocks: Vec<Field>) -> Variants {
    let options: Vec<String> = blocks.iter().map(|block| block.name.clone()).collect();
    let kind = Input::new(BLOCK_KEY, Control::Choice(options.clone())).required();
    let inputs = move |chosen: &str| {
        let fields = blocks
            .iter()
            .find(|block| block.name == chosen)
            .map_or(&[][..], Field::children);
        [kind.clone()]
            .into_iter()
            .chain(inputs_for(fields))
            .collect()
    };
    Variants {
        tag: BLOCK_KEY,
        options,
        inputs: Arc::new(inputs),
    }
}

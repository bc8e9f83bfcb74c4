//! The inputs that make up a content type's definition.

use std::sync::Arc;

use serde_json::Value;

use crate::form::{Control, Input, Variants};

const RENAMED_FROM: &str = "renamed_from";

#[derive(Clone)]
pub struct Choices {
    pub field_types: Vec<String>,
    pub slugs: Vec<String>,
}

pub fn definition(choices: Choices) -> Control {
    Control::Group(vec![
        Input::new("description", Control::Line)
            .wide()
            .help("Agents read this."),
        Input::new("preview_url", Control::Line)
            .labelled("Preview address")
            .wide()
            .help("Such as https://example.com/{key}?set={change_set}"),
        Input::new("entity", Control::Flag)
            .wide()
            .help("Its values are facts, with sources, that other entries can quote."),
        fields(&Arc::new(choices)),
    ])
}

fn fields(choices: &Arc<Choices>) -> Input {
    Input::new("fields", Control::list(field(choices.clone(), true)))
}

fn field(choices: Arc<Choices>, is_named: bool) -> Control {
    let options = choices.field_types.clone();
    let inputs = move |kind: &str| {
        let sample = match kind {
            "number" => Control::Number,
            "boolean" => Control::YesNo,
            "text" | "markdown" | "decimal" | "date" | "date_time" | "enum" | "reference"
            | "media" => Control::Line,
            _ => Control::Json,
        };
        let is_essential = matches!(kind, "enum" | "list" | "object" | "blocks" | "reference");
        let mut inputs = vec![
            Input::new("name", Control::Line).required(),
            Input::new(RENAMED_FROM, Control::Hidden),
            Input::new("type", Control::Choice(choices.field_types.clone())).required(),
            Input::new("required", Control::Flag),
            Input::new("private", Control::Flag)
                .folded()
                .help("It is never delivered."),
            Input::new("unique", Control::Flag).folded(),
            Input::new("description", Control::Line).folded(),
            Input::new("default", sample.clone()).folded(),
            Input::new("example", sample).folded(),
            Input {
                folded: !is_essential,
                ..Input::new("settings", settings(&choices, kind))
            },
        ];
        inputs.retain(|input| {
            is_named || ["type", "description", "settings"].contains(&input.name.as_str())
        });
        inputs
    };
    Control::Variants(Variants {
        tag: "type",
        options,
        inputs: Arc::new(inputs),
    })
}

fn settings(choices: &Arc<Choices>, kind: &str) -> Control {
    let (number, line) = (
        |name| Input::new(name, Control::Number),
        |name| Input::new(name, Control::Line),
    );
    Control::Group(match kind {
        "text" | "markdown" => {
            vec![
                number("min_length"),
                number("max_length"),
                line("pattern").help("A regular expression."),
            ]
        }
        "number" => {
            vec![
                number("min"),
                number("max"),
                Input::new("integer", Control::Flag).labelled("Whole numbers only"),
            ]
        }
        "decimal" => vec![
            line("min"),
            line("max"),
            number("scale").labelled("Decimal places"),
        ],
        "enum" => vec![
            Input::new("values", Control::Lines)
                .required()
                .help("One on each line."),
        ],
        "media" => {
            vec![
                Input::new("accept", Control::Lines)
                    .help("Such as image/* or application/pdf, one on each line."),
            ]
        }
        "reference" => vec![
            Input::new("target", Control::Choice(choices.slugs.clone())).required(),
            line("field").help("To stand for one fact of that entry."),
        ],
        "list" => vec![
            Input::new("of", field(choices.clone(), false)).labelled("Each item"),
            number("min_items"),
            number("max_items"),
        ],
        "object" => vec![fields(choices)],
        "blocks" => {
            let block = vec![
                line("name").required(),
                Input::new(RENAMED_FROM, Control::Hidden),
                line("description"),
                fields(choices),
            ];
            vec![Input::new("blocks", Control::list(Control::Group(block)))]
        }
        "" | "boolean" | "date" | "date_time" | "json" => Vec::new(),
        _ => return Control::Json,
    })
}

/// Has each field remember its name, so that typing another is a rename and keeps its values.
pub fn remember_names(definition: &mut Value) {
    each_named(definition, &|field| {
        field[RENAMED_FROM] = field["name"].clone()
    });
}

/// Takes that out again where the name is the same.
pub fn keep_renames(definition: &mut Value) {
    each_named(definition, &|field| {
        if field[RENAMED_FROM] == field["name"] {
            field
                .as_object_mut()
                .map(|field| field.shift_remove(RENAMED_FROM));
        }
    });
}

fn each_named(holder: &mut Value, visit: &dyn Fn(&mut Value)) {
    for (key, inner) in holder.as_object_mut().into_iter().flatten() {
        match (key.as_str(), inner) {
            ("fields" | "blocks", Value::Array(members)) => members
                .iter_mut()
                .filter(|member| member.is_object())
                .for_each(|member| {
                    visit(member);
                    each_named(member, visit);
                }),
            ("settings" | "of", inner) => each_named(inner, visit),
            _ => {}
        }
    }
}

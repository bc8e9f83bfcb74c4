//! The inputs that make up the definition of a content type or a component.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::failure::Failure;
use crate::form::{Addition, Control, Input, Variants};
use crate::visit::Visit;

const RENAMED_FROM: &str = "renamed_from";

pub struct Choices {
    field_types: Vec<String>,
    slugs: Vec<String>,
    components: Vec<String>,
}

impl Choices {
    pub async fn load(visit: &Visit) -> Result<Self, Failure> {
        let types = visit.engine.content_types(&visit.actor).await?;
        let field_types = visit.engine.settings().field_types.all();
        let field_types = field_types.map(|known| known.name().to_owned()).collect();
        let components = visit.view().await?.site().components();
        Ok(Self {
            field_types,
            slugs: types.keys().map(|slug| slug.to_string()).collect(),
            components: components
                .in_use()
                .map(|used| used.name.to_string())
                .collect(),
        })
    }
}

/// The form of the component with this name, which cannot hold itself.
pub fn component(mut choices: Choices, name: Option<&str>) -> Control {
    choices
        .components
        .retain(|other| Some(other.as_str()) != name);
    let mut inputs = vec![fields(&Arc::new(choices))];
    if name.is_some() {
        let help = "It can no longer be used. Take it out of its users first, or in the same set.";
        inputs.push(flag("retired").wide().help(help));
    }
    Control::Group(inputs)
}

pub fn definition(choices: Choices) -> Control {
    Control::Group(vec![
        line("description").wide().help("Agents read this."),
        line("preview_url")
            .labelled("Preview address")
            .wide()
            .help("Such as https://example.com/{key}?set={change_set}"),
        flag("entity")
            .wide()
            .help("Its values are facts, with sources, that other entries can quote."),
        fields(&Arc::new(choices)),
    ])
}

fn fields(choices: &Arc<Choices>) -> Input {
    Input::new("fields", Control::list(by_type(choices, field_inputs)))
}

/// An object whose inputs depend on the field type that is chosen in it.
fn by_type(choices: &Arc<Choices>, inputs: fn(&Arc<Choices>, &str) -> Vec<Input>) -> Control {
    let choices = choices.clone();
    Control::Variants(Variants {
        tag: "type",
        additions: Addition::only(choices.field_types.first().map_or("", String::as_str)),
        inputs: Arc::new(move |type_name| inputs(&choices, type_name)),
    })
}

fn field_inputs(choices: &Arc<Choices>, type_name: &str) -> Vec<Input> {
    vec![
        line("name").required(),
        Input::new(RENAMED_FROM, Control::Hidden),
        type_choice(choices),
        flag("required"),
        label().folded(),
        group().folded(),
        flag("private").folded().help("It is never delivered."),
        flag("unique").folded(),
        line("description").folded(),
        Input::new("default", value_control(type_name)).folded(),
        Input::new("example", value_control(type_name)).folded(),
        settings(choices, type_name),
    ]
}

/// A list's item is a field without a name.
fn item_inputs(choices: &Arc<Choices>, type_name: &str) -> Vec<Input> {
    vec![
        type_choice(choices),
        // They mean little on an item, but one that has them must keep them.
        Input::new("label", Control::Hidden),
        Input::new("group", Control::Hidden),
        flag("required").folded(),
        line("description").folded(),
        Input::new("default", value_control(type_name)).folded(),
        Input::new("example", value_control(type_name)).folded(),
        settings(choices, type_name),
    ]
}

fn type_choice(choices: &Choices) -> Input {
    Input::new("type", Control::Choice(choices.field_types.clone())).required()
}

/// For a default or an example.
fn value_control(type_name: &str) -> Control {
    match type_name {
        "number" => Control::Number,
        "boolean" => Control::YesNo,
        "text" | "markdown" | "decimal" | "date" | "date_time" | "enum" | "reference" | "media"
        | "slug" => Control::Line,
        _ => Control::Json,
    }
}

fn settings(choices: &Arc<Choices>, type_name: &str) -> Input {
    let input = Input::new("settings", settings_control(choices, type_name));
    let is_essential = matches!(
        type_name,
        "enum" | "list" | "object" | "blocks" | "reference" | "component" | "slug"
    );
    if is_essential { input } else { input.folded() }
}

fn settings_control(choices: &Arc<Choices>, type_name: &str) -> Control {
    let inputs = match type_name {
        "text" | "markdown" => vec![
            number("min_length"),
            number("max_length"),
            line("pattern").help("A regular expression."),
        ],
        "number" => vec![
            number("min"),
            number("max"),
            flag("integer").labelled("Whole numbers only"),
        ],
        "decimal" => vec![
            line("min"),
            line("max"),
            number("scale").labelled("Decimal places"),
        ],
        "enum" => vec![lines("values").required().help("One on each line.")],
        "media" => {
            vec![lines("accept").help("Such as image/* or application/pdf, one on each line.")]
        }
        "reference" => vec![
            Input::new("target", Control::Choice(choices.slugs.clone())),
            line("field").help("To stand for one fact of that entry."),
            lines("targets")
                .labelled("Or several targets")
                .help("In place of those two: types' slugs, one on each line."),
        ],
        "slug" => vec![
            line("from")
                .labelled("Made from")
                .help("The name of the field that fills it when it is left empty."),
        ],
        "component" => vec![component_choice(choices).required()],
        "list" => vec![
            Input::new("of", by_type(choices, item_inputs)).labelled("Each item"),
            number("min_items"),
            number("max_items"),
        ],
        "object" => vec![fields(choices)],
        "blocks" => vec![Input::new("blocks", Control::list(block(choices)))],
        "" | "boolean" | "date" | "date_time" | "json" => Vec::new(),
        _ => return Control::Json,
    };
    Control::Group(inputs)
}

/// A block has the fields of a component, or its own.
fn block(choices: &Arc<Choices>) -> Control {
    let choices = choices.clone();
    Control::Variants(Variants {
        tag: "use",
        additions: Addition::only(""),
        inputs: Arc::new(move |component| block_inputs(&choices, component)),
    })
}

fn block_inputs(choices: &Arc<Choices>, component: &str) -> Vec<Input> {
    let mut inputs = vec![
        line("name").required(),
        Input::new(RENAMED_FROM, Control::Hidden),
        component_choice(choices).help("With none, it has fields of its own."),
        label().folded(),
        group().folded(),
        line("description").folded(),
    ];
    if component.is_empty() {
        inputs.push(fields(choices));
    }
    inputs
}

fn component_choice(choices: &Choices) -> Input {
    Input::new("use", Control::Choice(choices.components.clone())).labelled("Component")
}

fn label() -> Input {
    line("label").help("What a person reads in place of its name.")
}

fn group() -> Input {
    line("group").help("The section of the form that it stands in.")
}

fn line(name: &str) -> Input {
    Input::new(name, Control::Line)
}

fn lines(name: &str) -> Input {
    Input::new(name, Control::Lines)
}

fn number(name: &str) -> Input {
    Input::new(name, Control::Number)
}

fn flag(name: &str) -> Input {
    Input::new(name, Control::Flag)
}

/// Has each field remember its name, so that typing another is a rename and keeps its values.
pub fn remember_names(definition: &mut Value) {
    edit_named(definition, |field| {
        field[RENAMED_FROM] = field["name"].clone();
    });
}

/// Takes that out again where the name is the same, and gives a block without fields the empty
/// list that a form leaves out.
pub fn finish(definition: &mut Value) {
    edit_named(definition, |field| {
        if ["type", "use", "fields"]
            .iter()
            .all(|key| field[key].is_null())
        {
            field["fields"] = json!([]);
        }
        if field[RENAMED_FROM] == field["name"]
            && let Value::Object(members) = field
        {
            members.shift_remove(RENAMED_FROM);
        }
    });
}

/// Calls `edit` on every field and block, at any depth.
fn edit_named(holder: &mut Value, edit: fn(&mut Value)) {
    let Value::Object(holder) = holder else {
        return;
    };
    for (key, inner) in holder {
        match (key.as_str(), inner) {
            ("fields" | "blocks", Value::Array(members)) => {
                for member in members {
                    if member.is_object() {
                        edit(member);
                        edit_named(member, edit);
                    }
                }
            }
            ("settings" | "of", inner) => edit_named(inner, edit),
            _ => {}
        }
    }
}

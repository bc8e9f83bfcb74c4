//! The inputs that make up the definition of a content type or a component.

use std::sync::Arc;

use fluentcms_engine::View;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::form::{Addition, Control, Input, ORIGIN, Variants};
use crate::show::text;
use crate::visit::Visit;

/// Chosen as a reference's target where the type has no slug yet. No slug is spelled so.
const ITSELF: &str = "(itself)";

/// Each choice is a value and its label.
pub struct Choices {
    field_types: Vec<(String, String)>,
    targets: Vec<(String, String)>,
    components: Vec<String>,
    is_new_type: bool,
    has_locales: bool,
}

impl Choices {
    pub async fn load(visit: &Visit, view: &View, is_new_type: bool) -> Result<Self, Failure> {
        let mut targets = Vec::new();
        if is_new_type {
            targets.push((ITSELF.to_owned(), "This type itself".to_owned()));
        }
        for (slug, current) in visit.engine.content_types(&visit.actor).await? {
            if let Some(content_type) = current.version.schema() {
                targets.push((slug.to_string(), content_type.name.clone()));
            }
        }
        let field_types = visit.engine.settings().field_types.all();
        let field_types =
            field_types.map(|known| (known.name().to_owned(), type_label(known.name())));
        let components = view.site().components();
        Ok(Self {
            field_types: field_types.collect(),
            targets,
            components: components
                .in_use()
                .map(|used| used.name.to_string())
                .collect(),
            is_new_type,
            has_locales: !view.site().locales().is_empty(),
        })
    }
}

fn type_label(type_name: &str) -> String {
    match type_name {
        "markdown" => "Markdown (rich text)".to_owned(),
        "boolean" => "Yes or no".to_owned(),
        "date_time" => "Date and time".to_owned(),
        "enum" => "One of a list".to_owned(),
        "json" => "JSON".to_owned(),
        "media" => "Picture or file".to_owned(),
        other => text::label(other),
    }
}

/// The form of the component with this name, which cannot hold itself.
pub fn component(mut choices: Choices, name: Option<&str>) -> Control {
    choices
        .components
        .retain(|other| Some(other.as_str()) != name);
    let fields = fields(&Arc::new(choices));
    if name.is_none() {
        let name = line("name").labelled("Name of the component").required();
        return Control::Group(vec![name.help("Such as seo."), fields]);
    }
    let help = "It can no longer be used. Take it out of its users first, or in the same set.";
    Control::Group(vec![fields, flag("retired").wide().help(help)])
}

pub fn definition(choices: Choices) -> Control {
    let mut inputs = vec![line("name").labelled("Name of the type").required()];
    if choices.is_new_type {
        inputs.push(line("slug").help("Such as blog-post. Left empty, it is made from the name."));
    }
    inputs.extend([
        line("description").wide().help("Agents read this."),
        Input::new(
            "fields",
            Control::list(by_type(&Arc::new(choices), top_field_inputs)),
        ),
        line("preview_url")
            .labelled("Preview address")
            .wide()
            .help("Such as https://example.com/{key}?set={change_set}"),
        flag("entity")
            .wide()
            .help("Its values are facts, with sources, that other entries can quote."),
    ]);
    Control::Group(inputs)
}

fn fields(choices: &Arc<Choices>) -> Input {
    Input::new("fields", Control::list(by_type(choices, field_inputs)))
}

/// An object whose inputs depend on the field type that is chosen in it.
fn by_type(choices: &Arc<Choices>, inputs: fn(&Arc<Choices>, &str) -> Vec<Input>) -> Control {
    let choices = choices.clone();
    Control::Variants(Variants {
        tag: "type",
        additions: Addition::only("text", "Add a field"),
        inputs: Arc::new(move |type_name| inputs(&choices, type_name)),
    })
}

/// Only a type's own fields can be localised.
fn top_field_inputs(choices: &Arc<Choices>, type_name: &str) -> Vec<Input> {
    let mut inputs = field_inputs(choices, type_name);
    let mut localized = flag("localized")
        .labelled("Localised")
        .help("It has a value in each locale.");
    localized.folded = !choices.has_locales;
    let required = inputs.iter().position(|input| input.name == "required");
    inputs.insert(required.map_or(0, |index| index + 1), localized);
    inputs
}

fn field_inputs(choices: &Arc<Choices>, type_name: &str) -> Vec<Input> {
    vec![
        line("name").required().help("Such as hero_image."),
        Input::new(ORIGIN, Control::Hidden),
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
    Input::new("type", Control::Labelled(choices.field_types.clone())).required()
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
            Input::new("target", Control::Labelled(choices.targets.clone())),
            line("field").help("To stand for one fact of that entry."),
            Input::new(
                "targets",
                Control::list(Control::Labelled(choices.targets.clone())),
            )
            .labelled("Or several targets"),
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
        additions: Addition::only("", "Add a kind of block"),
        inputs: Arc::new(move |component| block_inputs(&choices, component)),
    })
}

fn block_inputs(choices: &Arc<Choices>, component: &str) -> Vec<Input> {
    let mut inputs = vec![
        line("name").required(),
        Input::new(ORIGIN, Control::Hidden),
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
        field[ORIGIN] = field["name"].clone();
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
        if field[ORIGIN] == field["name"]
            && let Value::Object(members) = field
        {
            members.shift_remove(ORIGIN);
        }
    });
}

/// Puts a new type's slug where a reference was pointed at the type itself.
pub fn name_itself(holder: &mut Value, slug: &str) {
    let Value::Object(members) = holder else {
        return;
    };
    for (key, inner) in members {
        let is_target = key == "target" || key == "targets";
        let parts = match inner {
            Value::Array(items) => items.as_mut_slice(),
            single => std::slice::from_mut(single),
        };
        for part in parts {
            if is_target && *part == ITSELF {
                *part = slug.into();
            }
            name_itself(part, slug);
        }
    }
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

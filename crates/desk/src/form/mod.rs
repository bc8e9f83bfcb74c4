//! Forms for nested values: entries, content types and rules.
//!
//! A form's state is what was *typed*: a JSON tree of the same shape as the value, with each
//! input's text at its leaves. Adding, moving and removing items are round trips to the server
//! that change only that tree.

mod for_fields;
mod for_settings;
mod leaf;
mod render;
mod typed;

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

pub use self::for_fields::inputs_for;
pub use self::for_settings::settings_inputs;
pub use self::render::{default_button, picker};
use crate::show::text::label;

#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub label: String,
    pub control: Control,
    pub required: bool,
    /// It stands behind "More".
    pub folded: bool,
    /// It takes a whole row, even for one line.
    pub wide: bool,
    pub help: Option<String>,
    /// The heading under which it stands, with the others that have the same.
    pub section: Option<String>,
    /// The rules that concern it.
    pub rules: Vec<String>,
}

#[derive(Clone)]
pub enum Control {
    Line,
    /// Text that may have several lines, and may quote facts.
    Prose {
        markdown: bool,
    },
    Number,
    Date,
    Time,
    /// Absent unless it is ticked.
    Flag,
    YesNo,
    Choice(Vec<String>),
    /// A choice whose options are each a value and its label.
    Labelled(Vec<(String, String)>),
    Json,
    /// The key of an entry of this type.
    Pick(String),
    /// The type and the key of an entry of one of these types.
    PickAmong(Vec<String>),
    /// A list of texts, one on each line.
    Lines,
    Hidden,
    Group(Vec<Input>),
    List(Box<Control>),
    Variants(Variants),
}

/// An object whose other members depend on one of them.
#[derive(Clone)]
pub struct Variants {
    pub tag: &'static str,
    /// The buttons that add one to a list.
    pub additions: Vec<Addition>,
    /// All inputs for one option, the tag's own among them. It is a function, since types nest
    /// in types.
    pub inputs: InputsFor,
}

#[derive(Clone)]
pub struct Addition {
    /// What the new item's tag starts as.
    pub option: String,
    pub label: String,
    pub section: Option<String>,
}

impl Addition {
    /// For a list whose items all start alike.
    pub fn only(option: &str) -> Vec<Self> {
        vec![Self {
            option: option.to_owned(),
            label: "Add".to_owned(),
            section: None,
        }]
    }
}

type InputsFor = Arc<dyn Fn(&str) -> Vec<Input> + Send + Sync>;

impl Input {
    pub fn new(name: &str, control: Control) -> Self {
        Self {
            name: name.to_owned(),
            label: label(name),
            control,
            required: false,
            folded: false,
            wide: false,
            help: None,
            section: None,
            rules: Vec::new(),
        }
    }

    pub fn labelled(self, label: &str) -> Self {
        Self {
            label: label.to_owned(),
            ..self
        }
    }

    pub fn required(self) -> Self {
        Self {
            required: true,
            ..self
        }
    }

    pub fn wide(self) -> Self {
        Self { wide: true, ..self }
    }

    pub fn folded(self) -> Self {
        Self {
            folded: true,
            ..self
        }
    }

    pub fn help(self, help: &str) -> Self {
        Self {
            help: Some(help.to_owned()),
            ..self
        }
    }
}

impl Control {
    pub fn choice(options: &[&str]) -> Self {
        Self::Choice(options.iter().map(|option| option.to_string()).collect())
    }

    pub fn list(of: Self) -> Self {
        Self::List(Box::new(of))
    }

    /// The choices of a JSON Schema's `enum`.
    fn choice_of_strings(options: &[Value]) -> Self {
        let strings = options.iter().filter_map(Value::as_str);
        Self::Choice(strings.map(str::to_owned).collect())
    }

    /// The member on which an object's other members depend.
    fn tag(&self) -> Option<&'static str> {
        match self {
            Self::Variants(variants) => Some(variants.tag),
            _ => None,
        }
    }

    /// The members of an object whose tag, if it has one, is `option`.
    fn members(&self, option: &str) -> Option<Cow<'_, [Input]>> {
        match self {
            Self::Group(inputs) => Some(Cow::Borrowed(inputs)),
            Self::Variants(variants) => Some(Cow::Owned((variants.inputs)(option))),
            _ => None,
        }
    }

    fn members_of(&self, object: &Value) -> Option<Cow<'_, [Input]>> {
        let option = self.tag().map_or("", |tag| text_of(&object[tag]));
        self.members(option)
    }
}

/// Each section's members gather where its first one stands. What is in none keeps its place.
fn in_sections<T>(members: Vec<(Option<&str>, T)>) -> Vec<(Option<&str>, Vec<T>)> {
    let mut sections: Vec<(Option<&str>, Vec<T>)> = Vec::new();
    for (heading, member) in members {
        let mut earlier = sections.iter_mut();
        match earlier.find(|(other, _)| heading.is_some() && *other == heading) {
            Some((_, gathered)) => gathered.push(member),
            None => sections.push((heading, vec![member])),
        }
    }
    sections
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items_of(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        _ => &[],
    }
}

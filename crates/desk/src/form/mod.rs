//! Forms for nested values: entries, content types and rules.
//!
//! A `Control` describes the inputs, and a `Typed` holds their texts. A form also carries what it
//! showed at first, so that only what the person changed is laid over the value as it is by then.

mod align;
mod clashes;
mod for_fields;
mod for_settings;
mod leaf;
mod merge;
mod places;
mod render;
mod render_rows;
mod row_edits;
mod typed;
mod values;

use std::borrow::Cow;
use std::sync::Arc;

use fluentcms_core::locale::Locale;
use serde_json::Value;

pub use self::clashes::{Clash, render_clashes};
pub use self::for_fields::{inputs_for, starting_value};
pub use self::for_settings::settings_inputs;
pub use self::merge::Merger;
pub use self::places::Place;
pub use self::render::{InputError, Renderer};
pub use self::typed::Typed;
use crate::show::text::label;
use crate::zone::Zone;

/// What every input's name starts with.
pub const ROOT: &str = "values";
/// The hidden member by which a row of a definition knows the field that it stands for.
pub const ORIGIN: &str = "renamed_from";

#[derive(Clone)]
pub struct Input {
    /// In the value.
    pub name: String,
    /// In the form. For a field it is its id, which a rename leaves alone.
    pub key: String,
    pub label: String,
    pub control: Control,
    pub required: bool,
    /// It stands behind "More".
    pub folded: bool,
    /// For a list: its rows start open.
    pub spread: bool,
    /// It takes a whole row, even for one line.
    pub wide: bool,
    pub help: Option<String>,
    /// The codes of the locales whose translations an edit of it would outdate.
    pub outdates: Vec<String>,
    /// The heading under which it stands, with the others that have the same.
    pub section: Option<String>,
    /// The rules that concern it.
    pub rules: Vec<String>,
    /// What it starts with in a new row.
    pub default: Value,
    /// In characters.
    pub longest: Option<u64>,
    /// The language of its texts, at any depth.
    pub locale: Option<Locale>,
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
    Time(Zone),
    /// Absent unless it is ticked.
    Flag,
    YesNo,
    Choice(Vec<String>),
    /// A choice whose options are each a value and its label.
    Labelled(Vec<(String, String)>),
    /// The kind of a block, which is chosen when it is added.
    Kind(Vec<Kind>),
    Json,
    Pick(Pick),
    /// A list of texts, one on each line.
    Lines,
    Hidden,
    Group(Vec<Input>),
    /// A group that is folded to one line.
    Record(Vec<Input>),
    List(Box<Control>),
    Variants(Variants),
}

#[derive(Clone)]
pub struct Kind {
    pub key: String,
    pub name: String,
    pub label: String,
}

/// An entry or a file.
#[derive(Clone)]
pub struct Pick {
    pub slugs: Vec<String>,
    /// Its value names the type as well as the key.
    pub with_type: bool,
    /// The media types that a file may have.
    pub accept: Vec<String>,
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
    pub fn only(option: &str, label: &str) -> Vec<Self> {
        vec![Self {
            option: option.to_owned(),
            label: label.to_owned(),
            section: None,
        }]
    }
}

type InputsFor = Arc<dyn Fn(&str) -> Vec<Input> + Send + Sync>;

impl Input {
    pub fn new(name: &str, control: Control) -> Self {
        Self {
            name: name.to_owned(),
            key: name.replace('.', "-"),
            label: label(name),
            control,
            required: false,
            folded: false,
            spread: false,
            wide: false,
            help: None,
            outdates: Vec::new(),
            section: None,
            rules: Vec::new(),
            default: Value::Null,
            longest: None,
            locale: None,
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

    pub fn spread(self) -> Self {
        Self {
            spread: true,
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

    /// What was typed for that member.
    fn option<'a>(&self, typed: &'a Typed) -> &'a str {
        self.tag().map_or("", |tag| typed.member(tag).text())
    }

    /// The members of an object whose tag, if it has one, is `option`.
    fn members(&self, option: &str) -> Option<Cow<'_, [Input]>> {
        match self {
            Self::Group(inputs) | Self::Record(inputs) => Some(Cow::Borrowed(inputs)),
            Self::Variants(variants) => Some(Cow::Owned((variants.inputs)(option))),
            _ => None,
        }
    }

    pub fn members_of(&self, typed: &Typed) -> Option<Cow<'_, [Input]>> {
        self.members(self.option(typed))
    }

    /// What one row of a list of these is called: its kind of block, or else `otherwise`.
    fn row_name(&self, row: &Typed, otherwise: &str) -> String {
        for input in self.members_of(row).unwrap_or_default().iter() {
            if let Self::Kind(_) = input.control {
                return input.control.spoken(self.option(row)).to_owned();
            }
        }
        otherwise.to_owned()
    }

    /// One input's text as a person reads it.
    fn spoken<'a>(&'a self, text: &'a str) -> &'a str {
        match self {
            Self::Flag | Self::YesNo if text == "true" => "Yes",
            Self::YesNo if text == "false" => "No",
            Self::Labelled(options) => {
                let chosen = options.iter().find(|(value, _)| value == text);
                chosen.map_or(text, |(_, label)| label)
            }
            Self::Kind(kinds) => {
                let chosen = kinds.iter().find(|kind| kind.key == text);
                chosen.map_or("A kind of block that is gone", |kind| &kind.label)
            }
            _ => text,
        }
    }
}

/// Each section's members gather where its first one stands. What is in none keeps its place.
fn in_sections<T>(members: Vec<(Option<&str>, T)>) -> Vec<(Option<&str>, Vec<T>)> {
    let mut sections: Vec<(Option<&str>, Vec<T>)> = Vec::new();
    for (heading, member) in members {
        let mut earlier = sections.iter_mut();
        match heading.and_then(|_| earlier.find(|(other, _)| *other == heading)) {
            Some((_, gathered)) => gathered.push(member),
            None => sections.push((heading, vec![member])),
        }
    }
    sections
}

//! The input for one value of a field, in a filter or in an action on a selection.

use fluentcms_core::field_types::parse_decimal;
use fluentcms_core::item::EntryId;
use fluentcms_core::media::MEDIA;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use jiff::civil::Date;
use maud::{Markup, html};
use serde_json::{Value, json};

use crate::show::{text, widgets};
use crate::zone::Zone;

pub enum Takes {
    Text,
    Number,
    YesOrNo,
    Day,
    Time,
    Choice(Vec<String>),
    Target {
        slugs: Vec<String>,
        with_type: bool,
    },
    /// No one input can hold it.
    Nothing,
}

/// One input on a page.
pub struct ValueInput<'a> {
    pub name: &'a str,
    pub label: &'a str,
    pub typed: &'a str,
    pub has_focus: bool,
}

impl Takes {
    /// For a list, what its items take.
    pub fn of(field: &Field) -> Self {
        let field = field.innermost();
        let Some(leaf) = field.leaf() else {
            return Self::Nothing;
        };
        if let Some(reference) = field.reference()
            && reference.field.is_some()
            && reference.target != MEDIA
        {
            return Self::Nothing;
        }
        if !field.targets().is_empty() {
            return Self::Target {
                slugs: field.targets().to_vec(),
                with_type: field.reference().is_none(),
            };
        }
        let schema = leaf.json_schema();
        match (field.type_name.as_str(), schema["type"].as_str()) {
            ("date", _) => Self::Day,
            ("date_time", _) => Self::Time,
            ("enum", _) => {
                let values = field.settings.get("values").cloned().unwrap_or_default();
                Self::Choice(serde_json::from_value(values).unwrap_or_default())
            }
            ("number" | "decimal", _) | (_, Some("number" | "integer")) => Self::Number,
            (_, Some("boolean")) => Self::YesOrNo,
            (_, Some("string")) => Self::Text,
            _ => Self::Nothing,
        }
    }

    /// An `Err` completes the sentence "It must be …".
    pub fn read(&self, typed: &str, zone: &Zone) -> Result<Value, &'static str> {
        let value = json!(typed);
        match self {
            Self::Number if parse_decimal(&value).is_none() => Err("a number"),
            Self::Day if typed.parse::<Date>().is_err() => Err("a date"),
            Self::Time => Ok(json!(zone.read(typed).ok_or("a date and a time")?)),
            Self::YesOrNo => Ok(json!(typed == "true")),
            _ => Ok(value),
        }
    }

    pub fn render(&self, input: &ValueInput, site: &Snapshot, zone: &Zone) -> Markup {
        match self {
            Self::Text => input.line("text"),
            Self::Number => input.line("number"),
            Self::Day => input.line("date"),
            Self::Time => html! { (input.line("datetime-local")) span.quiet { (zone.name()) } },
            Self::YesOrNo => input.select([("true", "Yes"), ("false", "No")]),
            Self::Choice(values) => input.select(values.iter().map(|one| (&**one, &**one))),
            Self::Target { slugs, with_type } => input.target(site, slugs, *with_type),
            Self::Nothing => html! {},
        }
    }
}

impl ValueInput<'_> {
    fn line(&self, kind: &str) -> Markup {
        html! {
            input type=(kind) name=(self.name) value=(self.typed) aria-label=(self.label)
                step=[(kind == "number").then_some("any")] dir="auto" autocomplete="off"
                autofocus[self.has_focus];
        }
    }

    fn select<'o>(&self, options: impl IntoIterator<Item = (&'o str, &'o str)>) -> Markup {
        html! {
            select name=(self.name) aria-label=(self.label) autofocus[self.has_focus] {
                (widgets::option("", "", self.typed))
                @for (value, label) in options { (widgets::option(value, label, self.typed)) }
            }
        }
    }

    /// The script hides the key, and shows the button.
    fn target(&self, site: &Snapshot, slugs: &[String], with_type: bool) -> Markup {
        let (slug, key) = match slugs.first() {
            Some(slug) if !with_type => (slug.as_str(), self.typed),
            _ => self.typed.split_once('/').unwrap_or_default(),
        };
        let title = match site.entry(&EntryId::new(slug, key)) {
            Some(entry) if !entry.id.is_media() => site.title(entry),
            _ => self.typed.to_owned(),
        };
        html! {
            span.chooser data-choose=(slugs.join(" ")) data-with-type[with_type] {
                (self.line("text"))
                button type="button" hidden {
                    span.offscreen { (self.label) ": " }
                    span data-chosen {
                        @if title.is_empty() { "Choose…" } @else { (text::clipped(&title, 60)) }
                    }
                }
            }
        }
    }
}

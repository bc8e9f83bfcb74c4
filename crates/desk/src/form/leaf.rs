//! The markup of an input that holds one text.

use maud::{Markup, html};

use super::{Control, Input};
use crate::show::widgets;

pub struct Leaf<'a> {
    pub input: &'a Input,
    pub path: &'a str,
    pub written: &'a str,
    pub notes_id: &'a str,
    /// Its value decides which inputs stand beside it.
    pub is_tag: bool,
    pub is_invalid: bool,
}

impl Leaf<'_> {
    pub fn is_wide(&self) -> bool {
        let needs_room = matches!(
            self.input.control,
            Control::Prose { .. }
                | Control::Json
                | Control::Lines
                | Control::Pick(_)
                | Control::PickAmong(_)
        );
        self.input.wide || needs_room
    }

    pub fn render(&self) -> Markup {
        match &self.input.control {
            Control::Line => self.line("text", None),
            Control::Number => self.line("text", Some("decimal")),
            Control::Date => self.line("date", None),
            Control::Time => html! {
                (self.line("datetime-local", None))
                span.quiet { "In UTC" }
            },
            Control::Json => self.area("code", 2),
            Control::Lines => self.area("", 3),
            Control::YesNo => self.select(&[("true", "Yes"), ("false", "No")]),
            Control::Choice(options) => {
                let choices: Vec<_> = options
                    .iter()
                    .map(|option| (option.as_str(), option.as_str()))
                    .collect();
                self.select(&choices)
            }
            Control::Labelled(options) => {
                let choices: Vec<_> = options
                    .iter()
                    .map(|(value, label)| (value.as_str(), label.as_str()))
                    .collect();
                self.select(&choices)
            }
            Control::Pick(slug) => self.pick(slug, false),
            Control::PickAmong(slugs) => self.pick(&slugs.join(" "), true),
            Control::Prose { markdown } => self.prose(*markdown),
            Control::Hidden
            | Control::Flag
            | Control::Group(_)
            | Control::List(_)
            | Control::Variants(_) => html! {},
        }
    }

    fn aria_invalid(&self) -> Option<&'static str> {
        self.is_invalid.then_some("true")
    }

    fn line(&self, input_type: &str, mode: Option<&str>) -> Markup {
        let step = (input_type == "datetime-local").then_some("any");
        html! {
            input id=(self.path) name=(self.path) type=(input_type) value=(self.written)
                inputmode=[mode] step=[step] dir="auto" autocomplete="off"
                aria-required=(self.input.required) aria-invalid=[self.aria_invalid()]
                aria-describedby=(self.notes_id);
        }
    }

    fn area(&self, class: &str, rows: u8) -> Markup {
        html! {
            textarea.(class) id=(self.path) name=(self.path) rows=(rows) dir="auto"
                aria-required=(self.input.required) aria-invalid=[self.aria_invalid()]
                aria-describedby=(self.notes_id)
            {
                // A parser drops the first line break of a textarea.
                "\n" (self.written)
            }
        }
    }

    /// Each choice is a value and its label.
    fn select(&self, choices: &[(&str, &str)]) -> Markup {
        let written = self.written;
        let may_be_blank = !self.is_tag || !self.input.required || written.is_empty();
        let is_stray = !written.is_empty() && choices.iter().all(|(value, _)| *value != written);
        html! {
            select id=(self.path) name=(self.path) data-refresh[self.is_tag]
                aria-invalid=[self.aria_invalid()] aria-describedby=(self.notes_id)
            {
                @if may_be_blank { (widgets::option("", "—", written)) }
                @for (value, label) in choices { (widgets::option(value, label, written)) }
                @if is_stray { (widgets::option(written, written, written)) }
            }
        }
    }

    fn pick(&self, slugs: &str, with_type: bool) -> Markup {
        html! {
            div.row.tight {
                (self.line("text", None))
                button type="button" data-pick=(slugs) data-with-type[with_type]
                    data-into=(self.path) aria-label={ "Choose " (self.input.label) }
                {
                    "Choose…"
                }
            }
        }
    }

    fn prose(&self, is_markdown: bool) -> Markup {
        let label = &self.input.label;
        html! {
            @if is_markdown { markdown-editor { (self.area("long", 8)) } } @else { (self.area("", 1)) }
            div.row.tools {
                button.link type="button" data-pick="" data-into=(self.path)
                    aria-label={ "Quote a fact in " (label) } { "Quote a fact" }
                @if is_markdown {
                    button.link type="button" data-preview=(self.path) aria-expanded="false"
                        aria-label={ "Preview " (label) } { "Preview" }
                }
            }
            @if is_markdown {
                div.card.padded id={ (self.path) "-preview" } hidden {}
            }
        }
    }
}

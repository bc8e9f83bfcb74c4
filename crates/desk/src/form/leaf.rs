//! The markup of an input that holds one text.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::locale::Locale;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};

use super::{Control, Input, Pick, Renderer};
use crate::show::{locales, text, values, widgets};

pub struct Leaf<'a> {
    pub renderer: &'a Renderer<'a>,
    pub input: &'a Input,
    pub path: &'a str,
    pub id: &'a str,
    pub written: &'a str,
    /// Its value decides which inputs stand beside it.
    pub is_tag: bool,
}

impl Leaf<'_> {
    pub fn field(&self, label: Markup, notes: Markup) -> Markup {
        let needs_room = matches!(
            self.input.control,
            Control::Prose { .. } | Control::Json | Control::Lines | Control::Pick(_)
        );
        let is_group = matches!(self.input.control, Control::YesNo | Control::Pick(_));
        let label_id = format!("{}-label", self.id);
        html! {
            div.field.wide[self.input.wide || needs_room] role=[is_group.then_some("group")]
                aria-labelledby=[is_group.then_some(&label_id)]
            {
                @if is_group {
                    span.label id=(label_id) { (label) }
                } @else {
                    label.label for=(self.id) { (label) }
                }
                (self.control())
                (notes)
            }
        }
    }

    fn control(&self) -> Markup {
        match &self.input.control {
            Control::Line => self.line("text", None),
            Control::Number => self.line("text", Some("decimal")),
            Control::Date => self.line("date", None),
            Control::Time(zone) => html! {
                (self.line("datetime-local", None))
                span.quiet { "In " (zone.name()) }
            },
            Control::Json => self.area("code", 2),
            Control::Lines => self.area("", 3),
            Control::YesNo => self.yes_or_no(),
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
            Control::Pick(pick) => self.pick(pick),
            Control::Prose { markdown: true } => {
                html! { markdown-editor { (self.area("long", 8)) } }
            }
            Control::Prose { markdown: false } => html! {
                (self.area("", 1))
                button.link.quote.with-script type="button" data-pick="" data-into=(self.id)
                    aria-label={ "Quote a fact in " (self.input.label) } { "Quote a fact" }
            },
            Control::Hidden
            | Control::Kind(_)
            | Control::Flag
            | Control::Group(_)
            | Control::Record(_)
            | Control::List(_)
            | Control::Variants(_) => html! {},
        }
    }

    fn aria_invalid(&self) -> Option<&'static str> {
        let mut errors = self.renderer.errors.iter();
        errors
            .any(|error| error.name == self.path)
            .then_some("true")
    }

    fn notes_id(&self) -> String {
        format!("{}-notes", self.id)
    }

    fn gives_gist(&self) -> bool {
        self.input.control.is_wordy() && !self.is_tag
    }

    /// A number, a date or JSON is in no language.
    fn locale(&self) -> Option<&Locale> {
        let is_text = matches!(
            self.input.control,
            Control::Line | Control::Prose { .. } | Control::Lines
        );
        self.renderer.locale.filter(|_| is_text)
    }

    fn line(&self, input_type: &str, mode: Option<&str>) -> Markup {
        let step = (input_type == "datetime-local").then_some("any");
        html! {
            input id=(self.id) name=(self.path) type=(input_type) value=(self.written)
                inputmode=[mode] step=[step] autocomplete="off"
                lang=[self.locale().map(Locale::code)]
                dir=(self.locale().map_or("auto", locales::direction))
                data-gist[self.gives_gist()] aria-required=(self.input.required)
                aria-invalid=[self.aria_invalid()] aria-describedby=(self.notes_id());
        }
    }

    fn area(&self, class: &str, rows: u8) -> Markup {
        // With `dir="auto"`, Chromium takes time in the square of the lines to set a value.
        let is_markdown = matches!(self.input.control, Control::Prose { markdown: true });
        let own = self.locale().map(locales::direction);
        let direction = own.or((!is_markdown).then_some("auto"));
        html! {
            textarea.(class) id=(self.id) name=(self.path) rows=(rows) dir=[direction]
                lang=[self.locale().map(Locale::code)]
                data-gist[self.gives_gist()] data-longest=[self.input.longest]
                aria-required=(self.input.required) aria-invalid=[self.aria_invalid()]
                aria-describedby=(self.notes_id())
            {
                // A parser drops the first line break of a textarea.
                "\n" (self.written)
            }
        }
    }

    fn yes_or_no(&self) -> Markup {
        let mut answers = vec![("true", "Yes"), ("false", "No")];
        if !self.input.required {
            answers.push(("", "Not set"));
        }
        html! {
            div.answers {
                @for (value, label) in answers {
                    label {
                        input type="radio" id={ (self.id) "." (value) } name=(self.path)
                            value=(value) checked[value == self.written];
                        (label)
                    }
                }
            }
        }
    }

    /// Each choice is a value and its label.
    fn select(&self, choices: &[(&str, &str)]) -> Markup {
        let written = self.written;
        let may_be_blank = !self.is_tag || !self.input.required || written.is_empty();
        let is_stray = !written.is_empty() && choices.iter().all(|(value, _)| *value != written);
        html! {
            select id=(self.id) name=(self.path) data-refresh[self.is_tag]
                data-gist[self.gives_gist()] aria-invalid=[self.aria_invalid()]
                aria-describedby=(self.notes_id())
            {
                @if may_be_blank { (widgets::option("", "—", written)) }
                @for (value, label) in choices { (widgets::option(value, label, written)) }
                @if is_stray { (widgets::option(written, written, written)) }
            }
        }
    }

    /// Without the script, its key is typed.
    fn pick(&self, pick: &Pick) -> Markup {
        let Renderer { site, signer, .. } = self.renderer;
        let label = &self.input.label;
        html! {
            input.without-script id=(self.id) name=(self.path) value=(self.written) dir="auto"
                autocomplete="off" aria-label={ "Key of " (label) };
            div.pick.with-script.invalid[self.aria_invalid().is_some()] {
                button.chosen type="button" id={ (self.id) ".choose" }
                    data-pick=(pick.slugs.join(" ")) data-with-type[pick.with_type]
                    data-accept=(pick.accept.join(",")) data-into=(self.id)
                    aria-describedby=(self.notes_id())
                {
                    span.offscreen { "Choose " (label) " " }
                    span.card-of {
                        @if let Some(entry) = pick.chosen(site, self.written) {
                            (values::card(site, signer, entry))
                        } @else if !self.written.is_empty() {
                            span.badge.bad { "Missing" } (text::clipped(self.written, 100))
                        }
                    }
                }
                button.small type="button" data-clear=(self.id) aria-label={ "Clear " (label) } {
                    "Clear"
                }
            }
        }
    }
}

impl Pick {
    pub(super) fn chosen<'a>(&self, site: &'a Snapshot, written: &str) -> Option<&'a Entry> {
        let (slug, key) = if self.with_type {
            written.split_once('/')?
        } else {
            (self.slugs.first()?.as_str(), written)
        };
        let entry = site.entry(&EntryId::new(slug, &normal_key(key)))?;
        Some(entry)
    }
}

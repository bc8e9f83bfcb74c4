//! A form's inputs as markup.

use fluentcms_core::Fault;
use maud::{Markup, html};
use serde_json::Value;

use super::typed::text as text_of;
use super::{Control, Input};
use crate::show::{text, widgets};

/// Faults by the name of the input that they concern.
struct Placed<'a>(Vec<(String, &'a Fault)>);

impl Control {
    /// The inputs' names start with `name`. Each fault whose path names an input is shown beside it.
    pub fn render(&self, name: &str, typed: &Value, faults: &[Fault]) -> Markup {
        let named = |fault| {
            Some((
                format!(
                    "{name}.{}",
                    Fault::clone(fault).path?.replace('[', ".").replace(']', "")
                ),
                fault,
            ))
        };
        Placed(faults.iter().filter_map(named).collect()).members(self, name, typed)
    }
}

impl Placed<'_> {
    fn members(&self, control: &Control, path: &str, typed: &Value) -> Markup {
        let inputs = control
            .members(|tag| text_of(&typed[tag]))
            .unwrap_or_default();
        let tag = if let Control::Variants(variants) = control {
            variants.tag
        } else {
            ""
        };
        let one = |input: &Input| {
            self.input(
                input,
                &format!("{path}.{}", input.name),
                &typed[&input.name],
                input.name == tag,
            )
        };
        let (folded, shown): (Vec<&Input>, _) = inputs.iter().partition(|input| input.folded);
        let is_wrong = |input: &&Input| {
            self.0
                .iter()
                .any(|(at, _)| at.starts_with(&format!("{path}.{}", input.name)))
        };
        html! { div.inputs {
            @for input in shown { (one(input)) }
            @if !folded.is_empty() { details.wide open[folded.iter().any(is_wrong)] { summary { "More" } div.inputs { @for input in &folded { (one(input)) } } } }
        } }
    }

    fn input(&self, input: &Input, path: &str, typed: &Value, is_tag: bool) -> Markup {
        let faults: Vec<&Fault> = self
            .0
            .iter()
            .filter(|(at, _)| at == path)
            .map(|(_, fault)| *fault)
            .collect();
        let (notes_id, written) = (format!("{path}-notes"), text_of(typed));
        let notes = html! { div.notes id=(notes_id) {
            @for fault in &faults { p.error { (text::message(&fault.message)) } }
            @if let Some(help) = &input.help { p.quiet { (text::inline(help)) } }
            @for rule in &input.rules { p.rule { (text::inline(rule)) } }
        } };
        let label =
            html! { (input.label) @if input.required { span.quiet aria-hidden="true" { " *" } } };
        let invalid = (!faults.is_empty()).then_some("true");
        let line = |kind: &str, mode: Option<&str>| {
            html! {
                input id=(path) name=(path) type=(kind) value=(written) inputmode=[mode] step=[(kind == "datetime-local").then_some("any")]
                    dir="auto" autocomplete="off" aria-required=(input.required) aria-invalid=[invalid] aria-describedby=(notes_id);
            }
        };
        // A parser drops the first line break of a textarea.
        let area = |class: &str, rows: u8| {
            html! {
                textarea.(class) id=(path) name=(path) rows=(rows) dir="auto" aria-required=(input.required) aria-invalid=[invalid] aria-describedby=(notes_id) { "\n" (written) }
            }
        };
        let select = |choices: Vec<(&str, String)>| {
            let stray = (choices.iter().all(|(value, _)| *value != written) && !written.is_empty())
                .then(|| (written, written.to_owned()));
            let blank =
                (!is_tag || !input.required || written.is_empty()).then(|| ("", "—".to_owned()));
            html! { select id=(path) name=(path) data-refresh[is_tag] aria-invalid=[invalid] aria-describedby=(notes_id) {
                (widgets::options(blank.into_iter().chain(choices).chain(stray), written))
            } }
        };
        let widget = match &input.control {
            Control::Hidden => return html! { input type="hidden" name=(path) value=(written); },
            Control::Flag => {
                return html! { div.flag.wide[input.wide] { label.check { input type="checkbox" id=(path) name=(path) value="true" checked[!written.is_empty()]; " " (label) } (notes) } };
            }
            Control::Group(inputs) if inputs.is_empty() => return html! {},
            Control::Group(_) | Control::Variants(_) => {
                return html! { fieldset.wide { legend { (label) } (notes) (self.members(&input.control, path, typed)) } };
            }
            Control::List(of) => {
                return html! { fieldset.wide id=(path) { legend { (label) } (notes) (self.items(input, of, path, typed)) } };
            }
            Control::Line => line("text", None),
            Control::Number => line("text", Some("decimal")),
            Control::Date => line("date", None),
            Control::Time => html! { (line("datetime-local", None)) span.quiet { "In UTC" } },
            Control::Json => area("code", 2),
            Control::Lines => area("", 3),
            Control::YesNo => select(vec![("true", "Yes".to_owned()), ("false", "No".to_owned())]),
            Control::Choice(choices) => select(
                choices
                    .iter()
                    .map(|choice| (choice.as_str(), choice.clone()))
                    .collect(),
            ),
            Control::Pick(slug) => html! { div.row.tight {
                (line("text", None))
                button type="button" data-pick=(slug) data-into=(path) aria-label={ "Choose " (input.label) } { "Choose…" }
            } },
            Control::Prose { markdown } => html! {
                (area(if *markdown { "long" } else { "" }, if *markdown { 8 } else { 1 }))
                div.row.tools {
                    button.link type="button" data-pick="" data-into=(path) aria-label={ "Quote a fact in " (input.label) } { "Quote a fact" }
                    @if *markdown { button.link type="button" data-preview=(path) aria-expanded="false" aria-label={ "Preview " (input.label) } { "Preview" } }
                }
                @if *markdown { div.card.padded id={ (path) "-preview" } hidden {} }
            },
        };
        let is_wide = input.wide
            || matches!(
                input.control,
                Control::Prose { .. } | Control::Json | Control::Lines | Control::Pick(_)
            );
        html! { div.field.wide[is_wide] { label for=(path) { (label) } (widget) (notes) } }
    }

    fn items(&self, list: &Input, of: &Control, path: &str, typed: &Value) -> Markup {
        let items = typed.as_array().map_or(&[][..], Vec::as_slice);
        // The address's fragment brings the reader back to this list.
        let button = |edit: String, label: &str, about: String| {
            html! {
                button.small name="edit" value=(edit) formaction={ "#" (path) } formnovalidate aria-label={ (label) " " (about) } { (label) }
            }
        };
        html! {
            input type="hidden" name=(path) value=(items.len());
            @for (index, item) in items.iter().enumerate() {
                @let (item_path, name) = (format!("{path}.{index}"), format!("{} {}", list.label, index + 1));
                div.member role="group" aria-label=(name) {
                    @if matches!(of, Control::Group(_) | Control::Variants(_)) { (self.members(of, &item_path, item)) }
                    @else { (self.input(&Input::new("", of.clone()).labelled(&name), &item_path, item, false)) }
                    div.row.end {
                        @if index > 0 { (button(format!("raise {path} {index}"), "Move up", name.clone())) }
                        (button(format!("remove {path} {index}"), "Remove", name.clone()))
                    }
                }
            }
            div.row { @match of {
                Control::Variants(variants) if variants.tag == fluentcms_core::entry::BLOCK_KEY => @for option in &variants.options {
                    (button(format!("add {path} {}={option}", variants.tag), &format!("Add {option}"), format!("to {}", list.label)))
                },
                Control::Variants(variants) => (button(format!("add {path} {}={}", variants.tag, variants.options.first().map_or("", String::as_str)), "Add", format!("to {}", list.label))),
                _ => (button(format!("add {path}"), "Add", format!("to {}", list.label))),
            } }
        }
    }
}

/// Stands first in a form, so that Enter in an input redraws it and does not press a "Remove".
pub fn default_button() -> Markup {
    html! { button.offscreen name="edit" value="refresh" formnovalidate tabindex="-1" aria-hidden="true" { "Refresh" } }
}

pub fn picker(set: &str) -> Markup {
    widgets::dialog(
        "picker",
        "Choose",
        html! {
            label.field { span { "Search" } input #picker-search type="search" data-set=(set) autofocus autocomplete="off"; }
            div #picker-results aria-live="polite" {}
        },
    )
}

//! A form's inputs as markup.

use fluentcms_core::Fault;
use maud::{Markup, html};
use serde_json::Value;

use super::leaf::Leaf;
use super::{Control, Input, in_sections, items_of, text_of};
use crate::show::{text, widgets};

impl Control {
    /// The inputs' names start with `name`. A fault whose path names an input is shown beside it.
    pub fn render(&self, name: &str, typed: &Value, faults: &[Fault]) -> Markup {
        let mut errors = Vec::new();
        for fault in faults {
            if let Some(path) = &fault.path {
                let dotted = path.replace('[', ".").replace(']', "");
                errors.push(InputError {
                    path: format!("{name}.{dotted}"),
                    message: &fault.message,
                });
            }
        }
        Renderer { errors }.members(self, name, typed)
    }
}

struct InputError<'a> {
    /// The name of the input that it concerns.
    path: String,
    message: &'a str,
}

struct Renderer<'a> {
    errors: Vec<InputError<'a>>,
}

impl Renderer<'_> {
    fn members(&self, control: &Control, path: &str, typed: &Value) -> Markup {
        let inputs = control.members_of(typed).unwrap_or_default();
        let mut shown = Vec::new();
        let mut folded = Vec::new();
        let mut has_folded_error = false;
        for input in inputs.iter() {
            let path = format!("{path}.{}", input.name);
            let is_tag = control.tag() == Some(input.name.as_str());
            let markup = self.input(input, &path, &typed[&input.name], is_tag);
            if input.folded {
                folded.push(markup);
                has_folded_error |= self
                    .errors
                    .iter()
                    .any(|error| error.path.starts_with(&path));
            } else {
                shown.push((input.section.as_deref(), markup));
            }
        }
        html! {
            div.inputs {
                @for (heading, inputs) in in_sections(shown) { (section(heading, &inputs)) }
                @if !folded.is_empty() {
                    details.wide open[has_folded_error] {
                        summary { "More" }
                        div.inputs {
                            @for input in &folded { (input) }
                        }
                    }
                }
            }
        }
    }

    fn input(&self, input: &Input, path: &str, typed: &Value, is_tag: bool) -> Markup {
        let written = text_of(typed);
        let label = label(input);
        let notes_id = format!("{path}-notes");
        let notes = self.notes(input, path, &notes_id);
        match &input.control {
            Control::Hidden => html! { input type="hidden" name=(path) value=(written); },
            Control::Flag => html! {
                div.flag.wide[input.wide] {
                    label.check {
                        input type="checkbox" id=(path) name=(path) value="true"
                            checked[!written.is_empty()];
                        " " (label)
                    }
                    (notes)
                }
            },
            Control::Group(inputs) if inputs.is_empty() => html! {},
            Control::Group(_) | Control::Variants(_) => html! {
                fieldset.wide {
                    legend { (label) }
                    (notes)
                    (self.members(&input.control, path, typed))
                }
            },
            Control::List(of) => html! {
                fieldset.wide id=(path) {
                    legend { (label) }
                    (notes)
                    (self.items(input, of, path, items_of(typed)))
                }
            },
            _ => {
                let leaf = Leaf {
                    input,
                    path,
                    written,
                    notes_id: &notes_id,
                    is_tag,
                    is_invalid: self.errors.iter().any(|error| error.path == path),
                };
                html! {
                    div.field.wide[leaf.is_wide()] {
                        label for=(path) { (label) }
                        (leaf.render())
                        (notes)
                    }
                }
            }
        }
    }

    fn notes(&self, input: &Input, path: &str, id: &str) -> Markup {
        html! {
            div.notes id=(id) {
                @for error in self.errors.iter().filter(|error| error.path == path) {
                    p.error { (text::message(error.message)) }
                }
                @if let Some(help) = &input.help {
                    p.quiet { (text::inline(help)) }
                }
                @for rule in &input.rules {
                    p.rule { (text::inline(rule)) }
                }
            }
        }
    }

    fn items(&self, list: &Input, of: &Control, path: &str, items: &[Value]) -> Markup {
        html! {
            input type="hidden" name=(path) value=(items.len());
            @for (index, item) in items.iter().enumerate() {
                @let name = format!("{} {}", list.label, index + 1);
                div.member role="group" aria-label=(name) {
                    (self.item(of, &name, &format!("{path}.{index}"), item))
                    div.row.end {
                        @if index > 0 {
                            (list_button(path, &format!("raise {path} {index}"), "Move up", &name))
                        }
                        (list_button(path, &format!("remove {path} {index}"), "Remove", &name))
                    }
                }
            }
            div.row { (add_buttons(list, of, path)) }
        }
    }

    fn item(&self, control: &Control, name: &str, path: &str, typed: &Value) -> Markup {
        if matches!(control, Control::Group(_) | Control::Variants(_)) {
            return self.members(control, path, typed);
        }
        let input = Input::new("", control.clone()).labelled(name);
        self.input(&input, path, typed, false)
    }
}

fn section(heading: Option<&str>, inputs: &[Markup]) -> Markup {
    let inputs = html! { @for input in inputs { (input) } };
    let Some(heading) = heading else {
        return inputs;
    };
    html! {
        fieldset.wide.section {
            legend { (heading) }
            div.inputs { (inputs) }
        }
    }
}

fn label(input: &Input) -> Markup {
    html! {
        (input.label)
        @if input.required {
            span.quiet aria-hidden="true" { " *" }
        }
    }
}

/// One for each kind of block, and otherwise one.
fn add_buttons(list: &Input, of: &Control, path: &str) -> Markup {
    let about = format!("to {}", list.label);
    let Control::Variants(variants) = of else {
        return list_button(path, &format!("add {path}"), "Add", &about);
    };
    let mut buttons = Vec::new();
    for addition in &variants.additions {
        let edit = format!("add {path} {}={}", variants.tag, addition.option);
        let button = list_button(path, &edit, &addition.label, &about);
        buttons.push((addition.section.as_deref(), button));
    }
    html! {
        @for (heading, buttons) in in_sections(buttons) {
            span.row.kinds[heading.is_some()] {
                @if let Some(heading) = heading { span.quiet { (heading) ":" } }
                @for button in &buttons { (button) }
            }
        }
    }
}

/// The address's fragment brings the reader back to the list at `path`.
fn list_button(path: &str, edit: &str, label: &str, about: &str) -> Markup {
    html! {
        button.small name="edit" value=(edit) formaction={ "#" (path) } formnovalidate
            aria-label={ (label) " " (about) } { (label) }
    }
}

/// Stands first in a form, so that Enter in an input redraws it and does not press a "Remove".
pub fn default_button() -> Markup {
    html! {
        button.offscreen name="edit" value="refresh" formnovalidate tabindex="-1"
            aria-hidden="true" { "Refresh" }
    }
}

pub fn picker(set: &str) -> Markup {
    let body = html! {
        label.field {
            span { "Search" }
            input #picker-search type="search" data-set=(set) autofocus autocomplete="off";
        }
        div #picker-results aria-live="polite" {}
    };
    widgets::dialog("picker", "Choose", body)
}

//! A form's inputs as markup.

use fluentcms_core::locale::Locale;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, html};

use super::leaf::Leaf;
use super::{Control, Input, ROOT, Typed, in_sections};
use crate::show::{locales, text};

/// With fewer headings than this, they stand one below another.
const FEWEST_TABS: usize = 2;

pub struct InputError {
    /// The name of the input that it concerns.
    pub name: String,
    pub message: String,
}

pub struct Renderer<'a> {
    /// For the titles and pictures of what is chosen.
    pub site: &'a Snapshot,
    pub signer: &'a Signer,
    pub errors: &'a [InputError],
    /// The path of the row that has just been added.
    pub added: Option<&'a str>,
    /// Keeps the ids of a form in a dialog apart from those of the page.
    pub id_prefix: &'a str,
    /// Of the inputs that are being drawn.
    pub locale: Option<&'a Locale>,
}

impl Renderer<'_> {
    pub fn form(&self, control: &Control, typed: &Typed) -> Markup {
        let inputs = control.members_of(typed).unwrap_or_default();
        let mut tabs: Vec<(&str, Vec<Input>)> = Vec::new();
        for input in inputs.iter() {
            let heading = input.section.as_deref().unwrap_or("General");
            let mut input = input.clone();
            input.section = None;
            match tabs.iter_mut().find(|(other, _)| *other == heading) {
                Some((_, gathered)) => gathered.push(input),
                None => tabs.push((heading, vec![input])),
            }
        }
        let has_general = inputs.iter().any(|input| input.section.is_none());
        if tabs.len() - usize::from(has_general) < FEWEST_TABS {
            return self.members(control, ROOT, typed);
        }
        self.tabs(tabs, typed)
    }

    /// Without the script they are sections.
    fn tabs(&self, tabs: Vec<(&str, Vec<Input>)>, typed: &Typed) -> Markup {
        let id = |index: usize| self.id(&format!("tab-{index}"));
        html! {
            div.tab-list role="tablist" {
                @for (index, (heading, _)) in tabs.iter().enumerate() {
                    button type="button" role="tab" aria-controls=(id(index))
                        aria-selected=(index == 0) tabindex=[(index > 0).then_some(-1)] { (heading) }
                }
            }
            @for (index, (heading, inputs)) in tabs.into_iter().enumerate() {
                section.tab.inactive[index > 0] id=(id(index)) role="tabpanel" aria-label=(heading) {
                    h2.without-script { (heading) }
                    (self.members(&Control::Group(inputs), ROOT, typed))
                }
            }
        }
    }

    pub(super) fn id(&self, path: &str) -> String {
        format!("{}{path}", self.id_prefix)
    }

    /// Whether an error or the new row lies at `path` or inside it.
    pub(super) fn must_show(&self, path: &str) -> bool {
        let names = self.errors.iter().map(|error| error.name.as_str());
        names.chain(self.added).any(|name| {
            name.strip_prefix(path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    pub(super) fn members(&self, control: &Control, path: &str, typed: &Typed) -> Markup {
        let inputs = control.members_of(typed).unwrap_or_default();
        let mut shown = Vec::new();
        let mut folded = Vec::new();
        let mut must_unfold = false;
        for input in inputs.iter() {
            let path = format!("{path}.{}", input.key);
            let is_tag = control.tag() == Some(input.name.as_str());
            let markup = self.input(input, &path, typed.member(&input.key), is_tag);
            if input.folded {
                folded.push(markup);
                must_unfold |= self.must_show(&path);
            } else {
                shown.push((input.section.as_deref(), markup));
            }
        }
        html! {
            div.inputs data-variant=[control.tag().map(|_| path)] {
                @for (heading, inputs) in in_sections(shown) { (section(heading, &inputs)) }
                @if !folded.is_empty() {
                    details.wide id=(self.id(&format!("{path}.more"))) open[must_unfold] {
                        summary { "More" }
                        div.inputs {
                            @for input in &folded { (input) }
                        }
                    }
                }
            }
        }
    }

    /// One of a form's own inputs, for a page that lays them out itself.
    pub fn member(&self, input: &Input, form: &Typed) -> Markup {
        self.input(
            input,
            &format!("{ROOT}.{}", input.key),
            form.member(&input.key),
            false,
        )
    }

    pub(super) fn input(&self, input: &Input, path: &str, typed: &Typed, is_tag: bool) -> Markup {
        let locale = input.locale.as_ref().or(self.locale);
        Renderer { locale, ..*self }.control(input, path, typed, is_tag)
    }

    fn control(&self, input: &Input, path: &str, typed: &Typed, is_tag: bool) -> Markup {
        let id = self.id(path);
        let label = label(input);
        let notes = self.notes(input, path);
        match &input.control {
            Control::Hidden | Control::Kind(_) => html! {
                input type="hidden" name=(path) value=(typed.text());
            },
            Control::Flag => html! {
                div.flag.wide[input.wide] {
                    label.check {
                        input type="checkbox" id=(id) name=(path) value="true"
                            checked[!typed.is_blank()];
                        " " (label)
                    }
                    (notes)
                }
            },
            Control::Group(inputs) if inputs.is_empty() => html! {},
            Control::Group(_) | Control::Variants(_) => html! {
                fieldset.wide id=(id) {
                    legend { (label) }
                    (notes)
                    (self.members(&input.control, path, typed))
                }
            },
            Control::Record(inputs) => html! {
                details.wide.record id=(id) open[self.must_show(path)] {
                    summary { (label) ": " (text::clipped(&told(inputs, typed), 120)) }
                    (notes)
                    (self.members(&input.control, path, typed))
                }
            },
            Control::List(of) => html! {
                fieldset.wide.list id=(id) data-list=(path) {
                    legend { (label) }
                    (notes)
                    (self.rows(input, of, path, typed.rows()))
                }
            },
            _ => {
                let leaf = Leaf {
                    renderer: self,
                    input,
                    path,
                    id: &id,
                    written: typed.text(),
                    is_tag,
                };
                leaf.field(label, notes)
            }
        }
    }

    pub(super) fn errors_at(&self, path: &str) -> Markup {
        html! {
            @for error in self.errors.iter().filter(|error| error.name == path) {
                p.error { (text::message(&error.message)) }
            }
        }
    }

    fn notes(&self, input: &Input, path: &str) -> Markup {
        html! {
            div.notes id={ (self.id(path)) "-notes" } data-notes=(path) {
                (self.errors_at(path))
                @if let Some(help) = &input.help {
                    p.quiet { (text::inline(help)) }
                }
                @if !input.outdates.is_empty() {
                    p.quiet {
                        "An edit outdates its translation into "
                        @for (index, code) in input.outdates.iter().enumerate() {
                            @if index > 0 { ", " }
                            (locales::name(code))
                        }
                        "."
                    }
                }
                @for rule in &input.rules {
                    p.rule { (text::inline(rule)) }
                }
            }
        }
    }
}

/// A record's texts in a line.
fn told(inputs: &[Input], typed: &Typed) -> String {
    let mut parts = Vec::new();
    for input in inputs {
        let written = typed.member(&input.key).text();
        match input.control {
            _ if written.is_empty() => {}
            Control::Flag => {}
            _ if parts.is_empty() && input.key == inputs[0].key => parts.push(written.to_owned()),
            _ => parts.push(format!("{} {written}", input.label.to_lowercase())),
        }
    }
    if parts.is_empty() {
        return "none".to_owned();
    }
    parts.join(" · ")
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

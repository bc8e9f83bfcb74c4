//! A list's rows as markup. Its buttons send the form, unless the script does their work in place.

use fluentcms_core::fault::clip;
use fluentcms_core::locale::Locale;
use maud::{Markup, html};
use pulldown_cmark::{Event, Parser, TagEnd};

use super::typed::{ROWS, Row, order_of};
use super::{Addition, Control, Input, Renderer, Typed, in_sections};
use crate::show::{text, values};

/// More kinds of block than this are offered in a menu.
const KINDS_IN_A_ROW: usize = 3;
const GIST_CHARACTERS: usize = 120;
/// Each is an action, its name, and the path of its icon.
const TOOLS: [(&str, &str, &str); 4] = [
    ("raise", "Move up", "M8 13V3M4 7l4-4 4 4"),
    ("lower", "Move down", "M8 3v10M4 9l4 4 4-4"),
    ("duplicate", "Duplicate", "M6 6h7v7H6zM3 10V3h7"),
    ("remove", "Remove", "M4 4l8 8M12 4l-8 8"),
];

impl Renderer<'_> {
    pub(super) fn rows(&self, list: &Input, of: &Control, path: &str, rows: &[Row]) -> Markup {
        html! {
            input type="hidden" name={ (path) "." (ROWS) } value=(order_of(rows));
            ol.members {
                @for (index, row) in rows.iter().enumerate() {
                    (self.row(list, of, path, row, index))
                }
            }
            (self.additions(list, of, path))
        }
    }

    fn row(&self, list: &Input, of: &Control, list_path: &str, row: &Row, index: usize) -> Markup {
        let path = format!("{list_path}.{}", row.id);
        let kind = of.row_name(&row.typed, &list.label);
        let name = format!("{kind} {}", index + 1);
        let is_object = matches!(of, Control::Group(_) | Control::Variants(_));
        html! {
            li.member.single[!is_object] data-row=(row.id) data-path=(path) data-kind=(kind)
                data-added[self.added == Some(&path)]
            {
                button.handle.with-script type="button" data-verb="Drag"
                    aria-label={ "Drag " (name) } title="Drag, or press the arrow keys" {}
                @if is_object {
                    // Without an input that is always sent, a blank row would not be read.
                    input type="hidden" name={ (path) "._row" };
                    details id=(self.id(&path)) open[list.spread || self.must_show(&path)] {
                        summary { (self.summary(of, &row.typed)) }
                        div.notes data-notes=(path) { (self.errors_at(&path)) }
                        (self.members(of, &path, &row.typed))
                    }
                } @else {
                    @let input = Input::new("", of.clone()).labelled(&name);
                    (self.input(&input, &path, &row.typed, false))
                }
                div.member-tools {
                    @for (action, verb, icon) in TOOLS {
                        button.(action) name="edit" value={ (action) " " (list_path) " " (row.id) }
                            formaction={ "#" (self.id(list_path)) } formnovalidate data-verb=(verb)
                            title=(verb) aria-label={ (verb) " " (name) }
                        {
                            svg viewBox="0 0 16 16" aria-hidden="true" { path d=(icon) {} }
                        }
                    }
                }
            }
        }
    }

    /// A closed row's kind, its first picture and its first words.
    fn summary(&self, of: &Control, typed: &Typed) -> Markup {
        let inputs = of.members_of(typed).unwrap_or_default();
        let mut kind = "";
        let mut picture = None;
        let mut gist = None;
        for input in inputs.iter() {
            let written = typed.member(&input.key).text();
            match &input.control {
                _ if written.is_empty() => {}
                control if of.tag() == Some(&input.name) => kind = control.spoken(written),
                Control::Pick(pick) => {
                    let Some(entry) = pick.chosen(self.site, written) else {
                        continue;
                    };
                    if entry.id.is_media() {
                        picture.get_or_insert_with(|| values::picture(self.signer, entry));
                    } else {
                        gist.get_or_insert_with(|| self.site.title(entry));
                    }
                }
                Control::Prose { markdown: true } => {
                    gist.get_or_insert_with(|| first_words(written));
                }
                control if control.is_wordy() => {
                    gist.get_or_insert_with(|| written.to_owned());
                }
                _ => {}
            }
        }
        let gist = text::flat(&clip(&gist.unwrap_or_default(), GIST_CHARACTERS));
        html! {
            span.badge.kind { (kind) }
            @if let Some(picture) = picture { (picture) }
            span.gist lang=[self.locale.map(Locale::code)] dir="auto" { (gist) }
            span.offscreen { " Show its fields" }
        }
    }

    /// One button for each kind of block, and otherwise one.
    fn additions(&self, list: &Input, of: &Control, path: &str) -> Markup {
        let button = |edit: String, label: &str| {
            html! {
                button.small.add name="edit" value=(edit) formaction={ "#" (self.id(path)) }
                    formnovalidate aria-label={ (label) " to " (list.label) } { (label) }
            }
        };
        let Control::Variants(variants) = of else {
            return html! { div.row { (button(format!("add {path}"), "Add")) } };
        };
        let mut buttons = Vec::new();
        for Addition {
            option,
            label,
            section,
        } in &variants.additions
        {
            let edit = format!("add {path} {option}");
            buttons.push((section.as_deref(), button(edit, label)));
        }
        let buttons = html! {
            div.row {
                @for (heading, buttons) in in_sections(buttons) {
                    span.row.kinds[heading.is_some()] {
                        @if let Some(heading) = heading { span.quiet { (heading) } }
                        @for button in &buttons { (button) }
                    }
                }
            }
        };
        if variants.additions.len() <= KINDS_IN_A_ROW {
            return buttons;
        }
        html! {
            details.menu {
                summary.button.small.add { "Add a block" }
                (buttons)
            }
        }
    }
}

/// The start of a text, without its Markdown.
fn first_words(markdown: &str) -> String {
    let mut words = String::new();
    for event in Parser::new(&clip(markdown, 10 * GIST_CHARACTERS)) {
        match event {
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            Event::SoftBreak
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => {
                words.push(' ');
            }
            _ => {}
        }
    }
    words
}

impl Control {
    /// Whether its text can stand for a closed row.
    pub(super) fn is_wordy(&self) -> bool {
        matches!(self, Self::Line | Self::Prose { .. } | Self::Choice(_))
    }
}

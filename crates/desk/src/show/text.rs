//! Text that an agent may have written, shown so that none of it is hidden and none of it reorders
//! its neighbours.

use fluentcms_core::fault::clip;
use fluentcms_core::invisible::{is_invisible, is_unobtrusive};
use fluentcms_core::schema::Field;
use maud::{Markup, html};

use super::urls;

/// The text with each unseen character named in its place. `is_change` also names those that are
/// ordinary in prose.
pub fn revealed(text: &str, is_change: bool) -> Markup {
    let is_hidden = |c: char| is_invisible(c) || (is_change && is_unobtrusive(c));
    html! {
        @for part in text.split_inclusive(is_hidden) {
            @match part.char_indices().next_back() {
                Some((end, last)) if is_hidden(last) => {
                    (part[..end])
                    span.unseen dir="ltr" title="An invisible character" { (code_point(last)) }
                }
                _ => (part),
            }
        }
    }
}

fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

/// Within a line.
pub fn inline(text: &str) -> Markup {
    html! { bdi { (revealed(text, false)) } }
}

/// Within a line, and cut after `limit` characters.
pub fn clipped(text: &str, limit: usize) -> Markup {
    inline(&clip(text, limit))
}

pub fn block(text: &str) -> Markup {
    html! { div.text dir="auto" { (revealed(text, false)) } }
}

/// For places that take no markup, such as a title or an option.
pub fn flat(text: &str) -> String {
    let mut flat = String::new();
    for c in text.chars() {
        if is_invisible(c) {
            flat.push_str(&format!("[{}]", code_point(c)));
        } else {
            flat.push(c);
        }
    }
    flat
}

/// A message of ours, in which backticks set names apart.
pub fn message(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 {
                code { (inline(part)) }
            } @else {
                (revealed(part, false))
            }
        }
    }
}

pub fn source(text: &str) -> Markup {
    let Some(url) = urls::web(text) else {
        return inline(text);
    };
    html! { a href=(url) rel="noopener noreferrer nofollow" target="_blank" { (inline(text)) } }
}

/// `sale_price` as "Sale price".
pub fn label(name: &str) -> String {
    let mut label = name.trim_start_matches('_').replace('_', " ");
    if let Some(initial) = label.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    label
}

/// Its label, or else its name made readable.
pub fn field_label(field: &Field) -> String {
    field.label().map_or_else(|| label(&field.name), flat)
}

/// Enough of a set's id to tell it from others.
pub fn short_id(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

pub fn count(number: usize, one: &str, many: &str) -> String {
    let noun = if number == 1 { one } else { many };
    format!("{} {noun}", digits(number))
}

/// In groups of three.
pub fn digits(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

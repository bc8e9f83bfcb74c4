//! Text that an agent may have written, shown so that none of it is hidden and none of it reorders its neighbours.

use fluentcms_core::invisible::{is_invisible, is_unobtrusive};
use maud::{Markup, html};

use super::urls;

/// The text with each unseen character named in its place. `is_change` also names those that are ordinary in prose.
pub fn revealed(text: &str, is_change: bool) -> Markup {
    let is_hidden = |c: char| is_invisible(c) || (is_change && is_unobtrusive(c));
    html! {
        @for part in text.split_inclusive(is_hidden) {
            @match part.chars().next_back().filter(|last| is_hidden(*last)) {
                Some(last) => { (part[..part.len() - last.len_utf8()]) span.unseen dir="ltr" title="An invisible character" { (name(last)) } }
                None => (part),
            }
        }
    }
}

fn name(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

/// Within a line.
pub fn inline(text: &str) -> Markup {
    html! { bdi { (revealed(text, false)) } }
}

pub fn block(text: &str) -> Markup {
    html! { div.text dir="auto" { (revealed(text, false)) } }
}

/// For places that take no markup, such as a title or an option.
pub fn flat(text: &str) -> String {
    text.chars()
        .map(|c| {
            if is_invisible(c) {
                format!("[{}]", name(c))
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// A message of ours, in which backticks set names apart.
pub fn message(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (inline(part)) } } @else { (revealed(part, false)) } } }
}

pub fn source(text: &str) -> Markup {
    html! { @match urls::web(text) { Some(url) => a href=(url) rel="noopener noreferrer nofollow" target="_blank" { (inline(text)) }, None => (inline(text)) } }
}

/// `sale_price` as "Sale price".
pub fn label(name: &str) -> String {
    let mut label = name.trim_start_matches('_').replace('_', " ");
    label
        .get_mut(..1)
        .into_iter()
        .for_each(str::make_ascii_uppercase);
    label
}

pub fn count(number: usize, one: &str, many: &str) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    format!(
        "{} {}",
        groups.join(","),
        if number == 1 { one } else { many }
    )
}

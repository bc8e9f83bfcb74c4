//! Entries and Markdown as plain words.

use pulldown_cmark::{Event, Options, Parser, TagEnd};

use super::{Prose, Resolver};
use crate::entry::Entry;
use crate::fault::clip;
use crate::schema::Field;
use crate::snapshot::Snapshot;

impl Prose {
    /// The text without its markup.
    pub fn words(self, text: &str) -> String {
        if self == Self::Plain {
            return text.to_owned();
        }
        let mut words = String::with_capacity(text.len());
        for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
            match event {
                Event::Text(text) | Event::Code(text) => words += &text,
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::End(_) | Event::SoftBreak | Event::HardBreak => words.push('\n'),
                _ => {}
            }
        }
        words
    }
}

impl Entry {
    /// Its public text called `title` or `name`, or else its first.
    pub fn title_field(&self) -> Option<&Field> {
        let texts = self
            .content_type
            .fields
            .iter()
            .filter(|field| field.type_name == "text" && !field.private);
        let is_named = |field: &Field| {
            ["title", "name"]
                .iter()
                .any(|name| field.name.eq_ignore_ascii_case(name))
        };
        texts
            .filter(|field| self.values.contains_key(&field.name))
            .min_by_key(|field| !is_named(field))
    }
}

impl Snapshot {
    /// What to call an entry, on one line. It is the key where there is nothing better.
    pub fn title(&self, entry: &Entry) -> String {
        let read = entry
            .title_field()
            .and_then(|field| Resolver::new(self).field(entry, field, 0).ok().flatten());
        let text = read
            .as_ref()
            .and_then(|title| title.as_str())
            .filter(|title| !title.trim().is_empty());
        clip(text.unwrap_or(&entry.id.key), 200)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

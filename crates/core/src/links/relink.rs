//! Points the links to one entry at another, or takes them out.

use super::destination::{Destination, FILES, Scheme, destinations, edited};
use super::escape::push_as_text;
use super::{Prose, Resolver, tokens};
use crate::field_types::ValueType;
use crate::item::EntryId;
use crate::locale::{Locale, Locales};
use crate::media::key_in_url;
use crate::snapshot::Snapshot;

pub struct Relink<'a> {
    /// As the writer may see it, with the entry still there.
    site: &'a Snapshot,
    from: &'a EntryId,
    /// A key of the same type. With none, the links are taken out.
    to: Option<&'a str>,
}

impl<'a> Relink<'a> {
    pub fn new(site: &'a Snapshot, from: &'a EntryId, to: Option<&'a str>) -> Self {
        Self { site, from, to }
    }

    pub(crate) fn locales(&self) -> &Locales {
        self.site.locales()
    }

    /// A single value as it should be; `None` if it was only a link, and goes.
    pub(crate) fn value(
        &self,
        leaf: &dyn ValueType,
        text: &str,
        locale: Option<&Locale>,
    ) -> Option<String> {
        if leaf.referred(text).as_ref() == Some(self.from) {
            let key = self.to?;
            return Some(match leaf.reference() {
                Some(_) => key.to_owned(),
                None => format!("{}/{key}", self.from.content_type),
            });
        }
        Some(match leaf.prose() {
            Some(Prose::Markdown) => self.tokens(&self.links(text), Prose::Markdown, locale),
            Some(Prose::Plain) => self.tokens(text, Prose::Plain, locale),
            None => text.to_owned(),
        })
    }

    fn links(&self, markdown: &str) -> String {
        let mut edits = Vec::new();
        for found in destinations(markdown, self.site.public_url()) {
            if found.target != *self.from {
                continue;
            }
            match self.to {
                Some(key) => edits.push((found.address.clone(), address(markdown, &found, key))),
                None => edits.extend(found.markup.into_iter().map(|range| (range, String::new()))),
            }
        }
        edited(markdown, edits)
    }

    /// A token that is taken out leaves its value, so that the sentence still reads.
    fn tokens(&self, text: &str, prose: Prose, locale: Option<&Locale>) -> String {
        let mut result = String::with_capacity(text.len());
        let mut done = 0;
        for token in tokens(text, prose) {
            if token.escaped || token.target != *self.from {
                continue;
            }
            result += &text[done..token.range.start];
            done = token.range.end;
            if let Some(key) = self.to {
                result += &format!("{{{{{}/{key}#{}}}}}", self.from.content_type, token.field);
                continue;
            }
            match Resolver::new(self.site.delivered_in(locale)).quoted_text(&token, 0) {
                None => result += &text[token.range],
                Some(value) if prose == Prose::Markdown => {
                    push_as_text(&mut result, &value, &text[done..], token.in_html);
                }
                Some(value) => result += &value,
            }
        }
        result + &text[done..]
    }
}

fn address(markdown: &str, found: &Destination, key: &str) -> String {
    let key = key_in_url(key);
    match found.scheme {
        Scheme::Entry => format!("entry:{}/{key}", found.target.content_type),
        Scheme::Media => format!("media:{key}"),
        Scheme::Served => {
            let (origin, _) = markdown[found.address.clone()]
                .split_once(FILES)
                .unwrap_or_default();
            format!("{origin}{FILES}{key}")
        }
    }
}

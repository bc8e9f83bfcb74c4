//! The text of an entry as the public reads it.

use fluentcms_core::entry::Entry;
use fluentcms_core::fault::clip;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::Resolver;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use frostem::Stemmer;
use percent_encoding::percent_decode_str;

use crate::{stems, words};

const BEFORE_MATCH: usize = 60;
const SNIPPET: usize = 200;

#[derive(PartialEq)]
pub struct Text {
    pub title: String,
    pub body: String,
    /// Its path in the site, in its own script.
    pub address: String,
    pub is_listed: bool,
}

impl Text {
    pub fn of(site: &Snapshot, id: &EntryId) -> Option<Self> {
        Some(Self::read(site, site.entry(id)?))
    }

    pub fn read(site: &Snapshot, entry: &Entry) -> Self {
        let mut resolver = Resolver::new(site);
        let mut body = String::new();
        for field in &entry.content_type.fields {
            let Some(value) = site.value(entry, field) else {
                continue;
            };
            field.walk(&value, "", &mut |field, value, _| {
                if field.private {
                    return false;
                }
                if let Some(text) = value.as_str()
                    && let Some(words) = words_in(field, text, &mut resolver)
                {
                    body += &words;
                    body.push('\n');
                }
                true
            });
        }
        Self {
            title: site.title(entry),
            body,
            address: address(site, entry),
            is_listed: entry.is_listed(),
        }
    }

    /// With a stemmer, the phrases are stems.
    pub fn snippet(&self, phrases: &[Vec<String>], stemmer: Option<&Stemmer>) -> String {
        let start = self.snippet_start(phrases, stemmer);
        let clipped = clip(&self.body[start..], SNIPPET);
        let parts: Vec<&str> = clipped.split_whitespace().collect();
        let ellipsis = if start > 0 { "…" } else { "" };
        format!("{ellipsis}{}", parts.join(" "))
    }

    /// Where a word starts, a little before the first match.
    fn snippet_start(&self, phrases: &[Vec<String>], stemmer: Option<&Stemmer>) -> usize {
        let (starts, words): (Vec<usize>, Vec<String>) = match stemmer {
            Some(stemmer) => stems::of(&self.body, stemmer).unzip(),
            None => words::of(&self.body).unzip(),
        };
        let first_match = (0..words.len()).find(|&index| {
            let rest = &words[index..];
            phrases.iter().any(|phrase| begins_with(rest, phrase))
        });
        let Some(first_match) = first_match else {
            return 0;
        };
        let before = &self.body[..starts[first_match]];
        let Some((earliest, _)) = before.char_indices().nth_back(BEFORE_MATCH) else {
            return 0;
        };
        let start = starts.into_iter().find(|start| *start >= earliest);
        start.unwrap_or(0)
    }
}

pub fn address(site: &Snapshot, entry: &Entry) -> String {
    let encoded = site.url(entry).unwrap_or_default();
    percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}

/// Only prose and an enum's choice are searched.
fn words_in(field: &Field, text: &str, resolver: &mut Resolver) -> Option<String> {
    if let Some(prose) = field.leaf()?.prose() {
        let read = resolver.text(text, prose).unwrap_or_default();
        return Some(prose.words(&read));
    }
    (field.type_name == "enum").then(|| text.to_owned())
}

fn begins_with(words: &[String], phrase: &[String]) -> bool {
    if phrase.is_empty() || words.len() < phrase.len() {
        return false;
    }
    let mut pairs = words.iter().zip(phrase);
    pairs.all(|(word, sought)| word.starts_with(sought))
}

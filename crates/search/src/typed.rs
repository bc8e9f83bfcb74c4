//! Words that a person may still be typing, so that each also matches the start of a longer one.

use fluentcms_core::entry::Entry;
use fluentcms_core::snapshot::Snapshot;

use crate::text::{self, Text};
use crate::{snippet, words};

#[derive(Clone)]
pub struct Typed {
    words: Vec<String>,
}

impl Typed {
    pub fn new(query: &str) -> Self {
        Self {
            words: words::of(query).collect(),
        }
    }

    pub(crate) fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether each word is somewhere in the name, even inside one of its words.
    pub fn is_in_name(&self, name: &str) -> bool {
        let name = if name.is_ascii() {
            name.to_ascii_lowercase()
        } else {
            words::spaced(name)
        };
        !self.words.is_empty() && self.words.iter().all(|word| name.contains(word))
    }

    /// Whether the entry's title, key and address have every word.
    pub fn names(&self, site: &Snapshot, entry: &Entry) -> bool {
        self.starts_words_of(&[
            &site.title(entry),
            &entry.id.key,
            &text::address(site, entry),
        ])
    }

    /// Whether an index would find the entry.
    pub fn finds(&self, site: &Snapshot, entry: &Entry) -> bool {
        let text = Text::read(site, entry);
        self.starts_words_of(&[&text.title, &entry.id.key, &text.address, &text.body])
    }

    /// Plain text around the first match.
    pub fn snippet(&self, site: &Snapshot, entry: &Entry) -> String {
        let body = Text::read(site, entry).body;
        let pieces = words::pieces(&body);
        let first_match = pieces.iter().position(|piece| {
            let word = words::folded(piece.word);
            self.words.iter().any(|sought| word.starts_with(sought))
        });
        snippet::around(&pieces, first_match, |piece| piece.text)
    }

    /// Whether each word starts a word of these texts.
    pub fn starts_words_of(&self, texts: &[&str]) -> bool {
        let mut missing: Vec<&String> = self.words.iter().collect();
        for word in texts.iter().flat_map(|text| words::of(text)) {
            missing.retain(|sought| !word.starts_with(*sought));
            if missing.is_empty() {
                return !self.words.is_empty();
            }
        }
        false
    }
}

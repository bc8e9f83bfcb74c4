//! Words that a person may still be typing, so that each also matches the start of a longer one.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Snapshot;
use tantivy::collector::{Count, TopDocs};
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, FuzzyTermQuery, Occur, PhraseQuery, Query, TermQuery,
};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{TantivyDocument, Term};

use crate::text::{self, Text};
use crate::{Error, Index, TITLE_WEIGHT, words};

/// With these, the start of a word in a title ranks above a whole word in the text.
const START_IN_TITLE: f32 = 20.0;
const WORD_IN_TITLE: f32 = 2.0;

#[derive(Clone)]
pub struct Typed {
    words: Vec<String>,
}

impl Typed {
    pub fn new(query: &str) -> Self {
        Self {
            words: words::of(query).map(|(_, word)| word).collect(),
        }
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
        let phrases: Vec<_> = self.words.iter().map(|word| vec![word.clone()]).collect();
        Text::read(site, entry).snippet(&phrases, None)
    }

    /// Whether each word starts a word of these texts.
    pub fn starts_words_of(&self, texts: &[&str]) -> bool {
        let mut missing: Vec<&String> = self.words.iter().collect();
        for (_, word) in texts.iter().flat_map(|text| words::of(text)) {
            missing.retain(|sought| !word.starts_with(*sought));
            if missing.is_empty() {
                return !self.words.is_empty();
            }
        }
        false
    }
}

impl Index {
    /// The best of the entries that have every word, listed or not, and how many there are.
    pub fn find(
        &self,
        typed: &Typed,
        slug: Option<&str>,
        limit: usize,
    ) -> Result<(Vec<EntryId>, usize), Error> {
        if typed.words.is_empty() {
            return Ok((Vec::new(), 0));
        }
        let mut clauses = Vec::new();
        for word in &typed.words {
            clauses.push((Occur::Must, self.starting(word)));
        }
        if let Some(slug) = slug {
            clauses.push((Occur::Must, self.of_type(slug)));
        }
        if typed.words.len() > 1 {
            for field in [self.title, self.body] {
                clauses.push((Occur::Should, together(field, &typed.words)));
            }
        }
        let searcher = self.reader.searcher();
        let best = TopDocs::with_limit(limit.max(1)).order_by_score();
        let (found, total) = searcher.search(&BooleanQuery::new(clauses), &(best, Count))?;
        let mut ids = Vec::new();
        for (_, address) in found {
            let stored: TantivyDocument = searcher.doc(address)?;
            ids.extend(self.id_in(&stored));
        }
        Ok((ids, total))
    }

    fn starting(&self, word: &str) -> Box<dyn Query> {
        Box::new(BooleanQuery::union(vec![
            start_of(self.title, word, START_IN_TITLE),
            start_of(self.address, word, 1.0),
            start_of(self.body, word, 0.01),
            whole(self.title, word, WORD_IN_TITLE),
            whole(self.body, word, 1.0),
        ]))
    }
}

fn start_of(field: Field, word: &str, score: f32) -> Box<dyn Query> {
    let query = FuzzyTermQuery::new_prefix(Term::from_field_text(field, word), 0, false);
    Box::new(ConstScoreQuery::new(Box::new(query), score))
}

fn whole(field: Field, word: &str, weight: f32) -> Box<dyn Query> {
    let term = Term::from_field_text(field, word);
    let query = TermQuery::new(term, IndexRecordOption::WithFreqs);
    Box::new(BoostQuery::new(Box::new(query), weight))
}

fn together(field: Field, words: &[String]) -> Box<dyn Query> {
    let terms = words.iter().map(|word| Term::from_field_text(field, word));
    let query = PhraseQuery::new(terms.collect());
    Box::new(BoostQuery::new(Box::new(query), TITLE_WEIGHT))
}

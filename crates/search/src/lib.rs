//! Ranked full-text search over a snapshot's public text. The index is in memory, and follows by
//! difference.

mod stems;
mod text;
mod typed;
mod words;

use std::sync::Arc;

use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Snapshot;
use frostem::Stemmer;
use serde::Serialize;
use tantivy::collector::{Count, TopDocs};
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, FuzzyTermQuery, Occur, PhraseQuery, Query, TermQuery,
};
use tantivy::schema::{
    Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, Term};

pub use tantivy::TantivyError as Error;

use self::text::Text;
pub use self::typed::Typed;

const TITLE_WEIGHT: f32 = 3.0;
const UNLISTED: &str = "unlisted";
const WRITER_BYTES: usize = 30_000_000;

#[derive(Debug, Serialize)]
pub struct Hit {
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    pub title: String,
    /// Plain text around the first match.
    pub snippet: String,
    pub score: f32,
}

pub struct Search {
    pub query: String,
    pub content_type: Option<String>,
    pub offset: usize,
    pub limit: usize,
}

pub struct Index {
    site: Arc<Snapshot>,
    index: tantivy::Index,
    reader: IndexReader,
    id: Field,
    slug: Field,
    title: Field,
    body: Field,
    /// The stems of those two, in a locale that has a stemmer.
    title_stems: Field,
    body_stems: Field,
    address: Field,
    /// It has the term `UNLISTED` for an entry that only people at the desk find.
    mark: Field,
}

impl Index {
    pub fn new() -> Result<Self, Error> {
        let mut schema = Schema::builder();
        // The text arrives split into words already.
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let words = TextOptions::default().set_indexing_options(indexing);
        let title = schema.add_text_field("title", words.clone());
        let body = schema.add_text_field("body", words.clone());
        let title_stems = schema.add_text_field("title_stems", words.clone());
        let body_stems = schema.add_text_field("body_stems", words.clone());
        let address = schema.add_text_field("address", words);
        let mark = schema.add_text_field("mark", STRING);
        let id = schema.add_text_field("id", STRING | STORED);
        let slug = schema.add_text_field("type", STRING);
        let index = tantivy::Index::create_in_ram(schema.build());
        let reader = index
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .try_into()?;
        Ok(Self {
            site: Arc::default(),
            index,
            reader,
            id,
            slug,
            title,
            body,
            title_stems,
            body_stems,
            address,
            mark,
        })
    }

    /// Makes it the index of `site`.
    pub fn follow(&mut self, site: &Arc<Snapshot>) -> Result<(), Error> {
        if self.site.serial() == site.serial() {
            return Ok(());
        }
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_BYTES)?;
        let stemmer = stems::stemmer_of(site);
        for id in site.touched_since(&self.site) {
            if !id.is_content() {
                continue;
            }
            let old = Text::of(&self.site, &id);
            let new = Text::of(site, &id);
            if old == new {
                continue;
            }
            if old.is_some() {
                writer.delete_term(Term::from_field_text(self.id, &id.to_string()));
            }
            if let Some(text) = new {
                writer.add_document(self.document(&id, &text, stemmer.as_ref()))?;
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.reader.reload()?;
        self.site = site.clone();
        Ok(())
    }

    fn document(&self, id: &EntryId, text: &Text, stemmer: Option<&Stemmer>) -> TantivyDocument {
        let title = format!("{}\n{}", text.title, id.key);
        let mut document = TantivyDocument::new();
        document.add_text(self.id, id.to_string());
        document.add_text(self.slug, &id.content_type);
        document.add_text(self.title, words::spaced(&title));
        document.add_text(self.body, words::spaced(&text.body));
        document.add_text(self.address, words::spaced(&text.address));
        if let Some(stemmer) = stemmer {
            document.add_text(self.title_stems, stems::spaced(&text.title, stemmer));
            document.add_text(self.body_stems, stems::spaced(&text.body, stemmer));
        }
        if !text.is_listed {
            document.add_text(self.mark, UNLISTED);
        }
        document
    }

    /// A page of the listed entries that have every word, best first, and how many there are.
    pub fn search(&self, search: &Search) -> Result<(Vec<Hit>, usize), Error> {
        let stemmer = stems::stemmer_of(&self.site);
        let mut required = Vec::new();
        let mut phrases = Vec::new();
        for part in search.query.split_whitespace() {
            let words: Vec<String> = words::of(part).map(|(_, word)| word).collect();
            if words.is_empty() {
                continue;
            }
            let mut options = vec![anywhere(self.title, self.body, &words, matching)];
            if let Some(stemmer) = &stemmer {
                let stems: Vec<String> = stems::of(part, stemmer).map(|(_, stem)| stem).collect();
                options.push(anywhere(self.title_stems, self.body_stems, &stems, exactly));
                phrases.push(stems);
            }
            required.push(Box::new(BooleanQuery::union(options)) as Box<dyn Query>);
            phrases.push(words);
        }
        if required.is_empty() {
            return Ok((Vec::new(), 0));
        }
        if let Some(slug) = &search.content_type {
            required.push(self.of_type(slug));
        }
        let searcher = self.reader.searcher();
        let page = TopDocs::with_limit(search.limit.max(1))
            .and_offset(search.offset)
            .order_by_score();
        let (found, total) = searcher.search(&self.listed(required), &(page, Count))?;
        let mut hits = Vec::new();
        for (score, address) in found {
            let stored: TantivyDocument = searcher.doc(address)?;
            if let Some(hit) = self.hit(&stored, score, &phrases, stemmer.as_ref()) {
                hits.push(hit);
            }
        }
        Ok((hits, total))
    }

    fn listed(&self, required: Vec<Box<dyn Query>>) -> BooleanQuery {
        let unlisted = Term::from_field_text(self.mark, UNLISTED);
        let unlisted = TermQuery::new(unlisted, IndexRecordOption::Basic);
        let mut clauses: Vec<_> = required.into_iter().map(|all| (Occur::Must, all)).collect();
        clauses.push((Occur::MustNot, Box::new(unlisted)));
        BooleanQuery::new(clauses)
    }

    fn id_in(&self, stored: &TantivyDocument) -> Option<EntryId> {
        let (slug, key) = stored.get_first(self.id)?.as_str()?.split_once('/')?;
        Some(EntryId::new(slug, key))
    }

    fn hit(
        &self,
        stored: &TantivyDocument,
        score: f32,
        phrases: &[Vec<String>],
        stemmer: Option<&Stemmer>,
    ) -> Option<Hit> {
        let id = self.id_in(stored)?;
        let text = Text::of(&self.site, &id)?;
        Some(Hit {
            content_type: id.content_type.to_string(),
            key: id.key.to_string(),
            snippet: text.snippet(phrases, stemmer),
            title: text.title,
            score,
        })
    }

    /// It adds nothing to the score.
    fn of_type(&self, slug: &str) -> Box<dyn Query> {
        let term = Term::from_field_text(self.slug, slug);
        let query = TermQuery::new(term, IndexRecordOption::Basic);
        Box::new(ConstScoreQuery::new(Box::new(query), 0.0))
    }
}

fn anywhere(
    title: Field,
    body: Field,
    words: &[String],
    query: fn(Field, &[String]) -> Box<dyn Query>,
) -> Box<dyn Query> {
    let in_title = BoostQuery::new(query(title, words), TITLE_WEIGHT);
    Box::new(BooleanQuery::union(vec![
        Box::new(in_title),
        query(body, words),
    ]))
}

/// Several words must stand together.
fn exactly(field: Field, words: &[String]) -> Box<dyn Query> {
    let term = |word: &String| Term::from_field_text(field, word);
    match words {
        [word] => Box::new(TermQuery::new(term(word), IndexRecordOption::WithFreqs)),
        _ => Box::new(PhraseQuery::new(words.iter().map(term).collect())),
    }
}

/// The same, but one word also matches the start of a longer one, which ranks lower.
fn matching(field: Field, words: &[String]) -> Box<dyn Query> {
    let mut options = vec![exactly(field, words)];
    if let [word] = words
        && word.chars().count() >= 3
    {
        let start = FuzzyTermQuery::new_prefix(Term::from_field_text(field, word), 0, false);
        options.push(Box::new(ConstScoreQuery::new(Box::new(start), 0.01)));
    }
    Box::new(BooleanQuery::union(options))
}

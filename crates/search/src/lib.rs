//! Ranked full-text search over a snapshot's public text. The index is in memory, and follows by difference.

mod text;
mod words;

use std::sync::Arc;

use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Snapshot;
use serde::Serialize;
use tantivy::collector::{Count, TopDocs};
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, FuzzyTermQuery, PhraseQuery, Query, TermQuery,
};
use tantivy::schema::{
    Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, Term, doc};

pub use tantivy::TantivyError as Error;

use self::text::Text;

const TITLE_WEIGHT: f32 = 3.0;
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
}

impl Index {
    pub fn new() -> Result<Self, Error> {
        let mut schema = Schema::builder();
        // The text arrives split into words already.
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let [title, body] = ["title", "body"].map(|name| {
            schema.add_text_field(
                name,
                TextOptions::default().set_indexing_options(indexing.clone()),
            )
        });
        let (id, slug) = (
            schema.add_text_field("id", STRING | STORED),
            schema.add_text_field("type", STRING),
        );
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
        })
    }

    /// Makes it the index of `site`.
    pub fn follow(&mut self, site: &Arc<Snapshot>) -> Result<(), Error> {
        if self.site.serial() == site.serial() {
            return Ok(());
        }
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_BYTES)?;
        for id in site
            .touched_since(&self.site)
            .into_iter()
            .filter(|id| !id.is_media())
        {
            let (old, new) = (Text::of(&self.site, &id), Text::of(site, &id));
            if old.is_some() && old != new {
                writer.delete_term(Term::from_field_text(self.id, &id.to_string()));
            }
            if let Some(Text { title, body }) = new.as_ref().filter(|_| old != new) {
                let (title, body) = (
                    words::spaced(&format!("{title}\n{}", id.key)),
                    words::spaced(body),
                );
                writer.add_document(doc!(self.id => id.to_string(), self.slug => &*id.content_type, self.title => title, self.body => body))?;
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.reader.reload()?;
        self.site = site.clone();
        Ok(())
    }

    /// A page of the entries that have every word, best first, and how many there are.
    pub fn search(&self, search: &Search) -> Result<(Vec<Hit>, usize), Error> {
        let phrases: Vec<Vec<String>> = search
            .query
            .split_whitespace()
            .map(|part| words::of(part).map(|(_, word)| word).collect())
            .collect();
        let mut required: Vec<Box<dyn Query>> = phrases
            .iter()
            .filter(|words| !words.is_empty())
            .map(|words| self.anywhere(words))
            .collect();
        if required.is_empty() {
            return Ok((Vec::new(), 0));
        }
        if let Some(slug) = &search.content_type {
            let of_type = TermQuery::new(
                Term::from_field_text(self.slug, slug),
                IndexRecordOption::Basic,
            );
            required.push(Box::new(ConstScoreQuery::new(Box::new(of_type), 0.0)));
        }
        let searcher = self.reader.searcher();
        let page = TopDocs::with_limit(search.limit.max(1))
            .and_offset(search.offset)
            .order_by_score();
        let (found, total) =
            searcher.search(&BooleanQuery::intersection(required), &(page, Count))?;
        let mut hits = Vec::new();
        for (score, address) in found {
            let stored: TantivyDocument = searcher.doc(address)?;
            let Some((slug, key)) = stored
                .get_first(self.id)
                .and_then(|id| id.as_str()?.split_once('/'))
            else {
                continue;
            };
            let Some(text) = Text::of(&self.site, &EntryId::new(slug, key)) else {
                continue;
            };
            hits.push(Hit {
                content_type: slug.to_owned(),
                key: key.to_owned(),
                snippet: text.snippet(&phrases),
                title: text.title,
                score,
            });
        }
        Ok((hits, total))
    }

    fn anywhere(&self, words: &[String]) -> Box<dyn Query> {
        let in_title = BoostQuery::new(matching(self.title, words), TITLE_WEIGHT);
        Box::new(BooleanQuery::union(vec![
            Box::new(in_title),
            matching(self.body, words),
        ]))
    }
}

/// Several words must stand together. One also matches the start of a longer word, which ranks lower.
fn matching(field: Field, words: &[String]) -> Box<dyn Query> {
    let term = |word: &String| Term::from_field_text(field, word);
    let [word] = words else {
        return Box::new(PhraseQuery::new(words.iter().map(term).collect()));
    };
    let mut options: Vec<Box<dyn Query>> = vec![Box::new(TermQuery::new(
        term(word),
        IndexRecordOption::WithFreqs,
    ))];
    if word.chars().count() >= 3 {
        options.push(Box::new(ConstScoreQuery::new(
            Box::new(FuzzyTermQuery::new_prefix(term(word), 0, false)),
            0.01,
        )));
    }
    Box::new(BooleanQuery::union(options))
}

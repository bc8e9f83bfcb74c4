//! The index of one snapshot, and how it follows to another.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Snapshot;
use frostem::Stemmer;

use crate::query::Query;
use crate::ranking::Ranking;
use crate::segment::{Builder, DocNumber, FIELDS, Segment};
use crate::spelling::Spelling;
use crate::stems::{self, Language};
use crate::text::Text;
use crate::typos::Vocabulary;
use crate::{Hit, Search, Typed};

/// A search that reads no more postings and words than this takes about a millisecond at most.
const QUICK_STEPS: usize = 250_000;
/// What it costs to look for the words that were meant, in one segment.
const STEPS_TO_GUESS: usize = 15_000;

/// It holds no snapshot, and answers without one.
#[derive(Clone, Default)]
pub struct Index {
    pub(crate) parts: Vec<Part>,
    language: Option<Language>,
    /// Secret, so that nobody can write two texts with one fingerprint.
    fingerprints: RandomState,
}

/// A segment, less the documents that have been removed or replaced since it was made.
#[derive(Clone)]
pub(crate) struct Part {
    pub segment: Arc<Segment>,
    pub removed: Arc<BTreeSet<DocNumber>>,
    /// The words in each field of the documents that are left.
    pub words: [usize; FIELDS.len()],
}

impl Part {
    fn new(segment: Segment) -> Self {
        Self {
            words: FIELDS.map(|field| segment.words_in(field)),
            segment: Arc::new(segment),
            removed: Arc::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.segment.docs.len() - self.removed.len()
    }

    fn find(&self, id: &EntryId) -> Option<DocNumber> {
        let number = self.segment.number_of(id)?;
        (!self.removed.contains(&number)).then_some(number)
    }

    fn remove(&mut self, number: DocNumber) {
        Arc::make_mut(&mut self.removed).insert(number);
        for field in FIELDS {
            self.words[field as usize] -= self.segment.length(field, number);
        }
    }

    fn ids(&self) -> impl Iterator<Item = EntryId> {
        let docs = (0..).zip(&self.segment.docs);
        let left = docs.filter(|(number, _)| !self.removed.contains(number));
        left.map(|(_, doc)| doc.id.clone())
    }
}

impl Index {
    /// The index of `site`, where this is the index of `old`. The default is an empty site's.
    pub fn follow(&self, old: &Snapshot, site: &Snapshot) -> Self {
        let mut next = self.clone();
        next.language = stems::language_of(site);
        let mut unindexed = BTreeSet::new();
        for id in site.touched_since(old) {
            checkpoint();
            if id.is_content() && next.remove_unless_current(site, &id) {
                unindexed.insert(id);
            }
        }
        next.dissolve_parts(&mut unindexed);
        next.add(site, unindexed);
        next
    }

    /// Whether the entry is to be indexed.
    fn remove_unless_current(&mut self, site: &Snapshot, id: &EntryId) -> bool {
        for part in &mut self.parts {
            let Some(number) = part.find(id) else {
                continue;
            };
            let present = Text::of(site, id).map(|text| self.fingerprints.hash_one(text));
            if present == Some(part.segment.doc(number).fingerprint) {
                return false;
            }
            part.remove(number);
        }
        site.entry(id).is_some()
    }

    /// Takes out the parts that are half empty, or little larger than the one to come, so that
    /// there are few. Each entry is indexed again only a logarithmic number of times.
    fn dissolve_parts(&mut self, unindexed: &mut BTreeSet<EntryId>) {
        self.parts.sort_by_key(Part::len);
        self.parts.retain(|part| {
            let is_sparse = part.removed.len() >= part.len();
            let is_small = !part.segment.is_full && part.len() <= 2 * unindexed.len();
            if is_sparse || is_small {
                unindexed.extend(part.ids());
            }
            !is_sparse && !is_small
        });
    }

    fn add(&mut self, site: &Snapshot, ids: BTreeSet<EntryId>) {
        let mut builder = Builder::new(self.language);
        for id in ids {
            checkpoint();
            let Some(text) = Text::of(site, &id) else {
                continue;
            };
            builder.add(id, &text, self.fingerprints.hash_one(&text));
            if builder.is_full() {
                self.parts.push(Part::new(builder.finish()));
                builder = Builder::new(self.language);
            }
        }
        if !builder.is_empty() {
            self.parts.push(Part::new(builder.finish()));
        }
    }

    /// A page of the listed entries that have every word, best first, and how many there are.
    pub fn search(&self, search: &Search) -> (Vec<Hit>, usize) {
        self.search_among(search, |_| true)
    }

    /// The same, of those that pass. Their scores, and what counts as a typo, do not change.
    pub fn search_among(
        &self,
        search: &Search,
        passes: impl Fn(&EntryId) -> bool,
    ) -> (Vec<Hit>, usize) {
        let parts = self.spellings(&search.query, usize::MAX);
        let query = Query::of_search(&parts.unwrap_or_default(), search.content_type.as_deref());
        Ranking::new(self, &query).hits(search.offset, search.limit.max(1), passes)
    }

    /// As [`Self::search`], unless it would take more than a moment.
    pub fn search_if_quick(&self, search: &Search) -> Option<(Vec<Hit>, usize)> {
        let most_doubts = QUICK_STEPS / (STEPS_TO_GUESS * self.parts.len().max(1));
        let parts = self.spellings(&search.query, most_doubts)?;
        let query = Query::of_search(&parts, search.content_type.as_deref());
        let ranking = Ranking::new(self, &query);
        let limit = search.limit.max(1);
        let is_quick = ranking.most_steps(search.offset, limit) <= QUICK_STEPS;
        is_quick.then(|| ranking.hits(search.offset, limit, |_| true))
    }

    /// Those of each part of a query, with what a typo may have meant, unless there are too many.
    fn spellings(&self, query: &str, mut most_doubts: usize) -> Option<Vec<Vec<Spelling>>> {
        let stemmer = self.language.map(Stemmer::new);
        let mut parts = Vec::new();
        for text in query.split_whitespace() {
            let spellings = Spelling::all_of(text, stemmer.as_ref());
            if !spellings.is_empty() && !parts.contains(&spellings) {
                parts.push(spellings);
            }
        }
        let vocabulary = Vocabulary::of_search(self);
        for spellings in &mut parts {
            for doubt in vocabulary.doubts(spellings) {
                most_doubts = most_doubts.checked_sub(1)?;
                spellings.extend(vocabulary.guesses(&doubt, stemmer.as_ref()));
            }
        }
        Some(parts)
    }

    /// The same words, of which those that no entry has may be mistyped. None if there are none.
    pub fn forgiving(&self, typed: &Typed) -> Option<Typed> {
        typed.forgiving(&Vocabulary::of_typed(self))
    }

    /// The best of the entries that have every word, listed or not, and how many there are.
    pub fn find(&self, typed: &Typed, slug: Option<&str>, limit: usize) -> (Vec<EntryId>, usize) {
        let query = Query::of_typed(typed, slug);
        Ranking::new(self, &query).ids(limit.max(1))
    }
}

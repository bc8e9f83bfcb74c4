//! Finds and scores the documents of one segment, a clause at a time.

use std::collections::HashSet;
use std::hint::select_unpredictable;

use fluentcms_core::interrupt::checkpoint;

use super::plan::{Lookup, Plan, Stage};
use crate::query::Query;
use crate::segment::{DocNumber, PieceNumber, Segment};

/// To seek one document in postings costs about as much as to read this many.
const STEPS_TO_SEEK: usize = 16;

/// Used for one segment after another.
#[derive(Default)]
pub struct Scores {
    /// For each document, the number of the last clause that it has met without missing one. They
    /// count from 2, since 1 is for every document that may be found, and 0 for the others.
    reached: Vec<u32>,
    /// A sum of a few `f32`s is exact in an `f64`, so the order of the clauses does not show.
    sums: Vec<f64>,
    /// Those that have met every clause so far.
    candidates: Vec<DocNumber>,
    pieces: Vec<PieceNumber>,
}

impl Scores {
    pub fn of(&mut self, plan: &Plan, query: &Query) -> impl Iterator<Item = (DocNumber, f32)> {
        let segment = &plan.part.segment;
        self.admit(plan, query);
        let mut needed = 1;
        for stage in &plan.stages {
            let reward = needed + u32::from(stage.is_required);
            for lookup in &stage.lookups {
                self.apply(segment, lookup, needed, reward);
            }
            if needed == 1 {
                self.gather_candidates(stage, reward);
            } else {
                let reached = &self.reached;
                self.candidates
                    .retain(|doc| reached[usize::from(*doc)] == reward);
            }
            needed = reward;
        }
        let candidates = self.candidates.iter();
        candidates.map(|doc| (*doc, self.sums[usize::from(*doc)] as f32))
    }

    fn admit(&mut self, plan: &Plan, query: &Query) {
        let segment = &plan.part.segment;
        let are_listed = segment.are_listed.iter();
        self.reached.clear();
        self.reached
            .extend(are_listed.map(|is_listed| u32::from(*is_listed || query.takes_unlisted)));
        if let Some(slug) = query.content_type {
            let wanted = segment.docs_of(slug);
            self.reached[..wanted.start].fill(0);
            self.reached[wanted.end..].fill(0);
        }
        for doc in plan.part.removed.iter() {
            self.reached[usize::from(*doc)] = 0;
        }
        self.sums.clear();
        self.sums.resize(segment.docs.len(), 0.0);
    }

    fn gather_candidates(&mut self, stage: &Stage, reward: u32) {
        if stage.postings() * STEPS_TO_SEEK < self.reached.len() {
            let docs = stage.lookups.iter().flat_map(|it| it.postings.docs);
            self.candidates.clear();
            self.candidates
                .extend(docs.filter(|doc| self.reached[usize::from(**doc)] == reward));
            self.candidates.sort_unstable();
            self.candidates.dedup();
            return;
        }
        // Without a branch, which would be guessed wrong for half of a common word's documents.
        self.candidates.resize(self.reached.len(), 0);
        let mut count = 0;
        for (doc, reached) in self.reached.iter().enumerate() {
            self.candidates[count] = doc as DocNumber;
            count += usize::from(*reached == reward);
        }
        self.candidates.truncate(count);
    }

    fn apply(&mut self, segment: &Segment, lookup: &Lookup, needed: u32, reward: u32) {
        let postings = lookup.postings;
        let lengths = segment.lengths(lookup.way.field);
        let reached = &mut self.reached[..];
        let sums = &mut self.sums[..];
        let is_phrase = lookup.phrase.len() > 1;
        if lookup.way.is_start {
            // A document comes once for each longer word that it has, and is read only once.
            let mut read = HashSet::new();
            let mut has_phrase =
                |doc| read.insert(doc) && count_phrase(segment, lookup, doc, &mut self.pieces) > 0;
            for doc in postings.docs {
                let place = usize::from(*doc);
                if reached[place] == needed && (!is_phrase || has_phrase(*doc)) {
                    reached[place] = reward;
                    sums[place] += f64::from(lookup.way.base);
                }
            }
            return;
        }
        let has_few = needed > 1 && self.candidates.len() * STEPS_TO_SEEK < postings.docs.len();
        if !is_phrase && !has_few {
            return add_to_all(lookup, lengths, reached, sums, [needed, reward]);
        }
        let mut visit = |doc: DocNumber, mut count: u8| {
            let place = usize::from(doc);
            if reached[place] < needed {
                return;
            }
            if is_phrase {
                count = count_phrase(segment, lookup, doc, &mut self.pieces);
            }
            if count > 0 {
                reached[place] = reward;
                sums[place] += f64::from(lookup.formula.score(count, lengths[place]));
            }
        };
        if has_few {
            for doc in &self.candidates {
                if let Ok(place) = postings.docs.binary_search(doc) {
                    visit(*doc, postings.counts[place]);
                }
            }
        } else {
            for (doc, count) in postings.docs.iter().zip(postings.counts) {
                visit(*doc, *count);
            }
        }
    }
}

/// Most of a large site's search is spent here. It scores documents that are out already too,
/// which costs less than a branch that cannot be guessed.
fn add_to_all(
    lookup: &Lookup,
    lengths: &[u32],
    reached: &mut [u32],
    sums: &mut [f64],
    [needed, reward]: [u32; 2],
) {
    let formula = lookup.formula;
    for (doc, count) in lookup.postings.docs.iter().zip(lookup.postings.counts) {
        let doc = usize::from(*doc);
        sums[doc] += f64::from(formula.score(*count, lengths[doc]));
        reached[doc] = select_unpredictable(reached[doc] >= needed, reward, 0);
    }
}

fn count_phrase(
    segment: &Segment,
    lookup: &Lookup,
    doc: DocNumber,
    pieces: &mut Vec<PieceNumber>,
) -> u8 {
    checkpoint();
    let field = lookup.way.field;
    let has = |terms| segment.postings(field, terms).docs.binary_search(&doc);
    // Only the postings of a single term are in order.
    let mut single = lookup.phrase.iter().filter(|terms| terms.len() == 1);
    if single.any(|terms| has(terms).is_err()) {
        return 0;
    }
    segment.read(field, doc, pieces);
    let places = 0..pieces.len();
    let starts = places.filter(|place| segment.begins_with(&pieces[*place..], &lookup.phrase));
    starts.take(u8::MAX.into()).count() as u8
}

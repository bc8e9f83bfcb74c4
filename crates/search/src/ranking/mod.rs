//! Runs a query over every part of an index, and keeps the best.

mod plan;
mod scores;

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::EntryId;

use self::plan::Plan;
use self::scores::Scores;
use crate::query::Query;
use crate::segment::{DocNumber, Field, PieceNumber};
use crate::{Hit, Index, snippet};

/// What it costs to keep one more of the best, and to read a word of a hit, in postings.
const STEPS_TO_KEEP: usize = 200;
const WORDS_TO_A_STEP: usize = 2;

pub struct Ranking<'a> {
    query: &'a Query<'a>,
    plans: Vec<Plan<'a>>,
}

/// The better of two is the lesser. Ties go by id.
struct Found<'a> {
    score: f32,
    id: &'a EntryId,
    plan: &'a Plan<'a>,
    doc: DocNumber,
}

impl<'a> Ranking<'a> {
    pub fn new(index: &'a Index, query: &'a Query<'a>) -> Self {
        Self {
            query,
            plans: Plan::for_each_part(index, query),
        }
    }

    /// Roughly how many postings and words would be read for a page of hits.
    pub fn most_steps(&self, offset: usize, limit: usize) -> usize {
        let mut steps = offset.saturating_add(limit).saturating_mul(STEPS_TO_KEEP);
        let mut longest = 0;
        for plan in &self.plans {
            steps = steps.saturating_add(plan.most_steps());
            longest = longest.max(plan.part.segment.longest(Field::Body));
        }
        let words = longest.saturating_mul(limit);
        steps.saturating_add(words.saturating_mul(self.query.clauses.len()) / WORDS_TO_A_STEP)
    }

    pub fn hits(
        &self,
        offset: usize,
        limit: usize,
        passes: impl Fn(&EntryId) -> bool,
    ) -> (Vec<Hit>, usize) {
        let (best, total) = self.best(offset.saturating_add(limit), passes);
        let mut pieces = Vec::new();
        let page = best.iter().skip(offset);
        (page.map(|found| found.hit(&mut pieces)).collect(), total)
    }

    pub fn ids(&self, limit: usize) -> (Vec<EntryId>, usize) {
        let (best, total) = self.best(limit, |_| true);
        (best.iter().map(|found| found.id.clone()).collect(), total)
    }

    /// In order, with how many match in all.
    fn best(&self, count: usize, passes: impl Fn(&EntryId) -> bool) -> (Vec<Found<'_>>, usize) {
        let mut best: BinaryHeap<Found> = BinaryHeap::new();
        let mut least_score = f32::MIN;
        let mut total = 0;
        let mut scores = Scores::default();
        for plan in &self.plans {
            checkpoint();
            for (doc, score) in scores.of(plan, self.query) {
                let id = &plan.part.segment.doc(doc).id;
                if !passes(id) {
                    continue;
                }
                total += 1;
                if score < least_score {
                    continue;
                }
                let found = Found {
                    score,
                    id,
                    plan,
                    doc,
                };
                if best.len() < count {
                    best.push(found);
                } else if let Some(mut worst) = best.peek_mut() {
                    least_score = worst.score;
                    if found < *worst {
                        *worst = found;
                    }
                }
            }
        }
        (best.into_sorted_vec(), total)
    }
}

impl Found<'_> {
    fn hit(&self, pieces: &mut Vec<PieceNumber>) -> Hit {
        checkpoint();
        let segment = &self.plan.part.segment;
        segment.read(Field::Title, self.doc, pieces);
        let mut title: String = pieces.iter().map(|piece| segment.piece(*piece)).collect();
        title.truncate(title.find('\n').unwrap_or(title.len()));

        segment.read(Field::Body, self.doc, pieces);
        let first_match = (0..pieces.len()).find(|place| {
            let mut phrases = self.plan.marked.iter();
            phrases.any(|phrase| segment.begins_with(&pieces[*place..], phrase))
        });
        Hit {
            content_type: self.id.content_type.to_string(),
            key: self.id.key.to_string(),
            title,
            snippet: snippet::around(pieces, first_match, |piece| segment.piece(*piece)),
            score: self.score,
        }
    }
}

impl Ord for Found<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_score = other.score.total_cmp(&self.score);
        by_score.then_with(|| self.id.cmp(other.id))
    }
}

impl PartialOrd for Found<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Found<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Found<'_> {}

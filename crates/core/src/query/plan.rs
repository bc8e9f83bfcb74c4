//! Finds the entries that pass a query's filters, as a set of seats. Each filter is answered by an
//! index of its own, and the answers are intersected or joined, so counting them reads no entry.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::Query;
use super::conditions::Conditions;
use super::filter::{Filter, Seek};
use super::index::{Effort, Index, Subject};
use super::values::Trail;
use crate::interrupt::checkpoint;

/// While no more than one entry in this many is left, a filter that must read entries reads only
/// those, and gets no index.
const NARROW: usize = 8;

/// Rows of an index of values.
struct Answer {
    index: Arc<Index>,
    ranges: Vec<Range<usize>>,
    /// The entries that have none of these rows pass.
    is_negated: bool,
}

impl Answer {
    fn new(index: Arc<Index>, seek: &Seek) -> Self {
        let spans = seek.spans.iter();
        Self {
            ranges: spans.map(|span| span.rows_in(&index.rows)).collect(),
            is_negated: seek.is_negated,
            index,
        }
    }

    /// Takes in the other end of a range, which spares collecting the rows beyond both ends. With
    /// several values to an entry, each end may be met by another, so they stay apart.
    fn absorbs(&mut self, other: &Self) -> bool {
        let ([own], [theirs]) = (&mut self.ranges[..], &other.ranges[..]) else {
            return false;
        };
        if self.is_negated
            || other.is_negated
            || !Arc::ptr_eq(&self.index, &other.index)
            || !self.index.rows.has_one_for_each_member()
        {
            return false;
        }
        *own = own.start.max(theirs.start)..own.end.min(theirs.end);
        true
    }

    fn narrow(&self, passing: &mut FixedBitSet) {
        let mut seats = FixedBitSet::new();
        for range in &self.ranges {
            self.index.rows.collect(range.clone(), &mut seats);
        }
        if self.is_negated {
            passing.difference_with(&seats);
        } else {
            passing.intersect_with(&seats);
        }
    }
}

impl Query<'_> {
    pub(super) fn index(&self, subject: Subject, effort: Effort) -> Option<Arc<Index>> {
        let indexes = &self.site.indexes;
        indexes.get(self.site, self.collection, subject, effort)
    }

    /// Those of `all` that pass, unless finding them takes more than `effort`.
    pub(super) fn passing(&self, all: &FixedBitSet, effort: Effort) -> Option<FixedBitSet> {
        self.meeting(&self.conditions, all, effort)
    }

    fn meeting(
        &self,
        conditions: &Conditions,
        all: &FixedBitSet,
        effort: Effort,
    ) -> Option<FixedBitSet> {
        let mut answers: Vec<Answer> = Vec::new();
        let mut unanswered = Vec::new();
        for filter in &conditions.filters {
            let Some(seek) = filter.seek() else {
                unanswered.push(filter);
                continue;
            };
            let subject = Subject::Values(seek.path.clone(), seek.comparison);
            let index = self.index(subject, effort)?;
            if index.is_abandoned {
                unanswered.push(filter);
                continue;
            }
            let answer = Answer::new(index, &seek);
            if !answers.iter_mut().any(|earlier| earlier.absorbs(&answer)) {
                answers.push(answer);
            }
        }

        let mut passing = all.clone();
        for answer in &answers {
            answer.narrow(&mut passing);
        }
        for alternatives in &conditions.choices {
            let mut either = FixedBitSet::new();
            for alternative in alternatives {
                either.union_with(&self.meeting(alternative, &passing, effort)?);
            }
            passing.intersect_with(&either);
        }
        for filter in unanswered {
            passing = self.passing_when_read(filter, passing, effort)?;
        }
        Some(passing)
    }

    fn passing_when_read(
        &self,
        filter: &Filter,
        mut among: FixedBitSet,
        effort: Effort,
    ) -> Option<FixedBitSet> {
        let left = among.count_ones(..);
        if left == 0 {
            return Some(among);
        }
        let is_narrow = left * NARROW <= self.collection.entry_count();
        let for_index = if is_narrow { Effort::Quick } else { effort };
        if let Some(index) = self.index(Subject::Passing(filter.clone()), for_index) {
            among.intersect_with(index.rows.members());
            return Some(among);
        }
        if effort == Effort::Quick {
            return None;
        }
        let mut passing = FixedBitSet::with_capacity(among.len());
        for seat in among.ones() {
            checkpoint();
            let entry = self.collection.seats.entry(seat);
            passing.set(
                seat,
                entry.is_some_and(|entry| filter.passes(self.site, entry, &mut Trail::unlimited())),
            );
        }
        Some(passing)
    }
}

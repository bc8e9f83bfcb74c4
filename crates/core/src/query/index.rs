//! An index of a type's entries. It is built on first use, and then patched for each later snapshot.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::filter::Filter;
use super::key::Comparison;
use super::loans::Loans;
use super::order::Order;
use super::path::Path;
use super::rows::{ROW_BYTES, Row, Rows};
use super::values::Trail;
use crate::entry::Entry;
use crate::interrupt::checkpoint;
use crate::snapshot::{Collection, Seat, Seating, Snapshot};

/// How much is read, and how many rows are copied, for a caller who must not be kept waiting.
const QUICK_ENTRIES: usize = 64;
const QUICK_BYTES: usize = 128 << 10;
const QUICK_ROWS: usize = 60_000;
/// As many take as long to copy.
const LOANS_TO_A_ROW: usize = 10;

/// How much a query may do for an index that is not ready.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// A few milliseconds, whatever the size of the site.
    Quick,
    Any,
}

/// What an index has rows for. Filters and sorts have indexes apart, so any may go with any.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// One row for each entry.
    Order(Order),
    /// One for each different value that an entry has at a path.
    Values(Path, Comparison),
    /// One, with no key, for each entry that passes a filter which no range of values answers.
    Passing(Filter),
}

impl Subject {
    fn keys(&self, site: &Snapshot, entry: &Entry, trail: &mut Trail) -> Vec<Vec<u8>> {
        match self {
            Self::Order(order) => vec![order.key_of(site, entry, trail)],
            Self::Values(path, comparison) => {
                let mut keys = BTreeSet::new();
                path.visit(site, entry, trail, |value| {
                    let key = comparison.key(site, path.kind, value);
                    keys.extend(key.map(|key| comparison.bytes(&key)));
                });
                keys.into_iter().collect()
            }
            Self::Passing(filter) if filter.passes(site, entry, trail) => vec![Vec::new()],
            Self::Passing(_) => Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Index {
    pub rows: Rows,
    /// There were too many values to keep, so it has no rows.
    pub is_abandoned: bool,
    /// Of the entries that it was made from.
    seating: Seating,
    loans: Loans,
}

impl Index {
    pub fn holds(&self, site: &Snapshot, collection: &Collection) -> bool {
        self.seating.is_copy_of(collection.seats.seating()) && self.loans.hold_in(site)
    }

    /// The index for this snapshot, unless that takes more than `effort`. Only the rows that may
    /// differ are made anew, and an index of values may take `most_bytes`.
    pub fn patched(
        &self,
        site: &Snapshot,
        collection: &Collection,
        subject: &Subject,
        effort: Effort,
        most_bytes: usize,
    ) -> Option<Self> {
        if self.is_abandoned {
            return Self::default().patched(site, collection, subject, effort, most_bytes);
        }
        let stale = self.stale_seats(site, collection, effort)?;
        let mut next = Self {
            rows: Rows::default(),
            is_abandoned: false,
            seating: collection.seats.seating().clone(),
            loans: self.loans.without(&stale, site),
        };
        let mut trail = match effort {
            Effort::Quick => Trail::within(QUICK_BYTES),
            Effort::Any => Trail::unlimited(),
        };
        let is_too_large = |bytes| bytes > most_bytes && matches!(subject, Subject::Values(..));
        let mut fresh = Vec::new();
        let mut bytes = 0;
        for seat in stale.ones() {
            checkpoint();
            let entry = collection.seats.entry(seat);
            let Some(entry) = entry.filter(|entry| site.shows(entry)) else {
                continue;
            };
            for key in subject.keys(site, entry, &mut trail) {
                bytes += key.len() + ROW_BYTES;
                fresh.push((key, seat as Seat));
            }
            if trail.has_run_out() {
                return None;
            }
            next.loans.add(site, &mut trail.lenders, seat as Seat);
            if is_too_large(bytes) {
                return Some(next.abandoned());
            }
        }
        let mut fresh: Vec<Row> = fresh.iter().map(|(key, seat)| (&**key, *seat)).collect();
        fresh.sort_unstable();
        next.rows = self.rows.patched(&stale, &fresh);
        if is_too_large(next.rows.bytes_beside(&Rows::default())) {
            return Some(next.abandoned());
        }
        Some(next)
    }

    /// Those whose rows may be others in this snapshot, unless they are too many for `effort`.
    fn stale_seats(
        &self,
        site: &Snapshot,
        collection: &Collection,
        effort: Effort,
    ) -> Option<FixedBitSet> {
        let too_many = match effort {
            Effort::Quick => QUICK_ENTRIES + 1,
            Effort::Any => usize::MAX,
        };
        let changed = self.seating.differing(collection.seats.seating());
        let mut stale = FixedBitSet::with_capacity(collection.seats.count());
        stale.extend(changed.take(too_many));
        self.loans.find_stale(site, &mut stale);
        let count = stale.count_ones(..);
        let copied = self.rows.copied_by_patch(count) + self.loans.count() / LOANS_TO_A_ROW;
        let is_quick = count < too_many && copied <= QUICK_ROWS;
        (is_quick || effort == Effort::Any).then_some(stale)
    }

    fn abandoned(self) -> Self {
        Self {
            rows: Rows::default(),
            is_abandoned: true,
            ..self
        }
    }

    /// The memory that it does not share with `other`.
    pub fn bytes_beside(&self, other: &Self) -> usize {
        size_of::<Self>() + self.rows.bytes_beside(&other.rows) + self.loans.bytes()
    }

    /// What it may come to hold alone, once every entry has been replaced.
    pub fn seating_bytes(&self) -> usize {
        self.seating.bytes()
    }
}

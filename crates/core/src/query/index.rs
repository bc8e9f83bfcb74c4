//! An index of a type's entries. It is built on first use, and then patched for each later snapshot.

use fixedbitset::FixedBitSet;

use super::filter::Filter;
use super::key::Comparison;
use super::loans::Loans;
use super::order::Order;
use super::path::{Path, Trail};
use super::rows::{ROW_BYTES, Row, Rows};
use crate::entry::Entry;
use crate::interrupt::checkpoint;
use crate::snapshot::{Collection, Seat, Seating, Snapshot};

/// How much is read anew for a caller who must not be kept waiting.
const QUICK_ENTRIES: usize = 64;
const QUICK_BYTES: usize = 128 << 10;

/// How much a query may do for an index that is not ready.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Nothing that takes time in proportion to the number of entries.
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
                let mut found = path.find(site, entry);
                trail.add(&mut found);
                let mut keys = Vec::with_capacity(found.values.len());
                for value in &found.values {
                    if let Some(key) = comparison.key(site, path.kind, value) {
                        keys.push(comparison.bytes(&key));
                    }
                }
                keys.sort_unstable();
                keys.dedup();
                keys
            }
            Self::Passing(filter) => {
                let mut found = filter.path.find(site, entry);
                trail.add(&mut found);
                let passes = filter.holds_for(site, &found.values);
                vec![Vec::new(); usize::from(passes)]
            }
        }
    }
}

#[derive(Default)]
pub struct Index {
    pub rows: Rows,
    /// There were too many values to keep, so it has no rows, for this snapshot or any other.
    pub is_abandoned: bool,
    /// Of the entries that it was made from.
    seating: Seating,
    loans: Loans,
}

impl Index {
    pub fn holds(&self, site: &Snapshot, collection: &Collection) -> bool {
        self.is_abandoned
            || (self.seating.is_copy_of(collection.seats.seating()) && self.loans.hold_in(site))
    }

    /// The index for this snapshot, unless that takes more than `effort`. Only the rows that may
    /// differ are made anew, and an index of values may take `most_bytes` for them.
    pub fn patched(
        &self,
        site: &Snapshot,
        collection: &Collection,
        subject: &Subject,
        effort: Effort,
        most_bytes: usize,
    ) -> Option<Self> {
        let stale = self.stale_seats(site, collection, effort)?;
        let mut loans = self.loans.without(&stale, site);
        let mut fresh = Vec::new();
        let mut bytes = 0;
        let mut trail = Trail::default();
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
            if effort == Effort::Quick && trail.bytes > QUICK_BYTES {
                return None;
            }
            if bytes > most_bytes && matches!(subject, Subject::Values(..)) {
                return Some(Self::abandoned());
            }
            trail.lenders.sort_unstable();
            trail.lenders.dedup();
            for lender in trail.lenders.drain(..) {
                loans.add(site, &lender, seat as Seat);
            }
        }
        let mut fresh: Vec<Row> = fresh.iter().map(|(key, seat)| (&**key, *seat)).collect();
        fresh.sort_unstable();
        Some(Self {
            rows: self.rows.patched(&stale, &fresh),
            is_abandoned: false,
            seating: collection.seats.seating().clone(),
            loans,
        })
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
        (stale.count_ones(..) < too_many).then_some(stale)
    }

    fn abandoned() -> Self {
        Self {
            is_abandoned: true,
            ..Self::default()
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

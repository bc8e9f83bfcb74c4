//! Each entry of a type has a small number, its seat, which it keeps from one snapshot to the next.
//! So a set of entries is a set of bits, and what is remembered of entries keeps none alive.

use std::sync::Arc;

use imbl::{OrdMap, Vector};

use super::paged::Paged;
use crate::entry::Entry;

pub(crate) type Seat = u32;

/// The serial of the entry in each seat, and 0 for an empty one.
pub(crate) type Seating = Paged<u64>;

#[derive(Clone, Default)]
pub(crate) struct Seats {
    entries: Paged<Option<Arc<Entry>>>,
    seating: Seating,
    by_key: OrdMap<Arc<str>, Seat>,
    /// The last to be left is taken first, so an entry's next version gets its seat.
    empty: Vector<Seat>,
}

impl Seats {
    pub(super) fn insert(&mut self, entry: Arc<Entry>) {
        let next = self.count() as Seat;
        let seat = self.empty.pop_back().unwrap_or(next);
        self.by_key.insert(entry.id.key.clone(), seat);
        self.seating.set(seat as usize, entry.serial);
        self.entries.set(seat as usize, Some(entry));
    }

    pub(super) fn remove(&mut self, key: &str) {
        if let Some(seat) = self.by_key.remove(key) {
            self.seating.set(seat as usize, 0);
            self.entries.set(seat as usize, None);
            self.empty.push_back(seat);
        }
    }

    /// Empty ones too.
    pub fn count(&self) -> usize {
        self.by_key.len() + self.empty.len()
    }

    pub fn of(&self, key: &str) -> Option<Seat> {
        self.by_key.get(key).copied()
    }

    pub fn entry(&self, seat: usize) -> Option<&Arc<Entry>> {
        self.entries.get(seat)?.as_ref()
    }

    pub fn seating(&self) -> &Seating {
        &self.seating
    }
}

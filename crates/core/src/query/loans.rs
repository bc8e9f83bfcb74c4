//! Which rows of an index hold other entries' values, and so can move though their own entry stays.

use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::item::EntryId;
use crate::snapshot::{Seat, Seating, Snapshot};

/// By the slug of the type that lends.
#[derive(Default)]
pub struct Loans(BTreeMap<Arc<str>, Lender>);

struct Lender {
    /// As it was when the rows were made.
    seating: Seating,
    loans: Vec<Loan>,
}

#[derive(Clone, Copy)]
struct Loan {
    /// `None` for an entry that was looked for and is not there, which any change may bring.
    from: Option<Seat>,
    to: Seat,
}

fn seating(site: &Snapshot, slug: &str) -> Seating {
    let collection = site.collection(slug);
    collection.map_or_else(Seating::default, |lender| lender.seats.seating().clone())
}

impl Loans {
    /// Takes the `lenders`, among whom one may be several times.
    pub fn add(&mut self, site: &Snapshot, lenders: &mut Vec<EntryId>, to: Seat) {
        lenders.sort_unstable();
        lenders.dedup();
        for id in lenders.drain(..) {
            let from = site.seat_of(&id);
            let lender = self
                .0
                .entry(id.content_type)
                .or_insert_with_key(|slug| Lender {
                    seating: seating(site, slug),
                    loans: Vec::new(),
                });
            lender.loans.push(Loan { from, to });
        }
    }

    pub fn hold_in(&self, site: &Snapshot) -> bool {
        let mut lenders = self.0.iter();
        lenders.all(|(slug, lender)| lender.seating.is_copy_of(&seating(site, slug)))
    }

    /// Adds to `stale` the seats that have borrowed from an entry which is another in `site`.
    pub fn find_stale(&self, site: &Snapshot, stale: &mut FixedBitSet) {
        for (slug, lender) in &self.0 {
            let changed: FixedBitSet = lender.seating.differing(&seating(site, slug)).collect();
            if changed.is_clear() {
                continue;
            }
            for loan in &lender.loans {
                if loan.from.is_none_or(|from| changed.contains(from as usize)) {
                    stale.grow_and_insert(loan.to as usize);
                }
            }
        }
    }

    /// Those of the other seats, which hold in `site` too.
    pub fn without(&self, stale: &FixedBitSet, site: &Snapshot) -> Self {
        let mut kept = BTreeMap::new();
        for (slug, lender) in &self.0 {
            let mut loans = lender.loans.clone();
            loans.retain(|loan| !stale.contains(loan.to as usize));
            if !loans.is_empty() {
                let seating = seating(site, slug);
                kept.insert(slug.clone(), Lender { seating, loans });
            }
        }
        Self(kept)
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|lender| lender.loans.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        let bytes = |lender: &Lender| lender.loans.capacity() * size_of::<Loan>();
        self.0.values().map(bytes).sum()
    }
}

//! Reads a page of the passing seats off an order. It steps over whole blocks by counting, and
//! stops once the page is full.

use fixedbitset::FixedBitSet;

use super::rows::{Block, Rows};
use crate::snapshot::Seat;

/// Where fewer than one row in this many passes, it is quicker to look each one up.
const SPARSE: usize = 64;

pub enum Passing {
    All,
    Many(FixedBitSet),
    Few(Vec<Seat>),
}

impl Passing {
    /// With how many they are.
    pub fn among(order: &Rows, seats: FixedBitSet) -> (Self, usize) {
        let count = seats.count_ones(..);
        if count * SPARSE > order.len() {
            return (Self::Many(seats), count);
        }
        let few = seats.ones().map(|seat| seat as Seat);
        (Self::Few(few.collect()), count)
    }

    /// Up to `limit` of them in order, from the row `start` on, after the first `skip`.
    pub fn page(&self, order: &Rows, mut start: usize, mut skip: usize, limit: usize) -> Vec<Seat> {
        let mut page = Vec::new();
        for block in order.blocks() {
            if page.len() == limit {
                break;
            }
            if start >= block.len() {
                start -= block.len();
                continue;
            }
            if start == 0 {
                let count = self.count_in(block);
                if count <= skip {
                    skip -= count;
                    continue;
                }
            }
            self.visit(block, start, |seat| {
                if skip > 0 {
                    skip -= 1;
                } else {
                    page.push(seat);
                }
                page.len() < limit
            });
            start = 0;
        }
        page
    }

    fn count_in(&self, block: &Block) -> usize {
        match self {
            Self::All => block.len(),
            Self::Many(seats) => seats.intersection_count(&block.members),
            Self::Few(seats) => within(seats, block).count(),
        }
    }

    /// Goes on while `take` says so.
    fn visit(&self, block: &Block, start: usize, mut take: impl FnMut(Seat) -> bool) {
        let mut rest = block.seats[start..].iter().copied();
        match self {
            Self::All => rest.all(take),
            Self::Many(seats) => rest.all(|seat| !seats.contains(seat as usize) || take(seat)),
            Self::Few(seats) => {
                let rows = within(seats, block).filter_map(|seat| block.find(seat));
                let mut rows: Vec<usize> = rows.filter(|row| *row >= start).collect();
                rows.sort_unstable();
                rows.into_iter().all(|row| take(block.seats[row]))
            }
        };
    }
}

fn within<'a>(seats: &'a [Seat], block: &'a Block) -> impl Iterator<Item = Seat> + 'a {
    let seats = seats.iter().copied();
    seats.filter(|seat| block.members.contains(*seat as usize))
}

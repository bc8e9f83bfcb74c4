//! Rows in the order of their keys, each for the entry in one seat. They lie in a few blocks, which
//! later states share, and each block has its seats as a set of bits.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use crate::snapshot::Seat;

/// More would make a wide range slower to collect, and fewer a block slower to rewrite.
const BLOCKS: usize = 16;
const SMALLEST_BLOCK: usize = 8;
/// What a row takes besides its key.
pub const ROW_BYTES: usize = size_of::<usize>() + 2 * size_of::<Seat>();

pub type Row<'a> = (&'a [u8], Seat);

#[derive(Default)]
pub struct Rows {
    /// None is empty.
    blocks: Vec<Arc<Block>>,
    len: usize,
    members: FixedBitSet,
    member_count: usize,
}

pub struct Block {
    keys: Vec<u8>,
    key_ends: Vec<usize>,
    pub seats: Vec<Seat>,
    pub members: FixedBitSet,
    /// The rows' numbers, in the order of their seats.
    by_seat: OnceLock<Vec<u32>>,
}

impl Block {
    fn new(rows: &[Row]) -> Self {
        let mut keys = Vec::with_capacity(rows.iter().map(|(key, _)| key.len()).sum());
        let mut key_ends = Vec::with_capacity(rows.len());
        let seats: Vec<Seat> = rows.iter().map(|(_, seat)| *seat).collect();
        let last_seat = seats.iter().max().copied().unwrap_or(0);
        let mut members = FixedBitSet::with_capacity(last_seat as usize + 1);
        for (key, seat) in rows {
            keys.extend_from_slice(key);
            key_ends.push(keys.len());
            members.insert(*seat as usize);
        }
        Self {
            keys,
            key_ends,
            seats,
            members,
            by_seat: OnceLock::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.seats.len()
    }

    fn row(&self, number: usize) -> Row<'_> {
        let start = number.checked_sub(1).map_or(0, |last| self.key_ends[last]);
        (&self.keys[start..self.key_ends[number]], self.seats[number])
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|number| self.row(number))
    }

    fn last(&self) -> Row<'_> {
        self.row(self.len() - 1)
    }

    /// The number of a row for this seat.
    pub fn find(&self, seat: Seat) -> Option<usize> {
        let seat_of = |number: &u32| self.seats[*number as usize];
        let by_seat = self.by_seat.get_or_init(|| {
            let mut numbers: Vec<u32> = (0..self.len() as u32).collect();
            numbers.sort_unstable_by_key(seat_of);
            numbers
        });
        let place = by_seat.binary_search_by_key(&seat, seat_of).ok()?;
        Some(by_seat[place] as usize)
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.keys.len() + self.len() * ROW_BYTES + self.members.len() / 8
    }
}

impl Rows {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn blocks(&self) -> &[Arc<Block>] {
        &self.blocks
    }

    /// The seats that have a row.
    pub fn members(&self) -> &FixedBitSet {
        &self.members
    }

    pub fn has_one_for_each_member(&self) -> bool {
        self.len == self.member_count
    }

    /// The memory that it does not share with `other`.
    pub fn bytes_beside(&self, other: &Self) -> usize {
        let is_shared = |block| other.blocks.iter().any(|own| Arc::ptr_eq(own, block));
        let own = self.blocks.iter().filter(|block| !is_shared(block));
        own.map(|block| block.bytes()).sum::<usize>() + self.members.len() / 8
    }

    /// How many rows come first with keys that pass, as with a slice's `partition_point`.
    pub fn count_while(&self, passes: impl Fn(&[u8]) -> bool) -> usize {
        let whole = self.blocks.partition_point(|block| passes(block.last().0));
        let before: usize = self.blocks[..whole].iter().map(|block| block.len()).sum();
        let Some(block) = self.blocks.get(whole) else {
            return before;
        };
        let mut unknown = 0..block.len();
        while !unknown.is_empty() {
            let middle = unknown.start.midpoint(unknown.end);
            if passes(block.row(middle).0) {
                unknown.start = middle + 1;
            } else {
                unknown.end = middle;
            }
        }
        before + unknown.start
    }

    /// Adds the seats of these rows to `seats`.
    pub fn collect(&self, rows: Range<usize>, seats: &mut FixedBitSet) {
        seats.grow(self.members.len());
        let mut first = 0;
        for block in &self.blocks {
            let start = rows.start.saturating_sub(first);
            let end = rows.end.saturating_sub(first).min(block.len());
            first += block.len();
            if start == 0 && end == block.len() {
                seats.union_with(&block.members);
            } else if start < end {
                for seat in &block.seats[start..end] {
                    seats.insert(*seat as usize);
                }
            }
        }
    }

    /// About how many rows a patch of so many seats copies. Each leaves a block and enters another.
    pub fn copied_by_patch(&self, seats: usize) -> usize {
        self.len / BLOCKS * seats.saturating_mul(2).min(BLOCKS)
    }

    /// These rows, less those of the `stale` seats, with the `fresh` ones, which are in order.
    pub fn patched(&self, stale: &FixedBitSet, mut fresh: &[Row]) -> Self {
        let staying = self.len.saturating_sub(stale.count_ones(..));
        let block_size = ((staying + fresh.len()) / BLOCKS).max(SMALLEST_BLOCK);
        let mut next = Self::default();
        let mut loose = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let is_last = index + 1 == self.blocks.len();
            let own = fresh.partition_point(|row| is_last || *row <= block.last());
            let arriving;
            (arriving, fresh) = fresh.split_at(own);
            if loose.is_empty() && arriving.is_empty() && block.members.is_disjoint(stale) {
                next.push(block.clone());
                continue;
            }
            let stays = |(_, seat): &Row| !stale.contains(*seat as usize);
            loose.extend(block.rows().filter(stays));
            loose.extend_from_slice(arriving);
            // A block that has shrunk takes in the next one.
            if loose.len() >= block_size / 2 {
                next.pack(&mut loose, block_size);
            }
        }
        loose.extend_from_slice(fresh);
        next.pack(&mut loose, block_size);
        next.member_count = next.members.count_ones(..);
        next
    }

    fn pack(&mut self, loose: &mut Vec<Row>, block_size: usize) {
        if loose.is_empty() {
            return;
        }
        // This sort merges runs that are in order already.
        loose.sort();
        let blocks = (loose.len() / block_size).max(1);
        for rows in loose.chunks(loose.len().div_ceil(blocks)) {
            self.push(Arc::new(Block::new(rows)));
        }
        loose.clear();
    }

    fn push(&mut self, block: Arc<Block>) {
        self.len += block.len();
        self.members.union_with(&block.members);
        self.blocks.push(block);
    }
}

//! The keys that a filter asks an index of values for.

use std::ops::Range;

use super::rows::Rows;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Below,
    UpTo,
    From,
    Above,
}

impl Side {
    pub fn has<T: Ord + ?Sized>(self, value: &T, bound: &T) -> bool {
        match self {
            Self::Below => value < bound,
            Self::UpTo => value <= bound,
            Self::From => value >= bound,
            Self::Above => value > bound,
        }
    }
}

pub enum Span {
    /// With both ends.
    Between(Vec<u8>, Vec<u8>),
    Beside(Side, Vec<u8>),
    Prefixed(Vec<u8>),
}

impl Span {
    pub fn rows_in(&self, rows: &Rows) -> Range<usize> {
        let below = |bound: &[u8]| rows.count_while(|key| key < bound);
        let up_to = |bound: &[u8]| rows.count_while(|key| key <= bound);
        match self {
            Self::Between(first, last) => below(first)..up_to(last),
            Self::Beside(Side::Below, bound) => 0..below(bound),
            Self::Beside(Side::UpTo, bound) => 0..up_to(bound),
            Self::Beside(Side::From, bound) => below(bound)..rows.len(),
            Self::Beside(Side::Above, bound) => up_to(bound)..rows.len(),
            Self::Prefixed(prefix) => {
                let end = rows.count_while(|key| key < &**prefix || key.starts_with(prefix));
                below(prefix)..end
            }
        }
    }
}

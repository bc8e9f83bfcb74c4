//! XLIFF 2, in which translations go to an agency and come back.
//!
//! Only the words of a returned file are believed. A unit's id says which source it was made from,
//! and that source gives the structure, the other members and what each placeholder stands for.

mod export;
mod id;
mod markup;
mod pieces;
mod read;
mod returned;
#[cfg(test)]
mod tests;
mod texts;
mod xml;

pub use self::export::{Export, Exported, Wanted};
pub use self::returned::{Returned, ReturnedEntry, ReturnedField, Work};
pub use self::texts::Sides;

/// How many elements of a returned file may lie inside one another.
pub const NESTING: usize = 64;

//! The forms in which things are stored, apart from the types that the program works with.
//!
//! Either can then change without the other. A change here needs a migration, so that an older
//! release refuses the database, and whatever a release wrote must still be read.

mod actors;
mod area;
mod asking;
mod change_set;
mod connections;
mod note;
mod provenance;
mod report;
mod standing;
#[cfg(test)]
mod tests;

pub(crate) use self::actors::StoredPolicy;
pub(crate) use self::area::encode_area;
pub(crate) use self::note::StoredNote;
pub(crate) use self::provenance::{decode_provenance, encode_provenance};
pub(crate) use self::report::KeptReport;

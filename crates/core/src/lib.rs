//! Items, field types, snapshots, diffs and checks. Everything here is a pure function: no I/O, SQL
//! or HTTP.

pub mod address;
pub mod advice;
pub mod changes;
pub mod check_types;
mod code;
pub mod component;
pub mod cursor;
pub mod editing;
pub mod entry;
pub mod expression;
pub mod fault;
pub mod field_types;
pub mod finding;
#[cfg(test)]
mod fixtures;
pub mod form;
pub mod hidden;
mod html;
pub mod import;
pub mod interrupt;
pub mod invisible;
pub mod item;
pub mod limits;
pub mod links;
pub mod locale;
pub mod media;
pub mod merge;
mod names;
mod privacy;
pub mod proposal;
pub mod query;
pub mod renames;
pub mod rules;
pub mod schema;
pub mod scope;
pub mod settings;
pub mod snapshot;
pub mod state;
pub mod undo;
pub mod xliff;

use std::sync::atomic::{AtomicU64, Ordering};

pub use code::Code;
pub use fault::Fault;

/// A number that no other value of this process has, so that an immutable value can be recognised
/// at a glance.
fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

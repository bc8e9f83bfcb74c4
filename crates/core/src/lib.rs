//! Items, field types, snapshots, diffs and checks. Everything here is a pure function: no I/O, SQL or HTTP.

pub mod check_types;
pub mod cursor;
pub mod entry;
pub mod expression;
pub mod fault;
pub mod field_types;
pub mod finding;
pub mod form;
pub mod import;
pub mod item;
pub mod limits;
pub mod links;
pub mod proposal;
pub mod rules;
pub mod schema;
pub mod scope;
pub mod snapshot;
pub mod state;
pub mod undo;

pub use fault::Fault;

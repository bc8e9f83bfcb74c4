//! Items, field types, snapshots, diffs and checks. Everything here is a pure function: no I/O, SQL or HTTP.

pub mod cursor;
pub mod entry;
pub mod fault;
pub mod field_types;
pub mod finding;
pub mod form;
pub mod item;
pub mod limits;
pub mod proposal;
pub mod render;
pub mod schema;
pub mod snapshot;
pub mod state;

pub use fault::Fault;

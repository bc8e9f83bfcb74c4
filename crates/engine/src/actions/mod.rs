mod agents;
mod check;
mod decide;
mod delete_entry;
mod draft;
mod people;
mod publish;
mod steps;
mod write_entry;
mod write_type;

pub use self::agents::IssuedKey;
pub use self::check::Report;
pub use self::draft::Target;
pub use self::write_entry::{EntryWrite, Expected, WrittenEntry};
pub use self::write_type::{TypeRevision, WrittenType};

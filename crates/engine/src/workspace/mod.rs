//! What the desk remembers for a person: their draft, what they have typed, and the forms that they
//! have sent. None of it is content, so none of it is versioned or audited.

mod autosaves;
mod current_draft;
mod sent_forms;

pub use self::autosaves::{Autosave, UnsavedForm};
pub use self::sent_forms::Sending;

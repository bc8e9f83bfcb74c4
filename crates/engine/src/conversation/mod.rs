//! What is said about a set, and how it changes from one round of review to the next. None of it
//! is content, or in the digest.

mod comments;
mod looks;
mod old_requests;
mod parts;
mod rounds;
mod threads;

pub use self::comments::NewComment;
pub(crate) use self::comments::Subjects;
pub use self::looks::{Look, Marks};
pub use self::rounds::{Amended, Earlier, Interim};
pub(crate) use self::threads::threads_of;
pub use self::threads::{Comment, Thread};

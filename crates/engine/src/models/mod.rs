//! The optional language model. Nothing depends on its answering: what it does not rule on goes to
//! a person.

mod api;
mod call;
mod chat;
mod compile;
mod dialogue;
mod log;
pub(crate) mod outcome;
mod provider;
mod reply;
mod rulings;

pub use self::api::ModelApi;
pub(crate) use self::chat::ChatFailure;
pub use self::dialogue::{Dialogue, Spoken, WantedCall};
pub use self::log::ModelCall;
pub(crate) use self::provider::Failure;
pub use self::provider::Model;

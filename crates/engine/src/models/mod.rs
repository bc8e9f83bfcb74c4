//! The optional language model. Nothing depends on its answering: what it does not rule on goes to
//! a person.

mod api;
mod call;
mod compile;
mod log;
mod provider;
mod reply;
mod rulings;

pub use self::api::ModelApi;
pub use self::log::ModelCall;
pub use self::provider::Model;

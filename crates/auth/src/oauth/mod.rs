//! The authorization server's side of OAuth 2.1, as MCP uses it.

mod authorization;
mod client;
mod issuer;
mod parameters;
mod pkce;
mod redirect;
mod refusal;
mod scopes;
#[cfg(test)]
mod tests;
mod token_request;

pub use self::authorization::{AuthorizationRequest, Callback};
pub use self::client::{Authentication, Client, document_url};
pub use self::issuer::{Issuer, paths};
pub use self::parameters::Parameters;
pub use self::pkce::Challenge;
pub use self::redirect::{Destination, Redirect};
pub use self::refusal::{Reason, Refusal};
pub use self::scopes::Scopes;
pub use self::token_request::{Credentials, Grant};

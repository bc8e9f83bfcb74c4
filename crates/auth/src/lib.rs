//! The rules of OAuth, OpenID Connect and one-time codes. It does no I/O, and knows no content.

mod loopback;
pub mod oauth;
pub mod oidc;
pub mod recovery;
pub mod totp;

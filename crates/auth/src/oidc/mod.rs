//! Signing in at an OpenID Connect provider, by the authorization code flow with PKCE.

mod discovery;
mod id_token;
mod profile;
mod requests;
#[cfg(test)]
mod tests;

use url::Url;

pub use self::discovery::Metadata;
pub use self::profile::Profile;
pub use self::requests::{Attempt, TokenRequest, Tokens};
use crate::loopback::is_http_on_loopback;

/// This site, as it is registered at its provider.
#[derive(Clone)]
pub struct Client {
    /// Exactly as the provider writes it.
    issuer: String,
    discovery_url: Url,
    id: String,
    /// A public client has none.
    secret: Option<String>,
    redirect_uri: String,
}

/// What is wrong with a provider's address, or with what it sent. No text of the provider's is in
/// it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error(
        "the issuer is not an https:// address without a query, such as https://id.example.com"
    )]
    IssuerInvalid,
    #[error("the discovery document is malformed, or lacks an endpoint")]
    MetadataMalformed,
    #[error("the discovery document names another issuer; a slash at the end counts")]
    MetadataOfAnotherIssuer,
    #[error("the discovery document names an endpoint without TLS")]
    EndpointInsecure,
    #[error("the browser came back from another issuer")]
    ReturnFromAnotherIssuer,
    #[error("the token endpoint gave no ID token")]
    TokenMissing,
    #[error("the ID token is malformed, encrypted or unsigned")]
    TokenMalformed,
    #[error("the ID token is not signed with a key pair")]
    AlgorithmRefused,
    #[error("none of the provider's keys signed the ID token")]
    SignatureWrong,
    #[error("the ID token is from another issuer")]
    IssuerWrong,
    #[error("the ID token is for another client")]
    AudienceWrong,
    #[error("the ID token has expired, or a clock is wrong")]
    Expired,
    #[error("the ID token is not valid yet, or a clock is wrong")]
    Early,
    #[error("the ID token is from another sign-in")]
    NonceWrong,
    #[error("the userinfo is malformed, or about someone else")]
    UserinfoWrong,
}

impl Client {
    pub fn new(
        issuer: &str,
        id: &str,
        secret: Option<&str>,
        redirect_uri: &str,
    ) -> Result<Self, Flaw> {
        let base = issuer.trim_end_matches('/');
        let discovery_url = Url::parse(&format!("{base}/.well-known/openid-configuration"));
        let discovery_url = discovery_url.map_err(|_| Flaw::IssuerInvalid)?;
        let is_plain = issuer.contains("://")
            && !base.ends_with(':')
            && discovery_url.query().is_none()
            && discovery_url.fragment().is_none()
            && discovery_url.username().is_empty()
            && discovery_url.password().is_none();
        if !is_plain || !(discovery_url.scheme() == "https" || is_http_on_loopback(&discovery_url))
        {
            return Err(Flaw::IssuerInvalid);
        }
        Ok(Self {
            issuer: issuer.to_owned(),
            discovery_url,
            id: id.to_owned(),
            secret: secret.map(str::to_owned),
            redirect_uri: redirect_uri.to_owned(),
        })
    }

    pub fn issuer(&self) -> &str {
        &self.issuer
    }

    pub fn discovery_url(&self) -> &Url {
        &self.discovery_url
    }
}

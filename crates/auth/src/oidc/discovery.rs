//! What a provider says of itself (OpenID Connect Discovery).

use serde::Deserialize;
use url::Url;

use super::{Client, Flaw};
use crate::loopback::is_http_on_loopback;

#[derive(Debug)]
pub struct Metadata {
    pub(super) authorization_endpoint: Url,
    pub token_endpoint: Url,
    pub jwks_uri: Url,
    pub userinfo_endpoint: Option<Url>,
    /// It takes the client's secret only in the request's body.
    pub(super) wants_secret_in_body: bool,
    /// It names itself when it sends a browser back (RFC 9207).
    pub(super) names_itself: bool,
}

#[derive(Deserialize)]
struct Document {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    authorization_response_iss_parameter_supported: Option<bool>,
}

impl Client {
    pub fn read_metadata(&self, json: &[u8]) -> Result<Metadata, Flaw> {
        let document: Document =
            serde_json::from_slice(json).map_err(|_| Flaw::MetadataMalformed)?;
        if document.issuer != self.issuer {
            return Err(Flaw::MetadataOfAnotherIssuer);
        }
        let methods = document.token_endpoint_auth_methods_supported;
        let takes = |method: &str| methods.iter().flatten().any(|listed| listed == method);
        let userinfo = document.userinfo_endpoint.as_deref();
        Ok(Metadata {
            authorization_endpoint: self.endpoint(&document.authorization_endpoint)?,
            token_endpoint: self.endpoint(&document.token_endpoint)?,
            jwks_uri: self.endpoint(&document.jwks_uri)?,
            userinfo_endpoint: userinfo.map(|url| self.endpoint(url)).transpose()?,
            wants_secret_in_body: takes("client_secret_post") && !takes("client_secret_basic"),
            names_itself: document.authorization_response_iss_parameter_supported == Some(true),
        })
    }

    fn endpoint(&self, text: &str) -> Result<Url, Flaw> {
        let url = Url::parse(text).map_err(|_| Flaw::MetadataMalformed)?;
        if url.scheme() == "https"
            || (is_http_on_loopback(&url) && is_http_on_loopback(&self.discovery_url))
        {
            return Ok(url);
        }
        Err(Flaw::EndpointInsecure)
    }
}

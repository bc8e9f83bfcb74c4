//! Sending a browser to the provider, and redeeming the code with which it comes back.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::Url;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::{Client, Flaw, Metadata};

/// One trip to the provider. Its nonce and verifier follow from a secret in the browser's cookie,
/// so no other browser can finish it and no server has to store them.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub browser: &'a str,
    pub state: &'a str,
}

pub struct TokenRequest {
    /// The value of that header.
    pub authorization: Option<String>,
    pub form: String,
}

#[derive(Deserialize)]
pub struct Tokens {
    pub id_token: String,
    pub access_token: Option<String>,
}

impl Attempt<'_> {
    /// What a server knows it by.
    pub fn id(self) -> String {
        self.derive("id")
    }

    pub(super) fn nonce(self) -> String {
        self.derive("nonce")
    }

    fn verifier(self) -> String {
        self.derive("verifier")
    }

    fn derive(self, purpose: &str) -> String {
        let Self { browser, state } = self;
        digest(&format!("{} {} {purpose}", digest(browser), digest(state)))
    }
}

impl Client {
    /// With `afresh`, the provider asks who they are though it has a session with this browser.
    pub fn authorization_url(
        &self,
        metadata: &Metadata,
        attempt: Attempt<'_>,
        afresh: bool,
    ) -> Url {
        let mut url = metadata.authorization_endpoint.clone();
        url.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", &self.id)
            .append_pair("redirect_uri", &self.redirect_uri)
            .append_pair("scope", "openid email profile")
            .append_pair("state", attempt.state)
            .append_pair("nonce", &attempt.nonce())
            .append_pair("code_challenge", &digest(&attempt.verifier()))
            .append_pair("code_challenge_method", "S256");
        if afresh {
            url.query_pairs_mut().append_pair("prompt", "login");
        }
        url
    }

    /// `named` is the `iss` with which the browser came back.
    pub fn check_return(&self, metadata: &Metadata, named: Option<&str>) -> Result<(), Flaw> {
        match named {
            Some(issuer) if issuer == self.issuer => Ok(()),
            None if !metadata.names_itself => Ok(()),
            _ => Err(Flaw::ReturnFromAnotherIssuer),
        }
    }

    pub fn token_request(
        &self,
        metadata: &Metadata,
        attempt: Attempt<'_>,
        code: &str,
    ) -> TokenRequest {
        let mut form = Serializer::new(String::new());
        form.append_pair("grant_type", "authorization_code")
            .append_pair("code", code)
            .append_pair("redirect_uri", &self.redirect_uri)
            .append_pair("code_verifier", &attempt.verifier());
        let mut authorization = None;
        match &self.secret {
            Some(secret) if !metadata.wants_secret_in_body => {
                authorization = Some(basic_credentials(&self.id, secret));
            }
            Some(secret) => {
                form.append_pair("client_id", &self.id);
                form.append_pair("client_secret", secret);
            }
            None => {
                form.append_pair("client_id", &self.id);
            }
        }
        TokenRequest {
            authorization,
            form: form.finish(),
        }
    }
}

impl Tokens {
    pub fn read(json: &[u8]) -> Result<Self, Flaw> {
        serde_json::from_slice(json).map_err(|_| Flaw::TokenMissing)
    }
}

/// RFC 6749 has each part form-encoded first.
fn basic_credentials(id: &str, secret: &str) -> String {
    let id: String = byte_serialize(id.as_bytes()).collect();
    let secret: String = byte_serialize(secret.as_bytes()).collect();
    format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")))
}

fn digest(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}

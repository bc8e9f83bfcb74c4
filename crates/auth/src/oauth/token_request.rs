//! What a client sends to get tokens, or to give them up.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;

use super::{Issuer, Parameters, Reason, Refusal};

pub enum Grant<'a> {
    Code {
        code: &'a str,
        verifier: &'a str,
        /// OAuth 2.1 no longer asks for it.
        redirect_uri: Option<&'a str>,
    },
    Refresh {
        token: &'a str,
    },
}

impl<'a> Grant<'a> {
    pub fn of(form: &'a Parameters, issuer: Issuer) -> Result<Self, Refusal> {
        let advice = "Send a form, with authorization_code or refresh_token as its grant_type.";
        let grant = match form.required("grant_type", advice)? {
            "authorization_code" => Self::Code {
                code: form.required("code", "Send the code.")?,
                verifier: form.required("code_verifier", "Send the code_verifier.")?,
                redirect_uri: form.optional("redirect_uri")?,
            },
            "refresh_token" => Self::Refresh {
                token: form.required("refresh_token", "Send the refresh_token.")?,
            },
            _ => return Err(Reason::UnsupportedGrantType.because(advice)),
        };
        issuer.check_resources(form)?;
        Ok(grant)
    }
}

/// Who a client says that it is.
#[derive(Debug, PartialEq, Eq)]
pub struct Credentials {
    pub client_id: String,
    pub secret: Option<String>,
}

impl Credentials {
    /// `basic` is the name and password of the request's `Authorization`, if it has them.
    pub fn of(form: &Parameters, basic: Option<(&str, &str)>) -> Result<Self, Refusal> {
        let basic_id = basic.map(|(name, _)| form_decoded(name));
        let named = form.optional("client_id")?.map(str::to_owned);
        if basic_id.is_some() && named.is_some() && basic_id != named {
            let description = "The form and the Authorization header name different clients.";
            return Err(Reason::InvalidRequest.because(description));
        }
        let asserted = form.optional("client_assertion")?.and_then(subject_of);
        let Some(client_id) = basic_id.or(named).or(asserted) else {
            return Err(Reason::InvalidRequest.because("Send the client_id."));
        };
        let secret = match basic {
            Some((_, password)) => Some(form_decoded(password)),
            None => form.optional("client_secret")?.map(str::to_owned),
        };
        Ok(Self { client_id, secret })
    }
}

/// RFC 6749 has both halves of `Basic` encoded as in a form.
fn form_decoded(text: &str) -> String {
    let mut pairs = url::form_urlencoded::parse(text.as_bytes());
    let name = pairs.next().map(|(name, _)| name.into_owned());
    name.unwrap_or_default()
}

/// A client that prefers `private_key_jwt` may name itself only in its assertion. That is not
/// verified, and so proves no more than a `client_id` does.
fn subject_of(assertion: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Claims {
        sub: String,
    }
    let payload = URL_SAFE_NO_PAD.decode(assertion.split('.').nth(1)?).ok()?;
    let claims: Claims = serde_json::from_slice(&payload).ok()?;
    Some(claims.sub)
}

//! The request with which a client sends a person to us, and the way back.

use url::Url;

use super::{Challenge, Client, Issuer, Parameters, Reason, Redirect, Refusal, Scopes};

/// Where the answer goes. Until it is known to be the client's own, nothing is sent anywhere.
#[derive(Clone, Debug)]
pub struct Callback {
    pub redirect: Redirect,
    state: Option<String>,
    issuer: String,
}

impl Callback {
    pub fn of(query: &Parameters, client: &Client, issuer: Issuer) -> Result<Self, Refusal> {
        let Some(redirect) = client.redirect(query.optional("redirect_uri")?) else {
            let description = "The redirect_uri is not one that this client has declared.";
            return Err(Reason::InvalidRedirectUri.because(description));
        };
        Ok(Self {
            redirect,
            state: query.optional("state")?.map(str::to_owned),
            issuer: issuer.0.to_owned(),
        })
    }

    pub fn with_code(&self, code: &str) -> Url {
        self.with(&[("code", code)])
    }

    pub fn with_refusal(&self, refusal: Refusal) -> Url {
        self.with(&[
            ("error", refusal.reason.code()),
            ("error_description", refusal.description),
        ])
    }

    fn with(&self, answer: &[(&str, &str)]) -> Url {
        let mut url = self.redirect.url().clone();
        let mut query = url.query_pairs_mut();
        query.extend_pairs(answer);
        if let Some(state) = &self.state {
            query.append_pair("state", state);
        }
        query.append_pair("iss", &self.issuer);
        drop(query);
        url
    }
}

#[derive(Clone, Debug)]
pub struct AuthorizationRequest {
    pub challenge: Challenge,
    pub scopes: Scopes,
}

impl AuthorizationRequest {
    pub fn of(query: &Parameters, issuer: Issuer) -> Result<Self, Refusal> {
        let advice = "Send code as the response_type.";
        if query.required("response_type", advice)? != "code" {
            return Err(Reason::UnsupportedResponseType.because(advice));
        }
        issuer.check_resources(query)?;
        Ok(Self {
            challenge: Challenge::of(query)?,
            scopes: Scopes::asked(query.optional("scope")?),
        })
    }
}

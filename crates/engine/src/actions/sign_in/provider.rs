//! The requests that a server makes to its OpenID Connect provider.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use fluentcms_auth::oidc::{Attempt, Client, Flaw, Metadata, Profile, Tokens};
use fluentcms_core::{Code, Fault};
use parking_lot::Mutex;
use serde_json::Value;
use url::Url;

use super::refusals::Refusal;
use crate::error::refuse;
use crate::outbound::Question;
use crate::{Engine, Result, now};

const METADATA_KEPT_FOR: Duration = Duration::from_secs(5 * 60);
const ANSWER_AWAITED_FOR: Duration = Duration::from_secs(10);
const ANSWER_BYTES: usize = 512 << 10;
const RETURN_PATH: &str = "/sign-in/sso/return";

type Asked<T> = std::result::Result<T, Refusal>;

#[derive(Default)]
pub(super) struct Provider {
    client: OnceLock<Client>,
    metadata: Mutex<Option<(Instant, Arc<Metadata>)>>,
}

impl From<Flaw> for Refusal {
    fn from(flaw: Flaw) -> Self {
        let message = format!("The provider's answer cannot be trusted: {flaw}. Tell an admin.");
        Self::new("answer_invalid", Fault::of(Code::SsoFailed, message)).kind(&flaw.to_string())
    }
}

impl Engine {
    /// From here on this process offers single sign-on. The provider is not contacted until
    /// somebody uses it.
    pub fn use_sso(&self, issuer: &str, client_id: &str, secret: Option<&str>) -> Result<()> {
        let client = Client::new(issuer, client_id, secret, &self.sso_return_url());
        let client = client.map_err(|flaw| {
            let message = format!("Single sign-on cannot be set up: {flaw}.");
            Fault::of(Code::Usage, message)
        })?;
        if let Err(cause) = self.0.outbound.allows(client.discovery_url()) {
            return refuse(Code::OutboundDenied, format!("{cause}."));
        }
        self.0.entrance.provider.client.get_or_init(|| client);
        Ok(())
    }

    /// Absent if this process offers no single sign-on.
    pub fn sso_issuer(&self) -> Option<&str> {
        self.provider().ok().map(Client::issuer)
    }

    /// The redirect URI to register at the provider.
    pub fn sso_return_url(&self) -> String {
        format!("{}{RETURN_PATH}", self.settings().public_url)
    }

    pub(super) fn provider(&self) -> Result<&Client> {
        match self.0.entrance.provider.client.get() {
            Some(client) => Ok(client),
            None => refuse(
                Code::SsoNotSetUp,
                "No provider of single sign-on is set up.",
            ),
        }
    }

    pub(super) async fn provider_metadata(&self, client: &Client) -> Asked<Arc<Metadata>> {
        let kept = &self.0.entrance.provider.metadata;
        if let Some((fetched, metadata)) = &*kept.lock()
            && fetched.elapsed() < METADATA_KEPT_FOR
        {
            return Ok(metadata.clone());
        }
        let document = self.ask("discovery", get(client.discovery_url())).await?;
        let metadata = Arc::new(client.read_metadata(&document)?);
        *kept.lock() = Some((Instant::now(), metadata.clone()));
        Ok(metadata)
    }

    /// Who the code stands for. Userinfo is asked only about a subject that `is_known` denies.
    pub(super) async fn redeem_code(
        &self,
        client: &Client,
        attempt: Attempt<'_>,
        code: &str,
        named_issuer: Option<&str>,
        is_known: impl Fn(&str) -> bool,
    ) -> Asked<Profile> {
        let metadata = self.provider_metadata(client).await?;
        client.check_return(&metadata, named_issuer)?;
        let request = client.token_request(&metadata, attempt, code);
        let question = Question {
            authorization: request.authorization,
            form: Some(request.form),
            ..get(&metadata.token_endpoint)
        };
        let tokens = Tokens::read(&self.ask("token", question).await?)?;
        // Sign-ins are rare. With no copy kept, a new key works at once and a withdrawn one stops.
        let keys = self.ask("keys", get(&metadata.jwks_uri)).await?;
        let profile = client.read_id_token(&tokens.id_token, &keys, attempt, now().as_second())?;

        if !profile.is_verified
            && !is_known(&profile.subject)
            && let Some(endpoint) = &metadata.userinfo_endpoint
            && let Some(token) = tokens.access_token
        {
            let question = Question {
                authorization: Some(format!("Bearer {token}")),
                ..get(endpoint)
            };
            let userinfo = self.ask("userinfo", question).await?;
            return Ok(client.add_userinfo(profile, &userinfo)?);
        }
        Ok(profile)
    }

    async fn ask(&self, what: &str, question: Question<'_>) -> Asked<Vec<u8>> {
        let is_redeeming = question.form.is_some();
        let answer = match self.0.outbound.ask(question).await {
            Ok(answer) => answer,
            Err(cause) => return Err(unavailable(&format!("{what}: {cause}"))),
        };
        if answer.status.is_success() {
            return Ok(answer.body);
        }
        let body: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
        let error = body["error"].as_str().unwrap_or_default();
        let detail = format!("{what}: {} {error}", answer.status.as_u16());
        if !(is_redeeming && answer.status.is_client_error()) {
            return Err(unavailable(detail.trim_end()));
        }
        let message = "The provider did not confirm this sign-in. Start again, and tell an admin \
                       if it fails again.";
        let refusal = Refusal::new("code_rejected", Fault::of(Code::SsoFailed, message));
        Err(refusal.detail(detail.trim_end()))
    }
}

fn get(url: &Url) -> Question<'_> {
    Question {
        url,
        authorization: None,
        form: None,
        timeout: ANSWER_AWAITED_FOR,
        reply_bytes: ANSWER_BYTES,
    }
}

/// The cause may name hosts, so only the log has it.
fn unavailable(cause: &str) -> Refusal {
    let message = "The provider of single sign-on gives no usable answer. Try again soon; an admin \
                   finds the cause in the audit log.";
    let fault = Fault::of(Code::SsoUnavailable, message);
    Refusal::new("provider_unavailable", fault).detail(cause)
}

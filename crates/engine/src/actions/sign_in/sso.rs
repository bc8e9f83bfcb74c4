//! A browser's trip to the provider and back. Any server can finish what another began.

use fluentcms_auth::oidc::Attempt;
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::UnfinishedSignInRow;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::Entrance;
use super::identities::Identity;
use super::refusals::Refusal;
use crate::error::refuse;
use crate::gate::new_key;
use crate::{Engine, Person, Result, now};

const RETURN_AWAITED_FOR: SignedDuration = SignedDuration::from_mins(15);
const NEXT_BYTES: usize = 8 << 10;

#[non_exhaustive]
pub struct Departure {
    /// The provider's page.
    pub url: String,
    /// The secret that the browser must come back with.
    pub browser: String,
}

/// The parameters with which the provider sends a browser back.
#[derive(Default)]
#[non_exhaustive]
pub struct SsoReturn {
    pub state: Option<String>,
    pub code: Option<String>,
    pub error: Option<String>,
    pub iss: Option<String>,
}

#[non_exhaustive]
pub struct Arrival {
    /// Where they set out for. It is known even if they are refused.
    pub next: String,
    pub entrance: Result<Entrance>,
}

#[derive(Serialize, Deserialize)]
struct Trip {
    next: String,
}

impl Engine {
    /// `browser` is the secret of an earlier departure. Keeping it lets two tabs sign in at once.
    /// With `afresh`, the provider lets them choose another account than the one that it remembers.
    pub async fn begin_sso(
        &self,
        browser: Option<&str>,
        next: &str,
        afresh: bool,
    ) -> Result<Departure> {
        self.depart(browser, next, None, afresh).await
    }

    /// Links the account with which the person signs in at the provider, whatever its address.
    pub async fn begin_linking(
        &self,
        person: &Person,
        password: &str,
        code: &str,
        next: &str,
    ) -> Result<Departure> {
        // A provider that is down does not cost them a code.
        if let Err(refusal) = self.provider_metadata(self.provider()?).await {
            return Err(self.refuse_sign_in(refusal).await);
        }
        let (writer, person) = self.writer_by_proof(person, password, code).await?;
        writer.commit().await?;
        self.depart(None, next, Some(&person), true).await
    }

    /// `signed_in` is whoever has a session in that browser. It fails outright if the browser set
    /// out on no such trip.
    pub async fn finish_sso(
        &self,
        browser: &str,
        signed_in: Option<&Person>,
        back: &SsoReturn,
    ) -> Result<Arrival> {
        let state = back.state.as_deref().unwrap_or_default();
        let attempt = Attempt { browser, state };
        let Some(row) = self.take_trip(attempt).await? else {
            let message = "This sign-in is used or expired, or was begun in another browser. Start \
                           again.";
            let refusal = Refusal::new("state_unknown", Fault::of(Code::SsoFailed, message));
            return Err(self.refuse_sign_in(refusal).await);
        };
        let Trip { next } = serde_json::from_str(&row.content)?;
        let entrance = match (row.person_id, signed_in) {
            (None, _) => self.arrive(attempt, back, None).await,
            (Some(id), Some(person)) if person.id == id => {
                self.arrive(attempt, back, Some(person)).await
            }
            (Some(_), _) => {
                let message = "Whoever began to link this account is no longer signed in here.";
                let refusal = Refusal::new("linker_gone", Fault::of(Code::SsoFailed, message));
                Err(self.refuse_sign_in(refusal).await)
            }
        };
        Ok(Arrival { next, entrance })
    }

    async fn depart(
        &self,
        browser: Option<&str>,
        next: &str,
        linker: Option<&Person>,
        afresh: bool,
    ) -> Result<Departure> {
        let client = self.provider()?;
        if next.len() > NEXT_BYTES {
            let message = "The address to go on to is over 8 KB. Sign in first, and then open it.";
            return refuse(Code::LimitExceeded, message);
        }
        if self.0.entrance.departures.check().is_err() {
            let message = "There have been too many tries. Wait a minute, and try again.";
            return refuse(Code::TooManyAttempts, message);
        }
        let metadata = match self.provider_metadata(client).await {
            Ok(metadata) => metadata,
            Err(refusal) => return Err(self.refuse_sign_in(refusal).await),
        };
        let (fresh, _) = new_key()?;
        let is_ours = |secret: &&str| {
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
            secret.len() == fresh.len() && secret.bytes().all(is_plain)
        };
        let browser = browser.filter(is_ours).unwrap_or(&fresh);
        let (_, state) = new_key()?;
        let attempt = Attempt {
            browser,
            state: &state,
        };

        let mut writer = self.writer().await?;
        let now = writer.now.as_microsecond();
        let next = next.to_owned();
        let row = UnfinishedSignInRow {
            hash: attempt.id(),
            person_id: linker.map(|person| person.id.clone()),
            content: serde_json::to_string(&Trip { next })?,
            expires_at: now + RETURN_AWAITED_FOR.as_micros() as i64,
        };
        writer.tx.save_unfinished_sign_in(row, now).await?;
        writer.commit().await?;
        Ok(Departure {
            url: client.authorization_url(&metadata, attempt, afresh).into(),
            browser: browser.to_owned(),
        })
    }

    /// Only one request gets it.
    async fn take_trip(&self, attempt: Attempt<'_>) -> Result<Option<UnfinishedSignInRow>> {
        let id = attempt.id();
        let now = now().as_microsecond();
        // A stranger's request does not get to take the lock.
        let mut db = self.0.store.read().await?;
        if db.unfinished_sign_in(&id, now).await?.is_none() {
            return Ok(None);
        }
        drop(db);
        let mut writer = self.writer().await?;
        let row = writer.tx.unfinished_sign_in(&id, now).await?;
        writer.tx.remove_unfinished_sign_in(&id).await?;
        writer.commit().await?;
        Ok(row)
    }

    async fn arrive(
        &self,
        attempt: Attempt<'_>,
        back: &SsoReturn,
        linker: Option<&Person>,
    ) -> Result<Entrance> {
        let client = self.provider()?;
        let (Some(code), None) = (&back.code, &back.error) else {
            return Err(self.refuse_sign_in(declined(back)).await);
        };
        let issuer = client.issuer();
        let linked = self.0.store.read().await?.identities(issuer).await?;
        let is_known =
            |subject: &str| linker.is_some() || linked.iter().any(|row| row.subject == subject);
        let redeeming = self.redeem_code(client, attempt, code, back.iss.as_deref(), is_known);
        let profile = match redeeming.await {
            Ok(profile) => profile,
            Err(refusal) => return Err(self.refuse_sign_in(refusal).await),
        };
        let identity = Identity {
            issuer: issuer.to_owned(),
            subject: profile.subject.clone(),
            address: profile.email.as_deref().map(|email| clip(email, 254)),
            is_by_password: linker.is_some(),
        };
        let writer = self.writer().await?;
        match linker {
            Some(person) => writer.enter_linking(person, &identity).await,
            None => writer.enter_by_identity(identity, &profile).await,
        }
    }
}

/// The error's text is not shown, since it comes through the address bar.
fn declined(back: &SsoReturn) -> Refusal {
    let error = back.error.as_deref().unwrap_or("no code");
    let message = if error == "access_denied" {
        "The sign-in was cancelled, or the provider does not let you use this site."
    } else {
        "The provider did not sign you in. Try again; an admin finds its reason in the audit log."
    };
    Refusal::new("provider_declined", Fault::of(Code::SsoFailed, message)).detail(error)
}

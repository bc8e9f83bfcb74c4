//! The code that carries a consent to its client, and works once.

use fluentcms_auth::oauth::{Challenge, Reason};
use fluentcms_store::{Db, OAuthCodeRow};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::refusals::OAuthResult;
use super::{ConnectionRules, IssuedTokens, micros_after};
use crate::audit::Event;
use crate::gate::{hash_key, new_key};
use crate::stored::StoredPolicy;
use crate::writer::Writer;
use crate::{Agent, Engine, Error, Person, Result};

const CODE_LIFE: SignedDuration = SignedDuration::from_mins(5);
const UNKNOWN: &str = "The code is unknown or withdrawn.";
const REUSED: &str = "The code was used already, so the tokens that it gave are revoked.";

/// What a person agreed to, as it is stored with its code.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Consent {
    pub client_id: String,
    pub client_name: String,
    pub redirect_uri: String,
    pub host: String,
    pub challenge: Challenge,
    pub limits: StoredPolicy,
}

/// A code, and what its bringer says to show that it is theirs.
pub(super) struct Claim<'a> {
    pub code: &'a str,
    pub client_id: &'a str,
    pub verifier: &'a str,
    pub redirect_uri: Option<&'a str>,
}

impl Claim<'_> {
    fn fault_against(&self, consent: &Consent) -> Option<&'static str> {
        if self.client_id != consent.client_id {
            return Some("The code was given to another client.");
        }
        if self
            .redirect_uri
            .is_some_and(|uri| uri != consent.redirect_uri)
        {
            return Some("The redirect is not the one to which the code was sent.");
        }
        if !consent.challenge.is_met_by(self.verifier) {
            return Some("The verifier does not match the code's challenge.");
        }
        None
    }
}

impl Engine {
    /// A claim that fails spends nothing, so whoever merely sees a code cannot spoil it.
    pub(super) async fn exchange_code(&self, claim: Claim<'_>) -> OAuthResult<IssuedTokens> {
        let hash = hash_key(claim.code);
        let found = consent_of(&mut self.0.store.read().await?, &hash).await?;
        let Some((consent, person)) = found else {
            let refusal = Reason::InvalidGrant.because(UNKNOWN);
            return Err(self.refuse_client(None, refusal).await);
        };
        let outcome = match claim.fault_against(&consent) {
            Some(cause) => Err(cause),
            None => self.spend_code(&hash, &consent, &person).await?,
        };
        match outcome {
            Ok(tokens) => Ok(tokens),
            Err(cause) => {
                let refusal = Reason::InvalidGrant.because(cause);
                Err(self.refuse_client(Some(person.reference()), refusal).await)
            }
        }
    }

    /// The inner `Err` says why the code is refused. Whoever may no longer connect has none left.
    async fn spend_code(
        &self,
        hash: &str,
        consent: &Consent,
        person: &Person,
    ) -> Result<std::result::Result<IssuedTokens, &'static str>> {
        let mut writer = self.writer().await?;
        let Some(mut row) = writer.tx.oauth_code(hash).await? else {
            return Ok(Err(UNKNOWN));
        };
        if let Some(agent_id) = &row.agent_id {
            if let Some(agent) = Agent::with_id(&mut writer.tx, agent_id).await? {
                writer.revoke_family(agent, hash, REUSED).await?;
            }
            writer.commit().await?;
            return Ok(Err(REUSED));
        }
        if row.expires_at <= writer.now.as_microsecond() {
            return Ok(Err("The code has expired."));
        }
        let rules = ConnectionRules::load(&mut writer.tx).await?;
        let agent = match writer.connect(person, consent, &rules.most).await {
            Err(Error::Refused(_)) => return Ok(Err("The person has too many connections.")),
            connected => connected?,
        };
        row.agent_id = Some(agent.id.clone());
        writer.tx.save_oauth_code(row).await?;
        let tokens = writer.issue_tokens(agent, hash).await?;
        writer.commit().await?;
        Ok(Ok(tokens))
    }
}

async fn consent_of(db: &mut Db, hash: &str) -> Result<Option<(Consent, Person)>> {
    let Some(row) = db.oauth_code(hash).await? else {
        return Ok(None);
    };
    let consent: Consent = serde_json::from_str(&row.consent)?;
    let person = db.person(&row.person_id).await?.map(Person::from_row);
    Ok(person.map(|person| (consent, person)))
}

impl Writer {
    pub(super) async fn issue_code(
        &mut self,
        person: &Person,
        consent: &Consent,
    ) -> Result<String> {
        let (code, hash) = new_key()?;
        let row = OAuthCodeRow {
            hash,
            person_id: person.id.clone(),
            consent: serde_json::to_string(consent)?,
            agent_id: None,
            expires_at: micros_after(self.now, CODE_LIFE),
        };
        self.tx.save_oauth_code(row).await?;
        let details = json!({
            "client": consent.client_name,
            "client_id": consent.client_id,
            "host": consent.host,
        });
        let event = Event::new("connection.consented", person.reference(), details);
        self.audit(event).await?;
        Ok(code)
    }
}

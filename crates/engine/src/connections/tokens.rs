//! A connection's tokens: issuing, rotating, revoking and recognising them. Only hashes are stored.

use std::sync::Arc;

use fluentcms_auth::oauth::{Credentials, Grant, Parameters, Reason};
use fluentcms_core::Code;
use fluentcms_store::{Db, OAuthTokenRow};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::clients::USED_LIFE;
use super::codes::Claim;
use super::refusals::OAuthResult;
use super::{Limits, micros_after};
use crate::error::refuse;
use crate::gate::{hash_key, new_secret};
use crate::writer::Writer;
use crate::{ActorRef, Agent, Engine, Result, now, time_of};

const ACCESS_PREFIX: &str = "fcms_at_";
const REFRESH_PREFIX: &str = "fcms_rt_";

const ACCESS_LIFE: SignedDuration = SignedDuration::from_hours(1);
const REFRESH_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// After this the sponsor must sign in and consent again, however much it is used.
const CONNECTION_LIFE: SignedDuration = SignedDuration::from_hours(365 * 24);
/// Clients refresh from several requests at once, and retry when an answer is lost.
const GRACE: SignedDuration = SignedDuration::from_secs(30);
/// For this long an expired code or token is still told from one that never existed.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(24);
const MOST_REFRESHES_A_MINUTE: i64 = 60;

const UNKNOWN: &str = "The token is unknown.";
const OF_ANOTHER_CLIENT: &str = "The token was given to another client.";
const REUSED: &str = "The refresh token was used already. It may be stolen, so the connection has \
                      ended. Connect again.";

/// The only place where they are ever seen.
#[derive(Serialize)]
pub struct IssuedTokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    refresh_token: String,
    scope: String,
}

/// A stored token with its connection.
struct Token {
    row: OAuthTokenRow,
    agent: Agent,
}

impl Token {
    async fn find(db: &mut Db, hash: &str) -> Result<Option<Self>> {
        let Some(row) = db.oauth_token(hash).await? else {
            return Ok(None);
        };
        let agent = Agent::with_id(db, &row.agent_id).await?;
        Ok(agent.map(|agent| Self { row, agent }))
    }

    fn why_dead(&self) -> Option<&'static str> {
        if self.row.is_revoked || self.agent.revoked_at.is_some() {
            return Some("The token was revoked.");
        }
        let has_expired = self.row.expires_at <= now().as_microsecond() || !self.agent.is_active();
        has_expired.then_some("The token has expired.")
    }

    fn is_spent_by(&self, time: Timestamp) -> bool {
        let rotated_at = self.row.rotated_at.map(time_of);
        rotated_at.is_some_and(|rotated_at| time.duration_since(rotated_at) > GRACE)
    }

    fn why_not_refreshed(&self, client_id: &str) -> Option<&'static str> {
        if !self.row.is_refresh {
            return Some("The token is not a refresh token.");
        }
        if !self.agent.is_of_client(client_id) {
            return Some(OF_ANOTHER_CLIENT);
        }
        self.why_dead()
    }
}

impl Engine {
    /// The token endpoint. `basic` is the name and password in the request's `Authorization`.
    pub async fn issue_tokens(
        &self,
        form: &[u8],
        basic: Option<(&str, &str)>,
    ) -> OAuthResult<IssuedTokens> {
        let form = Parameters::parse(form);
        let grant = self.noting(Grant::of(&form, self.issuer())).await?;
        let credentials = self.noting(Credentials::of(&form, basic)).await?;
        self.authenticate_client(&credentials).await?;
        let client_id = &credentials.client_id;
        match grant {
            Grant::Refresh { token } => self.refresh(&hash_key(token), client_id).await,
            Grant::Code {
                code,
                verifier,
                redirect_uri,
            } => {
                let claim = Claim {
                    code,
                    client_id,
                    verifier,
                    redirect_uri,
                };
                self.exchange_code(claim).await
            }
        }
    }

    async fn refresh(&self, hash: &str, client_id: &str) -> OAuthResult<IssuedTokens> {
        // The wait for the lock must not use up the grace.
        let arrived = now();
        let mut db = self.0.store.read().await?;
        let found = Token::find(&mut db, hash).await?;
        let minute_ago = micros_after(arrived, SignedDuration::from_mins(-1));
        let recent = match &found {
            Some(token) => {
                db.count_refreshes_since(&token.agent.id, minute_ago)
                    .await?
            }
            None => 0,
        };
        drop(db);
        let Some(token) = found else {
            let refusal = Reason::InvalidGrant.because(UNKNOWN);
            return Err(self.refuse_client(None, refusal).await);
        };
        // Only a token that works takes the lock.
        let refusal = if let Some(cause) = token.why_not_refreshed(client_id) {
            Reason::InvalidGrant.because(cause)
        } else if recent >= MOST_REFRESHES_A_MINUTE && !token.is_spent_by(arrived) {
            Reason::TemporarilyUnavailable.because("Refresh less often: a token lasts an hour.")
        } else {
            match self.rotate(hash, client_id, arrived).await? {
                Ok(tokens) => return Ok(tokens),
                Err(cause) => Reason::InvalidGrant.because(cause),
            }
        };
        let concerned = Some(token.agent.reference());
        Err(self.refuse_client(concerned, refusal).await)
    }

    /// The inner `Err` says why the token is refused.
    async fn rotate(
        &self,
        hash: &str,
        client_id: &str,
        arrived: Timestamp,
    ) -> Result<std::result::Result<IssuedTokens, &'static str>> {
        let mut writer = self.writer().await?;
        let Some(mut token) = Token::find(&mut writer.tx, hash).await? else {
            return Ok(Err(UNKNOWN));
        };
        if let Some(cause) = token.why_not_refreshed(client_id) {
            return Ok(Err(cause));
        }
        if token.is_spent_by(arrived) {
            let by = ActorRef::system("oauth");
            writer.end_connection(&mut token.agent, by, REUSED).await?;
            writer.commit().await?;
            return Ok(Err(REUSED));
        }
        let Token { mut row, agent } = token;
        let tokens = writer.issue_tokens(agent, &row.family).await?;
        row.rotated_at.get_or_insert(writer.now.as_microsecond());
        writer.tx.save_oauth_token(row).await?;
        writer.commit().await?;
        Ok(Ok(tokens))
    }

    /// The revocation endpoint. Either kind of token takes all that came of the same code with it.
    /// One that is dead already is no fault (RFC 7009).
    pub async fn give_up_token(&self, form: &[u8], basic: Option<(&str, &str)>) -> OAuthResult<()> {
        let form = Parameters::parse(form);
        let sent = form.required("token", "Send a form with the token.");
        let hash = hash_key(self.noting(sent).await?);
        let credentials = self.noting(Credentials::of(&form, basic)).await?;
        self.authenticate_client(&credentials).await?;
        let found = Token::find(&mut self.0.store.read().await?, &hash).await?;
        let Some(token) = found.filter(|token| !token.row.is_revoked) else {
            return Ok(());
        };
        if !token.agent.is_of_client(&credentials.client_id) {
            let refusal = Reason::InvalidGrant.because(OF_ANOTHER_CLIENT);
            let concerned = Some(token.agent.reference());
            return Err(self.refuse_client(concerned, refusal).await);
        }
        let mut writer = self.writer().await?;
        if let Some(Token { row, agent }) = Token::find(&mut writer.tx, &hash).await? {
            let cause = "Its client signed out.";
            writer.revoke_family(agent, &row.family, cause).await?;
        }
        Ok(writer.commit().await?)
    }
}

/// Whether it looks like a connection's token, and not like an agent's key.
pub(crate) fn is_token(secret: &str) -> bool {
    let secret = secret.trim();
    secret.starts_with(ACCESS_PREFIX) || secret.starts_with(REFRESH_PREFIX)
}

/// The connection for which an access token stands.
pub(crate) async fn holder_of_token(engine: &Engine, hash: &str) -> Result<Arc<Agent>> {
    let found = Token::find(&mut engine.0.store.read().await?, hash).await?;
    let Some(token) = found.filter(|token| !token.row.is_refresh) else {
        return refuse_unknown_token(engine).await;
    };
    let Some(cause) = token.why_dead() else {
        return Ok(Arc::new(token.agent));
    };
    let concerned = Some(token.agent.reference());
    engine.note_refused(concerned, cause).await;
    refuse_token()
}

pub(crate) async fn refuse_unknown_token<T>(engine: &Engine) -> Result<T> {
    engine.note_refused(None, UNKNOWN).await;
    refuse_token()
}

fn refuse_token<T>() -> Result<T> {
    let message = "This token is unknown, expired or revoked. Refresh it, or connect again.";
    refuse(Code::KeyNotAccepted, message)
}

impl Writer {
    /// Stores the agent too, which lasts as long as its latest refresh token.
    pub(super) async fn issue_tokens(
        &mut self,
        mut agent: Agent,
        family: &str,
    ) -> Result<IssuedTokens> {
        let mut expires_at = micros_after(self.now, REFRESH_LIFE);
        if let Some(client) = agent.client() {
            expires_at = expires_at.min(micros_after(client.connected_at, CONNECTION_LIFE));
            // For a client with a document, which has no registration, this does nothing.
            let until = micros_after(self.now, USED_LIFE);
            self.tx.keep_oauth_client(&client.id, until).await?;
        }
        agent.expires_at = time_of(expires_at);
        self.tx.save_agent(agent.to_row()?).await?;
        let forgotten = micros_after(self.now, -REMEMBERED_FOR);
        self.tx.forget_oauth_secrets(forgotten).await?;

        let (refresh_token, hash) = new_secret(REFRESH_PREFIX)?;
        let refresh = OAuthTokenRow {
            hash,
            is_refresh: true,
            agent_id: agent.id.clone(),
            family: family.to_owned(),
            is_revoked: false,
            rotated_at: None,
            expires_at,
            created_at: self.now.as_microsecond(),
        };
        let (access_token, hash) = new_secret(ACCESS_PREFIX)?;
        let access = OAuthTokenRow {
            hash,
            is_refresh: false,
            expires_at: micros_after(self.now, ACCESS_LIFE),
            ..refresh.clone()
        };
        self.tx.save_oauth_token(refresh).await?;
        self.tx.save_oauth_token(access).await?;
        Ok(IssuedTokens {
            access_token,
            token_type: "Bearer",
            expires_in: ACCESS_LIFE.as_secs(),
            refresh_token,
            scope: Limits::of(&agent).scopes().to_string(),
        })
    }
}

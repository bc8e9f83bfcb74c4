//! The programs that ask to connect. One registers itself, or has a document at its id.

use std::time::{Duration, Instant};

use fluentcms_auth::oauth::{Authentication, Client, Credentials, Reason, document_url};
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::OAuthClientRow;
use jiff::SignedDuration;
use serde_json::Value;
use url::Url;

use super::micros_after;
use super::refusals::OAuthResult;
use crate::gate::{hash_key, new_key};
use crate::{Engine, Error, Result, new_id, now};

const UNUSED_LIFE: SignedDuration = SignedDuration::from_hours(24);
/// Counted from its latest tokens, which it outlives.
pub(super) const USED_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);
/// With this rate, a flood takes ten minutes to push a new registration out.
const MOST_UNUSED: i64 = 1_000;
const MOST_A_MINUTE: i64 = 100;

const DOCUMENT_BYTES: usize = 16 << 10;
const DOCUMENTS_KEPT: usize = 100;
const LONGEST_KEPT: Duration = Duration::from_secs(60 * 60);

pub(super) const UNKNOWN: &str = "This client is not registered, or its registration has expired. \
                                  Remove the connector from it, and add it again.";

/// Clients as their documents describe them, each until its server's `max-age` has passed.
pub(crate) struct Documents(quick_cache::sync::Cache<String, (Instant, Client)>);

impl Default for Documents {
    fn default() -> Self {
        Self(quick_cache::sync::Cache::new(DOCUMENTS_KEPT))
    }
}

impl Engine {
    /// Anyone may register, which grants nothing. So it takes no lock, and is not audited.
    pub async fn register_client(&self, metadata: &[u8]) -> OAuthResult<Value> {
        let client = self.noting(Client::registering(new_id(), metadata)).await?;
        let now = now();
        let minute_ago = micros_after(now, SignedDuration::from_mins(-1));
        let mut db = self.0.store.read().await?;
        let recent = db.count_oauth_clients_since(minute_ago).await?;
        drop(db);
        if recent >= MOST_A_MINUTE {
            let advice = "Too many clients have just registered. Try again in a minute.";
            let refusal = Reason::TemporarilyUnavailable.because(advice);
            return Err(self.refuse_client(None, refusal).await);
        }
        let (secret, secret_hash) = match client.authentication {
            Authentication::None => (None, None),
            _ => Some(new_key()?).unzip(),
        };
        let row = OAuthClientRow {
            id: client.id.clone(),
            metadata: serde_json::to_string(&client).map_err(Error::from)?,
            secret_hash,
            is_used: false,
            expires_at: micros_after(now, UNUSED_LIFE),
            created_at: now.as_microsecond(),
        };
        self.0.store.add_oauth_client(row, MOST_UNUSED).await?;
        Ok(client.registered(now.as_second(), secret.as_deref()))
    }

    /// It may fetch a document, so only a person who is signed in can cause it.
    pub(super) async fn client(&self, id: &str) -> OAuthResult<Client> {
        if let Some(url) = document_url(id)? {
            return self.described_client(id, &url).await;
        }
        match self.registration(id).await? {
            Some(row) => Ok(serde_json::from_str(&row.metadata).map_err(Error::from)?),
            None => Err(Reason::InvalidClient.because(UNKNOWN).into()),
        }
    }

    async fn described_client(&self, id: &str, url: &Url) -> OAuthResult<Client> {
        let Documents(kept) = &self.0.client_documents;
        if let Some((until, client)) = kept.get(id)
            && Instant::now() < until
        {
            return Ok(client);
        }
        let document = match self.0.outbound.document(url, DOCUMENT_BYTES).await {
            Ok(document) => document,
            Err(cause) => {
                self.note_refused(None, "A client's document could not be fetched.")
                    .await;
                let id = clip(id, 200);
                let message = format!("The client's description at {id} was not read: {cause}.");
                return Err(Error::from(Fault::of(Code::ConnectionRefused, message)).into());
            }
        };
        let client = Client::from_document(id, &document.bytes)?;
        let until = Instant::now() + document.fresh_for.min(LONGEST_KEPT);
        kept.insert(id.to_owned(), (until, client.clone()));
        Ok(client)
    }

    /// A client with a document has no secret. Its code or token says that it was consented to.
    pub(super) async fn authenticate_client(&self, credentials: &Credentials) -> OAuthResult<()> {
        if matches!(document_url(&credentials.client_id), Ok(Some(_))) {
            return Ok(());
        }
        let sent_hash = credentials.secret.as_deref().map(hash_key);
        let cause = match self.registration(&credentials.client_id).await? {
            None => UNKNOWN,
            Some(row) if row.secret_hash.is_none() || row.secret_hash == sent_hash => return Ok(()),
            Some(_) => "The client's secret is wrong or missing.",
        };
        let refusal = Reason::InvalidClient.because(cause);
        Err(self.refuse_client(None, refusal).await)
    }

    async fn registration(&self, id: &str) -> Result<Option<OAuthClientRow>> {
        let mut db = self.0.store.read().await?;
        Ok(db.oauth_client(id, now().as_microsecond()).await?)
    }
}

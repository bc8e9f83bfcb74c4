//! Refusals of OAuth clients, and their record. Anyone can cause one, so each cause is recorded
//! once a minute at most.

use fluentcms_auth::oauth::Refusal;
use serde_json::json;

use crate::audit::Event;
use crate::{ActorRef, Engine, Error};

const EVENT: &str = "connection.refused";

pub(super) type OAuthResult<T> = std::result::Result<T, OAuthError>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OAuthError {
    #[error("{}", .0.description)]
    Refused(Refusal),
    /// Our own failure. The client should keep its tokens, and try again.
    #[error(transparent)]
    Failed(#[from] Error),
}

impl From<Refusal> for OAuthError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<fluentcms_store::Error> for OAuthError {
    fn from(error: fluentcms_store::Error) -> Self {
        Self::Failed(error.into())
    }
}

impl Engine {
    /// Records a refusal, and gives it back as the error to return. No writer may be open.
    pub(super) async fn refuse_client(
        &self,
        concerned: Option<ActorRef>,
        refusal: Refusal,
    ) -> OAuthError {
        self.note_refused(concerned, refusal.description).await;
        refusal.into()
    }

    /// The same for the reading of a request, which shows nobody yet.
    pub(super) async fn noting<T>(&self, read: std::result::Result<T, Refusal>) -> OAuthResult<T> {
        match read {
            Ok(value) => Ok(value),
            Err(refusal) => Err(self.refuse_client(None, refusal).await),
        }
    }

    /// `concerned` is the connection or the person, if the request shows one.
    pub(super) async fn note_refused(&self, concerned: Option<ActorRef>, cause: &'static str) {
        let actor = concerned.unwrap_or_else(|| ActorRef::system("oauth"));
        let event = format!("{EVENT} {cause}");
        if !self.0.gate.is_news_of(&actor.id, &event) {
            return;
        }
        let event = Event::new(EVENT, actor, json!({"message": cause}));
        if let Err(error) = self.audit_for_a_stranger(event).await {
            tracing::error!("a refused client is not in the audit log, since {error}");
        }
    }
}

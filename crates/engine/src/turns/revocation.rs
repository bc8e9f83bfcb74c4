//! Notices that the caller of a long request has lost the right to it.

use std::time::Duration;

use fluentcms_core::{Code, Fault};

use crate::gate::active_agent;
use crate::{Actor, Engine, Error};

const ASKED_EVERY: Duration = Duration::from_secs(1);

/// Each of these is a `stop` for [`Caller::run_until`](super::Caller::run_until). A request that
/// takes less than a second pays nothing for it.
impl Engine {
    /// Ends once an agent's key no longer works. For a person, see [`Self::session_ended`].
    pub async fn key_revoked(&self, actor: &Actor) -> Fault {
        let Some(agent) = actor.agent() else {
            return std::future::pending().await;
        };
        loop {
            tokio::time::sleep(ASKED_EVERY).await;
            let look =
                async { active_agent(&mut self.0.store.read().await?, &agent.key_hash).await };
            if let Err(Error::Refused(mut faults)) = Box::pin(look).await
                && let Some(fault) = faults.pop()
            {
                return fault;
            }
        }
    }

    pub async fn session_ended(&self, session: &str) -> Fault {
        loop {
            tokio::time::sleep(ASKED_EVERY).await;
            if let Ok(None) = Box::pin(self.session_holder(session)).await {
                return Fault::of(Code::SignInFailed, "The session has ended. Sign in again.");
            }
        }
    }

    pub async fn token_revoked(&self, secret: &str) -> Fault {
        loop {
            tokio::time::sleep(ASKED_EVERY).await;
            if !self.knows_token(secret) {
                return Fault::of(Code::TokenNotAccepted, "This token has been revoked.");
            }
        }
    }
}

//! Assistants that people connect over OAuth. A connection is an [`Agent`] with a sponsor.
//!
//! Nobody holds its key. Its tokens stand for that key, so to an import or a waiting set it stays
//! the same agent however often they are refreshed.

mod clients;
mod codes;
mod consent;
mod grants;
mod limits;
mod refusals;
mod rules;
mod tokens;

use fluentcms_auth::oauth::Issuer;
use fluentcms_core::Code;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub(crate) use self::clients::Documents;
pub use self::consent::{Authorization, ConsentRequest};
pub use self::limits::Limits;
pub use self::refusals::OAuthError;
pub use self::rules::{ConnectionRules, Connectors};
pub use self::tokens::IssuedTokens;
pub(crate) use self::tokens::{ACCESS_PREFIX, holder_of_token};
use crate::error::refuse;
use crate::{ActorRef, Agent, Engine, Person, Result, Role};

/// The program that a sponsor connected.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectedClient {
    pub id: String,
    pub name: String,
    /// Where the sponsor's browser took the code.
    pub host: String,
    pub connected_at: Timestamp,
}

impl Engine {
    pub fn issuer(&self) -> Issuer<'_> {
        Issuer(&self.settings().public_url)
    }

    /// The connections that work: a person's own, or everybody's for an admin or with no person.
    pub async fn connections(&self, viewer: Option<&Person>) -> Result<Vec<Agent>> {
        let mut agents = self.agents().await?;
        agents.retain(|agent| agent.is_active() && is_managed_by(agent, viewer));
        Ok(agents)
    }

    /// Ends a connection of the person's own. An admin may end anybody's.
    pub async fn end_connection(&self, by: Option<&Person>, agent_id: &str) -> Result<Agent> {
        let mut writer = self.writer().await?;
        let person = match by {
            Some(person) => Some(writer.person(person, Role::Author).await?),
            None => None,
        };
        let found = Agent::with_id(&mut writer.tx, agent_id).await?;
        let Some(mut agent) = found.filter(|agent| is_managed_by(agent, person.as_ref())) else {
            return refuse(Code::AgentNotFound, "You have no such connection.");
        };
        writer
            .end_connection(&mut agent, ActorRef::administrator(by), "It was revoked.")
            .await?;
        writer.commit().await?;
        Ok(agent)
    }
}

fn is_managed_by(agent: &Agent, person: Option<&Person>) -> bool {
    let Some(sponsor) = agent.sponsor() else {
        return false;
    };
    person.is_none_or(|person| person.is(Role::Admin) || person.id == sponsor.id)
}

/// A time as it is stored. A negative span lies before `time`.
fn micros_after(time: Timestamp, span: SignedDuration) -> i64 {
    time.as_microsecond() + span.as_micros() as i64
}

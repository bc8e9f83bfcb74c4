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
use fluentcms_core::state::State;
use fluentcms_store::SetFilter;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub(crate) use self::clients::Documents;
pub use self::consent::{Authorization, ConsentRequest};
pub use self::limits::Limits;
pub use self::refusals::OAuthError;
pub use self::rules::ConnectionRules;
pub use self::tokens::IssuedTokens;
pub(crate) use self::tokens::{holder_of_token, is_token, refuse_unknown_token};
use crate::error::refuse;
use crate::{Agent, ChangeSet, Engine, Person, Result, Role};

/// The program that a sponsor connected.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectedClient {
    pub id: String,
    pub name: String,
    /// Where the sponsor's browser took the code.
    pub host: String,
    pub connected_at: Timestamp,
    /// What the sponsor agreed to. The agent has as much of it as an admin now allows.
    #[serde(skip)]
    pub agreed: Limits,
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

    /// The latest undecided sets that the person's connections have opened.
    pub async fn sponsored_sets(&self, person: &Person, limit: u32) -> Result<Vec<ChangeSet>> {
        let filter = SetFilter {
            states: State::UNDECIDED.map(State::name).to_vec(),
            sponsor_id: Some(&person.id),
            ..SetFilter::default()
        };
        let mut db = self.0.store.read().await?;
        let rows = db.change_sets(&filter, i64::MAX, limit.into()).await?;
        rows.iter().map(ChangeSet::from_row).collect()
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
        writer.revoke_connection(&mut agent, by).await?;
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

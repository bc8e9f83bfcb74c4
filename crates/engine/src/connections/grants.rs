//! Making, naming and ending the agent that a consent gives.

use std::collections::HashSet;

use fluentcms_auth::oauth::Redirect;
use fluentcms_core::Code;
use fluentcms_core::invisible::is_invisible;
use serde_json::json;

use super::codes::Consent;
use super::{ConnectedClient, Limits};
use crate::actions::audited_policy;
use crate::audit::Event;
use crate::error::refuse;
use crate::gate::new_key;
use crate::writer::Writer;
use crate::{ActorRef, Agent, Person, Result, new_id};

const NAME_CHARACTERS: usize = 40;
const MOST_FOR_A_PERSON: usize = 50;

/// A client chooses its name. With a comma in it, that could claim another sponsor.
pub(super) fn client_name(claimed: &str, redirect: &Redirect) -> String {
    let visible = claimed.replace(|c| c == ',' || is_invisible(c), " ");
    let words: Vec<&str> = visible.split_whitespace().collect();
    let name: String = words.join(" ").chars().take(NAME_CHARACTERS).collect();
    if name.is_empty() {
        return redirect.host();
    }
    name.trim_end().to_owned()
}

/// `own` are one person's connections.
pub(super) fn require_room(own: &[Agent], client_id: &str) -> Result<()> {
    let others = own
        .iter()
        .filter(|it| it.is_active() && !it.is_of_client(client_id));
    if others.count() < MOST_FOR_A_PERSON {
        return Ok(());
    }
    let message = format!("A person may have {MOST_FOR_A_PERSON} connections. Revoke one first.");
    refuse(Code::LimitExceeded, message)
}

/// The connection, among a person's own, that this client takes up. Many clients register anew
/// each time, so one that has ended is also known by its name and host.
pub(super) fn predecessor(
    own: Vec<Agent>,
    client_id: &str,
    name: &str,
    host: &str,
) -> Option<Agent> {
    let has_ended_alike = |agent: &Agent| {
        !agent.is_active()
            && agent
                .client()
                .is_some_and(|it| it.name == name && it.host == host)
    };
    let same_client = own.iter().find(|agent| agent.is_of_client(client_id));
    same_client
        .cloned()
        .or_else(|| own.into_iter().find(has_ended_alike))
}

impl Agent {
    pub(super) fn is_of_client(&self, client_id: &str) -> bool {
        self.client().is_some_and(|client| client.id == client_id)
    }
}

impl Writer {
    /// A client that the person has connected before is the same agent again, and so keeps its sets.
    pub(super) async fn connect(
        &mut self,
        sponsor: &Person,
        consent: &Consent,
        most: &Limits,
    ) -> Result<Agent> {
        let agreed = Limits::from(consent.limits.clone());
        let limits = agreed.within(most);
        let own = Agent::sponsored_by(&mut self.tx, sponsor).await?;
        require_room(&own, &consent.client_id)?;
        let mut agent =
            match predecessor(own, &consent.client_id, &consent.client_name, &consent.host) {
                Some(agent) => agent,
                None => self.new_connection(sponsor, &consent.client_name).await?,
            };
        // The same client on a second computer leaves the first signed in, unless that would gain.
        let earlier = agent.client().filter(|_| agent.is_active());
        if !earlier.is_some_and(|client| agreed.allows_no_more_than(&client.agreed)) {
            agent = self.with_new_key(agent).await?;
        }
        let client = ConnectedClient {
            id: consent.client_id.clone(),
            name: consent.client_name.clone(),
            host: consent.host.clone(),
            connected_at: self.now,
            agreed,
        };
        let details = json!({
            "agent": agent.name,
            "credential": agent.credential(),
            "client_id": client.id,
            "host": client.host,
            "policy": audited_policy(&limits),
        });
        agent.client = Some(client);
        limits.apply_to(&mut agent);
        self.audit(Event::new("connection.made", sponsor.reference(), details))
            .await?;
        Ok(agent)
    }

    /// No earlier token gains what is granted now, and what the agent has pending no longer
    /// publishes by itself.
    async fn with_new_key(&mut self, agent: Agent) -> Result<Agent> {
        self.tx.revoke_oauth_tokens(&agent.id, None).await?;
        let (_, key_hash) = new_key()?;
        Ok(Agent {
            key_hash,
            revoked_at: None,
            ..agent
        })
    }

    async fn new_connection(&mut self, sponsor: &Person, client_name: &str) -> Result<Agent> {
        let people = self.tx.people().await?;
        let has_namesake = people
            .iter()
            .any(|it| it.name == sponsor.name && it.id != sponsor.id);
        let person = if has_namesake {
            &sponsor.email
        } else {
            &sponsor.name
        };
        let agents = self.tx.agents().await?;
        let taken: HashSet<String> = agents.iter().map(|row| row.name.to_lowercase()).collect();
        let mut name = format!("{client_name}, for {person}");
        let mut number = 1;
        while taken.contains(&name.to_lowercase()) {
            number += 1;
            name = format!("{client_name} ({number}), for {person}");
        }
        // It gets its key and limits with its client, and its expiry with its tokens.
        Ok(Agent {
            id: new_id(),
            name,
            policy: Default::default(),
            expires_at: self.now,
            revoked_at: None,
            created_at: self.now,
            locales: None,
            downloads: false,
            sponsor: Some(sponsor.as_sponsor()),
            area: sponsor.area.clone(),
            client: None,
            built_in: false,
            assignment: None,
            key_hash: String::new(),
        })
    }

    /// A code that its client still holds would bring it back, so those go too.
    pub(crate) async fn revoke_connection(
        &mut self,
        agent: &mut Agent,
        by: Option<&Person>,
    ) -> Result<()> {
        if let Some(sponsor) = agent.sponsor().filter(|_| agent.is_active()) {
            self.tx.remove_unspent_oauth_codes(&sponsor.id).await?;
        }
        self.end_connection(agent, ActorRef::administrator(by), "It was revoked.")
            .await
    }

    pub(crate) async fn end_connections_of(
        &mut self,
        person: &Person,
        by: &ActorRef,
        cause: &str,
    ) -> Result<()> {
        self.tx.remove_unspent_oauth_codes(&person.id).await?;
        for mut agent in Agent::sponsored_by(&mut self.tx, person).await? {
            self.end_connection(&mut agent, by.clone(), cause).await?;
        }
        Ok(())
    }

    pub(super) async fn end_connection(
        &mut self,
        agent: &mut Agent,
        by: ActorRef,
        cause: &str,
    ) -> Result<()> {
        if !agent.is_active() {
            return Ok(());
        }
        agent.revoked_at = Some(self.now);
        self.tx.save_agent(agent.to_row()?).await?;
        self.tx.revoke_oauth_tokens(&agent.id, None).await?;
        let details =
            json!({"agent": agent.name, "credential": agent.credential(), "cause": cause});
        self.audit(Event::new("connection.ended", by, details))
            .await
    }

    /// Revokes the tokens that came of one code. The connection ends with its last.
    pub(super) async fn revoke_family(
        &mut self,
        mut agent: Agent,
        family: &str,
        cause: &str,
    ) -> Result<()> {
        if self.tx.revoke_oauth_tokens(&agent.id, Some(family)).await? == 0 {
            return Ok(());
        }
        let by = agent.reference();
        let now = self.now.as_microsecond();
        if self.tx.count_live_oauth_tokens(&agent.id, now).await? == 0 {
            return self.end_connection(&mut agent, by, cause).await;
        }
        let details = json!({"agent": agent.name, "cause": cause});
        self.audit(Event::new("connection.tokens_revoked", by, details))
            .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claimed_name_is_one_short_visible_line_with_no_sponsor() {
        let redirect = Redirect::parse("https://app.example/back").unwrap();
        for (claimed, shown) in [
            ("Claude", "Claude"),
            ("Claude, for the boss", "Claude for the boss"),
            (" a\n\u{202e}b\0 ", "a b"),
            ("\u{200b}", "app.example"),
            (&"x".repeat(200), &"x".repeat(40)),
        ] {
            assert_eq!(client_name(claimed, &redirect), shown);
        }
    }
}

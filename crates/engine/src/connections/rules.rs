//! Who may connect an assistant, and the most that one gets.

use fluentcms_core::Code;
use fluentcms_core::proposal::Proposal;
use fluentcms_store::Db;
use serde_json::{Value, json};

use super::Limits;
use crate::actions::{audited_policy, edited, person_row};
use crate::audit::Event;
use crate::error::refuse;
use crate::writer::Writer;
use crate::{ActorRef, Agent, Engine, Person, Result, Role, Roles};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConnectionRules {
    pub who: Roles,
    /// The addresses of people who may connect whatever their role.
    pub also: Vec<String>,
    pub most: Limits,
}

impl ConnectionRules {
    pub fn admits(&self, person: &Person) -> bool {
        let is_named = self.also.contains(&person.email);
        person.is(Role::Author) && (self.who.include(person.role) || is_named)
    }

    pub(super) fn require_admitted(&self, person: &Person) -> Result<()> {
        if self.admits(person) {
            return Ok(());
        }
        let message = "You may not connect an assistant to this site. An admin can allow it.";
        refuse(Code::RoleRequired, message)
    }

    pub(crate) async fn load(db: &mut Db) -> Result<Self> {
        match db.connection_rules().await? {
            Some(row) => Self::from_row(&row),
            None => Ok(Self {
                who: Roles::Everyone,
                also: Vec::new(),
                most: Limits::default(),
            }),
        }
    }

    pub fn to_json(&self) -> Value {
        json!({"who": self.who, "also": self.also, "most": audited_policy(&self.most)})
    }
}

impl Engine {
    pub async fn connection_rules(&self) -> Result<ConnectionRules> {
        let mut db = self.0.store.read().await?;
        let mut rules = ConnectionRules::load(&mut db).await?;
        let site = self.catch_up(&mut db).await?;
        let scopes = &mut rules.most.policy.scopes;
        *scopes = scopes.as_named_in(&site);
        Ok(rules)
    }

    /// Connections follow at once. None gains a scope that its sponsor did not agree to.
    pub async fn set_connection_rules(
        &self,
        by: Option<&Person>,
        mut rules: ConnectionRules,
    ) -> Result<ConnectionRules> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let earlier = ConnectionRules::load(&mut writer.tx).await?;
        rules.also = known_addresses(&mut writer.tx, &rules.also).await?;
        rules.most.downloads = false;
        let codes = rules.most.locales.take().unwrap_or_default();
        let kept = earlier.most.locales.as_deref();
        rules.most.locales = self.known_locales(&mut writer.tx, &codes, kept).await?;
        let site = self.catch_up(&mut writer.tx).await?;
        let scopes = &mut rules.most.policy.scopes;
        scopes.keep_former_names(&earlier.most.policy.scopes, &site);
        if rules.to_json() != earlier.to_json() {
            writer.tx.save_connection_rules(rules.to_row()?).await?;
            let by = ActorRef::administrator(by);
            let details = json!({"rules": rules.to_json(), "rules_before": earlier.to_json()});
            let event = Event::new("connection.rules_changed", by.clone(), details);
            writer.audit(event).await?;
            writer.end_barred_connections(&by).await?;
            writer.fit_connections(&rules.most, &by).await?;
        }
        writer.commit().await?;
        self.connection_rules().await
    }
}

async fn known_addresses(db: &mut Db, given: &[String]) -> Result<Vec<String>> {
    let mut addresses = Vec::new();
    for address in given.iter().filter(|address| !address.trim().is_empty()) {
        let email = person_row(db, address).await?.email;
        if !addresses.contains(&email) {
            addresses.push(email);
        }
    }
    Ok(addresses)
}

impl Writer {
    /// Ends the connections of those who may no longer connect, the disabled among them.
    pub(crate) async fn end_barred_connections(&mut self, by: &ActorRef) -> Result<()> {
        let rules = ConnectionRules::load(&mut self.tx).await?;
        for row in self.tx.people().await? {
            let person = Person::from_row(row);
            if rules.admits(&person) {
                continue;
            }
            let cause = match person.disabled_at {
                Some(_) => "Its sponsor was disabled.",
                None => "Its sponsor may no longer connect.",
            };
            self.end_connections_of(&person, by, cause).await?;
        }
        Ok(())
    }

    async fn fit_connections(&mut self, most: &Limits, by: &ActorRef) -> Result<()> {
        for earlier in Agent::all(&mut self.tx).await? {
            let Some(client) = earlier.client().filter(|_| earlier.is_active()) else {
                continue;
            };
            let fitted = client.agreed.within(most);
            if audited_policy(&fitted) != audited_policy(&Limits::of(&earlier)) {
                let mut agent = earlier.clone();
                fitted.apply_to(&mut agent);
                self.tx.save_agent(agent.to_row()?).await?;
                self.audit(edited(by.clone(), &earlier, &agent)).await?;
            }
        }
        Ok(())
    }

    /// Keeps the fields that every connection is denied hidden through a revision of their types.
    pub(crate) async fn follow_fields_denied_to_connections(
        &mut self,
        proposal: &Proposal,
    ) -> Result<()> {
        let mut rules = ConnectionRules::load(&mut self.tx).await?;
        let scopes = &mut rules.most.policy.scopes;
        if scopes.follow(&proposal.before, &proposal.after) {
            self.tx.save_connection_rules(rules.to_row()?).await?;
        }
        Ok(())
    }
}

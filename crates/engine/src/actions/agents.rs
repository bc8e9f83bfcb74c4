//! Adding agents, and issuing and revoking their keys.

use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::json;

use super::scopes::audited_policy;
use crate::asking::{NEVER, refuse_downloads};
use crate::audit::Event;
use crate::error::{refuse, required_text};
use crate::gate::new_key;
use crate::secrets::REPLACED_KEY;
use crate::writer::Writer;
use crate::{
    ActorRef, Agent, Engine, Limits, Person, Policy, Result, Role, Task, TaskEvent, new_id,
};

const KEY_LIFE: SignedDuration = SignedDuration::from_hours(365 * 24);

/// The only place where a key is ever seen.
#[derive(Serialize)]
pub struct IssuedKey {
    pub agent: Agent,
    pub key: String,
}

impl Engine {
    pub async fn add_agent(
        &self,
        by: Option<&Person>,
        name: &str,
        policy: Policy,
        expires_at: Option<Timestamp>,
    ) -> Result<IssuedKey> {
        let limits = Limits::new(policy, Vec::new());
        self.add_agent_in(by, name, limits, expires_at).await
    }

    /// The same, with the scopes that a policy does not hold.
    pub async fn add_agent_in(
        &self,
        by: Option<&Person>,
        name: &str,
        limits: Limits,
        expires_at: Option<Timestamp>,
    ) -> Result<IssuedKey> {
        let (writer, agent) = self.new_agent(by, name, limits).await?;
        issue_key(writer, by, agent, expires_at).await
    }

    /// An agent that the server runs with its model. It has no key, and does not expire.
    pub async fn add_built_in_agent(
        &self,
        by: Option<&Person>,
        name: &str,
        limits: Limits,
    ) -> Result<Agent> {
        let (writer, mut agent) = self.new_agent(by, name, limits).await?;
        agent.built_in = true;
        refuse_downloads(&agent)?;
        put_to_work(writer, by, agent).await
    }

    /// Makes a revoked built-in agent active again.
    pub async fn restore_built_in_agent(&self, by: Option<&Person>, name: &str) -> Result<Agent> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let agent = find_agent(&mut writer.tx, name).await?;
        if !agent.built_in {
            let message = format!("`{}` is not built in. Give it a new key.", agent.name);
            return refuse(Code::ArgumentInvalid, message);
        }
        if agent.is_active() {
            return self.as_shown(&mut writer.tx, agent).await;
        }
        let tasks = Task::all(&mut writer.tx).await?;
        if tasks.iter().any(|task| task.awaits(TaskEvent::FactsStale)) {
            writer.watch_facts().await?;
        }
        put_to_work(writer, by, agent).await
    }

    /// One that is not stored yet, under the lock that keeps its name free.
    async fn new_agent(
        &self,
        by: Option<&Person>,
        name: &str,
        limits: Limits,
    ) -> Result<(Writer, Agent)> {
        let name = required_text("name", name, 64)?;
        if name.contains(char::is_control) {
            let message = "Give the agent a name on one line.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("name").into());
        }
        let mut writer = self.writer_as(by, Role::Admin).await?;
        if find_agent(&mut writer.tx, &name).await.is_ok() {
            let message = format!(
                "There is an agent `{name}` already. Choose another name, or give that agent a \
                 new key."
            );
            return refuse(Code::NameTaken, message);
        }
        let locales = limits.locales.unwrap_or_default();
        // It gets its hash and its expiry with its key.
        let agent = Agent {
            id: new_id(),
            name,
            policy: limits.policy,
            locales: self.known_locales(&mut writer.tx, &locales, None).await?,
            downloads: limits.downloads,
            sponsor: None,
            area: Default::default(),
            client: None,
            expires_at: writer.now,
            revoked_at: None,
            created_at: writer.now,
            built_in: false,
            assignment: None,
            key_hash: String::new(),
        };
        Ok((writer, agent))
    }

    /// Replaces the agent's key. A revoked agent is active again with the new one.
    pub async fn rotate_key(
        &self,
        by: Option<&Person>,
        name: &str,
        expires_at: Option<Timestamp>,
    ) -> Result<IssuedKey> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let agent = find_key_holder(&mut writer.tx, name).await?;
        replace_key(writer, by, agent, expires_at).await
    }

    /// Replaces the key of an agent that is not revoked. With no expiry, it keeps the old key's.
    pub async fn renew_key(
        &self,
        by: Option<&Person>,
        name: &str,
        expires_at: Option<Timestamp>,
    ) -> Result<IssuedKey> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let agent = find_key_holder(&mut writer.tx, name).await?;
        if agent.revoked_at.is_some() {
            let message = format!("`{}` has been revoked, so it got no new key.", agent.name);
            return refuse(Code::VersionConflict, message);
        }
        let expires_at = expires_at.unwrap_or(agent.expires_at);
        replace_key(writer, by, agent, Some(expires_at)).await
    }

    pub async fn agent(&self, name: &str) -> Result<Agent> {
        let mut db = self.0.store.read().await?;
        let agent = find_agent(&mut db, name).await?;
        self.as_shown(&mut db, agent).await
    }

    pub async fn revoke_key(&self, by: Option<&Person>, name: &str) -> Result<Agent> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut agent = find_agent(&mut writer.tx, name).await?;
        revoke(&mut writer, by, &mut agent).await?;
        let agent = self.as_shown(&mut writer.tx, agent).await?;
        writer.commit().await?;
        Ok(agent)
    }

    pub async fn agents(&self) -> Result<Vec<Agent>> {
        let mut db = self.0.store.read().await?;
        let mut agents = Vec::new();
        for agent in Agent::all(&mut db).await? {
            agents.push(self.as_shown(&mut db, agent).await?);
        }
        Ok(agents)
    }
}

/// A connection has no key to replace, and may not get more than its sponsor agreed to.
pub(super) async fn find_key_holder(db: &mut Db, name: &str) -> Result<Agent> {
    let agent = find_agent(db, name).await?;
    if agent.sponsor().is_none() {
        return Ok(agent);
    }
    let message = format!(
        "`{}` is a connection, which has no key, and the scopes that its sponsor chose. Revoke it, \
         or change the most that connections get.",
        agent.name
    );
    refuse(Code::ArgumentInvalid, message)
}

pub(crate) async fn find_agent(db: &mut Db, name: &str) -> Result<Agent> {
    let agents = db.agents().await?;
    let wanted = name.trim().to_lowercase();
    if let Some(row) = agents.iter().find(|row| row.name.to_lowercase() == wanted) {
        return Agent::load(db, row.clone()).await;
    }
    let advice = suggest(name, agents.iter().map(|agent| agent.name.as_str()));
    let message = format!("There is no agent `{}`. {advice}", clip(name, 80));
    refuse(Code::AgentNotFound, message)
}

async fn revoke(writer: &mut Writer, by: Option<&Person>, agent: &mut Agent) -> Result<()> {
    if agent.sponsor().is_some() {
        return writer.revoke_connection(agent, by).await;
    }
    if agent.revoked_at.is_some() {
        return Ok(());
    }
    agent.revoked_at = Some(writer.now);
    writer.tx.save_agent(agent.to_row()?).await?;
    let details = json!({"agent": agent.name, "credential": agent.credential()});
    let event = Event::new("agent.key_revoked", ActorRef::administrator(by), details);
    writer.audit(event).await
}

async fn replace_key(
    mut writer: Writer,
    by: Option<&Person>,
    mut agent: Agent,
    expires_at: Option<Timestamp>,
) -> Result<IssuedKey> {
    if agent.built_in {
        let message = format!("`{}` is built in, and has no key.", agent.name);
        return refuse(Code::ArgumentInvalid, message);
    }
    revoke(&mut writer, by, &mut agent).await?;
    writer
        .keep_hash(REPLACED_KEY, agent.key_hash.clone(), &agent.id)
        .await?;
    issue_key(writer, by, agent, expires_at).await
}

/// Its key is made only to be thrown away. The hash names this stretch of its work.
async fn put_to_work(mut writer: Writer, by: Option<&Person>, mut agent: Agent) -> Result<Agent> {
    (_, agent.key_hash) = new_key()?;
    agent.expires_at = NEVER;
    agent.revoked_at = None;
    writer.tx.save_agent(agent.to_row()?).await?;
    let agent = writer.engine.as_shown(&mut writer.tx, agent).await?;
    let details = json!({
        "agent": agent.name,
        "credential": agent.credential(),
        "policy": audited_policy(&Limits::of(&agent)),
    });
    let event = Event::new("agent.built_in", ActorRef::administrator(by), details);
    writer.audit(event).await?;
    writer.commit().await?;
    Ok(agent)
}

async fn issue_key(
    mut writer: Writer,
    by: Option<&Person>,
    agent: Agent,
    expires_at: Option<Timestamp>,
) -> Result<IssuedKey> {
    let expires_at =
        expires_at.unwrap_or_else(|| writer.now.checked_add(KEY_LIFE).unwrap_or(Timestamp::MAX));
    if expires_at <= writer.now {
        let message = "Choose an expiry in the future.";
        return Err(Fault::of(Code::ArgumentInvalid, message)
            .at("expires")
            .into());
    }
    let (key, key_hash) = new_key()?;
    let agent = Agent {
        key_hash,
        expires_at,
        revoked_at: None,
        ..agent
    };
    writer.tx.save_agent(agent.to_row()?).await?;
    let agent = writer.engine.as_shown(&mut writer.tx, agent).await?;
    let details = json!({
        "agent": agent.name,
        "credential": agent.credential(),
        "expires_at": expires_at,
        "policy": audited_policy(&Limits::of(&agent)),
    });
    let event = Event::new("agent.key_issued", ActorRef::administrator(by), details);
    writer.audit(event).await?;
    writer.commit().await?;
    Ok(IssuedKey { agent, key })
}

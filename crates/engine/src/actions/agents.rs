use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::schema::is_slug;
use fluentcms_core::scope::DeniedField;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::json;

use crate::audit::Event;
use crate::error::{refuse, required_text};
use crate::gate::new_key;
use crate::reads::type_not_found;
use crate::writer::Writer;
use crate::{ActorRef, Agent, Engine, Person, Policy, Result, Role, new_id};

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
        let name = required_text("name", name, 64)?;
        if name.contains(char::is_control) {
            return Err(
                Fault::of(Code::ArgumentInvalid, "Give the agent a name on one line.")
                    .at("name")
                    .into(),
            );
        }
        let mut writer = self.writer_as(by, Role::Admin).await?;
        if find(&mut writer.tx, &name).await.is_ok() {
            let message = format!(
                "There is an agent `{name}` already. Choose another name, or give that agent a new key."
            );
            return refuse(Code::NameTaken, message);
        }
        let (now, key_hash) = (writer.now, String::new());
        let agent = Agent {
            id: new_id(),
            name,
            policy,
            expires_at: now,
            revoked_at: None,
            created_at: now,
            key_hash,
        };
        issue_key(writer, by, agent, expires_at).await
    }

    /// Replaces the agent's key. A revoked agent is active again with the new one.
    pub async fn rotate_key(
        &self,
        by: Option<&Person>,
        name: &str,
        expires_at: Option<Timestamp>,
    ) -> Result<IssuedKey> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut agent = find(&mut writer.tx, name).await?;
        revoke(&mut writer, by, &mut agent).await?;
        issue_key(writer, by, agent, expires_at).await
    }

    /// Changes an agent's scopes and caps. Running servers follow at once.
    pub async fn set_policy(
        &self,
        by: Option<&Person>,
        name: &str,
        policy: Policy,
    ) -> Result<Agent> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let agent = Agent {
            policy,
            ..find(&mut writer.tx, name).await?
        };
        writer.tx.save_agent(agent.to_row()?).await?;
        let details = json!({"agent": agent.name, "policy": agent.policy});
        writer
            .audit(Event::new(
                "agent.edited",
                ActorRef::administrator(by),
                details,
            ))
            .await?;
        writer.commit().await?;
        Ok(agent)
    }

    pub async fn agent(&self, name: &str) -> Result<Agent> {
        find(&mut self.0.store.read().await?, name).await
    }

    /// Reads the lists of a scope as an administrator writes them: type slugs, and fields as `type.field`.
    pub async fn scope_lists(
        &self,
        slugs: &[String],
        fields: &[String],
    ) -> Result<(Option<Vec<String>>, Vec<DeniedField>)> {
        let given = |list: &[String]| {
            list.iter()
                .map(|each| each.trim().to_owned())
                .filter(|each| !each.is_empty())
                .collect::<Vec<_>>()
        };
        let slugs = given(slugs);
        if let Some(bad) = slugs.iter().find(|slug| !is_slug(slug)) {
            return refuse(
                Code::SlugInvalid,
                format!(
                    "`{}` cannot be a type's slug. Give slugs such as product,page.",
                    clip(bad, 80)
                ),
            );
        }
        let mut db = self.0.store.read().await?;
        let site = self.catch_up(&mut db).await?;
        let types = self.current_types(&mut db, &site, None).await?;
        let denied = |path: &String| {
            let (slug, name) = path.split_once('.').unwrap_or((path, ""));
            let current = types
                .get(slug)
                .and_then(|current| current.version.schema())
                .ok_or_else(|| type_not_found(slug, &types))?;
            let published = site
                .content_type(slug)
                .and_then(|published| published.field(name));
            let field = published.map_or_else(|| current.known_field(name), Ok)?;
            Ok::<_, Fault>(DeniedField {
                slug: slug.to_owned(),
                id: field.id.clone(),
                name: field.name.clone(),
            })
        };
        Ok((
            Some(slugs).filter(|slugs| !slugs.is_empty()),
            given(fields)
                .iter()
                .map(denied)
                .collect::<std::result::Result<_, _>>()?,
        ))
    }

    pub async fn revoke_key(&self, by: Option<&Person>, name: &str) -> Result<Agent> {
        let mut writer = self.writer_as(by, Role::Admin).await?;
        let mut agent = find(&mut writer.tx, name).await?;
        revoke(&mut writer, by, &mut agent).await?;
        writer.commit().await?;
        Ok(agent)
    }

    pub async fn agents(&self) -> Result<Vec<Agent>> {
        self.0
            .store
            .read()
            .await?
            .agents()
            .await?
            .into_iter()
            .map(Agent::from_row)
            .collect()
    }
}

async fn find(db: &mut Db, name: &str) -> Result<Agent> {
    let agents = db.agents().await?;
    if let Some(row) = agents
        .iter()
        .find(|agent| agent.name.to_lowercase() == name.trim().to_lowercase())
    {
        return Agent::from_row(row.clone());
    }
    let advice = suggest(name, agents.iter().map(|agent| agent.name.as_str()));
    refuse(
        Code::AgentNotFound,
        format!("There is no agent `{}`. {advice}", clip(name, 80)),
    )
}

async fn revoke(writer: &mut Writer, by: Option<&Person>, agent: &mut Agent) -> Result<()> {
    if agent.revoked_at.is_some() {
        return Ok(());
    }
    agent.revoked_at = Some(writer.now);
    writer.tx.save_agent(agent.to_row()?).await?;
    writer
        .audit(Event::new(
            "agent.key_revoked",
            ActorRef::administrator(by),
            json!({"agent": agent.name}),
        ))
        .await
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
        return Err(
            Fault::of(Code::ArgumentInvalid, "Choose an expiry in the future.")
                .at("expires")
                .into(),
        );
    }
    let (key, key_hash) = new_key()?;
    let agent = Agent {
        key_hash,
        expires_at,
        revoked_at: None,
        ..agent
    };
    writer.tx.save_agent(agent.to_row()?).await?;
    let details = json!({"agent": agent.name, "expires_at": expires_at, "policy": agent.policy});
    writer
        .audit(Event::new(
            "agent.key_issued",
            ActorRef::administrator(by),
            details,
        ))
        .await?;
    writer.commit().await?;
    Ok(IssuedKey { agent, key })
}

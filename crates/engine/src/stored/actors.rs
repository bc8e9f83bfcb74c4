//! The stored form of an actor, and of an agent's policy.

use fluentcms_core::scope::{DeniedField, Scope};
use fluentcms_store::{AgentRow, Db, PersonRow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::area::decode_area;
use crate::{
    ActorKind, ActorRef, Agent, ConnectedClient, Error, Limits, Person, Policy, Result, Role,
    time_of,
};

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredActor {
    kind: ActorKind,
    id: String,
    name: String,
}

impl From<ActorRef> for StoredActor {
    fn from(ActorRef { kind, id, name }: ActorRef) -> Self {
        Self { kind, id, name }
    }
}

impl From<StoredActor> for ActorRef {
    fn from(StoredActor { kind, id, name }: StoredActor) -> Self {
        Self { kind, id, name }
    }
}

impl ActorRef {
    pub(crate) fn encode(&self) -> String {
        serde_json::json!(StoredActor::from(self.clone())).to_string()
    }

    pub(crate) fn decode(stored: &str) -> Result<Self> {
        Ok(serde_json::from_str::<StoredActor>(stored)?.into())
    }
}

impl Person {
    pub(crate) async fn all(db: &mut Db) -> Result<Vec<Self>> {
        Ok(db.people().await?.into_iter().map(Self::from_row).collect())
    }

    pub(crate) async fn with_id(db: &mut Db, id: &str) -> Result<Option<Self>> {
        Ok(db.person(id).await?.map(Self::from_row))
    }

    pub(crate) fn from_row(row: PersonRow) -> Self {
        Self {
            id: row.id,
            email: row.email,
            name: row.name,
            role: row.role.parse().unwrap_or(Role::Author),
            has_password: row.password_hash.is_some(),
            area: decode_area(row.area.as_deref()),
            disabled_at: row.disabled_at.map(time_of),
            created_at: time_of(row.created_at),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredPolicy {
    scopes: StoredScope,
    max_items: u32,
    max_sets_per_day: u32,
    max_calls_per_minute: u32,
    max_model_tokens_per_day: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    locales: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    downloads: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    built_in: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredScope {
    read_only: bool,
    types: Option<Vec<String>>,
    deny_fields: Vec<StoredDenial>,
    no_schema: bool,
    no_delete: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredDenial {
    #[serde(rename = "type")]
    slug: String,
    id: String,
    name: String,
}

impl From<Limits> for StoredPolicy {
    fn from(limits: Limits) -> Self {
        let policy = limits.policy;
        let scope = policy.scopes;
        let denials = scope.deny_fields.into_iter().map(|denied| StoredDenial {
            slug: denied.slug,
            id: denied.id.to_string(),
            name: denied.name,
        });
        Self {
            scopes: StoredScope {
                read_only: scope.read_only,
                types: scope.types,
                deny_fields: denials.collect(),
                no_schema: scope.no_schema,
                no_delete: scope.no_delete,
            },
            max_items: policy.max_items,
            max_sets_per_day: policy.max_sets_per_day,
            max_calls_per_minute: policy.max_calls_per_minute,
            max_model_tokens_per_day: policy.max_model_tokens_per_day,
            locales: limits.locales,
            downloads: limits.downloads,
            built_in: false,
        }
    }
}

impl From<StoredPolicy> for Limits {
    fn from(stored: StoredPolicy) -> Self {
        let scope = stored.scopes;
        let denials = scope.deny_fields.into_iter().map(|denied| DeniedField {
            slug: denied.slug,
            id: denied.id.into(),
            name: denied.name,
        });
        let policy = Policy {
            scopes: Scope {
                read_only: scope.read_only,
                types: scope.types,
                deny_fields: denials.collect(),
                no_schema: scope.no_schema,
                no_delete: scope.no_delete,
            },
            max_items: stored.max_items,
            max_sets_per_day: stored.max_sets_per_day,
            max_calls_per_minute: stored.max_calls_per_minute,
            max_model_tokens_per_day: stored.max_model_tokens_per_day,
        };
        Self {
            policy,
            locales: stored.locales,
            downloads: stored.downloads,
        }
    }
}

impl Agent {
    pub(crate) async fn load(db: &mut Db, row: AgentRow) -> Result<Self> {
        let Some(id) = &row.sponsor_id else {
            return Self::from_row(row, None);
        };
        let Some(sponsor) = Person::with_id(db, id).await? else {
            return Err(Error::Internal(format!("the sponsor {id} is not stored")));
        };
        Self::from_row(row, Some(&sponsor))
    }

    pub(crate) async fn with_id(db: &mut Db, id: &str) -> Result<Option<Self>> {
        match db.agent(id).await? {
            Some(row) => Ok(Some(Self::load(db, row).await?)),
            None => Ok(None),
        }
    }

    pub(crate) async fn all(db: &mut Db) -> Result<Vec<Self>> {
        let rows = db.agents().await?;
        let people = Person::all(db).await?;
        let mut agents = Vec::new();
        for row in rows {
            let sponsor = people
                .iter()
                .find(|it| row.sponsor_id.as_ref() == Some(&it.id));
            agents.push(Self::from_row(row, sponsor)?);
        }
        Ok(agents)
    }

    /// `sponsor` is the person whom the row names.
    pub(crate) fn from_row(row: AgentRow, sponsor: Option<&Person>) -> Result<Self> {
        let stored: StoredPolicy = serde_json::from_str(&row.policy)?;
        let built_in = stored.built_in;
        let limits = Limits::from(stored);
        let client = row.client.as_deref().map(ConnectedClient::decode);
        Ok(Self {
            id: row.id,
            name: row.name,
            policy: limits.policy,
            locales: limits.locales,
            downloads: limits.downloads && row.sponsor_id.is_none() && !built_in,
            built_in,
            assignment: None,
            sponsor: sponsor.map(Person::as_sponsor),
            area: sponsor
                .map(|person| person.area.clone())
                .unwrap_or_default(),
            client: client.transpose()?,
            expires_at: time_of(row.expires_at),
            revoked_at: row.revoked_at.map(time_of),
            created_at: time_of(row.created_at),
            key_hash: row.key_hash,
        })
    }

    pub(crate) fn to_row(&self) -> Result<AgentRow> {
        let policy = StoredPolicy {
            built_in: self.built_in,
            ..StoredPolicy::from(Limits::of(self))
        };
        Ok(AgentRow {
            id: self.id.clone(),
            name: self.name.clone(),
            key_hash: self.key_hash.clone(),
            policy: serde_json::to_string(&policy)?,
            expires_at: self.expires_at.as_microsecond(),
            revoked_at: self.revoked_at.map(Timestamp::as_microsecond),
            created_at: self.created_at.as_microsecond(),
            sponsor_id: self.sponsor().map(|sponsor| sponsor.id.clone()),
            client: self.client().map(ConnectedClient::encode).transpose()?,
        })
    }
}

//! Who acts. Deciding on a set takes a [`Person`], so code that lets an agent publish does not
//! compile.

use std::str::FromStr;
use std::sync::Arc;

use fluentcms_core::Code;
use fluentcms_core::scope::{Area, Scope};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::asking::Assignment;
use crate::error::refuse;
use crate::{ConnectedClient, Limits, Result, Sponsor};

#[derive(Clone, Debug)]
pub enum Actor {
    Person(Arc<Person>),
    Agent(Arc<Agent>),
}

impl Actor {
    pub fn id(&self) -> &str {
        match self {
            Self::Person(person) => &person.id,
            Self::Agent(agent) => &agent.id,
        }
    }

    pub fn agent(&self) -> Option<&Arc<Agent>> {
        match self {
            Self::Person(_) => None,
            Self::Agent(agent) => Some(agent),
        }
    }

    pub fn is(&self, role: Role) -> bool {
        matches!(self, Self::Person(person) if person.is(role))
    }

    pub fn scope(&self) -> &Scope {
        match self {
            Self::Person(_) => Scope::UNLIMITED,
            Self::Agent(agent) => &agent.policy.scopes,
        }
    }

    /// Whether it is a person's assistant, and not an agent with a key.
    pub fn is_connection(&self) -> bool {
        self.agent().is_some_and(|agent| agent.sponsor().is_some())
    }

    /// Whether it may have the server download a file.
    pub fn may_download(&self) -> bool {
        self.agent().is_none_or(|agent| agent.downloads)
    }

    /// Where it may write: a person's own area, or that of an agent's sponsor.
    pub fn area(&self) -> &Area {
        match self {
            Self::Person(person) => &person.area,
            Self::Agent(agent) => agent.area(),
        }
    }

    pub fn reference(&self) -> ActorRef {
        match self {
            Self::Person(person) => person.reference(),
            Self::Agent(agent) => agent.reference(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActorKind {
    Person,
    Agent,
    System,
}

/// An actor as records name it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActorRef {
    pub kind: ActorKind,
    pub id: String,
    pub name: String,
}

impl ActorRef {
    pub(crate) fn system(name: &str) -> Self {
        Self {
            kind: ActorKind::System,
            id: name.to_owned(),
            name: name.to_owned(),
        }
    }

    /// The person given, or else whoever has the database at hand.
    pub(crate) fn administrator(person: Option<&Person>) -> Self {
        match person {
            Some(person) => person.reference(),
            None => Self::system("administrator"),
        }
    }
}

/// Each role may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Author,
    Reviewer,
    Admin,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Author, Self::Reviewer, Self::Admin];

    pub fn name(self) -> &'static str {
        match self {
            Self::Author => "author",
            Self::Reviewer => "reviewer",
            Self::Admin => "admin",
        }
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|role| role.name() == name)
            .ok_or("use admin, reviewer or author")
    }
}

/// Only the engine can make one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Person {
    pub id: String,
    pub email: String,
    pub name: String,
    pub role: Role,
    pub has_password: bool,
    #[serde(skip_serializing_if = "Area::is_everywhere")]
    pub area: Area,
    pub disabled_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

impl Person {
    pub fn is(&self, role: Role) -> bool {
        self.disabled_at.is_none() && self.role >= role
    }

    pub fn require(&self, role: Role) -> Result<()> {
        if self.disabled_at.is_some() {
            let message = format!("{} is disabled. Ask an admin to enable them.", self.email);
            return refuse(Code::PersonDisabled, message);
        }
        if self.role < role {
            let message = format!(
                "This needs the {} role, and {} has the {} role. Ask someone who has it.",
                role.name(),
                self.email,
                self.role.name()
            );
            return refuse(Code::RoleRequired, message);
        }
        Ok(())
    }

    pub fn reference(&self) -> ActorRef {
        ActorRef {
            kind: ActorKind::Person,
            id: self.id.clone(),
            name: self.name.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Agent {
    pub id: String,
    pub name: String,
    #[serde(flatten)]
    pub policy: Policy,
    pub expires_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
    pub created_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) locales: Option<Vec<String>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) downloads: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sponsor: Option<Sponsor>,
    #[serde(skip_serializing_if = "Area::is_everywhere")]
    pub(crate) area: Area,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) client: Option<ConnectedClient>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) built_in: bool,
    #[serde(skip)]
    pub(crate) assignment: Option<Assignment>,
    #[serde(skip)]
    pub(crate) key_hash: String,
}

/// What an agent may do, and how much of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub scopes: Scope,
    pub max_items: u32,
    pub max_sets_per_day: u32,
    pub max_calls_per_minute: u32,
    pub max_model_tokens_per_day: u32,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            scopes: Scope::default(),
            max_items: 5_000,
            max_sets_per_day: 200,
            max_calls_per_minute: 1_200,
            max_model_tokens_per_day: 1_000_000,
        }
    }
}

impl Agent {
    /// The codes of the only locales that it may write; `None` for all.
    pub fn locales(&self) -> Option<&[String]> {
        self.locales.as_deref()
    }

    pub fn sponsor(&self) -> Option<&Sponsor> {
        self.sponsor.as_ref()
    }

    /// Its sponsor's area, which binds it beside its scopes.
    pub fn area(&self) -> &Area {
        &self.area
    }

    /// The program that it is, if its sponsor connected it.
    pub fn client(&self) -> Option<&ConnectedClient> {
        self.client.as_ref()
    }

    /// Its scopes in a few words.
    pub fn scope_summary(&self) -> String {
        Limits::of(self).summary()
    }

    /// Names its present key in the audit log, and tells nothing of the key itself.
    pub fn credential(&self) -> String {
        format!("key-{}", self.key_hash.get(..12).unwrap_or_default())
    }

    pub fn is_active(&self) -> bool {
        self.revoked_at.is_none() && Timestamp::now() < self.expires_at
    }

    pub fn reference(&self) -> ActorRef {
        ActorRef {
            kind: ActorKind::Agent,
            id: self.id.clone(),
            name: self.name.clone(),
        }
    }
}

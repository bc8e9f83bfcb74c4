//! What a person asks of an agent.

mod add;
mod answer;
mod cancel;
mod reading;
mod subject;

use std::str::FromStr;

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use jiff::Timestamp;
use serde::Serialize;

pub use self::add::NewRequest;
pub use self::reading::RequestQuery;
use crate::{ActorRef, Engine, Result, Sponsor};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Request {
    pub id: String,
    pub number: i64,
    pub status: RequestStatus,
    pub text: String,
    pub asker: Sponsor,
    #[serde(flatten)]
    pub subject: RequestSubject,
    /// The asker's own open set, in which the work is to be done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<String>,
    /// With none, any connected assistant may take it.
    #[serde(rename = "for")]
    pub addressee: Option<ActorRef>,
    pub taken_by: Option<ActorRef>,
    pub reply: Option<String>,
    pub change_set_id: Option<String>,
    pub created_at: Timestamp,
    pub changed_at: Timestamp,
    /// Its asker has not seen the answer.
    #[serde(skip)]
    pub is_unread: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RequestSubject {
    /// The addresses of items.
    pub about: Vec<String>,
    /// A field of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    /// Text that the asker selected there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passage: Option<String>,
    /// What a check says there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequestStatus {
    Open,
    Taken,
    Done,
    Declined,
    Cancelled,
}

impl RequestStatus {
    pub const ALL: &[Self] = &[
        Self::Open,
        Self::Taken,
        Self::Done,
        Self::Declined,
        Self::Cancelled,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Taken => "taken",
            Self::Done => "done",
            Self::Declined => "declined",
            Self::Cancelled => "cancelled",
        }
    }

    /// It has no answer yet.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Open | Self::Taken)
    }
}

impl FromStr for RequestStatus {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        let found = Self::ALL.iter().find(|status| status.name() == name);
        found
            .copied()
            .ok_or("use open, taken, done, declined or cancelled")
    }
}

impl Request {
    pub(crate) async fn load(db: &mut Db, id: &str) -> Result<Self> {
        match db.request(&id.trim().to_lowercase()).await? {
            Some(row) => Self::from_row(db, row).await,
            None => Err(not_found(id).into()),
        }
    }

    /// Its page in the desk.
    pub fn url(&self, engine: &Engine) -> String {
        format!("{}/requests/{}", engine.settings().public_url, self.id)
    }

    pub(super) fn is_held_by(&self, agent_id: &str) -> bool {
        self.taken_by.as_ref().is_some_and(|by| by.id == agent_id)
    }
}

fn not_found(id: &str) -> Fault {
    let message = format!("There is no request `{}`.", clip(id, 80));
    Fault::of(Code::RequestNotFound, message).at("id")
}

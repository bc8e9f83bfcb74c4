//! The audit log. Each event's hash covers the one before it.

mod export;
mod search;
mod unreviewed;
mod verify;

use fluentcms_store::{AuditFilter, AuditRow, Tx};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::live::Landmark;
use crate::{ActorRef, Agent, Engine, Result, time_of};

pub use self::export::AuditExport;
pub use self::search::{AuditSearch, CallSearch, LogChoices};
pub(crate) use self::unreviewed::published_at;
pub use self::unreviewed::{Unreviewed, UnreviewedQuery};
pub use self::verify::AuditHead;

const SECURITY_SUBJECTS: [&str; 8] = [
    "agent.",
    "connection.",
    "rule.",
    "task.",
    "user.",
    "token.",
    "webhook.",
    "site.",
];

#[derive(Debug, Serialize)]
pub struct AuditEvent {
    pub number: i64,
    pub at: Timestamp,
    pub event: String,
    pub security: bool,
    pub actor: ActorRef,
    pub change_set_id: Option<String>,
    pub item: Option<String>,
    pub details: Value,
    pub hash: String,
}

impl AuditEvent {
    fn from_row(row: AuditRow) -> Result<Self> {
        Ok(Self {
            number: row.number,
            at: time_of(row.happened_at),
            event: row.event,
            security: row.security,
            actor: ActorRef::decode(&row.actor)?,
            change_set_id: row.change_set_id,
            item: row.item,
            details: serde_json::from_str(&row.details)?,
            hash: row.hash,
        })
    }
}

pub struct AuditQuery {
    pub security_only: bool,
    pub change_set_id: Option<String>,
    /// Only events with a lower number.
    pub before: Option<i64>,
    pub limit: u32,
}

/// An event on its way into the log.
pub(crate) struct Event {
    name: &'static str,
    actor: ActorRef,
    change_set_id: Option<String>,
    item: Option<String>,
    details: Value,
}

impl Event {
    pub fn new(name: &'static str, actor: ActorRef, details: Value) -> Self {
        Self {
            name,
            actor,
            change_set_id: None,
            item: None,
            details,
        }
    }

    /// It names them all, and is filed under the first.
    pub fn about_items(name: &'static str, actor: ActorRef, items: Vec<String>) -> Self {
        let details = json!({"count": items.len(), "items": items});
        Self::new(name, actor, details).on_item(items.into_iter().next())
    }

    pub fn is_about_security(&self) -> bool {
        SECURITY_SUBJECTS
            .iter()
            .any(|subject| self.name.starts_with(subject))
    }

    /// If the event is that agent's own doing.
    pub fn note_credential(&mut self, agent: &Agent) {
        if self.actor.id == agent.id
            && let Value::Object(details) = &mut self.details
        {
            details.insert("credential".to_owned(), agent.credential().into());
        }
    }

    pub fn in_set(self, change_set_id: Option<&str>) -> Self {
        Self {
            change_set_id: change_set_id.map(str::to_owned),
            ..self
        }
    }

    pub fn on_item(self, item: Option<String>) -> Self {
        Self { item, ..self }
    }

    pub async fn append(self, tx: &mut Tx, at: Timestamp) -> Result<Landmark> {
        let site = tx.site().await?;
        let mut row = AuditRow {
            number: site.audit_count + 1,
            happened_at: at.as_microsecond(),
            event: self.name.to_owned(),
            security: self.is_about_security(),
            actor: self.actor.encode(),
            change_set_id: self.change_set_id,
            item: self.item,
            details: self.details.to_string(),
            hash: String::new(),
        };
        row.hash = chain_hash(&site.audit_head, &row);
        let landmark = Landmark {
            event: row.number,
            hash: Some(row.hash.clone()),
        };
        tx.add_audit_event(row).await?;
        Ok(landmark)
    }
}

fn chain_hash(previous: &str, row: &AuditRow) -> String {
    let AuditRow {
        number,
        happened_at,
        event,
        security,
        actor,
        change_set_id,
        item,
        details,
        hash: _,
    } = row;
    let covered = json!([
        previous,
        number,
        happened_at,
        event,
        security,
        actor,
        change_set_id,
        item,
        details
    ]);
    hex::encode(Sha256::digest(covered.to_string()))
}

impl Engine {
    /// For an event that anyone can cause. An empty site gets none, or it would take no restore.
    pub(crate) async fn audit_for_a_stranger(&self, event: Event) -> Result<()> {
        let mut writer = self.writer().await?;
        if writer.is_empty().await? {
            return Ok(());
        }
        writer.audit(event).await?;
        writer.commit().await
    }

    /// Newest first.
    pub async fn audit_events(&self, query: &AuditQuery) -> Result<Vec<AuditEvent>> {
        let filter = AuditFilter {
            security_only: query.security_only,
            change_set_id: query.change_set_id.as_deref(),
            before: query.before,
            ..AuditFilter::default()
        };
        let mut db = self.0.store.read().await?;
        let rows = db.audit_events(&filter, query.limit.into()).await?;
        rows.into_iter().map(AuditEvent::from_row).collect()
    }
}

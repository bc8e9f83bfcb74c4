//! Filtering the audit log and the log of tool calls.

use fluentcms_core::item::ItemId;
use fluentcms_store::{self as store, Db, LogColumn};
use jiff::Timestamp;

use crate::{ActorRef, AuditEvent, Engine, LoggedCall, Result};

const CHOICES: i64 = 2_000;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AuditSearch {
    pub security_only: bool,
    pub event: Option<String>,
    pub actor: Option<ActorRef>,
    pub change_set_id: Option<String>,
    /// The events that name it, and the other steps of the sets that changed it.
    pub item: Option<ItemId>,
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Only events with a lower number.
    pub before: Option<i64>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallSearch {
    pub tool: Option<String>,
    pub actor: Option<ActorRef>,
    pub succeeded: Option<bool>,
}

/// What a log holds, and so can be filtered by.
#[non_exhaustive]
pub struct LogChoices {
    /// Of events, or of tools.
    pub names: Vec<String>,
    pub actors: Vec<ActorRef>,
}

impl Engine {
    /// Newest first.
    pub async fn search_audit(&self, search: &AuditSearch, limit: u32) -> Result<Vec<AuditEvent>> {
        let actor = search.actor.as_ref().map(ActorRef::encode);
        let item = search.item.as_ref().map(ItemId::to_string);
        let search = store::AuditSearch {
            security_only: search.security_only,
            event: search.event.as_deref(),
            actor: actor.as_deref(),
            change_set_id: search.change_set_id.as_deref(),
            item: item.as_deref(),
            from: search.from.map(Timestamp::as_microsecond),
            until: search.until.map(Timestamp::as_microsecond),
            before: search.before,
        };
        let mut db = self.0.store.read().await?;
        let rows = db.search_audit(&search, limit.into()).await?;
        rows.into_iter().map(AuditEvent::from_row).collect()
    }

    /// Newest first.
    pub async fn search_calls(
        &self,
        search: &CallSearch,
        skip: u32,
        limit: u32,
    ) -> Result<Vec<LoggedCall>> {
        let actor = search.actor.as_ref().map(ActorRef::encode);
        let search = store::CallSearch {
            tool: search.tool.as_deref(),
            actor: actor.as_deref(),
            succeeded: search.succeeded,
        };
        let mut db = self.0.store.read().await?;
        let rows = db.search_calls(&search, skip.into(), limit.into()).await?;
        rows.into_iter().map(LoggedCall::from_row).collect()
    }

    pub async fn audit_choices(&self) -> Result<LogChoices> {
        let mut db = self.0.store.read().await?;
        choices(&mut db, LogColumn::Event, LogColumn::EventActor).await
    }

    pub async fn call_choices(&self) -> Result<LogChoices> {
        let mut db = self.0.store.read().await?;
        choices(&mut db, LogColumn::Tool, LogColumn::Caller).await
    }
}

async fn choices(db: &mut Db, name: LogColumn, actor: LogColumn) -> Result<LogChoices> {
    let mut names = db.logged_values(name, CHOICES).await?;
    names.sort();
    let mut actors = Vec::new();
    for stored in db.logged_values(actor, CHOICES).await? {
        actors.push(ActorRef::decode(&stored)?);
    }
    actors.sort_by_key(|actor| actor.name.to_lowercase());
    Ok(LogChoices { names, actors })
}

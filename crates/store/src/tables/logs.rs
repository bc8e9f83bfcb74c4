use crate::record::{Arg, record};
use crate::{Db, Result, Store, Tx};

record!(AuditRow in "audit_events" {
    number: i64,
    happened_at: i64,
    event: String,
    security: bool,
    actor: String,
    change_set_id: Option<String>,
    item: Option<String>,
    details: String,
    hash: String,
});

record!(ToolCallRow in "tool_calls" {
    called_at: i64,
    tool: String,
    actor: String,
    error_codes: String,
    duration_micros: i64,
});

#[derive(Default)]
pub struct AuditFilter<'a> {
    pub security_only: bool,
    pub event: Option<&'a str>,
    pub change_set_id: Option<&'a str>,
    pub item: Option<&'a str>,
}

impl Db {
    /// Newest first.
    pub async fn audit_events(&mut self, filter: &AuditFilter<'_>, limit: i64) -> Result<Vec<AuditRow>> {
        let mut sql = if filter.security_only { "AND security".to_owned() } else { String::new() };
        let mut args: Vec<Arg> = vec![limit.into()];
        let tests = [("event", filter.event), ("change_set_id", filter.change_set_id), ("item", filter.item)];
        for (column, value) in tests.into_iter().filter(|(_, value)| value.is_some()) {
            args.push(value.into());
            sql += &format!(" AND {column} = ${}", args.len() + 1);
        }
        self.select(&format!("{sql} ORDER BY number DESC LIMIT $2"), &args).await
    }

    /// Newest first.
    pub async fn tool_calls(&mut self, limit: i64) -> Result<Vec<ToolCallRow>> {
        self.select("ORDER BY called_at DESC LIMIT $2", &[limit.into()]).await
    }
}

impl Tx {
    pub async fn add_audit_event(&mut self, event: AuditRow) -> Result<()> {
        self.insert(&[event]).await
    }
}

impl Store {
    /// The call log is in no order that the site's lock would have to protect.
    pub async fn add_tool_calls(&self, calls: &[ToolCallRow]) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.insert(calls).await?;
        tx.commit().await
    }
}

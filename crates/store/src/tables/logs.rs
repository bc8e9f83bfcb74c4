//! The audit log and the call log.

mod search;

pub use self::search::{AuditSearch, CallSearch, LogColumn};
use crate::record::{Arg, Record, record};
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
    /// Only events with a lower number.
    pub before: Option<i64>,
}

impl Db {
    /// Newest first.
    pub async fn audit_events(
        &mut self,
        filter: &AuditFilter<'_>,
        limit: i64,
    ) -> Result<Vec<AuditRow>> {
        let mut sql = String::new();
        if filter.security_only {
            sql += "AND security";
        }
        let mut args: Vec<Arg> = vec![limit.into(), filter.before.unwrap_or(i64::MAX).into()];
        let tests = [
            // As expressions, these two leave the set's index as the only one to choose.
            ("event || ''", filter.event),
            ("change_set_id", filter.change_set_id),
            ("item || ''", filter.item),
        ];
        for (column, value) in tests {
            if let Some(value) = value {
                args.push(value.into());
                sql += &format!(" AND {column} = ${}", args.len() + 1);
            }
        }
        sql += " AND number < $3 ORDER BY number DESC LIMIT $2";
        self.select(&sql, &args).await
    }

    /// Oldest first, from the event after `after`.
    pub async fn audit_events_after(
        &mut self,
        after: i64,
        [from, until]: [i64; 2],
        limit: i64,
    ) -> Result<Vec<AuditRow>> {
        let rest =
            "AND number > $2 AND happened_at >= $3 AND happened_at < $4 ORDER BY number LIMIT $5";
        let args = [after.into(), from.into(), until.into(), limit.into()];
        self.select(rest, &args).await
    }

    /// Newest first.
    pub async fn tool_calls(&mut self, skip: i64, limit: i64) -> Result<Vec<ToolCallRow>> {
        let rest = "ORDER BY called_at DESC LIMIT $2 OFFSET $3";
        self.select(rest, &[limit.into(), skip.into()]).await
    }
}

impl Tx {
    pub async fn add_audit_event(&mut self, event: AuditRow) -> Result<()> {
        self.has_own_events = true;
        let head = "UPDATE sites SET audit_count = $2, audit_head = $3 WHERE id = $1";
        self.execute(head, &[event.number.into(), (&event.hash).into()])
            .await?;
        self.insert(&[event]).await
    }

    pub async fn add_tool_call(&mut self, call: &ToolCallRow) -> Result<()> {
        self.insert(std::slice::from_ref(call)).await
    }

    /// Gives the number removed. They go in parts, since no one statement may take long.
    pub async fn remove_tool_calls_before(&mut self, time: i64) -> Result<u64> {
        let sql = "DELETE FROM tool_calls WHERE site_id = $1 AND called_at < $2
                   AND called_at <= COALESCE(
                       (SELECT called_at FROM tool_calls ORDER BY called_at LIMIT 1 OFFSET 100000),
                       $2)";
        let mut total = 0;
        loop {
            let removed = self.execute(sql, &[time.into()]).await?;
            if removed == 0 {
                return Ok(total);
            }
            total += removed;
        }
    }
}

impl Store {
    /// Each correction replaces the outcome of the row with its time, tool and actor.
    pub async fn log_tool_calls(
        &self,
        calls: &[ToolCallRow],
        corrections: &[ToolCallRow],
    ) -> Result<()> {
        let mut tx = self.write_unordered().await?;
        tx.insert(calls).await?;
        let sql = "UPDATE tool_calls SET error_codes = $5, duration_micros = $6
                   WHERE site_id = $1 AND called_at = $2 AND tool = $3 AND actor = $4";
        for correction in corrections {
            tx.execute(sql, &correction.args()).await?;
        }
        tx.commit().await
    }
}

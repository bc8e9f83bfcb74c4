//! Filtering the logs, by index.

use super::{AuditRow, ToolCallRow};
use crate::record::Arg;
use crate::{Db, Result};

#[derive(Default)]
pub struct AuditSearch<'a> {
    pub security_only: bool,
    pub event: Option<&'a str>,
    /// As it is stored.
    pub actor: Option<&'a str>,
    pub change_set_id: Option<&'a str>,
    /// The events that name it, and the other steps of the sets that changed it.
    pub item: Option<&'a str>,
    pub from: Option<i64>,
    pub until: Option<i64>,
    /// Only events with a lower number.
    pub before: Option<i64>,
}

#[derive(Default)]
pub struct CallSearch<'a> {
    pub tool: Option<&'a str>,
    /// As it is stored.
    pub actor: Option<&'a str>,
    pub succeeded: Option<bool>,
}

#[derive(Clone, Copy)]
pub enum LogColumn {
    Event,
    EventActor,
    Tool,
    Caller,
}

/// The part of a statement after `WHERE site_id = $1`.
#[derive(Default)]
struct Conditions<'a> {
    sql: String,
    args: Vec<Arg<'a>>,
    has_index: bool,
}

impl<'a> Conditions<'a> {
    fn bind(&mut self, value: impl Into<Arg<'a>>) -> String {
        self.args.push(value.into());
        format!("${}", self.args.len() + 1)
    }

    fn and(&mut self, test: &str, value: impl Into<Arg<'a>>) {
        let place = self.bind(value);
        self.sql += &format!(" AND {test} {place}");
    }

    /// Only the first of these gets its index, since SQLite knows nothing of which is the rarest.
    fn equal(&mut self, column: &str, value: Option<&'a str>) {
        if let Some(value) = value {
            let unindexed = if self.has_index { " || ''" } else { "" };
            self.and(&format!("{column}{unindexed} ="), value);
            self.has_index = true;
        }
    }

    /// An event on several items is filed under the first, and lists them all in its details.
    fn about_item(&mut self, item: &'a str) {
        let quoted = serde_json::json!(item).to_string();
        let quoted = self.bind(Arg::Text(Some(quoted.into())));
        let item = self.bind(item);
        self.sql += &format!(
            " AND number IN (
                SELECT number FROM audit_events WHERE item = {item}
                UNION SELECT number FROM audit_events
                WHERE (item || '' IS NULL OR REPLACE(details, {quoted}, '') <> details)
                AND change_set_id IN (
                    SELECT change_set_id FROM versions WHERE item = {item}
                    UNION SELECT change_set_id FROM publications WHERE item = {item}
                    UNION SELECT change_set_id FROM audit_events WHERE item = {item}))"
        );
        self.has_index = true;
    }
}

impl Db {
    /// Newest first.
    pub async fn search_audit(
        &mut self,
        search: &AuditSearch<'_>,
        limit: i64,
    ) -> Result<Vec<AuditRow>> {
        let mut conditions = Conditions::default();
        if let Some(item) = search.item {
            conditions.about_item(item);
        }
        conditions.equal("change_set_id", search.change_set_id);
        conditions.equal("event", search.event);
        conditions.equal("actor", search.actor);
        if search.security_only {
            conditions.sql += " AND security";
        }
        let mut before = search.before.unwrap_or(i64::MAX);
        if search.from.is_some() || search.until.is_some() {
            let from = search.from.unwrap_or(i64::MIN);
            let until = search.until.unwrap_or(i64::MAX);
            let Some((first, last)) = self.event_numbers_between(from, until).await? else {
                return Ok(Vec::new());
            };
            before = before.min(last.saturating_add(1));
            conditions.and("number >=", first);
            conditions.and("happened_at + 0 >=", from);
            conditions.and("happened_at + 0 <", until);
        }
        conditions.and("number <", before);
        let limit = conditions.bind(limit);
        let rest = format!("{} ORDER BY number DESC LIMIT {limit}", conditions.sql);
        self.select(&rest, &conditions.args).await
    }

    /// The lowest and the highest. Servers' clocks differ, so the order of time may not be theirs.
    async fn event_numbers_between(&mut self, from: i64, until: i64) -> Result<Option<(i64, i64)>> {
        let sql = "SELECT MIN(number + 0), MAX(number + 0) FROM audit_events
            WHERE site_id = $1 AND happened_at >= $2 AND happened_at < $3";
        let Some(row) = self.rows(sql, &[from.into(), until.into()]).await?.pop() else {
            return Ok(None);
        };
        let first: Option<i64> = row.get(0)?;
        Ok(first.zip(row.get::<Option<i64>>(1)?))
    }

    /// Newest first.
    pub async fn search_calls(
        &mut self,
        search: &CallSearch<'_>,
        skip: i64,
        limit: i64,
    ) -> Result<Vec<ToolCallRow>> {
        let mut conditions = Conditions::default();
        match search.succeeded {
            Some(true) => conditions.sql += " AND error_codes = '[]'",
            Some(false) => {
                conditions.sql += " AND error_codes <> '[]'";
                conditions.has_index = true;
            }
            None => {}
        }
        conditions.equal("tool", search.tool);
        conditions.equal("actor", search.actor);
        let limit = conditions.bind(limit);
        let skip = conditions.bind(skip);
        let tests = &conditions.sql;
        let rest = format!("{tests} ORDER BY called_at DESC LIMIT {limit} OFFSET {skip}");
        self.select(&rest, &conditions.args).await
    }

    /// The column's different values. It steps through the index from each to the next.
    pub async fn logged_values(&mut self, column: LogColumn, limit: i64) -> Result<Vec<String>> {
        let (table, column) = match column {
            LogColumn::Event => ("audit_events", "event"),
            LogColumn::EventActor => ("audit_events", "actor"),
            LogColumn::Tool => ("tool_calls", "tool"),
            LogColumn::Caller => ("tool_calls", "actor"),
        };
        let all = format!("SELECT {column} FROM {table} WHERE site_id = $1");
        let first = format!("ORDER BY {column} LIMIT 1");
        let sql = format!(
            "WITH RECURSIVE found (latest) AS (
                SELECT ({all} {first})
                UNION ALL
                SELECT ({all} AND {column} > latest {first}) FROM found WHERE latest IS NOT NULL)
            SELECT latest FROM found WHERE latest IS NOT NULL LIMIT $2"
        );
        self.texts(&sql, &[limit.into()]).await
    }
}

//! The site's own row, and its head.

use crate::record::{Record, record};
use crate::{Db, Result, Tx};

record!(SiteRow in "sites" {
    revision: i64,
    demo: bool,
    /// The number and hash of the last audit event, kept apart so that removing the newest events
    /// shows.
    audit_count: i64,
    audit_head: String,
});

/// How far the site has come, in one statement.
pub struct Head {
    pub revision: i64,
    /// The number of the last audit event.
    pub event: i64,
    pub event_hash: Option<String>,
    /// The hash of the earlier event that was asked about, if the log has it.
    pub earlier_hash: Option<String>,
    /// The last event is this transaction's own, and may yet be rolled back.
    pub is_uncommitted: bool,
    pub next_job_at: Option<i64>,
}

impl Db {
    pub async fn head(&mut self, earlier_event: i64) -> Result<Head> {
        let sql = "SELECT live_revision, audit_count,
                       (SELECT hash FROM audit_events WHERE number = audit_count AND site_id = $1),
                       (SELECT hash FROM audit_events WHERE number = $2 AND site_id = $1),
                       (SELECT MIN(due_at) FROM jobs WHERE due_at IS NOT NULL)
                   FROM sites WHERE id = $1";
        let rows = self.rows(sql, &[earlier_event.into()]).await?;
        let row = rows.first().ok_or(sqlx::Error::RowNotFound)?;
        Ok(Head {
            revision: row.get(0)?,
            event: row.get(1)?,
            event_hash: row.get(2)?,
            earlier_hash: row.get(3)?,
            is_uncommitted: self.has_own_events,
            next_job_at: row.get(4)?,
        })
    }

    pub async fn site(&mut self) -> Result<SiteRow> {
        let sql = "SELECT live_revision, demo, audit_count, audit_head FROM sites WHERE id = $1";
        let rows = self.rows(sql, &[]).await?;
        let row = rows.first().ok_or(sqlx::Error::RowNotFound)?;
        SiteRow::read(row, &mut 0)
    }
}

impl Tx {
    pub async fn save_site(&mut self, site: &SiteRow) -> Result<()> {
        let sql = "UPDATE sites SET live_revision = $2, demo = $3, audit_count = $4,
                   audit_head = $5 WHERE id = $1";
        self.execute(sql, &site.args()).await?;
        Ok(())
    }
}

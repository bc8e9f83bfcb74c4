use crate::record::{Record, record};
use crate::{Db, Result, Tx};

record!(SiteRow in "sites" {
    revision: i64,
    demo: bool,
    /// The number and hash of the last audit event, kept apart so that removing the newest events shows.
    audit_count: i64,
    audit_head: String,
});

impl Db {
    pub async fn site(&mut self) -> Result<SiteRow> {
        let rows = self
            .rows(
                &format!("SELECT {} FROM sites WHERE id = $1", SiteRow::columns()),
                &[],
            )
            .await?;
        SiteRow::read(rows.first().ok_or(sqlx::Error::RowNotFound)?, &mut 0)
    }
}

impl Tx {
    pub async fn save_site(&mut self, site: &SiteRow) -> Result<()> {
        let sql = "UPDATE sites SET revision = $2, demo = $3, audit_count = $4, audit_head = $5 WHERE id = $1";
        self.execute(sql, &site.args()).await.map(drop)
    }
}

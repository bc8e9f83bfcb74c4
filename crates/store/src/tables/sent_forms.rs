//! The forms that have been sent, so that none is acted on twice.

use crate::record::record;
use crate::{Db, Result, Store};

record!(SentFormRow in "sent_forms" {
    id: String,
    outcome: Option<String>,
    sent_at: i64,
});

impl Db {
    pub async fn sent_form(&mut self, id: &str) -> Result<Option<SentFormRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }
}

impl Store {
    /// Says whether the id was new. Also drops the forms that were sent before `kept_since`.
    pub async fn add_sent_form(&self, id: &str, now: i64, kept_since: i64) -> Result<bool> {
        let mut tx = self.write_unordered().await?;
        let sql = "DELETE FROM sent_forms WHERE site_id = $1 AND sent_at < $2";
        tx.execute(sql, &[kept_since.into()]).await?;
        let sql = "INSERT INTO sent_forms (site_id, id, sent_at) VALUES ($1, $2, $3)
            ON CONFLICT (id) DO NOTHING";
        let added = tx.execute(sql, &[id.into(), now.into()]).await?;
        tx.commit().await?;
        Ok(added > 0)
    }

    pub async fn save_sent_form(&self, row: SentFormRow) -> Result<()> {
        let mut tx = self.write_unordered().await?;
        tx.upsert(&[row], "id").await?;
        tx.commit().await
    }

    pub async fn remove_sent_form(&self, id: &str) -> Result<()> {
        let mut tx = self.write_unordered().await?;
        let sql = "DELETE FROM sent_forms WHERE site_id = $1 AND id = $2";
        tx.execute(sql, &[id.into()]).await?;
        tx.commit().await
    }
}

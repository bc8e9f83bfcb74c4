//! What is remembered from one move of an export to the next.

use crate::record::record;
use crate::{Db, Result, Store, Tx};

record!(MoveMarksRow in "move_marks" {
    source: String,
    /// From 1, for each source.
    number: i64,
    change_set_id: String,
    marks: String,
});

record!(DownloadRow in "downloads" {
    url_hash: String,
    /// JSON: what its bytes are.
    file: String,
});

impl Db {
    pub async fn move_marks(&mut self, source: &str) -> Result<Vec<MoveMarksRow>> {
        self.select("AND source = $2 ORDER BY number", &[source.into()])
            .await
    }

    pub async fn count_move_marks(&mut self, source: &str) -> Result<i64> {
        let sql = "SELECT COUNT(*) FROM move_marks WHERE site_id = $1 AND source = $2";
        self.number(sql, &[source.into()]).await
    }

    pub async fn download(&mut self, url_hash: &str) -> Result<Option<DownloadRow>> {
        let mut rows = self.select("AND url_hash = $2", &[url_hash.into()]).await?;
        Ok(rows.pop())
    }
}

impl Tx {
    pub async fn add_move_marks(&mut self, row: MoveMarksRow) -> Result<()> {
        self.insert(&[row]).await
    }
}

impl Store {
    pub async fn save_download(&self, row: DownloadRow) -> Result<()> {
        let mut tx = self.write_unordered().await?;
        tx.upsert(&[row], "url_hash").await?;
        tx.commit().await
    }
}

//! What people have typed into forms and not yet saved.

use crate::record::{Record, record};
use crate::{Db, Result, Store};

record!(AutosaveRow in "autosaves" {
    person_id: String,
    form: String,
    page_id: String,
    title: String,
    content: Option<String>,
    saved_at: i64,
});

impl Db {
    pub async fn autosave(&mut self, person_id: &str, form: &str) -> Result<Option<AutosaveRow>> {
        let args = [person_id.into(), form.into()];
        let mut rows = self
            .select("AND person_id = $2 AND form = $3", &args)
            .await?;
        Ok(rows.pop())
    }

    /// The form, title and time of each that holds something, newest first.
    pub async fn autosave_titles(&mut self, person_id: &str) -> Result<Vec<(String, String, i64)>> {
        let sql = "SELECT form, title, saved_at FROM autosaves
            WHERE site_id = $1 AND person_id = $2 AND content IS NOT NULL ORDER BY saved_at DESC";
        let mut titles = Vec::new();
        for row in self.rows(sql, &[person_id.into()]).await? {
            titles.push((row.get(0)?, row.get(1)?, row.get(2)?));
        }
        Ok(titles)
    }
}

impl Store {
    /// Says whether it was stored: a page whose row has been emptied cannot fill it again. Also
    /// drops the person's empty rows from before `empty_since`.
    pub async fn save_autosave(&self, row: &AutosaveRow, empty_since: i64) -> Result<bool> {
        let mut tx = self.write_unordered().await?;
        let sql = "DELETE FROM autosaves
            WHERE site_id = $1 AND person_id = $2 AND content IS NULL AND saved_at < $3";
        let args = [(&row.person_id).into(), empty_since.into()];
        tx.execute(sql, &args).await?;
        let sql =
            "INSERT INTO autosaves (site_id, person_id, form, page_id, title, content, saved_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (person_id, form, site_id) DO UPDATE SET page_id = excluded.page_id,
                title = excluded.title, content = excluded.content, saved_at = excluded.saved_at
            WHERE autosaves.content IS NOT NULL OR autosaves.page_id <> excluded.page_id";
        let stored = tx.execute(sql, &row.args()).await?;
        tx.commit().await?;
        Ok(stored > 0)
    }
}

//! The files that import jobs read.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(ImportFileRow in "import_files" {
    job_id: String,
    /// JSON: who sent the file, and what to do with it.
    request: String,
    /// Base64, since PostgreSQL's text cannot hold every byte.
    content: String,
});

impl Db {
    pub async fn import_file(&mut self, job_id: &str) -> Result<Option<ImportFileRow>> {
        let mut rows = self.select("AND job_id = $2", &[job_id.into()]).await?;
        Ok(rows.pop())
    }
}

impl Tx {
    pub async fn save_import_file(&mut self, file: ImportFileRow) -> Result<()> {
        self.upsert(&[file], "job_id").await
    }

    pub async fn remove_import_file(&mut self, job_id: &str) -> Result<()> {
        let sql = "DELETE FROM import_files WHERE site_id = $1 AND job_id = $2";
        self.execute(sql, &[job_id.into()]).await?;
        Ok(())
    }
}

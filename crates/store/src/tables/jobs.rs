use crate::record::record;
use crate::{Db, Result, Tx};

record!(JobRow in "jobs" {
    id: String,
    kind: String,
    change_set_id: String,
    /// The set's count of edits and submits when the job was made.
    edits: i64,
    attempts: i64,
    /// When it is next free to be taken; absent once it is finished.
    due_at: Option<i64>,
    status: String,
});

impl Db {
    pub async fn job(&mut self, id: &str) -> Result<Option<JobRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    pub async fn due_job(&mut self, now: i64) -> Result<Option<JobRow>> {
        Ok(self.select("AND due_at <= $2 ORDER BY due_at LIMIT 1", &[now.into()]).await?.pop())
    }
}

impl Tx {
    pub async fn save_job(&mut self, job: JobRow) -> Result<()> {
        self.upsert(&[job], "id").await
    }
}

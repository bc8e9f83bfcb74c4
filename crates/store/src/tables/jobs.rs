//! The queue of background work.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(JobRow in "jobs" {
    id: String,
    kind: String,
    change_set_id: String,
    /// The set's count of edits and submits when the job was made or, for one that edits the set,
    /// when it ended.
    edits: i64,
    attempts: i64,
    /// When it is next free to be taken; absent once it is finished.
    due_at: Option<i64>,
    /// JSON. Backups of format 1 have the other name.
    #[serde(alias = "status")]
    payload: String,
    created_at: i64,
});

const DUE: &str = "AND kind = $2 AND due_at <= $3 AND NOT EXISTS (
    SELECT 1 FROM jobs earlier WHERE earlier.change_set_id = jobs.change_set_id
    AND earlier.due_at IS NOT NULL AND earlier.kind = $2 AND earlier.created_at < jobs.created_at
)";

impl Db {
    pub async fn job(&mut self, id: &str) -> Result<Option<JobRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    /// A job of this kind that is free to be taken, and the first of its kind that its set waits
    /// for.
    pub async fn due_job(&mut self, kind: &str, now: i64) -> Result<Option<JobRow>> {
        let rest = format!("{DUE} ORDER BY due_at LIMIT 1");
        Ok(self.select(&rest, &[kind.into(), now.into()]).await?.pop())
    }

    /// The same, unless one is leased for another set that the same actor began.
    pub async fn due_job_of_idle_initiator(
        &mut self,
        kind: &str,
        now: i64,
    ) -> Result<Option<JobRow>> {
        let initiator_of = |job: &str| {
            format!(
                "(SELECT initiator_id FROM change_sets
                  WHERE change_sets.site_id = $1 AND change_sets.id = {job}.change_set_id)"
            )
        };
        let rest = format!(
            "{DUE} AND NOT EXISTS (
                 SELECT 1 FROM jobs leased WHERE leased.due_at > $3 AND leased.kind = $2
                 AND {} = {}
             ) ORDER BY due_at LIMIT 1",
            initiator_of("leased"),
            initiator_of("jobs"),
        );
        Ok(self.select(&rest, &[kind.into(), now.into()]).await?.pop())
    }

    /// Newest first.
    pub async fn webhook_jobs(&mut self, limit: i64) -> Result<Vec<JobRow>> {
        let rest = "AND kind = 'webhook' ORDER BY created_at DESC LIMIT $2";
        self.select(rest, &[limit.into()]).await
    }

    pub async fn unfinished_jobs(&mut self, kind: &str) -> Result<Vec<JobRow>> {
        self.select("AND due_at IS NOT NULL AND kind = $2", &[kind.into()])
            .await
    }

    pub async fn count_due_jobs(&mut self, now: i64) -> Result<i64> {
        self.count::<JobRow>("AND due_at <= $2", &[now.into()])
            .await
    }

    /// A set's unfinished jobs of one kind, oldest first.
    pub async fn pending_jobs(&mut self, change_set_id: &str, kind: &str) -> Result<Vec<JobRow>> {
        let rest =
            "AND change_set_id = $2 AND kind = $3 AND due_at IS NOT NULL ORDER BY created_at";
        self.select(rest, &[change_set_id.into(), kind.into()])
            .await
    }
}

impl Tx {
    /// Gives the number removed.
    pub async fn remove_finished_jobs_before(&mut self, time: i64) -> Result<u64> {
        let sql = "DELETE FROM jobs WHERE site_id = $1 AND due_at IS NULL AND created_at < $2";
        self.execute(sql, &[time.into()]).await
    }

    pub async fn remove_jobs_of_kind(&mut self, kind: &str) -> Result<()> {
        let sql = "DELETE FROM jobs WHERE site_id = $1 AND kind = $2";
        self.execute(sql, &[kind.into()]).await?;
        Ok(())
    }

    pub async fn remove_job(&mut self, id: &str) -> Result<()> {
        let sql = "DELETE FROM jobs WHERE site_id = $1 AND id = $2";
        self.execute(sql, &[id.into()]).await?;
        Ok(())
    }

    pub async fn save_job(&mut self, job: JobRow) -> Result<()> {
        self.upsert(&[job], "id").await
    }
}

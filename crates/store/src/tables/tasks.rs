//! Standing tasks, and what they have proposed.

use crate::record::{Record, record};
use crate::{Db, Result, Tx};

record!(TaskRow in "tasks" {
    id: String,
    agent_id: String,
    definition: String,
    created_at: i64,
});

record!(TaskProposalRow in "task_proposals" {
    task_id: String,
    item: String,
    change_set_id: String,
    base_version: Option<i64>,
    proposed_version: Option<i64>,
});

/// Neither live, nor discarded with its set.
const UNACCEPTED: &str = "NOT EXISTS (
    SELECT 1 FROM operations JOIN change_sets ON change_sets.id = operations.change_set_id
    WHERE operations.change_set_id = task_proposals.change_set_id
    AND operations.item = task_proposals.item AND state IN ('published', 'discarded')
)";

impl Db {
    /// Oldest first.
    pub async fn tasks(&mut self) -> Result<Vec<TaskRow>> {
        self.select("ORDER BY created_at", &[]).await
    }

    pub async fn unaccepted_task_proposals_on(
        &mut self,
        task_id: &str,
        items: &[String],
    ) -> Result<Vec<TaskProposalRow>> {
        let sql = format!(
            "SELECT {} FROM task_proposals
             WHERE site_id = $1 AND task_id = $2 AND item IN ({{keys}}) AND {UNACCEPTED}",
            TaskProposalRow::columns()
        );
        let rows = self.rows_for(&sql, &[task_id.into()], items).await?;
        rows.iter()
            .map(|row| TaskProposalRow::read(row, &mut 0))
            .collect()
    }

    pub async fn unaccepted_task_proposals(
        &mut self,
        task_id: &str,
        limit: i64,
    ) -> Result<Vec<TaskProposalRow>> {
        let rest = format!("AND task_id = $2 AND {UNACCEPTED} LIMIT $3");
        self.select(&rest, &[task_id.into(), limit.into()]).await
    }
}

impl Tx {
    pub async fn save_task(&mut self, task: TaskRow) -> Result<()> {
        self.upsert(&[task], "id").await
    }

    pub async fn remove_task(&mut self, id: &str) -> Result<()> {
        let sql = "DELETE FROM task_proposals WHERE site_id = $1 AND task_id = $2";
        self.execute(sql, &[id.into()]).await?;
        let sql = "DELETE FROM tasks WHERE site_id = $1 AND id = $2";
        self.execute(sql, &[id.into()]).await?;
        Ok(())
    }

    pub async fn save_task_proposals(&mut self, proposals: &[TaskProposalRow]) -> Result<()> {
        self.upsert(proposals, "task_id, item, change_set_id").await
    }

    pub async fn remove_task_proposals(
        &mut self,
        task_id: &str,
        change_set_id: &str,
        items: &[String],
    ) -> Result<()> {
        let sql = "DELETE FROM task_proposals
                   WHERE site_id = $1 AND task_id = $2 AND change_set_id = $3 AND item IN ({keys})";
        let args = [task_id.into(), change_set_id.into()];
        self.rows_for(sql, &args, items).await?;
        Ok(())
    }

    /// Has them follow their operations into a part of their set.
    pub async fn move_task_proposals(&mut self, whole_id: &str, part_id: &str) -> Result<()> {
        let sql = "UPDATE task_proposals SET change_set_id = $3
                   WHERE site_id = $1 AND change_set_id = $2
                   AND item IN (SELECT item FROM operations WHERE change_set_id = $3)";
        self.execute(sql, &[whole_id.into(), part_id.into()])
            .await?;
        Ok(())
    }
}

//! Built-in agents' runs, and their steps.

use crate::record::{Arg, given_conditions, record};
use crate::{Db, Result, Tx};

record!(RunRow in "runs" {
    id: String,
    state: String,
    task_id: Option<String>,
    request_id: Option<String>,
    change_set_id: Option<String>,
    details: String,
    created_at: i64,
});

record!(RunStepRow in "run_steps" {
    run_id: String,
    number: i64,
    content: String,
    created_at: i64,
});

const ENDED_RUNS_BEFORE: &str =
    "FROM runs WHERE site_id = $1 AND created_at < $2 AND state NOT IN ('queued', 'running')";

#[derive(Clone, Copy, Default)]
pub struct RunFilter<'a> {
    pub state: Option<&'a str>,
    pub task_id: Option<&'a str>,
    pub request_id: Option<&'a str>,
    pub change_set_id: Option<&'a str>,
}

impl RunFilter<'_> {
    fn sql(&self) -> (String, Vec<Arg<'_>>) {
        given_conditions(&[
            ("state = ?", self.state),
            ("task_id = ?", self.task_id),
            ("request_id = ?", self.request_id),
            ("change_set_id = ?", self.change_set_id),
        ])
    }
}

impl Db {
    pub async fn run(&mut self, id: &str) -> Result<Option<RunRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    /// Newest first.
    pub async fn runs(
        &mut self,
        filter: &RunFilter<'_>,
        skip: i64,
        limit: i64,
    ) -> Result<Vec<RunRow>> {
        let (conditions, args) = filter.sql();
        let rest = format!("{conditions} ORDER BY created_at DESC LIMIT {limit} OFFSET {skip}");
        self.select(&rest, &args).await
    }

    pub async fn count_runs(&mut self, filter: &RunFilter<'_>) -> Result<i64> {
        let (conditions, args) = filter.sql();
        self.count::<RunRow>(&conditions, &args).await
    }

    /// The id of the latest of the task's sets that is open, or has failed its checks.
    pub async fn unfinished_set_of_task(&mut self, task_id: &str) -> Result<Option<String>> {
        let sql =
            "SELECT change_sets.id FROM runs JOIN change_sets ON change_sets.id = change_set_id
                   WHERE runs.site_id = $1 AND task_id = $2
                   AND change_sets.state IN ('open', 'checks_failed')
                   ORDER BY runs.created_at DESC LIMIT 1";
        Ok(self.texts(sql, &[task_id.into()]).await?.pop())
    }

    /// Those with a higher number than `after`, in order.
    pub async fn run_steps(&mut self, run_id: &str, after: i64) -> Result<Vec<RunStepRow>> {
        let rest = "AND run_id = $2 AND number > $3 ORDER BY number";
        self.select(rest, &[run_id.into(), after.into()]).await
    }
}

impl Tx {
    pub async fn save_run(&mut self, run: RunRow) -> Result<()> {
        self.upsert(&[run], "id").await
    }

    pub async fn add_run_step(&mut self, run_id: &str, content: String, now: i64) -> Result<()> {
        let sql = "SELECT MAX(number) FROM run_steps WHERE site_id = $1 AND run_id = $2";
        let step = RunStepRow {
            number: self.number(sql, &[run_id.into()]).await? + 1,
            run_id: run_id.to_owned(),
            content,
            created_at: now,
        };
        self.insert(&[step]).await
    }

    /// Removes the steps of old runs, and those of the runs that nothing refers to. Gives the
    /// number of steps and of runs.
    pub async fn remove_runs_before(&mut self, time: i64) -> Result<(u64, u64)> {
        let sql = format!(
            "DELETE FROM run_steps WHERE site_id = $1 AND run_id IN (SELECT id {ENDED_RUNS_BEFORE})"
        );
        let steps = self.execute(&sql, &[time.into()]).await?;
        let sql =
            format!("DELETE {ENDED_RUNS_BEFORE} AND change_set_id IS NULL AND request_id IS NULL");
        Ok((steps, self.execute(&sql, &[time.into()]).await?))
    }
}

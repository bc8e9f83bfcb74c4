//! Reading runs, and what was said and called in them. They hold content whatever a reader's
//! scopes, so this is for people only.

use std::ops::Range;

use fluentcms_store::RunFilter;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::{Engine, Result, time_of};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunQuery {
    pub task_id: Option<String>,
    pub request_id: Option<String>,
    pub change_set_id: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunStep {
    pub number: i64,
    pub at: Timestamp,
    #[serde(flatten)]
    pub content: StepContent,
}

/// It is stored as JSON, so a change to it needs a migration. A long text is cut.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepContent {
    /// What the model is told of its place.
    Instructions {
        text: String,
    },
    /// What it is asked, at first or later.
    Input {
        text: String,
    },
    Reply {
        text: String,
        tokens: i64,
    },
    Call {
        tool: String,
        arguments: String,
        result: String,
        is_error: bool,
    },
    /// Something that went wrong, and may be tried again.
    Trouble {
        text: String,
    },
}

impl Engine {
    /// Those in the window, newest first, and the number of all.
    pub async fn runs(&self, query: &RunQuery, window: Range<usize>) -> Result<(Vec<Run>, usize)> {
        let filter = RunFilter {
            state: None,
            task_id: query.task_id.as_deref(),
            request_id: query.request_id.as_deref(),
            change_set_id: query.change_set_id.as_deref(),
        };
        let mut db = self.0.store.read().await?;
        let skip = i64::try_from(window.start).unwrap_or(i64::MAX);
        let mut runs = Vec::new();
        for row in db.runs(&filter, skip, window.len() as i64).await? {
            runs.push(Run::from_row(row)?);
        }
        Ok((runs, db.count_runs(&filter).await? as usize))
    }

    pub async fn run(&self, id: &str) -> Result<Run> {
        Run::load(&mut self.0.store.read().await?, id).await
    }

    /// Those with a higher number than `after`. An old run has none left.
    pub async fn run_steps(&self, run: &Run, after: i64) -> Result<Vec<RunStep>> {
        let mut db = self.0.store.read().await?;
        let mut steps = Vec::new();
        for row in db.run_steps(&run.id, after).await? {
            steps.push(RunStep {
                number: row.number,
                at: time_of(row.created_at),
                content: serde_json::from_str(&row.content)?,
            });
        }
        Ok(steps)
    }
}

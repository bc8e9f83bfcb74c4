//! Putting runs in line. Those of one task, or of one request, run one at a time.

use fluentcms_store::{Db, RunFilter};
use serde::{Deserialize, Serialize};

use super::{Run, RunState, Trigger};
use crate::jobs::{Job, JobKind, Payload};
use crate::writer::Writer;
use crate::{ChangeSet, Result, time_of};

/// So that a burst of publishes, or a reviewer's comments and their verdict, make one run.
const BURST_MICROS: i64 = 2_000_000;
const IN_ONE_STATE_AT_MOST: i64 = 1_000;

/// The job has its run's id.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunJob {}

impl Payload for RunJob {
    const KIND: JobKind = JobKind::Run;
}

impl Run {
    pub(in crate::asking) async fn in_state(
        db: &mut Db,
        filter: RunFilter<'_>,
        state: RunState,
    ) -> Result<Vec<Self>> {
        let filter = RunFilter {
            state: Some(state.name()),
            ..filter
        };
        let rows = db.runs(&filter, 0, IN_ONE_STATE_AT_MOST).await?;
        rows.into_iter().map(Self::from_row).collect()
    }

    /// The latest that has worked in the set, or in the one from which it was split.
    pub(in crate::asking) async fn last_in(db: &mut Db, set: &ChangeSet) -> Result<Option<Self>> {
        for id in [Some(set.id.as_str()), set.split_from()]
            .into_iter()
            .flatten()
        {
            let filter = RunFilter {
                change_set_id: Some(id),
                ..RunFilter::default()
            };
            if let Some(row) = db.runs(&filter, 0, 1).await?.pop() {
                return Ok(Some(Self::from_row(row)?));
            }
        }
        Ok(None)
    }

    fn line(&self) -> &str {
        let origin = self.task_id.as_ref().or(self.request_id.as_ref());
        origin.unwrap_or(&self.id)
    }

    /// Whether this one, which waits, will do the other's work too.
    fn covers(&self, other: &Self) -> bool {
        if other.trigger.is_follow_up() {
            return self.trigger.is_follow_up() && self.change_set_id == other.change_set_id;
        }
        !self.trigger.is_follow_up()
    }

    fn absorb(&mut self, other: Self) {
        // One that is for no items is for the whole site, and a set that is sent back asks for
        // more than an answer.
        if self.items.is_empty() || other.items.is_empty() {
            self.items.clear();
            self.has_more_items = false;
        } else {
            self.has_more_items |= other.has_more_items;
            for item in other.items {
                self.add_item(item);
            }
        }
        if matches!(
            other.trigger,
            Trigger::Schedule | Trigger::Manual | Trigger::SentBack
        ) {
            self.trigger = other.trigger;
        }
        self.add_lineage(&other.lineage);
    }
}

impl Writer {
    /// Gives the run that will do the work, which may be one that was waiting already.
    pub(in crate::asking) async fn queue_run(&mut self, run: Run) -> Result<Run> {
        let of_its_line = RunFilter {
            task_id: run.task_id.as_deref(),
            request_id: run.request_id.as_deref(),
            ..RunFilter::default()
        };
        let waiting = Run::in_state(&mut self.tx, of_its_line, RunState::Queued).await?;
        if let Some(mut earlier) = waiting.into_iter().find(|earlier| earlier.covers(&run)) {
            earlier.absorb(run);
            self.tx.save_run(earlier.to_row()?).await?;
            return Ok(earlier);
        }
        // Two runs that one transaction queues keep their order.
        let mut job = Job::apart(run.id.clone(), crate::now(), RunJob {});
        job.change_set_id = run.line().to_owned();
        if !matches!(
            run.trigger,
            Trigger::Request | Trigger::Manual | Trigger::Schedule
        ) {
            job.due_at = Some(time_of(self.now.as_microsecond() + BURST_MICROS));
        }
        self.save_job(&job).await?;
        self.tx.save_run(run.to_row()?).await?;
        Ok(run)
    }
}

//! Starting a task on its schedule. Times that pass while no server runs make one run.

use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{Task, TaskDefinition};
use crate::asking::{Run, Trigger};
use crate::jobs::{Job, JobKind, Payload};
use crate::writer::Writer;
use crate::{Engine, Result, now};

const CRON_BYTES: usize = 200;

#[derive(Serialize, Deserialize)]
pub(crate) struct Timer {
    task_id: String,
}

impl Payload for Timer {
    const KIND: JobKind = JobKind::Timer;
}

pub(super) struct Timetable {
    cron: Cron,
    zone: TimeZone,
}

impl Timetable {
    /// Absent for a task with no schedule.
    pub fn of(task: &TaskDefinition) -> std::result::Result<Option<Self>, Fault> {
        let zone = match &task.zone {
            Some(name) => TimeZone::get(name).map_err(|_| unknown_zone(name))?,
            None => TimeZone::UTC,
        };
        let Some(pattern) = &task.cron else {
            return Ok(None);
        };
        if pattern.len() > CRON_BYTES {
            return Err(bad_cron(pattern, "is too long"));
        }
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed)
            .build();
        let cron = parser
            .parse(pattern)
            .map_err(|_| bad_cron(pattern, "is not a cron schedule"))?;
        let timetable = Self { cron, zone };
        if timetable.next_after(now()).is_none() {
            return Err(bad_cron(pattern, "names no time that will come"));
        }
        Ok(Some(timetable))
    }

    fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        let whole_seconds = Timestamp::from_second(time.as_second()).ok()?;
        let local = whole_seconds.to_zoned_datetime(self.zone.clone());
        let next = self.cron.find_next_occurrence(&local, false).ok()?;
        Some(next.timestamp())
    }
}

fn bad_cron(pattern: &str, problem: &str) -> Fault {
    let message = format!(
        "`{}` {problem}. Give the minute, hour, day, month and weekday, such as `0 6 * * MON` for \
         Mondays at 06:00.",
        clip(pattern, 80)
    );
    Fault::of(Code::ArgumentInvalid, message).at("cron")
}

fn unknown_zone(name: &str) -> Fault {
    let name = clip(name, 80);
    let message = format!("`{name}` is not a time zone. Give one such as Europe/Paris.");
    Fault::of(Code::ArgumentInvalid, message).at("zone")
}

impl Task {
    pub(crate) fn timer_id(task_id: &str) -> String {
        format!("timer-{task_id}")
    }

    fn next_time(&self, after: Timestamp) -> Option<Timestamp> {
        if self.definition.paused {
            return None;
        }
        Timetable::of(&self.definition).ok()??.next_after(after)
    }
}

impl Writer {
    /// Gives the time for which it is set.
    pub(super) async fn set_timer(&mut self, task: &Task) -> Result<Option<Timestamp>> {
        let id = Task::timer_id(&task.id);
        let Some(due_at) = task.next_time(self.now) else {
            self.tx.remove_job(&id).await?;
            return Ok(None);
        };
        let task_id = task.id.clone();
        let mut job = Job::apart(id, self.now, Timer { task_id });
        job.due_at = Some(due_at);
        self.save_job(&job).await?;
        Ok(Some(due_at))
    }
}

impl Engine {
    pub(crate) async fn ring_timer(&self, job: Job<Timer>) -> Result<()> {
        let mut writer = self.writer().await?;
        // An edit has set it again since it was leased.
        let stored = writer.tx.job(&job.id).await?;
        if stored.is_none_or(|stored| stored.attempts != job.attempts) {
            return Ok(());
        }
        match Task::with_id(&mut writer.tx, &job.payload.task_id).await? {
            Some(task) => {
                let run = Run::of_task(&task, Trigger::Schedule, writer.now);
                if writer.working_agent(&task).await?.is_some() {
                    writer.queue_run(run).await?;
                }
                writer.set_timer(&task).await?;
            }
            None => writer.tx.remove_job(&job.id).await?,
        }
        writer.commit().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(cron: &str, zone: Option<&str>, after: &str) -> std::result::Result<String, String> {
        let task = TaskDefinition {
            cron: Some(cron.to_owned()),
            zone: zone.map(str::to_owned),
            ..TaskDefinition::default()
        };
        let timetable = Timetable::of(&task).map_err(|fault| fault.message)?;
        let next = timetable.unwrap().next_after(after.parse().unwrap());
        Ok(next.unwrap().to_string())
    }

    #[test]
    fn a_schedule_keeps_its_local_time_and_never_gives_the_same_minute_twice() {
        let paris = Some("Europe/Paris");
        for (cron, zone, after, expected) in [
            (
                "* * * * *",
                None,
                "2030-01-01T00:00:00.2Z",
                "2030-01-01T00:01:00Z",
            ),
            (
                "0 6 * * mon",
                None,
                "2030-01-01T00:00:00Z",
                "2030-01-07T06:00:00Z",
            ),
            (
                "@daily",
                paris,
                "2030-01-01T00:00:00Z",
                "2030-01-01T23:00:00Z",
            ),
            (
                "0 6 * * *",
                paris,
                "2030-07-01T00:00:00Z",
                "2030-07-01T04:00:00Z",
            ),
            // The clocks skip 02:30 on the first of these days, and repeat it on the second.
            (
                "30 2 * * *",
                paris,
                "2030-03-31T00:00:00Z",
                "2030-03-31T01:00:00Z",
            ),
            (
                "30 2 * * *",
                paris,
                "2030-10-27T00:30:01Z",
                "2030-10-28T01:30:00Z",
            ),
        ] {
            assert_eq!(next(cron, zone, after).unwrap(), expected, "{cron} {after}");
        }
    }

    #[test]
    fn a_schedule_that_cannot_be_kept_is_refused_with_its_cause() {
        let start = "2030-01-01T00:00:00Z";
        for (cron, zone, cause) in [
            ("daily", None, "is not a cron schedule"),
            ("* * * * * *", None, "is not a cron schedule"),
            ("*/0 * * * *", None, "is not a cron schedule"),
            ("é é é é é", None, "is not a cron schedule"),
            ("0 0 30 2 *", None, "names no time"),
            ("0 0 * * *", Some("Paris"), "is not a time zone"),
        ] {
            assert!(
                next(cron, zone, start).unwrap_err().contains(cause),
                "{cron}"
            );
        }
    }
}

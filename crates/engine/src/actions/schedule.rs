//! Publishing an approved set at a later time, and ending it at another. One job does both, so
//! each happens once, and late rather than never.

use fluentcms_core::fault::unless_faults;
use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::actions::person_row;
use crate::jobs::{Job, JobKind, Payload};
use crate::notices::{Notice, cause_to_tell};
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Engine, Missed, Person, Result, Role, time_of};

#[derive(Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// The address of the person who must still be allowed to publish the set when its time comes,
    /// or who gave it its end.
    scheduled_by: String,
}

impl Payload for Schedule {
    const KIND: JobKind = JobKind::Schedule;
}

impl Engine {
    /// Sets the time, or with none takes back both it and any end.
    pub async fn schedule(
        &self,
        person: &Person,
        id: &str,
        at: Option<Timestamp>,
    ) -> Result<ChangeSet> {
        match at {
            Some(at) => self.set_times(person, id, at, None).await,
            None => self.unschedule(person, id).await,
        }
    }

    /// Publishes the set at `at`, or now, and reverts it at `until`. A set that is
    /// scheduled or running keeps its start.
    pub async fn publish_until(
        &self,
        person: &Person,
        id: &str,
        at: Option<Timestamp>,
        until: Timestamp,
    ) -> Result<ChangeSet> {
        if let Some(at) = at {
            return self.set_times(person, id, at, Some(until)).await;
        }
        let ruled = self.prepare_publish(person, id).await;
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        let is_running = set.state == State::Published && set.until.is_some();
        let has_start = is_running || set.publish_at.is_some();
        if has_start && set.until == Some(until) {
            return Ok(set);
        }
        // An end carries the approvals, so one given later would let one person undo anything.
        if !is_running {
            Step::Publish.allowed_from(set.state)?;
        }
        check_end(set.publish_at.unwrap_or(writer.now).max(writer.now), until)?;
        set.until = Some(until);
        let mut refusal = Vec::new();
        if !has_start {
            refusal = writer.publish_as(person, &mut set, ruled).await?;
        } else if !is_running {
            // The schedule becomes this person's.
            writer.require_publisher(person, &set).await?;
        } else {
            writer.require_all_of(person, &set, "end").await?;
        }
        if refusal.is_empty() {
            writer.keep_times(&set, person).await?;
        }
        writer.commit().await?;
        Ok(unless_faults(set, refusal)?)
    }

    /// With no `until`, an end that the set has stays.
    async fn set_times(
        &self,
        person: &Person,
        id: &str,
        at: Timestamp,
        until: Option<Timestamp>,
    ) -> Result<ChangeSet> {
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        let until = until.or(set.until);
        if set.publish_at == Some(at) && set.until == until {
            return Ok(set);
        }
        Step::Publish.allowed_from(set.state)?;
        if at <= writer.now {
            let message = "That time has passed. Choose a later one, or publish now.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("at").into());
        }
        if let Some(until) = until {
            check_end(at, until)?;
        }
        writer.require_publisher(person, &set).await?;
        set.publish_at = Some(at);
        set.standing.missed = None;
        set.until = until;
        writer.keep_times(&set, person).await?;
        writer.commit().await?;
        Ok(set)
    }

    async fn unschedule(&self, person: &Person, id: &str) -> Result<ChangeSet> {
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if set.publish_at.is_none() && set.until.is_none() {
            return Ok(set);
        }
        writer.require_all_of(person, &set, "unschedule").await?;
        set.drop_schedule();
        let details = json!({"at": null});
        writer
            .save(&set, "change_set.unscheduled", person.reference(), details)
            .await?;
        writer.commit().await?;
        Ok(set)
    }

    pub(crate) async fn run_schedule(&self, leased: Job<Schedule>) -> Result<()> {
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &leased.change_set_id).await?;
        // It may have been set for another time, or by someone else, since it was leased.
        let stored = Job::load(&mut writer.tx, &leased.id).await?;
        let mut job = stored.unwrap_or(leased);
        job.due_at = next_time(&set);
        if job.due_at.is_some_and(|due_at| due_at <= writer.now) {
            let person = person_row(&mut writer.tx, &job.payload.scheduled_by).await?;
            let person = Person::from_row(person);
            job.due_at = None;
            match set.state {
                State::Approved => {
                    self.publish_on_schedule(&mut writer, &mut set, &person)
                        .await?;
                    job.due_at = next_time(&set);
                }
                State::Published => writer = self.end_campaign(writer, set, person).await?,
                _ => {
                    set.drop_schedule();
                    let details = json!({"message": "It had been reverted already."});
                    writer
                        .save(&set, "change_set.ended", ActorRef::campaign(), details)
                        .await?;
                }
            }
        }
        writer.save_job(&job).await?;
        writer.commit().await
    }

    async fn publish_on_schedule(
        &self,
        writer: &mut Writer,
        set: &mut ChangeSet,
        person: &Person,
    ) -> Result<()> {
        let examined = self.examine(&mut writer.tx, set).await?;
        let by = ActorRef::system("schedule");
        let at = set.publish_at.unwrap_or(writer.now);
        let refusal = match examined.require_publisher(person) {
            Ok(()) if set.until.is_some_and(|until| until <= writer.now) => {
                let message = "No server ran between its start and its end.";
                vec![Fault::of(Code::TransitionNotAllowed, message)]
            }
            Ok(()) => {
                writer
                    .publish_if_unchanged(set, examined, by.clone())
                    .await?
            }
            Err(refusal) => refusal.into_faults(),
        };
        if let Some(cause) = refusal.first() {
            writer.miss_schedule(set, at, &cause.message, by).await?;
        }
        Ok(())
    }
}

impl Writer {
    async fn require_publisher(&mut self, person: &Person, set: &ChangeSet) -> Result<()> {
        let examined = self.engine.examine(&mut self.tx, set).await?;
        examined.require_publisher(&self.person(person, Role::Reviewer).await?)
    }

    async fn keep_times(&mut self, set: &ChangeSet, person: &Person) -> Result<()> {
        let payload = Schedule {
            scheduled_by: person.email.clone(),
        };
        let mut job = Job::new(job_id(set), set, self.now, payload);
        job.due_at = next_time(set);
        self.save_job(&job).await?;
        let mut details = json!({"at": set.publish_at});
        if let Some(until) = set.until {
            details["until"] = json!(until);
        }
        self.save(set, "change_set.scheduled", person.reference(), details)
            .await
    }

    /// Takes the set's schedule back if the person who made it may no longer publish.
    pub(super) async fn lapse_schedule(
        &mut self,
        set: &mut ChangeSet,
        by: &ActorRef,
    ) -> Result<()> {
        let Some(at) = set.publish_at else {
            return Ok(());
        };
        let Some(job) = Job::<Schedule>::load(&mut self.tx, &job_id(set)).await? else {
            return Ok(());
        };
        let person = Person::from_row(person_row(&mut self.tx, &job.payload.scheduled_by).await?);
        let cause = if !person.is(Role::Reviewer) {
            "Whoever scheduled it has been disabled or demoted."
        } else if !set.is_within_area_of(&person) {
            "The area of whoever scheduled it no longer holds all of it."
        } else {
            return Ok(());
        };
        self.miss_schedule(set, at, cause, by.clone()).await
    }

    /// Records that the set does not go live `at` its time, and tells of it.
    pub(super) async fn miss_schedule(
        &mut self,
        set: &mut ChangeSet,
        at: Timestamp,
        cause: &str,
        by: ActorRef,
    ) -> Result<()> {
        set.drop_schedule();
        let details = json!({"message": cause});
        let cause = cause_to_tell(cause, set).to_owned();
        set.standing.missed = Some(Missed {
            at,
            cause: cause.clone(),
        });
        self.tell(Notice::Missed { cause }, set).await?;
        self.save(set, "change_set.schedule_failed", by, details)
            .await
    }
}

/// An end is due an instant early, so that it comes before a campaign that starts at the same time.
fn next_time(set: &ChangeSet) -> Option<Timestamp> {
    match set.state {
        State::Approved => set.publish_at,
        State::Published | State::Reverted => Some(time_of(set.until?.as_microsecond() - 1)),
        _ => None,
    }
}

fn check_end(start: Timestamp, until: Timestamp) -> Result<()> {
    if until > start {
        return Ok(());
    }
    let message = "The end must come after the set is published. Choose a later time.";
    Err(Fault::of(Code::ArgumentInvalid, message).at("until").into())
}

fn job_id(set: &ChangeSet) -> String {
    format!("schedule-{}", set.id)
}

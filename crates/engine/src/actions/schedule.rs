//! Publishing an approved set at a later time. It is a job, so it happens once, and late rather
//! than never.

use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::actions::person_row;
use crate::jobs::{Job, JobKind, Payload};
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Engine, Person, Result, Role};

#[derive(Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// The address of the person who must still be allowed to publish the set when its time comes.
    scheduled_by: String,
}

impl Payload for Schedule {
    const KIND: JobKind = JobKind::Schedule;
}

impl Engine {
    /// Sets the time, or with none takes it back.
    pub async fn schedule(
        &self,
        person: &Person,
        id: &str,
        at: Option<Timestamp>,
    ) -> Result<ChangeSet> {
        let mut writer = self.writer_as(Some(person), Role::Reviewer).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        if set.publish_at == at {
            return Ok(set);
        }
        Step::Publish.allowed_from(set.state)?;
        if let Some(at) = at {
            if at <= writer.now {
                let message = "That time has passed. Choose a later one, or publish now.";
                return Err(Fault::of(Code::ArgumentInvalid, message).at("at").into());
            }
            let publisher = self.examine(&mut writer.tx, &set).await?.publisher();
            writer.person(person, publisher).await?;
            let payload = Schedule {
                scheduled_by: person.email.clone(),
            };
            let mut job = Job::new(job_id(&set), &set, writer.now, payload);
            job.due_at = Some(at);
            writer.save_job(&job).await?;
        }
        set.publish_at = at;
        let event = if at.is_some() {
            "change_set.scheduled"
        } else {
            "change_set.unscheduled"
        };
        writer
            .save(&set, event, person.reference(), json!({"at": at}))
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
        job.due_at = None;
        if set.state == State::Approved
            && let Some(at) = set.publish_at
        {
            if at > writer.now {
                job.due_at = Some(at);
            } else {
                self.publish_on_schedule(&mut writer, &mut set, &job.payload)
                    .await?;
            }
        }
        writer.save_job(&job).await?;
        writer.commit().await
    }

    async fn publish_on_schedule(
        &self,
        writer: &mut Writer,
        set: &mut ChangeSet,
        schedule: &Schedule,
    ) -> Result<()> {
        let person = Person::from_row(person_row(&mut writer.tx, &schedule.scheduled_by).await?);
        let examined = self.examine(&mut writer.tx, set).await?;
        let by = ActorRef::system("schedule");
        let refusal = match person.require(examined.publisher()) {
            Ok(()) => {
                writer
                    .publish_if_unchanged(set, examined, by.clone())
                    .await?
            }
            Err(refusal) => refusal.into_faults(),
        };
        if let Some(cause) = refusal.first() {
            set.publish_at = None;
            let details = json!({"message": cause.message});
            writer
                .save(set, "change_set.schedule_failed", by, details)
                .await?;
        }
        Ok(())
    }
}

impl Writer {
    /// Takes the set's schedule back if the person who made it may no longer publish.
    pub(super) async fn lapse_schedule(
        &mut self,
        set: &mut ChangeSet,
        by: &ActorRef,
    ) -> Result<()> {
        if set.publish_at.is_none() {
            return Ok(());
        }
        let Some(job) = Job::<Schedule>::load(&mut self.tx, &job_id(set)).await? else {
            return Ok(());
        };
        let person = Person::from_row(person_row(&mut self.tx, &job.payload.scheduled_by).await?);
        if person.is(Role::Reviewer) {
            return Ok(());
        }
        set.publish_at = None;
        let details = json!({"message": "Whoever scheduled it has been disabled or demoted."});
        self.save(set, "change_set.schedule_failed", by.clone(), details)
            .await
    }
}

fn job_id(set: &ChangeSet) -> String {
    format!("schedule-{}", set.id)
}

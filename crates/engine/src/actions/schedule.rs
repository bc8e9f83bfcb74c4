//! Publishing an approved set at a later time. It is a job, so it happens once, and late rather than never.

use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use fluentcms_store::JobRow;
use jiff::Timestamp;
use serde_json::json;

use crate::actions::person_row;
use crate::jobs::SCHEDULE;
use crate::{ActorRef, ChangeSet, Engine, Person, Result, Role};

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
                return Err(Fault::of(
                    Code::ArgumentInvalid,
                    "That time has passed. Choose a later one, or publish now.",
                )
                .at("at")
                .into());
            }
            let publisher = self.examine(&mut writer.tx, &set).await?.publisher();
            writer.person(person, publisher).await?;
            let job = writer.job(
                format!("{SCHEDULE}-{}", set.id),
                SCHEDULE,
                &set,
                person.email.clone(),
            );
            writer
                .tx
                .save_job(JobRow {
                    due_at: Some(at.as_microsecond()),
                    ..job
                })
                .await?;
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
        writer.commit().await.map(|()| set)
    }

    pub(crate) async fn run_schedule(&self, leased: JobRow) -> Result<()> {
        let mut writer = self.writer().await?;
        let mut set = ChangeSet::load(&mut writer.tx, &leased.change_set_id).await?;
        // It may have been set for another time, or by someone else, since it was leased.
        let job = writer.tx.job(&leased.id).await?.unwrap_or(leased);
        match set.publish_at.filter(|_| set.state == State::Approved) {
            Some(at) if at > writer.now => {
                writer
                    .tx
                    .save_job(JobRow {
                        due_at: Some(at.as_microsecond()),
                        ..job
                    })
                    .await?;
                return writer.commit().await;
            }
            Some(_) => {
                let person = Person::from_row(person_row(&mut writer.tx, &job.status).await?);
                let (examined, by) = (
                    self.examine(&mut writer.tx, &set).await?,
                    ActorRef::system(SCHEDULE),
                );
                let refusal = match person.require(examined.publisher()) {
                    Ok(()) => {
                        writer
                            .publish_if_unchanged(&mut set, examined, by.clone())
                            .await?
                    }
                    Err(refusal) => refusal.into_faults(),
                };
                if let Some(cause) = refusal.first() {
                    set.publish_at = None;
                    writer
                        .save(
                            &set,
                            "change_set.schedule_failed",
                            by,
                            json!({"message": cause.message}),
                        )
                        .await?;
                }
            }
            None => {}
        }
        writer.finish(job).await?;
        writer.commit().await
    }
}

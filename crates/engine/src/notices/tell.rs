//! Who is told of what.

use std::collections::HashSet;

use fluentcms_store::NoticeRow;
use jiff::Timestamp;

use super::notice::StoredNotice;
use super::{ChatDigest, Mailing, Notice, NoticeChoices, Pace};
use crate::conversation::threads_of;
use crate::jobs::{Job, Payload};
use crate::writer::Writer;
use crate::{ChangeSet, Person, Result, Role, Turn, new_id};

impl Writer {
    /// Queues word of it for the webhooks that ask, and for the people whom it concerns.
    pub(crate) async fn tell(&mut self, notice: Notice, set: &ChangeSet) -> Result<()> {
        self.tell_webhooks(&notice, Some(set)).await?;
        self.follow_up_on(&notice, set).await?;
        if notice.topic().is_none() || !self.engine.mail_is_on(&mut self.tx).await? {
            return Ok(());
        }
        let people = self.concerned(&notice, set).await?;
        self.mail_to(&people, &notice, Some(set)).await
    }

    async fn concerned(&mut self, notice: &Notice, set: &ChangeSet) -> Result<Vec<Person>> {
        let speakers = self.speakers(notice, set).await?;
        let undone = match (notice, &set.reverts) {
            (Notice::Published { .. }, Some(id)) => Some(ChangeSet::load(&mut self.tx, id).await?),
            _ => None,
        };
        let everybody = Person::all(&mut self.tx).await?;
        let is_concerned = |person: &Person| match notice {
            Notice::PublishNeeded => set.awaits_decision_of(person),
            Notice::ReviewNeeded => {
                let is_left_to_others = set.turn_for(person, &everybody) == Some(Turn::Others);
                let has_sent_it = set.standing.sent_by.as_ref() == Some(&person.id);
                set.awaits_decision_of(person) && !is_left_to_others && !has_sent_it
            }
            Notice::Missed { .. } => {
                (person.is(Role::Reviewer) && set.reaches_area_of(person)) || set.is_by(&person.id)
            }
            _ => {
                let is_undone = undone.as_ref().is_some_and(|it| it.is_by(&person.id));
                set.is_by(&person.id) || speakers.contains(&person.id) || is_undone
            }
        };
        let mut people = Vec::new();
        for person in &everybody {
            let did_it = notice.doer().is_some_and(|by| by.id == person.id);
            if person.is(Role::Author) && !did_it && is_concerned(person) {
                people.push(person.clone());
            }
        }
        Ok(people)
    }

    /// The ids of those who have said something that the notice follows from.
    async fn speakers(&mut self, notice: &Notice, set: &ChangeSet) -> Result<HashSet<String>> {
        let only_thread = match notice {
            Notice::Published { .. } => None,
            // Its initiator starts a thread to answer whoever has reviewed it.
            Notice::Reply {
                by, id, thread_id, ..
            } if id == thread_id && by.id == set.initiator.id => None,
            Notice::Reply { thread_id, .. } => Some(thread_id),
            _ => return Ok(HashSet::new()),
        };
        let mut speakers = HashSet::new();
        for thread in threads_of(&mut self.tx, &set.id).await? {
            if only_thread.is_none_or(|id| *id == thread.first.id) {
                speakers.extend(thread.comments().map(|comment| comment.by.id.clone()));
            }
        }
        if only_thread.is_none() {
            speakers.extend(set.decisions.iter().map(|decision| decision.by.id.clone()));
        }
        Ok(speakers)
    }

    pub(crate) async fn mail_to(
        &mut self,
        people: &[Person],
        notice: &Notice,
        set: Option<&ChangeSet>,
    ) -> Result<()> {
        let Some(topic) = notice.topic() else {
            return Ok(());
        };
        let mut chosen = NoticeChoices::of_all(&mut self.tx).await?;
        for person in people {
            let choices = chosen.remove(&person.id).unwrap_or_default();
            let pace = choices.pace(topic);
            if pace != Pace::Never {
                let job = Mailing::digest(&person.id, pace, self.now);
                let due_at = choices.next_time(pace, self.now);
                self.gather(job, due_at, notice, set).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn chat_to(
        &mut self,
        webhook_id: &str,
        notice: &Notice,
        set: Option<&ChangeSet>,
    ) -> Result<()> {
        let job = ChatDigest::job(webhook_id, self.now);
        self.gather(job, self.now, notice, set).await
    }

    /// Adds the notice to the job's next message. The job is made unless it exists.
    async fn gather<P: Payload>(
        &mut self,
        mut job: Job<P>,
        due_at: Timestamp,
        notice: &Notice,
        set: Option<&ChangeSet>,
    ) -> Result<()> {
        let stored = StoredNotice {
            change_set_id: set.map(|set| set.id.clone()),
            notice: notice.clone(),
        };
        let row = NoticeRow {
            id: new_id(),
            job_id: job.id.clone(),
            content: serde_json::to_string(&stored)?,
            // One transaction's notices keep their order.
            created_at: crate::now().as_microsecond(),
        };
        self.tx.add_notice(row).await?;
        if self.tx.job(&job.id).await?.is_none() {
            job.due_at = Some(due_at);
            self.save_job(&job).await?;
        }
        Ok(())
    }
}

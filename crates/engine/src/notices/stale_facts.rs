//! Telling of facts that have gone stale, once each. Time alone does that, so a job looks every
//! hour, and soon after a publish.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::entry::Fact;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::proposal::Proposal;
use fluentcms_store::StaleFactRow;
use serde::{Deserialize, Serialize};

use super::Notice;
use crate::gate::hash_key;
use crate::jobs::{Job, JobKind, Payload};
use crate::webhooks::FACTS_STALE;
use crate::writer::Writer;
use crate::{Engine, FactStatus, Person, Result, Role, Task, TaskEvent, View, compute, time_of};

const JOB_ID: &str = "stale-facts";
const HOUR_MICROS: i64 = 3_600_000_000;
/// So that a run of publishes is followed by one look.
const AFTER_PUBLISH_MICROS: i64 = 2_000_000;
const FACTS_NAMED: usize = 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct StaleFactsScan {}

impl Payload for StaleFactsScan {
    const KIND: JobKind = JobKind::StaleFacts;
}

struct StaleFact {
    name: String,
    entry: EntryId,
    field: String,
    record: Option<Fact>,
}

impl Person {
    /// Whether the fact's `owner` is their address, their name, or both as `Name <address>`.
    pub fn owns(&self, fact: &Fact) -> bool {
        let Some(owner) = fact.owner.as_deref().map(str::to_lowercase) else {
            return false;
        };
        owner == self.email
            || owner == self.name.to_lowercase()
            || owner.ends_with(&format!("<{}>", self.email))
    }
}

impl Engine {
    pub(crate) async fn scan_stale_facts(&self, job: Job<StaleFactsScan>) -> Result<()> {
        let site = self.catch_up(&mut self.0.store.read().await?).await?;
        let revision = site.revision;
        let view = View::of_whole(site.clone());
        let stale = compute(move || stale_facts(&view)).await??;

        let mut writer = self.writer().await?;
        let mail_is_on = self.mail_is_on(&mut writer.tx).await?;
        let has_webhooks = !writer.webhooks_for(FACTS_STALE).await?.is_empty();
        let mut tasks = Task::all(&mut writer.tx).await?;
        tasks.retain(|task| task.awaits(TaskEvent::FactsStale));
        if !mail_is_on && !has_webhooks && tasks.is_empty() {
            writer.tx.remove_job(&job.id).await?;
            return writer.commit().await;
        }
        let mut told: HashSet<String> = writer.tx.stale_facts().await?.into_iter().collect();
        if has_webhooks
            && let Some(notice) = writer.news(stale.iter(), "webhooks", &mut told).await?
        {
            writer.tell_webhooks(&notice, None).await?;
        }
        for person in writer.tx.people().await?.into_iter().map(Person::from_row) {
            let own = stale.iter().filter(|fact| fact.is_owned_by(&person));
            if mail_is_on
                && person.is(Role::Author)
                && let Some(notice) = writer.news(own, &person.id, &mut told).await?
            {
                writer.mail_to(&[person], &notice, None).await?;
            }
        }
        for task in &tasks {
            // They are news to it again once its agent is back.
            if writer.working_agent(task).await?.is_none() {
                continue;
            }
            let untold = writer.untold(stale.iter(), &task.id, &mut told).await?;
            let facts = untold.iter().map(|it| (it.entry.clone(), it.field.clone()));
            writer
                .start_task_on_facts(task, facts.collect(), &site)
                .await?;
        }
        let fresh_again: Vec<String> = told.into_iter().collect();
        writer.tx.remove_stale_facts(&fresh_again).await?;

        let has_moved = writer.tx.revision().await? != revision;
        let wait = if has_moved {
            AFTER_PUBLISH_MICROS
        } else {
            HOUR_MICROS
        };
        let next = time_of(writer.now.as_microsecond() + wait);
        writer.put_off(job, next).await
    }
}

fn stale_facts(view: &View) -> Result<Vec<StaleFact>> {
    let mut stale = Vec::new();
    for listed in view.facts(FactStatus::Stale, None)? {
        let name = format!("{}/{}#{}", listed.content_type, listed.key, listed.field);
        stale.push(StaleFact {
            name,
            entry: EntryId::new(listed.content_type, listed.key),
            field: listed.field.to_owned(),
            record: listed.fact.cloned(),
        });
    }
    Ok(stale)
}

impl StaleFact {
    fn is_owned_by(&self, person: &Person) -> bool {
        self.record.as_ref().is_some_and(|fact| person.owns(fact))
    }
}

impl Writer {
    /// Those that the recipient has not been told of, which from now on they have. The others are
    /// taken out of `told`.
    async fn untold<'a>(
        &mut self,
        facts: impl Iterator<Item = &'a StaleFact>,
        recipient: &str,
        told: &mut HashSet<String>,
    ) -> Result<Vec<&'a StaleFact>> {
        let mut rows = Vec::new();
        let mut untold = Vec::new();
        for fact in facts {
            let id = hash_key(&format!("{recipient} {}", fact.name));
            if !told.remove(&id) {
                rows.push(StaleFactRow { id });
                untold.push(fact);
            }
        }
        self.tx.add_stale_facts(&rows).await?;
        Ok(untold)
    }

    /// The same as a notice.
    async fn news<'a>(
        &mut self,
        facts: impl Iterator<Item = &'a StaleFact>,
        recipient: &str,
        told: &mut HashSet<String>,
    ) -> Result<Option<Notice>> {
        let untold = self.untold(facts, recipient, told).await?;
        let names = untold.iter().take(FACTS_NAMED).map(|it| it.name.clone());
        let notice = Notice::FactsStale {
            facts: names.collect(),
            total: untold.len(),
        };
        Ok((!untold.is_empty()).then_some(notice))
    }

    /// What a task's own work publishes as stale already is no news to it.
    pub(crate) async fn excuse_stale_facts(
        &mut self,
        task: &Task,
        proposal: &Arc<Proposal>,
    ) -> Result<()> {
        let view = View::of_whole(proposal.after.clone());
        let stale = compute(move || stale_facts(&view)).await??;
        let own = stale.iter().filter(|fact| {
            let item = ItemId::Entry(fact.entry.clone());
            proposal.effect_on(&item).is_some()
        });
        let mut told = self.tx.stale_facts().await?.into_iter().collect();
        self.untold(own, &task.id, &mut told).await?;
        Ok(())
    }

    /// Starts the looks. They end by themselves once nobody would be told.
    pub(crate) async fn watch_facts(&mut self) -> Result<()> {
        let job = Job::apart(JOB_ID.to_owned(), self.now, StaleFactsScan {});
        self.save_job(&job).await
    }

    pub(crate) async fn look_at_facts_soon(&mut self) -> Result<()> {
        let soon = Some(time_of(self.now.as_microsecond() + AFTER_PUBLISH_MICROS));
        if let Some(mut job) = Job::<StaleFactsScan>::load(&mut self.tx, JOB_ID).await?
            && job.due_at > soon
        {
            job.due_at = soon;
            self.save_job(&job).await?;
        }
        Ok(())
    }
}

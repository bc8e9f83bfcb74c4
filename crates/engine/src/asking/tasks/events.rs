//! Starting the tasks that wait for an event.
//!
//! A run remembers the tasks whose work led to it, its *lineage*. What it publishes starts none of
//! those, so no task triggers itself, even by way of another.

use std::sync::Arc;

use fluentcms_core::entry::TranslationStatus;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::proposal::Proposal;
use fluentcms_core::snapshot::Snapshot;

use super::{Task, TaskEvent};
use crate::asking::sight::{sees_item, sees_place};
use crate::asking::{Run, Trigger};
use crate::writer::Writer;
use crate::{Agent, ChangeSet, Result, compute};

/// An item, or a field of one, to which something has happened.
struct Place {
    item: ItemId,
    field: Option<String>,
}

impl Task {
    pub(crate) fn awaits(&self, event: TaskEvent) -> bool {
        !self.definition.paused && self.definition.on.contains(&event)
    }
}

impl Writer {
    /// Absent if it is revoked.
    pub(crate) async fn working_agent(&mut self, task: &Task) -> Result<Option<Agent>> {
        let agent = Agent::with_id(&mut self.tx, &task.agent.id).await?;
        Ok(agent.filter(Agent::is_active))
    }

    /// `site` is what the set's publish has made.
    pub(crate) async fn start_tasks_after(
        &mut self,
        set: &ChangeSet,
        proposal: &Arc<Proposal>,
        site: &Arc<Snapshot>,
    ) -> Result<()> {
        let tasks = Task::all(&mut self.tx).await?;
        if tasks.is_empty() {
            return Ok(());
        }
        let lineage = self.lineage_of(set).await?;
        let mut outdated = Vec::new();
        if tasks
            .iter()
            .any(|it| it.awaits(TaskEvent::TranslationOutdated))
        {
            let proposal = proposal.clone();
            outdated = compute(move || newly_outdated(&proposal)).await?;
        }
        let mut changed = Vec::new();
        for effect in &proposal.effects {
            let item = effect.item.clone();
            changed.push(Place { item, field: None });
        }
        for task in &tasks {
            if lineage.contains(&task.id) {
                if task.awaits(TaskEvent::FactsStale) {
                    self.excuse_stale_facts(task, proposal).await?;
                }
                continue;
            }
            for (event, places) in [
                (TaskEvent::TranslationOutdated, &outdated),
                (TaskEvent::Publish, &changed),
            ] {
                if task.awaits(event) {
                    self.start_task(task, event, places, &lineage, site).await?;
                }
            }
        }
        Ok(())
    }

    /// Each fact is an entry and the name of its field.
    pub(crate) async fn start_task_on_facts(
        &mut self,
        task: &Task,
        facts: Vec<(EntryId, String)>,
        site: &Snapshot,
    ) -> Result<()> {
        let mut places = Vec::new();
        for (id, field) in facts {
            places.push(Place {
                item: ItemId::Entry(id),
                field: Some(field),
            });
        }
        self.start_task(task, TaskEvent::FactsStale, &places, &[], site)
            .await
    }

    /// Nothing starts for what its agent may not see.
    async fn start_task(
        &mut self,
        task: &Task,
        event: TaskEvent,
        places: &[Place],
        lineage: &[String],
        site: &Snapshot,
    ) -> Result<()> {
        let Some(agent) = self.working_agent(task).await? else {
            return Ok(());
        };
        let scope = &agent.policy.scopes;
        let mut run = Run::of_task(task, Trigger::of(event), self.now);
        for Place { item, field } in places {
            let is_seen = match field {
                Some(field) => sees_place(scope, site, item, Some(field)),
                None => sees_item(scope, site, item),
            };
            if is_seen {
                run.add_item(item.to_string());
            }
        }
        if !run.items.is_empty() {
            run.add_lineage(lineage);
            self.queue_run(run).await?;
        }
        Ok(())
    }

    /// A revert has the lineage of what it undoes, so that no task takes it for news.
    async fn lineage_of(&mut self, set: &ChangeSet) -> Result<Vec<String>> {
        let mut origin = set.clone();
        while let Some(id) = &origin.reverts {
            origin = ChangeSet::load(&mut self.tx, id).await?;
        }
        let run = Run::last_in(&mut self.tx, &origin).await?;
        Ok(run.map(|run| run.lineage).unwrap_or_default())
    }
}

/// The fields whose text the publish changes, and that then have an outdated translation.
fn newly_outdated(proposal: &Proposal) -> Vec<Place> {
    let mut places = Vec::new();
    let locales = proposal.after.locales().others();
    for effect in &proposal.effects {
        let Some(entry) = effect.item.entry().and_then(|id| proposal.after.entry(id)) else {
            continue;
        };
        let changed = effect.changed_fields();
        for field in entry.content_type.localized_fields() {
            let mut statuses = locales.iter().map(|it| entry.translation_status(field, it));
            if changed.contains(&field.id)
                && statuses.any(|status| status == Some(TranslationStatus::Outdated))
            {
                places.push(Place {
                    item: effect.item.clone(),
                    field: Some(field.name.clone()),
                });
            }
        }
    }
    places
}

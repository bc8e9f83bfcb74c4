//! Plans a heavy write without the site's lock.
//!
//! The write opens its draft, copies what the plan rests on, and lets the lock go. With the plan
//! made it opens the draft again, and uses the plan if all of that is still so.

use std::sync::Arc;

use fluentcms_core::entry::{Patch, Stamp, Writing};
use fluentcms_core::item::{Doc, EntryId};
use fluentcms_core::locale::Locales;
use fluentcms_core::merge::{Plan, Planner, Seen};
use fluentcms_core::schema::ContentType;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::Snapshot;

use super::{Attempts, Draft, Next, Pending, Weight, number};
use crate::{Actor, Result, compute};

pub(crate) enum Intent {
    Create,
    Update(Seen),
}

/// An entry that is to be written, with the set's operation on it so far.
#[derive(Clone)]
pub(crate) struct Subject {
    pub id: EntryId,
    pub pending: Option<Pending>,
}

/// What a draft gives to the plans of one type's entries.
pub(crate) struct Planning {
    site: Arc<Snapshot>,
    pub content_type: Arc<ContentType>,
    pub actor: Actor,
    pub writing: Writing,
    stamp: Stamp,
}

impl Planning {
    pub fn plan(&self, subject: &Subject, intent: &Intent, patch: &Patch) -> Result<Plan> {
        let operation = subject.pending.as_ref().map(|pending| &pending.operation);
        let scope = self.actor.scope();
        let planner = Planner::new(
            &self.site,
            &self.content_type,
            &subject.id,
            operation,
            scope,
        );
        let planner = planner.writing(&self.writing);
        Ok(match intent {
            Intent::Create => planner.create(patch, &self.stamp)?,
            Intent::Update(seen) => planner.update(seen, patch, &self.stamp)?,
        })
    }
}

/// All that a plan depends on and that another writer can change. Versions are immutable, so their
/// numbers stand for them.
#[derive(PartialEq)]
pub(crate) struct Basis {
    era: u64,
    /// Absent for a set that this write opens.
    set: Option<String>,
    sources: Vec<String>,
    scope: Scope,
    content_type: Doc,
    locales: Arc<Locales>,
    /// One for each entry.
    versions: Vec<Numbers>,
}

#[derive(PartialEq)]
struct Numbers {
    published: Option<i64>,
    /// Of its operation's base and proposal, if it has one.
    operation: Option<[Option<i64>; 2]>,
}

impl<T: Send + 'static> Attempts<Basis, T> {
    /// Gives the draft back with the result of `work`. If it gives `None` it has let the lock go:
    /// open the draft again, and call this again. `weight` is that of what the client sent.
    pub async fn plan(
        &mut self,
        mut draft: Draft,
        content_type: &Arc<ContentType>,
        subjects: &[Subject],
        mut weight: Weight,
        work: impl FnOnce(&Planning) -> Result<T> + Send + 'static,
    ) -> Result<Option<(Draft, T)>> {
        self.open_as_at_first(&mut draft);
        let planning = draft.planning(content_type);
        draft.weigh(subjects, &mut weight);
        if weight.is_light() {
            return Ok(Some((draft, work(&planning)?)));
        }
        let basis = draft.basis(content_type, subjects);
        match self.next(&basis) {
            Next::Use(planned) => Ok(Some((draft, planned))),
            Next::PlanUnderLock => Ok(Some((draft, compute(move || work(&planning)).await??))),
            Next::PlanUnlocked => {
                drop(draft);
                self.keep(basis, compute(move || work(&planning)).await??);
                Ok(None)
            }
        }
    }
}

impl Draft {
    pub fn planning(&self, content_type: &Arc<ContentType>) -> Planning {
        Planning {
            site: self.site.clone(),
            content_type: content_type.clone(),
            actor: self.actor.clone(),
            writing: self.writing.clone(),
            stamp: self.stamp(),
        }
    }

    fn weigh(&self, subjects: &[Subject], weight: &mut Weight) {
        for Subject { id, pending } in subjects {
            weight.add_version(self.site.entry(id).map(|entry| &entry.published.version));
            if let Some(Pending { operation, .. }) = pending {
                weight.add_version(operation.base.as_ref());
                weight.add_version(operation.proposed.as_ref());
            }
        }
    }

    fn basis(&self, content_type: &Arc<ContentType>, subjects: &[Subject]) -> Basis {
        let mut versions = Vec::new();
        for Subject { id, pending } in subjects {
            let operation = pending.as_ref().map(|pending| &pending.operation);
            versions.push(Numbers {
                published: self.site.entry(id).map(|entry| entry.version()),
                operation: operation.map(|own| [number(&own.base), number(&own.proposed)]),
            });
        }
        Basis {
            era: self.writer.engine.0.live.era(),
            set: (!self.is_new).then(|| self.set.id.clone()),
            sources: self.set.sources.clone(),
            scope: self.actor.scope().clone(),
            content_type: Doc::Schema(content_type.clone()),
            locales: self.writing.locales.clone(),
            versions,
        }
    }
}

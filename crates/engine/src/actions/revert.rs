//! Undoing a published set, by a new set that holds the inverse of what it did.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{ItemId, Published};
use fluentcms_core::proposal::Proposal;
use fluentcms_core::state::State;
use fluentcms_core::undo::History;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use super::draft::Draft;
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::writer::Writer;
use crate::{Actor, ActorRef, ChangeSet, Engine, Person, Result, Role, Target};

/// What to do where a field has changed again since the set was published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaterChanges {
    Refuse,
    Keep,
    Overwrite,
}

impl Engine {
    /// Gives the undoing set, published if this person's approval is enough. A blocked revert
    /// stores nothing.
    pub async fn revert(
        &self,
        person: &Person,
        id: &str,
        reason: &str,
        later: LaterChanges,
    ) -> Result<ChangeSet> {
        let rationale = required_text("reason", reason, TEXT_LIMIT)?;
        let actor = Actor::Person(person.clone().into());
        let target = Target::New {
            rationale,
            sources: Vec::new(),
        };
        let mut draft = self.draft(&actor, &target).await?;
        draft.writer.person(person, Role::Reviewer).await?;
        let mut original = ChangeSet::load(&mut draft.writer.tx, id).await?;
        if let Some(id) = &original.undone_by {
            let earlier = ChangeSet::load(&mut draft.writer.tx, id).await?;
            let is_repeat =
                earlier.initiator.id == person.id && earlier.rationale == draft.set.rationale;
            if earlier.state.is_undecided() || (earlier.state == State::Published && is_repeat) {
                return Ok(earlier);
            }
        }
        let revision = revision_to_undo(&original)?;
        draft.set.reverts = Some(original.id.clone());
        draft.stage_inverse(revision, later).await?;
        if draft.changes_nothing() {
            let message =
                "Nothing that this set changed is left to undo: later sets have replaced it all.";
            return refuse(Code::OperationsMissing, message);
        }
        let (mut writer, committed) = draft.write().await?;
        let mut set = committed.set;
        set.enter(State::ChecksRunning);
        let details = json!({"reverts": original.id});
        writer
            .save(&set, "change_set.submitted", person.reference(), details)
            .await?;
        let examined = self.examine(&mut writer.tx, &set).await?;
        unless_faults((), examined.report.blocking_faults())?;
        writer.conclude_checks(&mut set, &examined).await?;
        original.undone_by = Some(set.id.clone());
        writer.tx.save_change_set(original.to_row()?).await?;
        if !examined.routing().not_by_author {
            writer.add_approval(&mut set, person).await?;
        }
        if set.state == State::Approved {
            let reviewer = writer.person(person, Role::Reviewer).await?;
            if reviewer.is(examined.publisher()) {
                writer
                    .make_live(&mut set, examined, person.reference())
                    .await?;
            }
        }
        writer.commit().await?;
        Ok(set)
    }
}

fn revision_to_undo(set: &ChangeSet) -> Result<i64> {
    if set.state == State::Published
        && let Some(revision) = set.revision
    {
        return Ok(revision);
    }
    let state = set.state.name();
    let mut message = format!("The set is {state}, and can be reverted only when published.");
    if let Some(id) = &set.undone_by {
        message += &format!(" To bring it back, revert {id}.");
    }
    refuse(Code::TransitionNotAllowed, message)
}

impl Draft {
    async fn stage_inverse(&mut self, revision: i64, later: LaterChanges) -> Result<()> {
        let engine = self.writer.engine.clone();
        let site = self.site.clone();
        let mut changed = engine
            .updates_between(&mut self.writer.tx, revision - 1, revision)
            .await?;
        let items: Vec<String> = changed.iter().map(|(item, _)| item.to_string()).collect();
        let earlier = self.writer.tx.published_at(revision - 1, &items).await?;
        let earlier: HashMap<ItemId, Option<Published>> =
            engine.updates(earlier)?.into_iter().collect();
        changed.sort_by(|a, b| a.0.cmp(&b.0));
        let mut conflicts = Vec::new();
        for (item, after) in changed {
            let before = earlier.get(&item).and_then(Option::as_ref);
            let now = site.item(&item);
            let current = now.map(|now| &now.version.doc);
            let content_type = item
                .entry()
                .and_then(|id| site.content_type(&id.content_type));
            let history = History {
                before: before.map(|before| &before.version.doc),
                after: after.as_ref().map(|after| &after.version.doc),
                now: current,
                content_type: content_type.map(Arc::as_ref),
            };
            let overwrite = later == LaterChanges::Overwrite;
            let undo = history.undo(overwrite, &engine.settings().field_types);
            if later == LaterChanges::Refuse {
                for (path, what) in undo.conflicts {
                    let message = format!("{item}: {what}");
                    conflicts.push(Fault::of(Code::VersionConflict, message).at(path));
                }
            }
            if undo.doc.as_ref() != current {
                let ai_involved = before.is_some_and(|before| before.provenance.ai_involved);
                self.stage_restored(item, now.map(|now| &now.version), undo.doc, ai_involved);
            }
        }
        Ok(unless_faults((), conflicts)?)
    }
}

impl Writer {
    /// The set's items as they were before the set that it undoes; none if it is no revert.
    pub(super) async fn restored_items(
        &mut self,
        set: &ChangeSet,
        proposal: &Proposal,
    ) -> Result<HashMap<ItemId, Option<Published>>> {
        let Some(id) = &set.reverts else {
            return Ok(HashMap::new());
        };
        let revision = ChangeSet::load(&mut self.tx, id)
            .await?
            .revision
            .unwrap_or_default();
        let items: Vec<String> = proposal
            .effects
            .iter()
            .map(|effect| effect.item.to_string())
            .collect();
        let earlier = self.tx.published_at(revision - 1, &items).await?;
        Ok(self.engine.updates(earlier)?.into_iter().collect())
    }

    /// Marks the set that `undoing` undoes as reverted. What that one had undone is live again, and
    /// so on.
    pub(super) async fn mark_undone(&mut self, undoing: &ChangeSet, by: &ActorRef) -> Result<()> {
        let mut next = undoing.reverts.clone();
        let mut is_undone = true;
        while let Some(id) = next {
            let mut set = ChangeSet::load(&mut self.tx, &id).await?;
            let (state, event) = if is_undone {
                (State::Reverted, "change_set.reverted")
            } else {
                (State::Published, "change_set.restored")
            };
            set.enter(state);
            set.last_step = None;
            let details = json!({"by_change_set": undoing.id});
            self.save(&set, event, by.clone(), details).await?;
            next = set.reverts;
            is_undone = !is_undone;
        }
        Ok(())
    }
}

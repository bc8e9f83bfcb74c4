//! Undoing a published set, by a new set that holds the inverse of what it did.

use std::collections::HashMap;

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{ItemId, Published};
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
    /// Gives the undoing set, published if this person's approval is enough. A blocked revert stores nothing.
    pub async fn revert(
        &self,
        person: &Person,
        id: &str,
        reason: &str,
        later: LaterChanges,
    ) -> Result<ChangeSet> {
        let rationale = required_text("reason", reason, TEXT_LIMIT)?;
        let actor = Actor::Person(person.clone().into());
        let mut draft = self
            .draft(
                &actor,
                &Target::New {
                    rationale,
                    sources: Vec::new(),
                },
            )
            .await?;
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
        let Some(revision) = original
            .revision
            .filter(|_| original.state == State::Published)
        else {
            let advice = original
                .undone_by
                .map(|id| format!(" To bring it back, revert {id}."))
                .unwrap_or_default();
            let message = format!(
                "The set is {}, and can be reverted only when published.{advice}",
                original.state.name()
            );
            return refuse(Code::TransitionNotAllowed, message);
        };
        draft.set.reverts = Some(original.id.clone());
        draft.stage_inverse(revision, later).await?;
        if draft.changes_nothing() {
            return refuse(
                Code::OperationsMissing,
                "Nothing that this set changed is left to undo: later sets have replaced it all.",
            );
        }
        let (mut writer, committed) = draft.write().await?;
        let mut set = committed.set;
        set.enter(State::ChecksRunning);
        writer
            .save(
                &set,
                "change_set.submitted",
                person.reference(),
                json!({"reverts": original.id}),
            )
            .await?;
        let examined = self.examine(&mut writer.tx, &set).await?;
        unless_faults((), examined.report.blocking_faults())?;
        writer.conclude_checks(&mut set, &examined).await?;
        original.undone_by = Some(set.id.clone());
        writer.tx.save_change_set(original.to_row()?).await?;
        if !examined.routing().not_by_author {
            writer.add_approval(&mut set, person).await?;
        }
        if set.state == State::Approved
            && writer
                .person(person, Role::Reviewer)
                .await?
                .is(examined.publisher())
        {
            writer
                .make_live(&mut set, examined, person.reference())
                .await?;
        }
        writer.commit().await?;
        Ok(set)
    }
}

impl Draft {
    async fn stage_inverse(&mut self, revision: i64, later: LaterChanges) -> Result<()> {
        let (engine, site) = (self.writer.engine.clone(), self.site.clone());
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
            let (before, now) = (
                earlier.get(&item).and_then(Option::as_ref),
                site.item(&item),
            );
            let [old, new, current] =
                [before, after.as_ref(), now].map(|side| side.map(|each| &each.version.doc));
            let content_type = item
                .entry()
                .and_then(|id| site.content_type(&id.content_type))
                .map(|each| &**each);
            let history = History {
                before: old,
                after: new,
                now: current,
                content_type,
            };
            let undo = history.undo(
                later == LaterChanges::Overwrite,
                &engine.settings().field_types,
            );
            conflicts.extend(
                undo.conflicts
                    .into_iter()
                    .filter(|_| later == LaterChanges::Refuse)
                    .map(|(path, what)| {
                        Fault::of(Code::VersionConflict, format!("{item}: {what}")).at(path)
                    }),
            );
            if undo.doc.as_ref() != current {
                let ai_involved = before.is_some_and(|before| before.provenance.ai_involved);
                self.stage_restored(item, now.map(|now| &now.version), undo.doc, ai_involved);
            }
        }
        Ok(unless_faults((), conflicts)?)
    }
}

impl Writer {
    /// Marks the set that `undoing` undoes as reverted. What that one had undone is live again, and so on.
    pub(super) async fn mark_undone(&mut self, undoing: &ChangeSet, by: &ActorRef) -> Result<()> {
        let (mut next, mut is_undone) = (undoing.reverts.clone(), true);
        while let Some(id) = next {
            let mut set = ChangeSet::load(&mut self.tx, &id).await?;
            let (state, event) = if is_undone {
                (State::Reverted, "change_set.reverted")
            } else {
                (State::Published, "change_set.restored")
            };
            set.enter(state);
            set.last_step = None;
            self.save(
                &set,
                event,
                by.clone(),
                json!({"by_change_set": undoing.id}),
            )
            .await?;
            (next, is_undone) = (set.reverts, !is_undone);
        }
        Ok(())
    }
}

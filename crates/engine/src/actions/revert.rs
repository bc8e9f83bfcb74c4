//! Undoing a published set, by a new set that holds the inverse of what it did.

use std::collections::HashMap;

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{ItemId, Published};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use super::draft::Draft;
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::inverse::{Foreseen, Later};
use crate::stored::StoredNote;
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
        let person = &draft.writer.person(person, Role::Reviewer).await?;
        let mut original = ChangeSet::load(&mut draft.writer.tx, id).await?;
        draft
            .writer
            .require_all_of(person, &original, "revert")
            .await?;
        if let Some(id) = &original.undone_by {
            let earlier = ChangeSet::load(&mut draft.writer.tx, id).await?;
            let is_repeat =
                earlier.initiator.id == person.id && earlier.rationale == draft.set.rationale;
            if earlier.state.is_undecided() || (earlier.state == State::Published && is_repeat) {
                return Ok(earlier);
            }
        }
        let way = match later {
            LaterChanges::Refuse | LaterChanges::Keep => Later::Keep,
            LaterChanges::Overwrite => Later::Overwrite,
        };
        let conflicts = draft.stage_inverse(&original, way).await?;
        if later == LaterChanges::Refuse {
            unless_faults((), conflicts)?;
        }
        if draft.changes_nothing() {
            let message =
                "Nothing that this set changed is left to undo: later sets have replaced it all.";
            return refuse(Code::OperationsMissing, message);
        }
        let (mut writer, committed) = draft.write().await?;
        let mut set = committed.set;
        let details = json!({"reverts": original.id});
        writer
            .submit_at_once(&mut set, person.reference(), details)
            .await?;
        let examined = self.examine(&mut writer.tx, &set).await?;
        // Undoing may reach further than the set did, as when its entry has been translated since.
        person.require_all_of(examined.proposal.plots(), "revert")?;
        unless_faults((), examined.report.blocking_faults())?;
        writer.conclude_checks(&mut set, &examined).await?;
        original.undone_by = Some(set.id.clone());
        writer.tx.save_change_set(original.to_row()?).await?;
        if !examined.routing().not_by_author {
            writer.add_approval(&mut set, person).await?;
        }
        if set.state == State::Approved && person.is(examined.publisher()) {
            writer
                .make_live(&mut set, examined, person.reference())
                .await?;
        }
        writer.commit().await?;
        Ok(set)
    }
}

fn check_published(set: &ChangeSet) -> Result<()> {
    if set.state == State::Published {
        return Ok(());
    }
    let state = set.state.name();
    let mut message = format!("The set is {state}, and can be reverted only when published.");
    if let Some(id) = &set.undone_by {
        message += &format!(" To bring it back, revert {id}.");
    }
    refuse(Code::TransitionNotAllowed, message)
}

impl Draft {
    /// Stages what undoes a published set, and gives the places that have changed again since.
    pub(super) async fn stage_inverse(
        &mut self,
        original: &ChangeSet,
        later: Later,
    ) -> Result<Vec<Fault>> {
        let engine = self.writer.engine.clone();
        check_published(original)?;
        self.set.reverts = Some(original.id.clone());
        let site = self.site.clone();
        let inverse = engine
            .inverse(
                &mut self.writer.tx,
                site,
                original,
                later,
                &Foreseen::default(),
            )
            .await?;
        for (item, operation) in inverse.operations {
            let note = item.entry().and_then(|id| inverse.notes.get(id));
            self.stage_restored(operation, note.and_then(StoredNote::from_note));
        }
        Ok(inverse.conflicts)
    }
}

impl Writer {
    /// The set's items as they were before the set that it undoes; none if it is no revert.
    pub(super) async fn restored_items(
        &mut self,
        site: &Snapshot,
        set: &ChangeSet,
    ) -> Result<HashMap<ItemId, Published>> {
        let Some(id) = &set.reverts else {
            return Ok(HashMap::new());
        };
        let undone = ChangeSet::load(&mut self.tx, id).await?;
        self.engine
            .sources(&mut self.tx, site, &undone, set.is_ending)
            .await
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

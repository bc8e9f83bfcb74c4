//! Moving items out of a set, into a new one that goes back to be mended.

use std::collections::{HashMap, HashSet};

use fluentcms_core::Code;
use fluentcms_core::fault::clip;
use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_store::LoadedOperation;
use serde_json::json;

use super::draft::Draft;
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::stored::StoredNote;
use crate::writer::Writer;
use crate::{Actor, ChangeSet, Engine, Person, Result, Role, Target};

#[non_exhaustive]
pub struct Split {
    /// What stays. Its checks are running.
    pub rest: ChangeSet,
    /// The new set, which is sent back.
    pub part: ChangeSet,
}

impl Engine {
    /// Moves these items, and their threads, to a new set of the same initiator's, and sends that
    /// back with `reason`.
    pub async fn split(
        &self,
        person: &Person,
        id: &str,
        items: &[ItemId],
        reason: &str,
    ) -> Result<Split> {
        let reason = required_text("reason", reason, TEXT_LIMIT)?;
        let actor = Actor::Person(person.clone().into());
        let mut draft = self.draft(&actor, &Target::set(id)).await?;
        draft.writer.person(person, Role::Reviewer).await?;
        let whole = draft.set.clone();
        if whole.state == State::Open {
            let message = "The set is open, and can be split only once it is submitted.";
            return refuse(Code::TransitionNotAllowed, message);
        }
        let operations = draft.writer.tx.operations(&whole.id).await?;
        let authors = draft.writer.tx.proposers(&whole.id).await?;
        let (mut writer, mut rest) = draft.take_out(items).await?;
        let taken = writer.no_longer_in(&rest, operations).await?;
        if taken.is_empty() {
            let message = "These items have been taken out of the set already.";
            return refuse(Code::OperationNotFound, message);
        }
        if rest.operation_count == 0 {
            let message = "That is all of the set, so nothing would stay. Request changes instead.";
            return refuse(Code::OperationsMissing, message);
        }

        let part = whole.part(&writer)?;
        let mut draft = Draft::new(writer, actor, part).await?;
        draft.stage_taken(taken, authors.into_iter().collect())?;
        let (mut writer, committed) = draft.write().await?;
        let mut part = committed.set;
        part.editors = whole.editors.clone();
        writer.move_threads(&rest, &part).await?;
        writer.tx.move_task_proposals(&rest.id, &part.id).await?;
        rest.standing.parts.push(part.id.clone());
        let details = json!({"to_change_set": part.id, "operations": part.operation_count});
        writer
            .save(&rest, "change_set.split", person.reference(), details)
            .await?;

        let details = json!({"split_from": rest.id});
        writer
            .submit_at_once(&mut part, person.reference(), details)
            .await?;
        writer.carry_looks(&whole, &part).await?;
        let examined = self.examine(&mut writer.tx, &part).await?;
        part.digest = Some(examined.proposal.digest().to_owned());
        part.note_terms(&examined);
        writer
            .send_back(&mut part, examined.to_keep(), person, reason)
            .await?;
        writer.commit().await?;
        Ok(Split { rest, part })
    }
}

impl ChangeSet {
    /// An empty set with the same reasons.
    fn part(&self, writer: &Writer) -> Result<Self> {
        let rationale = format!("Part of: {}", clip(&self.rationale, TEXT_LIMIT - 20));
        let mut part = Self::new(self.initiator.clone(), &rationale, None, writer.now)?;
        part.sources = self.sources.clone();
        part.standing.sponsor = self.standing.sponsor.clone();
        part.standing.request_id = self.standing.request_id.clone();
        part.standing.askers = self.standing.askers.clone();
        part.standing.is_helped = self.standing.is_helped;
        part.standing.declaration = self.declaration().clone();
        // So that what has been converted is not converted again there.
        part.standing.reshapings = self.standing.reshapings.clone();
        part.standing.split_from = Some(self.id.clone());
        Ok(part)
    }
}

impl Draft {
    fn stage_taken(
        &mut self,
        taken: Vec<LoadedOperation>,
        mut authors: HashMap<String, String>,
    ) -> Result<()> {
        for loaded in taken {
            let note = StoredNote::of(&loaded.row)?;
            let author = authors.remove(&loaded.row.item);
            let operation = self.writer.engine.operation(loaded)?;
            self.stage_copy(operation, note, author);
        }
        Ok(())
    }
}

impl Writer {
    /// Those of the set's earlier operations that have been removed or rewritten.
    async fn no_longer_in(
        &mut self,
        set: &ChangeSet,
        mut earlier: Vec<LoadedOperation>,
    ) -> Result<Vec<LoadedOperation>> {
        let items: Vec<String> = earlier.iter().map(|old| old.row.item.clone()).collect();
        let mut staying = HashSet::new();
        for row in self.tx.operation_rows_on(&set.id, &items).await? {
            staying.insert((row.item, row.proposed_version));
        }
        earlier.retain(|old| !staying.contains(&(old.row.item.clone(), old.row.proposed_version)));
        Ok(earlier)
    }

    /// A thread stays if its item is still in both.
    async fn move_threads(&mut self, rest: &ChangeSet, part: &ChangeSet) -> Result<()> {
        let moved = self.tx.operation_items(&part.id).await?;
        let mut moved: HashSet<String> = moved.into_iter().collect();
        for item in self.tx.operation_items(&rest.id).await? {
            moved.remove(&item);
        }
        let mut comments = self.tx.comments(&rest.id).await?;
        comments.retain(|row| row.item.as_ref().is_some_and(|item| moved.contains(item)));
        for comment in &mut comments {
            comment.change_set_id = part.id.clone();
            comment.round = 1;
        }
        Ok(self.tx.save_comments(&comments).await?)
    }
}

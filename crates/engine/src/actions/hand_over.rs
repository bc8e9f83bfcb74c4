//! What a person does with a draft of theirs, other than write to it.

use fluentcms_core::Code;
use serde_json::json;

use super::person_row;
use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::writer::Writer;
use crate::{ChangeSet, Engine, Person, Result, Role};

impl Engine {
    /// Makes the draft someone else's. Whoever had it stays one of its authors.
    pub async fn hand_over(&self, person: &Person, id: &str, email: &str) -> Result<ChangeSet> {
        let mut writer = self.writer_as(Some(person), Role::Author).await?;
        let mut set = own_draft(&mut writer, person, id).await?;
        let successor = Person::from_row(person_row(&mut writer.tx, email).await?);
        successor.require(Role::Author)?;
        if successor.id == person.id {
            return Ok(set);
        }
        if !set.editors.contains(&person.id) {
            set.editors.push(person.id.clone());
        }
        writer.end_help_with(&set, &person.reference()).await?;
        set.initiator = successor.reference();
        set.session_is_open = false;
        set.last_step = None;
        let details = json!({"to": successor.email});
        writer
            .save(&set, "change_set.handed_over", person.reference(), details)
            .await?;
        writer.commit().await?;
        Ok(set)
    }

    /// Gives the draft another rationale.
    pub async fn rename_draft(
        &self,
        person: &Person,
        id: &str,
        rationale: &str,
    ) -> Result<ChangeSet> {
        let rationale = required_text("rationale", rationale, TEXT_LIMIT)?;
        let mut writer = self.writer_as(Some(person), Role::Author).await?;
        let mut set = own_draft(&mut writer, person, id).await?;
        if set.rationale == rationale {
            return Ok(set);
        }
        let details = json!({"rationale": rationale, "rationale_before": set.rationale});
        set.rationale = rationale;
        writer
            .save(&set, "change_set.renamed", person.reference(), details)
            .await?;
        writer.commit().await?;
        Ok(set)
    }
}

pub(crate) async fn own_draft(writer: &mut Writer, person: &Person, id: &str) -> Result<ChangeSet> {
    let set = ChangeSet::load(&mut writer.tx, id).await?;
    if set.initiator.id != person.id {
        let owner = &set.initiator.name;
        let message = format!("This set belongs to {owner}, and only they can do that.");
        return refuse(Code::TransitionNotAllowed, message);
    }
    if !set.is_draft_of(person) {
        let message = "This set is not a draft. Withdraw or reopen it first.";
        return refuse(Code::ChangeSetNotOpen, message);
    }
    Ok(set)
}

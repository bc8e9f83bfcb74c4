//! The draft in which a person works.

use fluentcms_core::Code;
use fluentcms_core::state::State;
use fluentcms_store::CurrentDraftRow;

use crate::error::refuse;
use crate::{ChangeSet, Engine, Person, Result};

impl ChangeSet {
    /// Whether it is open, and this person's.
    pub fn is_draft_of(&self, person: &Person) -> bool {
        self.state == State::Open && self.initiator.id == person.id && self.reverts.is_none()
    }

    /// It rises with each write to the set.
    pub fn edit_count(&self) -> i64 {
        self.edits
    }

    /// Whether nobody but this person has had a hand in it.
    pub fn is_only_by(&self, person: &Person) -> bool {
        self.initiator.id == person.id && self.editors.is_empty()
    }
}

impl Engine {
    /// The one that they chose last, while it is still their draft.
    pub async fn current_draft(&self, person: &Person) -> Result<Option<ChangeSet>> {
        let mut db = self.0.store.read().await?;
        let Some(row) = db.current_draft(&person.id).await? else {
            return Ok(None);
        };
        let set = ChangeSet::from_row(&row)?;
        Ok(set.is_draft_of(person).then_some(set))
    }

    /// The set with this id, if it is a draft of theirs.
    pub async fn own_draft(&self, person: &Person, id: &str) -> Result<Option<ChangeSet>> {
        let Some(row) = self.0.store.read().await?.change_set(id).await? else {
            return Ok(None);
        };
        let set = ChangeSet::from_row(&row)?;
        Ok(set.is_draft_of(person).then_some(set))
    }

    /// With no id, they work in none, and their next save starts one.
    pub async fn choose_draft(&self, person: &Person, id: Option<&str>) -> Result<()> {
        if let Some(id) = id
            && self.own_draft(person, id).await?.is_none()
        {
            let message = "That is no longer a draft of yours: it has been submitted, discarded \
                           or handed over. Choose another.";
            return refuse(Code::ChangeSetNotOpen, message);
        }
        let row = CurrentDraftRow {
            person_id: person.id.clone(),
            change_set_id: id.unwrap_or_default().to_owned(),
        };
        Ok(self.0.store.save_current_draft(row).await?)
    }
}

//! What the sender of a bundle keeps beside its set, so that its next bundle can hold only what is
//! new. The text is the sender's own.

use fluentcms_core::Code;
use fluentcms_store::MoveMarksRow;

use super::Bundle;
use crate::actions::draft::Draft;
use crate::error::refuse;
use crate::{ChangeSet, Engine, Person, Result};

#[non_exhaustive]
pub struct PastMarks {
    /// As it is now.
    pub change_set: ChangeSet,
    pub marks: String,
}

pub(super) struct NewMarks {
    source: String,
    number: i64,
    marks: String,
}

impl Bundle {
    /// `earlier` is how many of the source's marks the sender has read. The bundle is refused if
    /// there are more by then.
    pub fn mark(&mut self, source: &str, earlier: usize, marks: String) {
        self.marks = Some(NewMarks {
            source: source.to_owned(),
            number: earlier as i64 + 1,
            marks,
        });
    }
}

impl NewMarks {
    pub fn into_row(self, set: &ChangeSet) -> MoveMarksRow {
        MoveMarksRow {
            source: self.source,
            number: self.number,
            change_set_id: set.id.clone(),
            marks: self.marks,
        }
    }
}

impl Engine {
    /// Oldest first. They name items of any type, so they are not for agents.
    pub async fn past_marks(&self, _: &Person, source: &str) -> Result<Vec<PastMarks>> {
        let mut db = self.0.store.read().await?;
        let mut past = Vec::new();
        for row in db.move_marks(source).await? {
            past.push(PastMarks {
                change_set: ChangeSet::load(&mut db, &row.change_set_id).await?,
                marks: row.marks,
            });
        }
        Ok(past)
    }
}

impl Draft {
    pub(super) async fn check_turn(&mut self, marks: &NewMarks) -> Result<()> {
        let stored = self.writer.tx.count_move_marks(&marks.source).await?;
        if stored + 1 == marks.number {
            return Ok(());
        }
        let message = "Another export was brought in while this one was being read. Send it again \
                       to add what differs.";
        refuse(Code::VersionConflict, message)
    }
}

//! The draft that each person is working in.

use super::ChangeSetRow;
use crate::record::record;
use crate::{Db, Result, Store};

record!(CurrentDraftRow in "current_drafts" {
    person_id: String,
    change_set_id: String,
});

impl Db {
    /// The set that the person chose last, whatever has become of it.
    pub async fn current_draft(&mut self, person_id: &str) -> Result<Option<ChangeSetRow>> {
        let rest = "AND id IN
            (SELECT change_set_id FROM current_drafts WHERE site_id = $1 AND person_id = $2)";
        Ok(self.select(rest, &[person_id.into()]).await?.pop())
    }
}

impl Store {
    pub async fn save_current_draft(&self, row: CurrentDraftRow) -> Result<()> {
        let mut tx = self.write_unordered().await?;
        tx.upsert(&[row], "person_id").await?;
        tx.commit().await
    }
}

//! What each person has seen of a set.

use crate::record::record;
use crate::{Db, Result, Store, Tx};

record!(LookRow in "looks" {
    person_id: String,
    change_set_id: String,
    round: i64,
    edits: i64,
    /// At their last look in an earlier round, or else at their first look.
    earlier_edits: i64,
    /// At their last look that left no unasked change unviewed.
    settled_edits: i64,
    /// JSON: the paths that were marked as unasked, by the count of edits they differ from and item.
    unasked: String,
});

record!(ViewedItemRow in "viewed_items" {
    person_id: String,
    change_set_id: String,
    item: String,
    fingerprint: String,
});

const OWN_IN_SET: &str = "AND person_id = $2 AND change_set_id = $3";

impl Db {
    pub async fn look(&mut self, person_id: &str, change_set_id: &str) -> Result<Option<LookRow>> {
        let args = [person_id.into(), change_set_id.into()];
        Ok(self.select(OWN_IN_SET, &args).await?.pop())
    }

    pub async fn looks_at(&mut self, change_set_id: &str) -> Result<Vec<LookRow>> {
        self.select("AND change_set_id = $2", &[change_set_id.into()])
            .await
    }

    pub async fn viewed_items(
        &mut self,
        person_id: &str,
        change_set_id: &str,
    ) -> Result<Vec<ViewedItemRow>> {
        self.select(OWN_IN_SET, &[person_id.into(), change_set_id.into()])
            .await
    }
}

impl Tx {
    pub async fn save_look(&mut self, look: LookRow) -> Result<()> {
        self.upsert(&[look], "person_id, change_set_id").await
    }
}

impl Store {
    /// Also forgets what the person saw of sets that are in none of the `undecided` states.
    pub async fn save_look(&self, look: LookRow, undecided: &[String]) -> Result<()> {
        let mut tx = self.write_unordered().await?;
        for table in ["looks", "viewed_items"] {
            let sql = format!(
                "DELETE FROM {table} WHERE site_id = $1 AND person_id = $2
                 AND (SELECT state FROM change_sets WHERE id = change_set_id) NOT IN ({{keys}})"
            );
            tx.rows_for(&sql, &[(&look.person_id).into()], undecided)
                .await?;
        }
        tx.save_look(look).await?;
        tx.commit().await
    }

    pub async fn save_viewed_items(&self, rows: &[ViewedItemRow]) -> Result<()> {
        let mut tx = self.write_unordered().await?;
        tx.upsert(rows, "person_id, change_set_id, item").await?;
        tx.commit().await
    }
}

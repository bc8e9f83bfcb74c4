//! The changes to a set's items since it was submitted.

use std::collections::HashSet;

use super::StoredDoc;
use crate::record::{Record, record};
use crate::{Db, Result, Tx};

record!(AmendmentRow in "amendments" {
    change_set_id: String,
    /// The set's count of edits before this one.
    edits: i64,
    item: String,
    round: i64,
    author: String,
    created_at: i64,
    /// This and the next two are of the operation that was replaced.
    base_version: Option<i64>,
    proposed_version: Option<i64>,
    note: Option<String>,
    /// The checks of its round had blocked the item.
    had_failed: bool,
});

impl Db {
    /// Oldest first.
    pub async fn amendments(&mut self, change_set_id: &str) -> Result<Vec<AmendmentRow>> {
        let rest = "AND change_set_id = $2 ORDER BY edits";
        self.select(rest, &[change_set_id.into()]).await
    }

    /// Those of these items that the set had when it was submitted, or later, and has no longer.
    pub async fn left_out_among(
        &mut self,
        change_set_id: &str,
        items: &[String],
    ) -> Result<HashSet<String>> {
        let sql = "SELECT item FROM amendments
                   WHERE site_id = $1 AND change_set_id = $2 AND item IN ({keys})
                   AND NOT EXISTS (SELECT 1 FROM operations
                                   WHERE change_set_id = $2 AND operations.item = amendments.item)";
        let rows = self.rows_for(sql, &[change_set_id.into()], items).await?;
        rows.iter().map(|row| row.get(0)).collect()
    }

    /// For each item, the first from this round and this count of edits on, with the base and the
    /// proposed version of the operation that it replaced.
    pub async fn first_amendments(
        &mut self,
        change_set_id: &str,
        round: i64,
        edits: i64,
    ) -> Result<Vec<(AmendmentRow, [Option<StoredDoc>; 2])>> {
        let sql = format!(
            "SELECT {}, b.number, b.change_set_id, b.doc, p.number, p.change_set_id, p.doc
             FROM (
                 SELECT item, MIN(edits) AS edits FROM amendments
                 WHERE change_set_id = $2 AND round >= $3 AND edits >= $4 GROUP BY item
             ) firsts
             JOIN amendments ON amendments.change_set_id = $2 AND amendments.edits = firsts.edits
                 AND amendments.item = firsts.item
             LEFT JOIN versions b
                 ON b.item = firsts.item AND b.number = base_version AND b.site_id = $1
             LEFT JOIN versions p
                 ON p.item = firsts.item AND p.number = proposed_version AND p.site_id = $1",
            AmendmentRow::columns()
        );
        let args = [change_set_id.into(), round.into(), edits.into()];
        let mut amendments = Vec::new();
        for row in self.rows(&sql, &args).await? {
            let mut column = 0;
            let amendment = AmendmentRow::read(&row, &mut column)?;
            let base = StoredDoc::read(&row, &mut column)?;
            let proposed = StoredDoc::read(&row, &mut column)?;
            amendments.push((amendment, [base, proposed]));
        }
        Ok(amendments)
    }
}

impl Tx {
    pub async fn add_amendments(&mut self, amendments: &[AmendmentRow]) -> Result<()> {
        self.upsert(amendments, "change_set_id, edits, item").await
    }

    /// Notes that these items had failed their checks, on their amendments in that round.
    pub async fn mark_failed_amendments(
        &mut self,
        change_set_id: &str,
        round: i64,
        items: &[String],
    ) -> Result<()> {
        let sql = "UPDATE amendments SET had_failed = TRUE
                   WHERE site_id = $1 AND change_set_id = $2 AND round = $3 AND item IN ({keys})";
        self.rows_for(sql, &[change_set_id.into(), round.into()], items)
            .await?;
        Ok(())
    }
}

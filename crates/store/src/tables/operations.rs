//! What each set does to each of its items.

use super::StoredDoc;
use crate::record::{Arg, Record, Row, record};
use crate::session::placeholders;
use crate::{Db, Result, Tx};

record!(OperationRow in "operations" {
    change_set_id: String,
    item: String,
    /// A type, a component or the settings.
    is_schema: bool,
    position: i64,
    base_version: Option<i64>,
    proposed_version: Option<i64>,
    ai_involved: bool,
    /// JSON.
    note: Option<String>,
});

pub struct LoadedOperation {
    pub row: OperationRow,
    pub base: Option<StoredDoc>,
    pub proposed: Option<StoredDoc>,
}

/// A statement for operations with both their versions; `rest` continues its `WHERE`.
fn with_versions(rest: &str) -> String {
    format!(
        "SELECT {}, b.number, b.change_set_id, b.doc, p.number, p.change_set_id, p.doc
         FROM operations
         LEFT JOIN versions b
             ON b.item = operations.item AND b.number = base_version AND b.site_id = $1
         LEFT JOIN versions p
             ON p.item = operations.item AND p.number = proposed_version AND p.site_id = $1
         WHERE operations.site_id = $1 {rest}",
        OperationRow::columns()
    )
}

fn in_order(rows: Vec<Row>) -> Result<Vec<LoadedOperation>> {
    let mut operations = Vec::new();
    for row in rows {
        let mut column = 0;
        operations.push(LoadedOperation {
            row: OperationRow::read(&row, &mut column)?,
            base: StoredDoc::read(&row, &mut column)?,
            proposed: StoredDoc::read(&row, &mut column)?,
        });
    }
    operations.sort_by_key(|operation| operation.row.position);
    Ok(operations)
}

impl Db {
    pub async fn operations(&mut self, change_set_id: &str) -> Result<Vec<LoadedOperation>> {
        let sql = with_versions("AND operations.change_set_id = $2");
        in_order(self.rows(&sql, &[change_set_id.into()]).await?)
    }

    pub async fn operations_on(
        &mut self,
        change_set_id: &str,
        items: &[String],
    ) -> Result<Vec<LoadedOperation>> {
        let sql =
            with_versions("AND operations.change_set_id = $2 AND operations.item IN ({keys})");
        in_order(self.rows_for(&sql, &[change_set_id.into()], items).await?)
    }

    /// Without their versions.
    pub async fn operation_rows_on(
        &mut self,
        change_set_id: &str,
        items: &[String],
    ) -> Result<Vec<OperationRow>> {
        let sql = format!(
            "SELECT {} FROM operations
             WHERE site_id = $1 AND change_set_id = $2 AND item IN ({{keys}})",
            OperationRow::columns()
        );
        let rows = self.rows_for(&sql, &[change_set_id.into()], items).await?;
        rows.iter()
            .map(|row| OperationRow::read(row, &mut 0))
            .collect()
    }

    /// Each item for which the set proposes a version, with that version's author.
    pub async fn proposers(&mut self, change_set_id: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT operations.item, author FROM operations
                   JOIN versions p
                       ON p.item = operations.item AND p.number = proposed_version AND p.site_id = $1
                   WHERE operations.site_id = $1 AND operations.change_set_id = $2";
        let rows = self.rows(sql, &[change_set_id.into()]).await?;
        rows.iter()
            .map(|row| Ok((row.get(0)?, row.get(1)?)))
            .collect()
    }

    pub async fn schema_operations(&mut self, change_set_id: &str) -> Result<Vec<LoadedOperation>> {
        let sql = with_versions("AND is_schema AND operations.change_set_id = $2");
        in_order(self.rows(&sql, &[change_set_id.into()]).await?)
    }

    pub async fn noted_operations_in(&mut self, change_set_id: &str) -> Result<Vec<OperationRow>> {
        let rest = "AND note IS NOT NULL AND change_set_id = $2";
        self.select(rest, &[change_set_id.into()]).await
    }

    /// Those that went live with this revision or a later one, each with its revision, oldest
    /// first.
    pub async fn noted_operations_since(
        &mut self,
        revision: i64,
    ) -> Result<Vec<(i64, OperationRow)>> {
        let sql = format!(
            "SELECT live.revision, {} FROM operations
             JOIN publications live ON live.item = operations.item AND live.site_id = $1
                                   AND live.change_set_id = operations.change_set_id
             WHERE operations.site_id = $1 AND note IS NOT NULL AND live.revision + 0 >= $2
             ORDER BY live.revision + 0",
            OperationRow::columns()
        );
        let mut operations = Vec::new();
        for row in self.rows(&sql, &[revision.into()]).await? {
            operations.push((row.get(0)?, OperationRow::read(&row, &mut 1)?));
        }
        Ok(operations)
    }

    /// In any set.
    pub async fn noted_operations_on(&mut self, item: &str) -> Result<Vec<OperationRow>> {
        self.select("AND note IS NOT NULL AND item = $2", &[item.into()])
            .await
    }

    /// In any set, on the items whose addresses start so.
    pub async fn noted_operations_under(&mut self, prefix: &str) -> Result<Vec<OperationRow>> {
        let rest = "AND note IS NOT NULL AND SUBSTR(item, 1, LENGTH($2)) = $2";
        self.select(rest, &[prefix.into()]).await
    }

    pub async fn operation_items(&mut self, change_set_id: &str) -> Result<Vec<String>> {
        let sql = "SELECT item FROM operations WHERE site_id = $1 AND change_set_id = $2";
        self.texts(sql, &[change_set_id.into()]).await
    }

    /// Whether any of the set's items has been published since the set's operation on it began.
    pub async fn has_moved_bases(&mut self, change_set_id: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM operations
                   LEFT JOIN live_items live ON live.item = operations.item AND live.site_id = $1
                   WHERE operations.site_id = $1 AND change_set_id = $2
                   AND COALESCE(base_version, 0) <> COALESCE(live.version, 0) LIMIT 1";
        Ok(!self.rows(sql, &[change_set_id.into()]).await?.is_empty())
    }

    /// The operations on these items of every set that is in one of `states`.
    pub async fn operations_on_in(
        &mut self,
        items: &[String],
        states: &[&str],
    ) -> Result<Vec<OperationRow>> {
        let sql = format!(
            "SELECT {} FROM operations
             WHERE site_id = $1 AND item IN ({{keys}})
               AND change_set_id IN (SELECT id FROM change_sets WHERE state IN ({}))",
            OperationRow::columns(),
            placeholders(2, states.len())
        );
        let states: Vec<Arg> = states.iter().map(|state| (*state).into()).collect();
        let rows = self.rows_for(&sql, &states, items).await?;
        rows.iter()
            .map(|row| OperationRow::read(row, &mut 0))
            .collect()
    }

    /// These sets' operations on the items whose addresses start so. Each comes with the time of
    /// the version that it proposes and, if it creates its item, with that version.
    pub async fn operations_under(
        &mut self,
        prefix: &str,
        change_set_ids: &[String],
    ) -> Result<Vec<(OperationRow, Option<i64>, Option<StoredDoc>)>> {
        let sql = format!(
            "SELECT p.created_at, {},
                    CASE WHEN base_version IS NULL THEN p.number END, p.change_set_id,
                    CASE WHEN base_version IS NULL THEN p.doc END
             FROM operations
             LEFT JOIN versions p
                 ON p.item = operations.item AND p.number = proposed_version AND p.site_id = $1
             WHERE operations.site_id = $1 AND operations.change_set_id IN ({{keys}})
               AND SUBSTR(operations.item, 1, LENGTH($2)) = $2",
            OperationRow::columns()
        );
        let mut operations = Vec::new();
        for row in self
            .rows_for(&sql, &[prefix.into()], change_set_ids)
            .await?
        {
            let mut column = 1;
            let operation = OperationRow::read(&row, &mut column)?;
            operations.push((operation, row.get(0)?, StoredDoc::read(&row, &mut column)?));
        }
        Ok(operations)
    }

    /// The schema operations of every set that is in one of `states`.
    pub async fn schema_operations_in(
        &mut self,
        states: &[String],
    ) -> Result<Vec<LoadedOperation>> {
        let sql = with_versions(
            "AND is_schema AND operations.change_set_id IN
                 (SELECT id FROM change_sets WHERE state IN ({keys}))",
        );
        in_order(self.rows_for(&sql, &[], states).await?)
    }
}

impl Tx {
    pub async fn save_operations(&mut self, operations: &[OperationRow]) -> Result<()> {
        self.upsert(operations, "change_set_id, item").await
    }

    pub async fn remove_operations(&mut self, change_set_id: &str, items: &[String]) -> Result<()> {
        let sql =
            "DELETE FROM operations WHERE site_id = $1 AND change_set_id = $2 AND item IN ({keys})";
        self.rows_for(sql, &[change_set_id.into()], items).await?;
        Ok(())
    }
}

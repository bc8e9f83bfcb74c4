use std::collections::HashMap;

use crate::record::{Row, record};
use crate::{Db, Result, Tx};

record!(VersionRow in "versions" {
    item: String,
    number: i64,
    change_set_id: String,
    author: String,
    doc: String,
    created_at: i64,
});

/// The part of a version that is needed to read it.
pub struct StoredDoc {
    pub number: i64,
    pub change_set_id: String,
    pub doc: String,
}

impl StoredDoc {
    /// Reads `number, change_set_id, doc` from an outer join.
    pub(super) fn read(row: &Row, next: &mut usize) -> Result<Option<Self>> {
        let at = std::mem::replace(next, *next + 3);
        let Some(number) = row.get(at)? else {
            return Ok(None);
        };
        Ok(Some(Self {
            number,
            change_set_id: row.get(at + 1)?,
            doc: row.get(at + 2)?,
        }))
    }
}

impl Db {
    pub async fn version(&mut self, item: &str, number: i64) -> Result<Option<VersionRow>> {
        Ok(self
            .select(
                "AND item = $2 AND number = $3",
                &[item.into(), number.into()],
            )
            .await?
            .pop())
    }

    /// The highest version number of each item that has one.
    pub async fn last_version_numbers(&mut self, items: &[String]) -> Result<HashMap<String, i64>> {
        let sql = "SELECT item, MAX(number) FROM versions WHERE site_id = $1 AND item IN ({keys}) GROUP BY item";
        self.rows_for(sql, &[], items)
            .await?
            .iter()
            .map(|row| Ok((row.get(0)?, row.get(1)?)))
            .collect()
    }
}

impl Tx {
    pub async fn add_versions(&mut self, versions: &[VersionRow]) -> Result<()> {
        self.insert(versions).await
    }
}

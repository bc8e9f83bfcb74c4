//! The stored versions of items.

use std::collections::HashMap;

use crate::record::{Arg, Row, record};
use crate::session::placeholders;
use crate::{Db, Result, Tx};

const ITEMS_AT_ONCE: usize = 64;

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
        let at = *next;
        *next += 3;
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
        let rest = "AND item = $2 AND number = $3";
        let args = [item.into(), number.into()];
        Ok(self.select(rest, &args).await?.pop())
    }

    /// Those that one write stored, for the items that its set still has.
    pub async fn versions_written_at(
        &mut self,
        change_set_id: &str,
        created_at: i64,
    ) -> Result<Vec<VersionRow>> {
        let rest = "AND item IN (SELECT item FROM operations WHERE change_set_id = $2)
                    AND change_set_id = $2 AND created_at = $3";
        self.select(rest, &[change_set_id.into(), created_at.into()])
            .await
    }

    /// All that a set has stored, oldest first, for those of its items whose addresses start so.
    pub async fn versions_written_under(
        &mut self,
        change_set_id: &str,
        prefix: &str,
    ) -> Result<Vec<VersionRow>> {
        let rest = "AND item IN (SELECT item FROM operations
                                 WHERE change_set_id = $2 AND SUBSTR(item, 1, LENGTH($3)) = $3)
                    AND change_set_id = $2 ORDER BY number + 0";
        self.select(rest, &[change_set_id.into(), prefix.into()])
            .await
    }

    /// The highest version number of each item that has one.
    pub async fn last_version_numbers(&mut self, items: &[String]) -> Result<HashMap<String, i64>> {
        let mut numbers = HashMap::new();
        for batch in items.chunks(ITEMS_AT_ONCE) {
            // `MAX` with `GROUP BY` would read every version of each.
            let sql = format!(
                "WITH wanted (item) AS (VALUES ({}))
                 SELECT item, (SELECT number FROM versions
                               WHERE versions.item = wanted.item AND site_id + 0 = $1
                               ORDER BY number DESC LIMIT 1)
                 FROM wanted",
                placeholders(2, batch.len()).replace(", ", "), (")
            );
            let args: Vec<Arg> = batch.iter().map(Arg::from).collect();
            for row in self.rows(&sql, &args).await? {
                if let Some(number) = row.get(1)? {
                    numbers.insert(row.get(0)?, number);
                }
            }
        }
        Ok(numbers)
    }
}

impl Tx {
    pub async fn add_versions(&mut self, versions: &[VersionRow]) -> Result<()> {
        self.insert(versions).await
    }
}

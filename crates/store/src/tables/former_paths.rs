//! The paths that entries no longer have.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(FormerPathRow in "former_paths" {
    revision: i64,
    path: String,
    /// JSON.
    holders: String,
});

impl Db {
    /// Those recorded after revision `since` and up to `until`, oldest first.
    pub async fn former_paths(&mut self, since: i64, until: i64) -> Result<Vec<FormerPathRow>> {
        let rest = "AND revision > $2 AND revision <= $3 ORDER BY revision";
        self.select(rest, &[since.into(), until.into()]).await
    }
}

impl Tx {
    pub async fn add_former_paths(&mut self, rows: &[FormerPathRow]) -> Result<()> {
        self.insert(rows).await
    }
}

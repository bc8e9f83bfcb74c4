//! Looks for secrets of every kind at once.

use std::collections::HashSet;

use crate::{Db, Result};

impl Db {
    /// Those that are of a key, a token or any other secret, whether or not it still works.
    pub async fn issued_among(&mut self, hashes: &[String]) -> Result<HashSet<String>> {
        let sql = "SELECT key_hash FROM agents WHERE site_id = $1 AND key_hash IN ({keys})
                   UNION ALL SELECT hash FROM secrets WHERE site_id = $1 AND hash IN ({keys})
                   UNION ALL SELECT hash FROM oauth_tokens WHERE site_id = $1 AND hash IN ({keys})";
        let rows = self.rows_for(sql, &[], hashes).await?;
        rows.iter().map(|row| row.get(0)).collect()
    }
}

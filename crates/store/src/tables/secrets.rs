//! Sessions and one-time links, by their hashes.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(SecretRow in "secrets" {
    hash: String,
    kind: String,
    holder: String,
    expires_at: Option<i64>,
    created_at: i64,
});

impl Db {
    pub async fn secret(&mut self, hash: &str) -> Result<Option<SecretRow>> {
        Ok(self.select("AND hash = $2", &[hash.into()]).await?.pop())
    }

    pub async fn secrets(&mut self, kind: &str) -> Result<Vec<SecretRow>> {
        self.select("AND kind = $2 ORDER BY created_at", &[kind.into()])
            .await
    }
}

impl Tx {
    /// Also drops the secrets that have expired.
    pub async fn add_secret(&mut self, secret: SecretRow) -> Result<()> {
        let sql = "DELETE FROM secrets WHERE site_id = $1 AND expires_at < $2";
        self.execute(sql, &[secret.created_at.into()]).await?;
        self.insert(&[secret]).await
    }

    pub async fn remove_secret(&mut self, hash: &str) -> Result<()> {
        let sql = "DELETE FROM secrets WHERE site_id = $1 AND hash = $2";
        self.execute(sql, &[hash.into()]).await?;
        Ok(())
    }

    pub async fn remove_every_secret(&mut self, kind: &str) -> Result<()> {
        let sql = "DELETE FROM secrets WHERE site_id = $1 AND kind = $2";
        self.execute(sql, &[kind.into()]).await?;
        Ok(())
    }

    pub async fn remove_secrets_of(&mut self, kind: &str, holder: &str) -> Result<()> {
        let sql = "DELETE FROM secrets WHERE site_id = $1 AND kind = $2 AND holder = $3";
        self.execute(sql, &[kind.into(), holder.into()]).await?;
        Ok(())
    }
}

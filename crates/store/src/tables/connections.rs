//! OAuth's clients, codes and tokens, and the rules for connecting.

use crate::record::record;
use crate::{Db, Result, Store, Tx};

record!(ConnectionRulesRow in "connection_rules" {
    rules: String,
});

record!(OAuthClientRow in "oauth_clients" {
    id: String,
    metadata: String,
    secret_hash: Option<String>,
    is_used: bool,
    expires_at: i64,
    created_at: i64,
});

record!(OAuthCodeRow in "oauth_codes" {
    hash: String,
    person_id: String,
    consent: String,
    agent_id: Option<String>,
    expires_at: i64,
});

record!(OAuthTokenRow in "oauth_tokens" {
    hash: String,
    is_refresh: bool,
    agent_id: String,
    family: String,
    is_revoked: bool,
    rotated_at: Option<i64>,
    expires_at: i64,
    created_at: i64,
});

impl Db {
    pub async fn connection_rules(&mut self) -> Result<Option<ConnectionRulesRow>> {
        Ok(self.select("", &[]).await?.pop())
    }

    pub async fn oauth_client(&mut self, id: &str, now: i64) -> Result<Option<OAuthClientRow>> {
        let rest = "AND id = $2 AND expires_at > $3";
        Ok(self.select(rest, &[id.into(), now.into()]).await?.pop())
    }

    pub async fn count_oauth_clients_since(&mut self, since: i64) -> Result<i64> {
        self.count::<OAuthClientRow>("AND created_at > $2", &[since.into()])
            .await
    }

    pub async fn oauth_code(&mut self, hash: &str) -> Result<Option<OAuthCodeRow>> {
        Ok(self.select("AND hash = $2", &[hash.into()]).await?.pop())
    }

    pub async fn oauth_token(&mut self, hash: &str) -> Result<Option<OAuthTokenRow>> {
        Ok(self.select("AND hash = $2", &[hash.into()]).await?.pop())
    }

    pub async fn count_refreshes_since(&mut self, agent_id: &str, since: i64) -> Result<i64> {
        let rest = "AND agent_id = $2 AND created_at > $3 AND is_refresh";
        self.count::<OAuthTokenRow>(rest, &[agent_id.into(), since.into()])
            .await
    }

    pub async fn count_live_oauth_tokens(&mut self, agent_id: &str, now: i64) -> Result<i64> {
        let rest = "AND agent_id = $2 AND expires_at > $3 AND NOT is_revoked";
        self.count::<OAuthTokenRow>(rest, &[agent_id.into(), now.into()])
            .await
    }
}

impl Store {
    /// Also drops those that have expired, and the oldest unused ones past `most_unused`.
    pub async fn add_oauth_client(&self, client: OAuthClientRow, most_unused: i64) -> Result<()> {
        let now = client.created_at;
        let mut tx = self.write_unordered().await?;
        tx.insert(&[client]).await?;
        let sql = "DELETE FROM oauth_clients WHERE site_id = $1 AND (expires_at <= $2
                   OR NOT is_used AND created_at <= (
                       SELECT created_at FROM oauth_clients WHERE site_id = $1 AND NOT is_used
                       ORDER BY created_at DESC LIMIT 1 OFFSET $3))";
        tx.execute(sql, &[now.into(), most_unused.into()]).await?;
        tx.commit().await
    }
}

impl Tx {
    pub async fn save_connection_rules(&mut self, rules: ConnectionRulesRow) -> Result<()> {
        self.upsert(&[rules], "site_id").await
    }

    pub async fn keep_oauth_client(&mut self, id: &str, until: i64) -> Result<()> {
        let sql = "UPDATE oauth_clients SET is_used = TRUE, expires_at = $3
                   WHERE site_id = $1 AND id = $2";
        self.execute(sql, &[id.into(), until.into()]).await?;
        Ok(())
    }

    pub async fn save_oauth_code(&mut self, code: OAuthCodeRow) -> Result<()> {
        self.upsert(&[code], "hash").await
    }

    pub async fn remove_unspent_oauth_codes(&mut self, person_id: &str) -> Result<()> {
        let sql =
            "DELETE FROM oauth_codes WHERE site_id = $1 AND person_id = $2 AND agent_id IS NULL";
        self.execute(sql, &[person_id.into()]).await?;
        Ok(())
    }

    pub async fn save_oauth_token(&mut self, token: OAuthTokenRow) -> Result<()> {
        self.upsert(&[token], "hash").await
    }

    /// Those of one family or, with none named, all of the agent's. Gives how many there were.
    pub async fn revoke_oauth_tokens(
        &mut self,
        agent_id: &str,
        family: Option<&str>,
    ) -> Result<u64> {
        let sql = "UPDATE oauth_tokens SET is_revoked = TRUE WHERE site_id = $1
                   AND agent_id = $2 AND family = COALESCE($3, family) AND NOT is_revoked";
        self.execute(sql, &[agent_id.into(), family.into()]).await
    }

    /// Drops the codes and tokens that expired before then.
    pub async fn forget_oauth_secrets(&mut self, before: i64) -> Result<()> {
        for table in ["oauth_codes", "oauth_tokens"] {
            let sql = format!("DELETE FROM {table} WHERE site_id = $1 AND expires_at < $2");
            self.execute(&sql, &[before.into()]).await?;
        }
        Ok(())
    }
}

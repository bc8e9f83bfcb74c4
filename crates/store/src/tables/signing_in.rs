//! Single sign-on, second factors, and what the site requires of both.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(SignInRulesRow in "sign_in_rules" {
    sso_required: bool,
    /// JSON.
    domains: String,
    join_as: String,
    factor_required_of: String,
});

record!(IdentityRow in "identities" {
    person_id: String,
    issuer: String,
    subject: String,
    address: Option<String>,
    is_by_password: bool,
    linked_at: i64,
});

record!(SecondFactorRow in "second_factors" {
    person_id: String,
    secret: String,
    last_step: i64,
    /// JSON.
    recovery_hashes: String,
    failures: i64,
    paused_until: i64,
    created_at: i64,
});

record!(UnfinishedSignInRow in "unfinished_sign_ins" {
    hash: String,
    person_id: Option<String>,
    /// JSON.
    content: String,
    expires_at: i64,
});

impl Db {
    pub async fn sign_in_rules(&mut self) -> Result<Option<SignInRulesRow>> {
        Ok(self.select("", &[]).await?.pop())
    }

    pub async fn identities(&mut self, issuer: &str) -> Result<Vec<IdentityRow>> {
        self.select("AND issuer = $2", &[issuer.into()]).await
    }

    /// At any provider.
    pub async fn identities_of(&mut self, person_id: &str) -> Result<Vec<IdentityRow>> {
        self.select("AND person_id = $2", &[person_id.into()]).await
    }

    pub async fn second_factors(&mut self) -> Result<Vec<SecondFactorRow>> {
        self.select("", &[]).await
    }

    pub async fn second_factor(&mut self, person_id: &str) -> Result<Option<SecondFactorRow>> {
        let mut rows = self
            .select("AND person_id = $2", &[person_id.into()])
            .await?;
        Ok(rows.pop())
    }

    /// Absent once it has expired.
    pub async fn unfinished_sign_in(
        &mut self,
        hash: &str,
        now: i64,
    ) -> Result<Option<UnfinishedSignInRow>> {
        let rest = "AND hash = $2 AND expires_at > $3";
        Ok(self.select(rest, &[hash.into(), now.into()]).await?.pop())
    }
}

impl Tx {
    pub async fn save_sign_in_rules(&mut self, rules: SignInRulesRow) -> Result<()> {
        self.execute("DELETE FROM sign_in_rules WHERE site_id = $1", &[])
            .await?;
        self.insert(&[rules]).await
    }

    pub async fn add_identity(&mut self, identity: IdentityRow) -> Result<()> {
        self.insert(&[identity]).await
    }

    /// Gives the number removed.
    pub async fn remove_identities(&mut self, person_id: &str) -> Result<u64> {
        let sql = "DELETE FROM identities WHERE site_id = $1 AND person_id = $2";
        self.execute(sql, &[person_id.into()]).await
    }

    pub async fn save_second_factor(&mut self, factor: SecondFactorRow) -> Result<()> {
        self.upsert(&[factor], "person_id").await
    }

    /// Gives the number removed.
    pub async fn remove_second_factor(&mut self, person_id: &str) -> Result<u64> {
        let sql = "DELETE FROM second_factors WHERE site_id = $1 AND person_id = $2";
        self.execute(sql, &[person_id.into()]).await
    }

    /// Also drops those that have expired.
    pub async fn save_unfinished_sign_in(
        &mut self,
        row: UnfinishedSignInRow,
        now: i64,
    ) -> Result<()> {
        let sql = "DELETE FROM unfinished_sign_ins WHERE site_id = $1 AND expires_at < $2";
        self.execute(sql, &[now.into()]).await?;
        self.upsert(&[row], "hash").await
    }

    pub async fn remove_unfinished_sign_in(&mut self, hash: &str) -> Result<()> {
        let sql = "DELETE FROM unfinished_sign_ins WHERE site_id = $1 AND hash = $2";
        self.execute(sql, &[hash.into()]).await?;
        Ok(())
    }

    pub async fn remove_unfinished_sign_ins_of(&mut self, person_id: &str) -> Result<()> {
        let sql = "DELETE FROM unfinished_sign_ins WHERE site_id = $1 AND person_id = $2";
        self.execute(sql, &[person_id.into()]).await?;
        Ok(())
    }
}

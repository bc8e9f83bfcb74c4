//! People and agents.

use crate::record::record;
use crate::{Db, Result, Tx};

record!(PersonRow in "people" {
    id: String,
    email: String,
    name: String,
    role: String,
    password_hash: Option<String>,
    disabled_at: Option<i64>,
    created_at: i64,
    area: Option<String>,
});

record!(AgentRow in "agents" {
    id: String,
    name: String,
    key_hash: String,
    policy: String,
    expires_at: i64,
    revoked_at: Option<i64>,
    created_at: i64,
    sponsor_id: Option<String>,
    client: Option<String>,
});

impl Db {
    pub async fn people(&mut self) -> Result<Vec<PersonRow>> {
        self.select("ORDER BY created_at", &[]).await
    }

    pub async fn person(&mut self, id: &str) -> Result<Option<PersonRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    pub async fn agent(&mut self, id: &str) -> Result<Option<AgentRow>> {
        Ok(self.select("AND id = $2", &[id.into()]).await?.pop())
    }

    pub async fn agents_sponsored_by(&mut self, person_id: &str) -> Result<Vec<AgentRow>> {
        let rest = "AND sponsor_id = $2 ORDER BY created_at";
        self.select(rest, &[person_id.into()]).await
    }

    pub async fn agents(&mut self) -> Result<Vec<AgentRow>> {
        self.select("ORDER BY created_at", &[]).await
    }

    pub async fn agent_by_key_hash(&mut self, key_hash: &str) -> Result<Option<AgentRow>> {
        let mut rows = self.select("AND key_hash = $2", &[key_hash.into()]).await?;
        Ok(rows.pop())
    }
}

impl Tx {
    pub async fn save_person(&mut self, person: PersonRow) -> Result<()> {
        self.upsert(&[person], "id").await
    }

    pub async fn save_agent(&mut self, agent: AgentRow) -> Result<()> {
        self.upsert(&[agent], "id").await
    }
}

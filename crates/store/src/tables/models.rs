//! Calls to the model, and its rulings.

use crate::record::{Record, record};
use crate::{Db, Result, Tx};

record!(ModelCallRow in "model_calls" {
    id: String,
    called_at: i64,
    purpose: String,
    model: String,
    actor_id: String,
    actor: String,
    change_set_id: Option<String>,
    rule_key: Option<String>,
    instructions: String,
    prompt: String,
    reply: String,
    tokens: i64,
    outcome: String,
    duration_micros: i64,
});

record!(RulingRow in "model_rulings" {
    question_id: String,
    model_call_id: String,
    ruling: String,
});

impl Db {
    /// Newest first.
    pub async fn model_calls(&mut self, limit: i64) -> Result<Vec<ModelCallRow>> {
        self.select("ORDER BY called_at DESC LIMIT $2", &[limit.into()])
            .await
    }

    /// With those of every agent that has the same sponsor.
    pub async fn model_tokens_since(&mut self, actor_id: &str, since: i64) -> Result<i64> {
        let sql = "SELECT CAST(SUM(tokens) AS BIGINT) FROM model_calls
                   WHERE site_id = $1 AND called_at > $3 AND actor_id IN (
                       SELECT id FROM agents WHERE id = $2
                       OR sponsor_id = (SELECT sponsor_id FROM agents WHERE id = $2))";
        self.number(sql, &[actor_id.into(), since.into()]).await
    }

    pub async fn rulings(&mut self, question_ids: &[String]) -> Result<Vec<RulingRow>> {
        let columns = RulingRow::columns();
        let sql = format!(
            "SELECT {columns} FROM model_rulings WHERE site_id = $1 AND question_id IN ({{keys}})"
        );
        let rows = self.rows_for(&sql, &[], question_ids).await?;
        rows.iter()
            .map(|row| RulingRow::read(row, &mut 0))
            .collect()
    }
}

impl Tx {
    pub async fn save_model_call(&mut self, call: ModelCallRow) -> Result<()> {
        self.upsert(&[call], "id").await
    }

    /// The first ruling on a question stands.
    pub async fn add_ruling(&mut self, ruling: RulingRow) -> Result<()> {
        let question_ids = std::slice::from_ref(&ruling.question_id);
        if self.rulings(question_ids).await?.is_empty() {
            self.insert(&[ruling]).await?;
        }
        Ok(())
    }
}

//! Reading the record of model calls.

use fluentcms_store::ModelCallRow;
use jiff::Timestamp;
use serde::Serialize;

use crate::{ActorRef, Engine, Result, time_of};

#[derive(Debug, Serialize)]
pub struct ModelCall {
    pub at: Timestamp,
    /// `judge`, `compile_rule` or `run`. A run keeps its own prompts and replies.
    pub purpose: String,
    pub model: String,
    pub actor: ActorRef,
    pub change_set_id: Option<String>,
    pub rule: Option<String>,
    pub instructions: String,
    pub prompt: String,
    /// The model's words, or the provider's error.
    pub reply: String,
    pub tokens: i64,
    /// `answered`, `nonsense`, `cut_off`, `prompt_truncated`, `timed_out`, `rate_limited`, `failed`
    /// or `unfinished`.
    pub outcome: String,
    pub duration_ms: f64,
}

impl ModelCall {
    fn from_row(row: ModelCallRow) -> Result<Self> {
        Ok(Self {
            at: time_of(row.called_at),
            purpose: row.purpose,
            model: row.model,
            actor: ActorRef::decode(&row.actor)?,
            change_set_id: row.change_set_id,
            rule: row.rule_key,
            instructions: row.instructions,
            prompt: row.prompt,
            reply: row.reply,
            tokens: row.tokens,
            outcome: row.outcome,
            duration_ms: row.duration_micros as f64 / 1000.0,
        })
    }
}

impl Engine {
    /// Newest first. Prompts hold content whatever an agent's scopes, so this is for people only.
    pub async fn model_calls(&self, limit: u32) -> Result<Vec<ModelCall>> {
        let mut db = self.0.store.read().await?;
        let rows = db.model_calls(limit.into()).await?;
        rows.into_iter().map(ModelCall::from_row).collect()
    }
}

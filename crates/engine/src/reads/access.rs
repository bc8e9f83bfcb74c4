//! What an agent may still do under its caps.

use fluentcms_store::SetFilter;
use serde::Serialize;

use crate::{Agent, Engine, Result, now};

pub(crate) const DAY_MICROS: i64 = 24 * 60 * 60 * 1_000_000;

/// What is left of an agent's caps.
#[derive(Serialize)]
pub struct Remaining {
    pub sets_today: i64,
    /// In this process; absent before the agent's first call to it.
    pub calls_this_minute: Option<u32>,
    pub model_tokens_today: i64,
}

impl Engine {
    pub async fn remaining(&self, agent: &Agent) -> Result<Remaining> {
        let created_since = Some(now().as_microsecond() - DAY_MICROS);
        let initiator = agent.as_initiator();
        let today = SetFilter {
            created_since,
            ..initiator.sets()
        };
        let opened = self.0.store.read().await?.count_change_sets(&today).await?;
        let tokens = self.model_tokens_today(&agent.id).await?;
        Ok(Remaining {
            sets_today: (i64::from(agent.policy.max_sets_per_day) - opened).max(0),
            calls_this_minute: self.0.gate.calls_left(agent),
            model_tokens_today: (i64::from(agent.policy.max_model_tokens_per_day) - tokens).max(0),
        })
    }
}

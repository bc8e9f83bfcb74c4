//! Records refusals of agents as security events: once a minute each, so that a loop cannot flood
//! the log.

use fluentcms_core::{Code, Fault};

use crate::secrets::REPLACED_KEY;
use crate::{Actor, Agent, Engine, Error, Result};

impl Engine {
    /// Records a refusal, and gives it back as the error to return.
    pub(crate) async fn refuse_agent(
        &self,
        agent: &Agent,
        event: &'static str,
        fault: Fault,
    ) -> Error {
        if !self.0.gate.is_news(agent, event) {
            return fault.into();
        }
        match self.record_refusal(agent, event, &fault.message).await {
            Ok(()) => fault.into(),
            Err(error) => error,
        }
    }

    /// Logs a refusal by scope as a security event, once a minute for each thing attempted.
    pub async fn note_refusal(&self, actor: &Actor, attempted: &str, faults: &[Fault]) {
        const EVENT: &str = "agent.scope_denied";
        let is_denial =
            |fault: &&Fault| fault.is(Code::AgentScopeDenied) || fault.is(Code::OutsideArea);
        if let Some(agent) = actor.agent()
            && let Some(fault) = faults.iter().find(is_denial)
            && self.0.gate.is_news(agent, &format!("{EVENT} {attempted}"))
        {
            let message = format!("{attempted}: {}", fault.message);
            if let Err(error) = self.record_refusal(agent, EVENT, &message).await {
                tracing::error!("a refusal is not in the audit log, since {error}");
            }
        }
    }

    /// A key that once worked may have been stolen. One that never did tells nothing.
    pub(crate) async fn note_dead_key(&self, key_hash: &str) -> Result<()> {
        const EVENT: &str = "agent.key_refused";
        if let Some((agent, fate)) = self.former_holder(key_hash).await?
            && self.0.gate.is_news(&agent, &format!("{EVENT} {fate}"))
        {
            let message = format!("Someone tried a key that {fate}.");
            self.record_refusal(&agent, EVENT, &message).await?;
        }
        Ok(())
    }

    async fn former_holder(&self, key_hash: &str) -> Result<Option<(Agent, &'static str)>> {
        let mut db = self.0.store.read().await?;
        if let Some(row) = db.agent_by_key_hash(key_hash).await? {
            let fate = if row.revoked_at.is_some() {
                "was revoked"
            } else {
                "has expired"
            };
            return Ok(Some((Agent::load(&mut db, row).await?, fate)));
        }
        if let Some(secret) = db.secret(key_hash).await?
            && secret.kind == REPLACED_KEY.name
            && let Some(mut holder) = Agent::with_id(&mut db, &secret.holder).await?
        {
            holder.key_hash = key_hash.to_owned();
            return Ok(Some((holder, "was replaced")));
        }
        Ok(None)
    }

    async fn record_refusal(
        &self,
        agent: &Agent,
        event: &'static str,
        message: &str,
    ) -> Result<()> {
        let writer = self.writer().await?;
        writer.record_refusal(agent, event, None, message).await
    }
}

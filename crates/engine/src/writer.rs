//! A write transaction: it holds the site's lock, and its side effects wait for its commit.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::Tx;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::audit::Event;
use crate::gate::active_agent;
use crate::{Actor, ActorRef, Agent, ChangeSet, Engine, Error, Result, now};

pub(crate) struct Writer {
    pub engine: Engine,
    pub tx: Tx,
    pub now: Timestamp,
    /// The site as this transaction publishes it.
    pub publishes: Option<Arc<Snapshot>>,
    pub new_jobs: Vec<String>,
}

impl Engine {
    pub(crate) async fn writer(&self) -> Result<Writer> {
        let tx = self.0.store.write().await?;
        Ok(Writer { engine: self.clone(), tx, now: now(), publishes: None, new_jobs: Vec::new() })
    }

    /// A writer, with the actor as the database has it under the lock: a revoked key writes nothing.
    pub(crate) async fn writer_for(&self, actor: &Actor) -> Result<(Writer, Actor)> {
        let mut writer = self.writer().await?;
        let actor = match actor {
            Actor::Agent(agent) => Actor::Agent(active_agent(&mut writer.tx, &agent.key_hash).await?),
            Actor::Person(_) => actor.clone(),
        };
        Ok((writer, actor))
    }
}

impl Writer {
    pub async fn audit(&mut self, event: Event) -> Result<()> {
        event.append(&mut self.tx, self.now).await
    }

    /// Stores the set together with the event that says what happened to it.
    pub async fn save(&mut self, set: &ChangeSet, event: &'static str, actor: ActorRef, details: Value) -> Result<()> {
        self.tx.save_change_set(set.to_row()?).await?;
        self.audit(Event::new(event, actor, details).in_set(Some(&set.id))).await
    }

    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await?;
        self.publishes.iter().for_each(|site| self.engine.0.live.install(site));
        self.engine.0.jobs.announce(self.new_jobs);
        Ok(())
    }

    /// Ends a transaction that has written nothing with a security event, and gives the error to return.
    pub async fn refuse_agent(self, agent: &Agent, event: &'static str, set: Option<&str>, fault: Fault) -> Error {
        if self.engine.0.gate.is_news(agent, event) {
            self.record_refusal(agent, event, set, fault).await
        } else {
            fault.into()
        }
    }

    pub async fn record_refusal(
        mut self,
        agent: &Agent,
        event: &'static str,
        set: Option<&str>,
        fault: Fault,
    ) -> Error {
        let event = Event::new(event, agent.reference(), json!({"message": fault.message})).in_set(set);
        let recorded = async {
            self.audit(event).await?;
            self.commit().await
        };
        recorded.await.err().unwrap_or_else(|| fault.into())
    }
}

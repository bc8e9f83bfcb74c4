//! A write transaction: it holds the site's lock, and its side effects wait for its commit.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::Tx;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::actions::person_row;
use crate::audit::Event;
use crate::gate::active_agent;
use crate::{Actor, ActorRef, Agent, ChangeSet, Engine, Error, Person, Result, Role, now};

pub(crate) struct Writer {
    pub engine: Engine,
    pub tx: Tx,
    pub now: Timestamp,
    /// The site as this transaction publishes it.
    pub publishes: Option<Arc<Snapshot>>,
    pub new_jobs: Vec<String>,
    /// The result of a set's checks, for webhooks, unless this transaction goes on to publish it.
    pub checked: Option<(&'static str, ChangeSet)>,
}

impl Engine {
    pub(crate) async fn writer(&self) -> Result<Writer> {
        let tx = self.0.store.write().await?;
        Ok(Writer {
            engine: self.clone(),
            tx,
            now: now(),
            publishes: None,
            new_jobs: Vec::new(),
            checked: None,
        })
    }

    /// A writer, with the actor as the database has it under the lock: a revoked key writes nothing.
    pub(crate) async fn writer_for(&self, actor: &Actor) -> Result<(Writer, Actor)> {
        let mut writer = self.writer().await?;
        let actor = match actor {
            Actor::Agent(agent) => {
                Actor::Agent(active_agent(&mut writer.tx, &agent.key_hash).await?)
            }
            Actor::Person(person) => {
                Actor::Person(Arc::new(writer.person(person, Role::Author).await?))
            }
        };
        Ok((writer, actor))
    }

    /// A writer for someone who has the role now. With no person, it is for whoever has the database at hand.
    pub(crate) async fn writer_as(&self, person: Option<&Person>, role: Role) -> Result<Writer> {
        let mut writer = self.writer().await?;
        if let Some(person) = person {
            writer.person(person, role).await?;
        }
        Ok(writer)
    }
}

impl Writer {
    /// The person as they are under the lock, provided that they have the role.
    pub async fn person(&mut self, person: &Person, role: Role) -> Result<Person> {
        let person = Person::from_row(person_row(&mut self.tx, &person.email).await?);
        person.require(role).map(|()| person)
    }

    pub async fn audit(&mut self, event: Event) -> Result<()> {
        event.append(&mut self.tx, self.now).await
    }

    /// Stores the set together with the event that says what happened to it.
    pub async fn save(
        &mut self,
        set: &ChangeSet,
        event: &'static str,
        actor: ActorRef,
        details: Value,
    ) -> Result<()> {
        self.tx.save_change_set(set.to_row()?).await?;
        self.audit(Event::new(event, actor, details).in_set(Some(&set.id)))
            .await
    }

    /// Whatever is done to a site leaves an audit event.
    pub async fn is_empty(&mut self) -> Result<bool> {
        Ok(self.tx.site().await?.audit_count == 0)
    }

    pub async fn commit(mut self) -> Result<()> {
        if let Some((event, set)) = self.checked.take() {
            self.notify(event, &set, None).await?;
        }
        self.tx.commit().await?;
        self.publishes
            .iter()
            .for_each(|site| self.engine.0.live.install(site));
        self.engine.0.jobs.announce(self.new_jobs);
        Ok(())
    }

    /// Ends a transaction that has written nothing with a security event, and gives the error to return.
    pub async fn refuse_agent(
        self,
        agent: &Agent,
        event: &'static str,
        set: Option<&str>,
        fault: Fault,
    ) -> Error {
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
        let event =
            Event::new(event, agent.reference(), json!({"message": fault.message})).in_set(set);
        let recorded = async {
            self.audit(event).await?;
            self.commit().await
        };
        recorded.await.err().unwrap_or_else(|| fault.into())
    }
}

//! A write transaction: it holds the site's lock, and its side effects wait for its commit.

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::Tx;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::actions::person_row;
use crate::audit::Event;
use crate::live::Landmark;
use crate::notices::Notice;
use crate::{Actor, ActorRef, Agent, ChangeSet, Engine, Error, Person, Result, Role, now};

pub(crate) struct Writer {
    pub engine: Engine,
    pub tx: Tx,
    pub now: Timestamp,
    pub publishes: Option<Transition>,
    pub new_jobs: Vec<String>,
    /// The result of a set's checks, to be told unless this transaction goes on to publish it.
    pub checked: Option<(Notice, ChangeSet)>,
    /// The agent that acts, with the key that it used.
    agent: Option<Arc<Agent>>,
    last_event: Landmark,
    /// Such as a revoked token, which other servers hold in memory.
    has_security_event: bool,
}

/// The site on either side of a publish.
#[derive(Clone)]
pub(crate) struct Transition {
    pub before: Arc<Snapshot>,
    pub after: Arc<Snapshot>,
}

impl Engine {
    pub(crate) async fn writer(&self) -> Result<Writer> {
        let tx = self.0.store.write().await?;
        let mut writer = Writer {
            engine: self.clone(),
            tx,
            now: now(),
            publishes: None,
            new_jobs: Vec::new(),
            checked: None,
            agent: None,
            last_event: Landmark::default(),
            has_security_event: false,
        };
        writer.check_premise().await?;
        Ok(writer)
    }

    /// A writer, with the actor as the database has it under the lock: a revoked key writes
    /// nothing.
    pub(crate) async fn writer_for(&self, actor: &Actor) -> Result<(Writer, Actor)> {
        let mut writer = self.writer().await?;
        let actor = match actor {
            Actor::Agent(agent) => Actor::Agent(agent.afresh(&mut writer.tx).await?),
            Actor::Person(person) => {
                Actor::Person(Arc::new(writer.person(person, Role::Author).await?))
            }
        };
        writer.agent = actor.agent().cloned();
        Ok((writer, actor))
    }

    /// A writer for someone who has the role now. With no person, it is for whoever has the
    /// database at hand.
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
        person.require(role)?;
        Ok(person)
    }

    pub fn audit(&mut self, mut event: Event) -> BoxFuture<'_, Result<()>> {
        async move {
            if let Some(agent) = &self.agent {
                event.note_credential(agent);
            }
            self.has_security_event |= event.is_about_security();
            self.last_event = event.append(&mut self.tx, self.now).await?;
            Ok(())
        }
        .boxed()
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
        let event = Event::new(event, actor, details);
        self.audit(event.in_set(Some(&set.id))).await
    }

    /// Whatever is done to a site leaves an audit event.
    pub async fn is_empty(&mut self) -> Result<bool> {
        Ok(self.tx.site().await?.audit_count == 0)
    }

    pub fn commit(mut self) -> BoxFuture<'static, Result<()>> {
        async move {
            if let Some((notice, set)) = self.checked.take() {
                self.tell(notice, &set).await?;
            }
            if self.publishes.is_some() || !self.new_jobs.is_empty() || self.has_security_event {
                self.tx.signal_others().await?;
            }
            self.tx.commit().await?;
            if let Some(Transition { before, after }) = self.publishes {
                self.engine.0.live.install(&before, after, self.last_event);
            }
            self.engine.0.jobs.announce(self.new_jobs);
            Ok(())
        }
        .boxed()
    }

    /// Ends a transaction that has written nothing with a security event, and gives the error to
    /// return.
    pub async fn refuse_agent(
        self,
        agent: &Agent,
        event: &'static str,
        set: Option<&str>,
        fault: Fault,
    ) -> Error {
        if !self.engine.0.gate.is_news(agent, event) {
            return fault.into();
        }
        match self.record_refusal(agent, event, set, &fault.message).await {
            Ok(()) => fault.into(),
            Err(error) => error,
        }
    }

    pub async fn record_refusal(
        mut self,
        agent: &Agent,
        event: &'static str,
        set: Option<&str>,
        message: &str,
    ) -> Result<()> {
        let mut event = Event::new(event, agent.reference(), json!({"message": message}));
        event.note_credential(agent);
        self.audit(event.in_set(set)).await?;
        self.commit().await
    }
}

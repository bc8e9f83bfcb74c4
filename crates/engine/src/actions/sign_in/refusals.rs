//! Records sign-ins that are refused. Anyone can cause one, so each kind is recorded once a minute.

use fluentcms_core::Fault;
use fluentcms_core::fault::clip;
use serde_json::json;

use crate::audit::Event;
use crate::writer::Writer;
use crate::{ActorRef, Engine, Error, Person, Result};

pub(super) struct Refusal {
    reason: &'static str,
    /// Refusals with the same topic are repeats. Nothing that a stranger chose is in it.
    topic: String,
    email: Option<String>,
    detail: Option<String>,
    fault: Fault,
}

impl Refusal {
    pub fn new(reason: &'static str, fault: Fault) -> Self {
        Self {
            reason,
            topic: reason.to_owned(),
            email: None,
            detail: None,
            fault,
        }
    }

    pub fn of(mut self, person: &Person) -> Self {
        self.topic += &person.id;
        self.email = Some(person.email.clone());
        self
    }

    /// For the log alone.
    pub fn detail(mut self, detail: &str) -> Self {
        self.detail = Some(clip(detail, 300));
        self
    }

    /// A detail in our own words, which makes it another kind of refusal.
    pub fn kind(mut self, kind: &str) -> Self {
        self.topic += kind;
        self.detail(kind)
    }
}

impl Engine {
    /// Gives the error to return. The caller must not hold the lock.
    pub(super) async fn refuse_sign_in(&self, refusal: Refusal) -> Error {
        if self.0.gate.is_news_of("desk", &refusal.topic)
            && let Err(error) = self.record_refused_sign_in(&refusal).await
        {
            tracing::error!("a refused sign-in is not in the audit log, since {error}");
        }
        refusal.fault.into()
    }

    async fn record_refused_sign_in(&self, refusal: &Refusal) -> Result<()> {
        let mut details = json!({"reason": refusal.reason});
        for (name, text) in [("email", &refusal.email), ("detail", &refusal.detail)] {
            if let Some(text) = text {
                details[name] = text.as_str().into();
            }
        }
        let event = Event::new("user.sign_in_refused", ActorRef::system("desk"), details);
        self.audit_for_a_stranger(event).await
    }
}

impl Writer {
    /// The same, after giving up this transaction.
    pub(super) async fn refuse_sign_in(self, refusal: Refusal) -> Error {
        let engine = self.engine.clone();
        drop(self);
        engine.refuse_sign_in(refusal).await
    }
}

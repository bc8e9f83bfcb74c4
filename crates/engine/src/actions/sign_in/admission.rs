//! The one way from a password or a link to a session, so that nothing skips what the site
//! requires.

use fluentcms_core::Code;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::SignInRules;
use super::challenge::Task;
use crate::audit::Event;
use crate::error::refuse;
use crate::secrets::{SESSION, SSO_SESSION};
use crate::writer::Writer;
use crate::{Person, Result};

/// How far someone has come. Each holds a secret for their browser.
#[non_exhaustive]
pub enum Entrance {
    Session(String),
    /// They have yet to give a code, or to set up a second factor: see `Engine::answer_challenge`.
    Challenge(String),
}

/// What someone has shown.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Proof {
    /// Or a link that stands for one.
    Password,
    SecondFactor,
    Sso,
}

/// Nothing of its transaction is committed until the person is let in, or challenged.
pub(super) struct Admission {
    writer: Writer,
    person: Person,
    proof: Proof,
    owed: Option<Task>,
}

impl Admission {
    pub async fn enter(self) -> Result<Entrance> {
        match self.owed {
            Some(task) => self.writer.challenge(&self.person, task).await,
            None => Ok(Entrance::Session(self.session().await?)),
        }
    }

    /// For a caller who cannot ask for a code.
    pub async fn session(self) -> Result<String> {
        if self.owed.is_some() {
            let message = "This account needs a second factor. Sign in at the desk.";
            return refuse(Code::SecondFactorRequired, message);
        }
        self.writer.start_session(&self.person, self.proof).await
    }
}

impl Writer {
    pub(super) async fn admit(mut self, person: Person, proof: Proof) -> Result<Admission> {
        let rules = SignInRules::load(&mut self.tx).await?;
        rules.allow_passwords()?;
        let owed = if proof == Proof::SecondFactor {
            None
        } else if self.tx.second_factor(&person.id).await?.is_some() {
            Some(Task::GiveCode { to_link: None })
        } else if rules.factor_required_of.include(person.role) {
            Some(Task::enrol()?)
        } else {
            None
        };
        Ok(Admission {
            writer: self,
            person,
            proof,
            owed,
        })
    }

    pub(super) async fn start_session(mut self, person: &Person, proof: Proof) -> Result<String> {
        let (kind, details) = match proof {
            Proof::Password => (SESSION, json!({})),
            Proof::SecondFactor => (SESSION, json!({"with": proof})),
            Proof::Sso => (SSO_SESSION, json!({"with": proof})),
        };
        let session = self.issue(kind, &person.id).await?;
        let event = Event::new("user.signed_in", person.reference(), details);
        self.audit(event).await?;
        self.commit().await?;
        Ok(session)
    }
}

//! The person for whom an agent acts. They count as an author of its sets, and all their agents
//! share one allowance and one record.

use fluentcms_store::{Db, SetFilter};
use serde::Serialize;

use crate::{Actor, ActorRef, Agent, ChangeSet, Person, Result};

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sponsor {
    pub id: String,
    pub name: String,
    pub email: String,
}

/// Whoever opens a set, as tools, webhooks and expressions are shown them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Initiator {
    #[serde(flatten)]
    pub actor: ActorRef,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sponsor: Option<Sponsor>,
}

impl Initiator {
    /// The sets that count as theirs, for caps and risk.
    pub(crate) fn sets(&self) -> SetFilter<'_> {
        match &self.sponsor {
            Some(sponsor) => SetFilter {
                sponsor_id: Some(&sponsor.id),
                ..SetFilter::default()
            },
            None => SetFilter {
                initiator_id: Some(&self.actor.id),
                ..SetFilter::default()
            },
        }
    }
}

impl Person {
    pub(crate) fn as_sponsor(&self) -> Sponsor {
        Sponsor {
            id: self.id.clone(),
            name: self.name.clone(),
            email: self.email.clone(),
        }
    }
}

impl Actor {
    pub(crate) fn as_initiator(&self) -> Initiator {
        match self {
            Self::Agent(agent) => agent.as_initiator(),
            Self::Person(person) => Initiator {
                actor: person.reference(),
                sponsor: None,
            },
        }
    }
}

impl Agent {
    pub(crate) fn as_initiator(&self) -> Initiator {
        Initiator {
            actor: self.reference(),
            sponsor: self.sponsor.clone(),
        }
    }

    /// The id under which its calls are counted.
    pub(crate) fn account(&self) -> &str {
        self.sponsor().map_or(&self.id, |sponsor| &sponsor.id)
    }

    /// Those that have ended too.
    pub(crate) async fn sponsored_by(db: &mut Db, person: &Person) -> Result<Vec<Self>> {
        let rows = db.agents_sponsored_by(&person.id).await?.into_iter();
        rows.map(|row| Self::from_row(row, Some(person))).collect()
    }
}

impl ChangeSet {
    pub fn sponsor(&self) -> Option<&Sponsor> {
        self.standing.sponsor.as_ref()
    }

    /// Its initiator, with their sponsor.
    pub fn initiator_in_full(&self) -> Initiator {
        Initiator {
            actor: self.initiator.clone(),
            sponsor: self.standing.sponsor.clone(),
        }
    }

    /// The id under which its work is counted.
    pub(crate) fn account(&self) -> &str {
        self.sponsor()
            .map_or(&self.initiator.id, |sponsor| &sponsor.id)
    }

    pub fn is_sponsored_by(&self, person_id: &str) -> bool {
        self.sponsor()
            .is_some_and(|sponsor| sponsor.id == person_id)
    }

    pub(crate) fn opened_by(
        actor: &Actor,
        rationale: &str,
        session_id: Option<String>,
        now: jiff::Timestamp,
    ) -> Result<Self> {
        let Initiator { actor, sponsor } = actor.as_initiator();
        let mut set = Self::new(actor, rationale, session_id, now)?;
        set.standing.sponsor = sponsor;
        Ok(set)
    }
}

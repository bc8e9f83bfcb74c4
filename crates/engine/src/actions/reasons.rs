//! Correcting why a set is made.

use fluentcms_core::Code;
use fluentcms_core::scope::Power;
use fluentcms_core::state::State;
use fluentcms_store::AuditFilter;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::change_set::TEXT_LIMIT;
use crate::error::{refuse, required_text};
use crate::{Actor, ActorRef, ChangeSet, Engine, Result, time_of};

const EVENT: &str = "change_set.reasons_changed";
const CORRECTIONS_READ: i64 = 20;

/// A change to the reasons of a set that had been submitted. Each pair is before and after.
#[non_exhaustive]
pub struct Correction {
    pub by: ActorRef,
    pub at: Timestamp,
    pub round: u32,
    pub rationales: [String; 2],
    pub sources: [Vec<String>; 2],
}

#[derive(Serialize, Deserialize)]
struct Details {
    round: u32,
    rationale: String,
    rationale_before: String,
    sources: Vec<String>,
    sources_before: Vec<String>,
}

impl Engine {
    /// The latest, for a person to read.
    pub async fn corrections(&self, set: &ChangeSet) -> Result<Vec<Correction>> {
        let filter = AuditFilter {
            event: Some(EVENT),
            change_set_id: Some(&set.id),
            ..AuditFilter::default()
        };
        let mut db = self.0.store.read().await?;
        let mut corrections = Vec::new();
        for row in db.audit_events(&filter, CORRECTIONS_READ).await? {
            let details: Details = serde_json::from_str(&row.details)?;
            if details.round > 0 {
                corrections.push(Correction {
                    by: ActorRef::decode(&row.actor)?,
                    at: time_of(row.happened_at),
                    round: details.round,
                    rationales: [details.rationale_before, details.rationale],
                    sources: [details.sources_before, details.sources],
                });
            }
        }
        Ok(corrections)
    }

    /// Replaces an open set's rationale, its sources, or both. Facts keep the source that they got
    /// when they were written.
    pub async fn correct_reasons(
        &self,
        actor: &Actor,
        id: &str,
        rationale: Option<&str>,
        sources: Option<&[String]>,
    ) -> Result<ChangeSet> {
        let (mut writer, actor) = self.writer_for(actor).await?;
        actor.scope().allows(Power::Write)?;
        let before = ChangeSet::load(&mut writer.tx, id).await?;
        before.open_to(&actor)?;
        if before.state != State::Open {
            let state = before.state;
            let message = format!("The set is {}. {}", state.name(), state.advice());
            return refuse(Code::ChangeSetNotOpen, message);
        }
        if let Actor::Person(person) = &actor
            && before.initiator.id != person.id
        {
            writer.require_all_of(person, &before, "correct").await?;
        }
        let mut set = before.clone();
        if let Some(rationale) = rationale {
            set.rationale = required_text("rationale", rationale, TEXT_LIMIT)?;
        }
        if let Some(sources) = sources {
            set.sources.clear();
            set.add_sources(sources)?;
        }
        if set.rationale != before.rationale || set.sources != before.sources {
            let details = Details {
                round: set.round,
                rationale: set.rationale.clone(),
                rationale_before: before.rationale,
                sources: set.sources.clone(),
                sources_before: before.sources,
            };
            writer
                .save(&set, EVENT, actor.reference(), json!(details))
                .await?;
            writer.commit().await?;
        }
        Ok(set.shown_to(&actor))
    }
}

//! The stored form of a set and its decisions.

use fluentcms_core::state::{State, Step};
use fluentcms_store::ChangeSetRow;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::actors::StoredActor;
use super::area::StoredArea;
use super::report::{StoredRisk, StoredRouting};
use super::standing::{StoredStanding, is_default};
use crate::{ChangeSet, Decision, Result, Verdict};

impl ChangeSet {
    pub(crate) fn from_row(row: &ChangeSetRow) -> Result<Self> {
        Ok(serde_json::from_str::<StoredSet>(&row.details)?.into())
    }

    pub(crate) fn to_row(&self) -> Result<ChangeSetRow> {
        Ok(ChangeSetRow {
            id: self.id.clone(),
            number: self.number,
            state: self.state.name().to_owned(),
            initiator_id: self.initiator.id.clone(),
            sponsor_id: self.sponsor().map(|sponsor| sponsor.id.clone()),
            open_session: if self.session_is_open {
                self.session_id.clone()
            } else {
                None
            },
            created_at: self.created_at.as_microsecond(),
            details: serde_json::to_string(&StoredSet::from(self.clone()))?,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredSet {
    id: String,
    number: i64,
    state: State,
    rationale: String,
    sources: Vec<String>,
    session_id: Option<String>,
    initiator: StoredActor,
    created_at: Timestamp,
    digest: Option<String>,
    decisions: Vec<StoredDecision>,
    operation_count: usize,
    publish_at: Option<Timestamp>,
    revision: Option<i64>,
    routing: Option<StoredRouting>,
    risk: Option<StoredRisk>,
    reverts: Option<String>,
    undone_by: Option<String>,
    edits: i64,
    next_position: i64,
    session_is_open: bool,
    reviewer_stepped_in: bool,
    editors: Vec<String>,
    submitted_with: Option<String>,
    sample_seed: String,
    last_step: Option<(Step, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_ending: bool,
    /// The store finds ended campaigns by this key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ended_after: Option<i64>,
    /// The store finds submitted sets by this key.
    #[serde(default, skip_serializing_if = "is_default")]
    round: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    unrecorded_rounds: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    standing: StoredStanding,
}

impl From<ChangeSet> for StoredSet {
    fn from(set: ChangeSet) -> Self {
        Self {
            id: set.id,
            number: set.number,
            state: set.state,
            rationale: set.rationale,
            sources: set.sources,
            session_id: set.session_id,
            initiator: set.initiator.into(),
            created_at: set.created_at,
            digest: set.digest,
            decisions: set.decisions.into_iter().map(Into::into).collect(),
            operation_count: set.operation_count,
            publish_at: set.publish_at,
            revision: set.revision,
            routing: set.routing.map(Into::into),
            risk: set.risk.map(Into::into),
            reverts: set.reverts,
            undone_by: set.undone_by,
            edits: set.edits,
            next_position: set.next_position,
            session_is_open: set.session_is_open,
            reviewer_stepped_in: set.reviewer_stepped_in,
            editors: set.editors,
            submitted_with: set.submitted_with,
            sample_seed: set.sample_seed,
            last_step: set.last_step,
            until: set.until,
            is_ending: set.is_ending,
            ended_after: set.ended_after,
            round: set.round,
            unrecorded_rounds: set.unrecorded_rounds,
            standing: set.standing.into(),
        }
    }
}

impl From<StoredSet> for ChangeSet {
    fn from(stored: StoredSet) -> Self {
        Self {
            id: stored.id,
            number: stored.number,
            state: stored.state,
            rationale: stored.rationale,
            sources: stored.sources,
            session_id: stored.session_id,
            initiator: stored.initiator.into(),
            created_at: stored.created_at,
            digest: stored.digest,
            decisions: stored.decisions.into_iter().map(Into::into).collect(),
            operation_count: stored.operation_count,
            publish_at: stored.publish_at,
            revision: stored.revision,
            routing: stored.routing.map(Into::into),
            risk: stored.risk.map(Into::into),
            reverts: stored.reverts,
            undone_by: stored.undone_by,
            edits: stored.edits,
            next_position: stored.next_position,
            session_is_open: stored.session_is_open,
            reviewer_stepped_in: stored.reviewer_stepped_in,
            editors: stored.editors,
            submitted_with: stored.submitted_with,
            sample_seed: stored.sample_seed,
            last_step: stored.last_step,
            until: stored.until,
            is_ending: stored.is_ending,
            ended_after: stored.ended_after,
            round: stored.round,
            unrecorded_rounds: stored.unrecorded_rounds,
            standing: stored.standing.into(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredDecision {
    by: StoredActor,
    decision: Verdict,
    reason: Option<String>,
    at: Timestamp,
    digest: Option<String>,
    sample_percent: Option<u32>,
    edits: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lapsed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    area: StoredArea,
}

impl From<Decision> for StoredDecision {
    fn from(decision: Decision) -> Self {
        Self {
            by: decision.by.into(),
            decision: decision.decision,
            reason: decision.reason,
            at: decision.at,
            digest: decision.digest,
            sample_percent: decision.sample_percent,
            edits: decision.edits,
            lapsed: decision.lapsed,
            area: decision.area.into(),
        }
    }
}

impl From<StoredDecision> for Decision {
    fn from(stored: StoredDecision) -> Self {
        Self {
            by: stored.by.into(),
            decision: stored.decision,
            reason: stored.reason,
            at: stored.at,
            digest: stored.digest,
            sample_percent: stored.sample_percent,
            edits: stored.edits,
            lapsed: stored.lapsed,
            area: stored.area.into(),
        }
    }
}

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::actors::StoredActor;
use crate::Missed;
use crate::standing::Standing;

/// The store finds sets by the keys `missed` and `reopened_by`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredStanding {
    #[serde(skip_serializing_if = "is_default")]
    needs_admin: bool,
    #[serde(skip_serializing_if = "is_default")]
    routed_under: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    missed: Option<(Timestamp, String)>,
    #[serde(skip_serializing_if = "is_default")]
    reopened_by: Option<StoredActor>,
    #[serde(skip_serializing_if = "is_default")]
    sent_by: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    was_waiting: bool,
    #[serde(skip_serializing_if = "is_default")]
    split_from: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    parts: Vec<String>,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<Standing> for StoredStanding {
    fn from(standing: Standing) -> Self {
        Self {
            needs_admin: standing.needs_admin,
            routed_under: standing.routed_under,
            missed: standing.missed.map(|Missed { at, cause }| (at, cause)),
            reopened_by: standing.reopened_by.map(Into::into),
            sent_by: standing.sent_by,
            was_waiting: standing.was_waiting,
            split_from: standing.split_from,
            parts: standing.parts,
        }
    }
}

impl From<StoredStanding> for Standing {
    fn from(stored: StoredStanding) -> Self {
        Self {
            needs_admin: stored.needs_admin,
            routed_under: stored.routed_under,
            missed: stored.missed.map(|(at, cause)| Missed { at, cause }),
            reopened_by: stored.reopened_by.map(Into::into),
            sent_by: stored.sent_by,
            was_waiting: stored.was_waiting,
            split_from: stored.split_from,
            parts: stored.parts,
        }
    }
}

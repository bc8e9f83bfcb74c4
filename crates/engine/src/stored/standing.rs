//! The stored form of a set's standing.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::actors::StoredActor;
use super::area::StoredPlot;
use super::connections::StoredSponsor;
use crate::actions::{PastRewrite, Reshaping, Reshapings};
use crate::standing::Standing;
use crate::{Declaration, Missed};

/// The store finds sets by the keys `missed` and `reopened_by`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredStanding {
    #[serde(skip_serializing_if = "is_default")]
    needs_admin: bool,
    #[serde(skip_serializing_if = "is_default")]
    routed_under: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    plots: Option<Vec<StoredPlot>>,
    #[serde(skip_serializing_if = "is_default")]
    missed: Option<(Timestamp, String)>,
    #[serde(skip_serializing_if = "is_default")]
    reopened_by: Option<StoredActor>,
    #[serde(skip_serializing_if = "is_default")]
    sent_by: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    sponsor: Option<StoredSponsor>,
    #[serde(skip_serializing_if = "is_default")]
    request: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    askers: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    is_helped: bool,
    #[serde(skip_serializing_if = "is_default")]
    was_waiting: bool,
    #[serde(skip_serializing_if = "is_default")]
    split_from: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    parts: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    model: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    task: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    rewrites: Vec<(String, i64)>,
    #[serde(skip_serializing_if = "is_default")]
    reshapings: Vec<StoredReshaping>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredReshaping {
    slug: String,
    field: String,
    retyped_at: Option<i64>,
    converted_at: Vec<i64>,
}

fn store_reshapings(reshapings: Reshapings) -> Vec<StoredReshaping> {
    let mut stored = Vec::new();
    for (slug, fields) in reshapings {
        for (field, reshaping) in fields {
            stored.push(StoredReshaping {
                slug: slug.clone(),
                field: field.to_string(),
                retyped_at: reshaping.retyped_at,
                converted_at: reshaping.converted_at,
            });
        }
    }
    stored
}

fn load_reshapings(stored: Vec<StoredReshaping>) -> Reshapings {
    let mut reshapings = Reshapings::new();
    for each in stored {
        let reshaping = Reshaping {
            retyped_at: each.retyped_at,
            converted_at: each.converted_at,
        };
        reshapings
            .entry(each.slug)
            .or_default()
            .insert(each.field.into(), reshaping);
    }
    reshapings
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<Standing> for StoredStanding {
    fn from(standing: Standing) -> Self {
        let rewrites = standing.rewrites.into_iter();
        Self {
            needs_admin: standing.needs_admin,
            routed_under: standing.routed_under,
            plots: standing
                .plots
                .map(|plots| plots.into_iter().map(Into::into).collect()),
            missed: standing.missed.map(|Missed { at, cause }| (at, cause)),
            reopened_by: standing.reopened_by.map(Into::into),
            sent_by: standing.sent_by,
            sponsor: standing.sponsor.map(Into::into),
            request: standing.request_id,
            askers: standing.askers,
            is_helped: standing.is_helped,
            was_waiting: standing.was_waiting,
            split_from: standing.split_from,
            parts: standing.parts,
            reshapings: store_reshapings(standing.reshapings),
            model: standing.declaration.model,
            task: standing.declaration.task,
            rewrites: rewrites
                .map(|PastRewrite { hash, at }| (hash, at))
                .collect(),
        }
    }
}

impl From<StoredStanding> for Standing {
    fn from(stored: StoredStanding) -> Self {
        let rewrites = stored.rewrites.into_iter();
        Self {
            needs_admin: stored.needs_admin,
            routed_under: stored.routed_under,
            plots: stored
                .plots
                .map(|plots| plots.into_iter().map(Into::into).collect()),
            missed: stored.missed.map(|(at, cause)| Missed { at, cause }),
            reopened_by: stored.reopened_by.map(Into::into),
            sent_by: stored.sent_by,
            sponsor: stored.sponsor.map(Into::into),
            request_id: stored.request,
            askers: stored.askers,
            is_helped: stored.is_helped,
            was_waiting: stored.was_waiting,
            split_from: stored.split_from,
            parts: stored.parts,
            reshapings: load_reshapings(stored.reshapings),
            declaration: Declaration {
                model: stored.model,
                task: stored.task,
            },
            rewrites: rewrites
                .map(|(hash, at)| PastRewrite { hash, at })
                .collect(),
        }
    }
}

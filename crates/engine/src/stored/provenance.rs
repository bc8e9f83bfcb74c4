//! The stored form of how a version came to be live.

use std::collections::BTreeSet;

use fluentcms_core::item::Provenance;
use fluentcms_core::schema::FieldId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Result;

pub(crate) fn encode_provenance(provenance: &Provenance) -> Result<String> {
    let stored = StoredProvenance::from(provenance.clone());
    Ok(serde_json::to_string(&stored)?)
}

pub(crate) fn decode_provenance(stored: &str) -> Result<Provenance> {
    Ok(serde_json::from_str::<StoredProvenance>(stored)?.into())
}

#[derive(Serialize, Deserialize)]
struct StoredProvenance {
    ai_involved: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    unreviewed: BTreeSet<FieldId>,
    published_at: Option<Timestamp>,
}

impl From<Provenance> for StoredProvenance {
    fn from(provenance: Provenance) -> Self {
        Self {
            ai_involved: provenance.ai_involved,
            unreviewed: provenance.unreviewed,
            published_at: provenance.published_at,
        }
    }
}

impl From<StoredProvenance> for Provenance {
    fn from(stored: StoredProvenance) -> Self {
        Self {
            ai_involved: stored.ai_involved,
            unreviewed: stored.unreviewed,
            published_at: stored.published_at,
        }
    }
}

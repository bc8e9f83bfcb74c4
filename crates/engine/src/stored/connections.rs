//! The stored form of connections' rules, clients and sponsors.

use fluentcms_store::ConnectionRulesRow;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::StoredPolicy;
use crate::{ConnectedClient, ConnectionRules, Result, Roles, Sponsor};

#[derive(Serialize, Deserialize)]
struct StoredRules {
    who: Roles,
    also: Vec<String>,
    most: StoredPolicy,
}

impl ConnectionRules {
    pub(crate) fn from_row(row: &ConnectionRulesRow) -> Result<Self> {
        let StoredRules { who, also, most } = serde_json::from_str(&row.rules)?;
        let most = most.into();
        Ok(Self { who, also, most })
    }

    pub(crate) fn to_row(&self) -> Result<ConnectionRulesRow> {
        let stored = StoredRules {
            who: self.who,
            also: self.also.clone(),
            most: self.most.clone().into(),
        };
        let rules = serde_json::to_string(&stored)?;
        Ok(ConnectionRulesRow { rules })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredClient {
    id: String,
    name: String,
    host: String,
    connected_at: Timestamp,
    agreed: StoredPolicy,
}

impl ConnectedClient {
    pub(super) fn decode(stored: &str) -> Result<Self> {
        let stored: StoredClient = serde_json::from_str(stored)?;
        Ok(Self {
            id: stored.id,
            name: stored.name,
            host: stored.host,
            connected_at: stored.connected_at,
            agreed: stored.agreed.into(),
        })
    }

    pub(super) fn encode(&self) -> Result<String> {
        Ok(serde_json::to_string(&StoredClient {
            id: self.id.clone(),
            name: self.name.clone(),
            host: self.host.clone(),
            connected_at: self.connected_at,
            agreed: self.agreed.clone().into(),
        })?)
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredSponsor {
    id: String,
    name: String,
    email: String,
}

impl From<Sponsor> for StoredSponsor {
    fn from(Sponsor { id, name, email }: Sponsor) -> Self {
        Self { id, name, email }
    }
}

impl From<StoredSponsor> for Sponsor {
    fn from(StoredSponsor { id, name, email }: StoredSponsor) -> Self {
        Self { id, name, email }
    }
}

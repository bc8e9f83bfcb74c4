//! The stored form of a set's check report.

use fluentcms_core::finding::{Finding, Severity};
use fluentcms_core::rules::{Risk, Routing, Then};
use fluentcms_store::Db;
use serde::{Deserialize, Serialize};

use crate::{Report, Result};

/// What a set's last checks found.
#[derive(Default)]
pub(crate) struct KeptReport {
    pub report: Report,
    /// The revision that they ran against. Format 1 did not keep it.
    pub revision: Option<i64>,
}

#[derive(Serialize, Deserialize)]
struct StoredReport {
    findings: Vec<StoredFinding>,
    routing: Option<StoredRouting>,
    risk: Option<StoredRisk>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    revision: Option<i64>,
}

impl KeptReport {
    pub async fn load(db: &mut Db, change_set_id: &str) -> Result<Self> {
        match db.check_report(change_set_id).await? {
            Some(stored) => Self::decode(&stored),
            None => Ok(Self::default()),
        }
    }

    pub(super) fn decode(stored: &str) -> Result<Self> {
        let stored: StoredReport = serde_json::from_str(stored)?;
        let report = Report {
            findings: stored.findings.into_iter().map(Into::into).collect(),
            routing: stored.routing.map(Into::into),
            risk: stored.risk.map(Into::into),
        };
        Ok(Self {
            report,
            revision: stored.revision,
        })
    }

    pub fn encode(self) -> Result<String> {
        let stored = StoredReport {
            findings: self.report.findings.into_iter().map(Into::into).collect(),
            routing: self.report.routing.map(Into::into),
            risk: self.report.risk.map(Into::into),
            revision: self.revision,
        };
        Ok(serde_json::to_string(&stored)?)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredFinding {
    code: String,
    message: String,
    severity: Severity,
    item: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replacement: Option<String>,
}

impl From<Finding> for StoredFinding {
    fn from(finding: Finding) -> Self {
        Self {
            code: finding.code,
            message: finding.message,
            severity: finding.severity,
            item: finding.item,
            path: finding.path,
            rule: finding.rule,
            text: finding.text,
            replacement: finding.replacement,
        }
    }
}

impl From<StoredFinding> for Finding {
    fn from(stored: StoredFinding) -> Self {
        Self {
            code: stored.code,
            message: stored.message,
            severity: stored.severity,
            item: stored.item,
            path: stored.path,
            rule: stored.rule,
            text: stored.text,
            replacement: stored.replacement,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRouting {
    then: Then,
    approvals: u32,
    not_by_author: bool,
    sample_percent: Option<u32>,
    rule: Option<String>,
    reasons: Vec<String>,
}

impl From<Routing> for StoredRouting {
    fn from(routing: Routing) -> Self {
        Self {
            then: routing.then,
            approvals: routing.approvals,
            not_by_author: routing.not_by_author,
            sample_percent: routing.sample_percent,
            rule: routing.rule,
            reasons: routing.reasons,
        }
    }
}

impl From<StoredRouting> for Routing {
    fn from(stored: StoredRouting) -> Self {
        Self {
            then: stored.then,
            approvals: stored.approvals,
            not_by_author: stored.not_by_author,
            sample_percent: stored.sample_percent,
            rule: stored.rule,
            reasons: stored.reasons,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredRisk {
    score: u32,
    level: String,
    reasons: Vec<String>,
}

impl From<Risk> for StoredRisk {
    fn from(risk: Risk) -> Self {
        Self {
            score: risk.score,
            level: risk.level,
            reasons: risk.reasons,
        }
    }
}

impl From<StoredRisk> for Risk {
    fn from(stored: StoredRisk) -> Self {
        Self {
            score: stored.score,
            level: stored.level,
            reasons: stored.reasons,
        }
    }
}

//! What an import gives, wherever it ran.

use fluentcms_core::finding::Finding;
use fluentcms_tools::builtin::ImportReport;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub submission: Submission,
    #[serde(flatten)]
    pub import: ImportReport,
    pub dry_run: bool,
}

/// The set and its checks. It is empty for a dry run, and when nothing changes.
#[derive(Default, Serialize)]
pub struct Submission {
    pub change_set: Option<Value>,
    pub findings: Vec<Finding>,
    /// A server lists only the first findings.
    pub finding_count: usize,
}

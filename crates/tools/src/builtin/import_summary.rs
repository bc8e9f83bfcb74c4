//! An import's result, as tools and the command line give it.

use fluentcms_core::import::Remarks;
use fluentcms_engine::{ImportSummary, Tally};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImportReport {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub message: String,
    pub key_column: String,
    pub unmatched_columns: Vec<String>,
    pub missing_keys: Vec<String>,
    pub missing_count: usize,
    pub created_type: Option<Value>,
    /// Of the rows that were skipped because their keys are new.
    #[serde(default)]
    pub skipped_keys: Vec<String>,
    #[serde(default)]
    pub skipped_count: usize,
    /// Those in a folder that are not Markdown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_files: Vec<String>,
    #[serde(default)]
    pub skipped_file_count: usize,
    /// The numbers of the rows that a sheet hides, which are read too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden_rows: Vec<usize>,
    /// Present in a tool's result whose lists were cut.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortened: Option<String>,
}

impl ImportReport {
    /// Names at most `keys_listed` of the entries that the file lacks.
    pub fn new(summary: &ImportSummary, keys_listed: usize) -> Self {
        let missing_keys = summary.missing_keys.iter().take(keys_listed);
        Self {
            created: summary.tally.created,
            updated: summary.tally.updated,
            unchanged: summary.tally.unchanged,
            message: message(summary),
            key_column: summary.key_column.clone(),
            unmatched_columns: summary.unmatched_columns.clone(),
            missing_keys: missing_keys.cloned().collect(),
            missing_count: summary.missing_keys.len(),
            created_type: summary.created_type.clone(),
            skipped_keys: Vec::new(),
            skipped_count: 0,
            skipped_files: Vec::new(),
            skipped_file_count: 0,
            hidden_rows: Vec::new(),
            shortened: None,
        }
    }

    /// Names at most `keys_listed` of the rows that were skipped.
    pub fn skipping(mut self, keys: &[String], keys_listed: usize) -> Self {
        self.skipped_keys = keys.iter().take(keys_listed).cloned().collect();
        self.skipped_count = keys.len();
        if !keys.is_empty() {
            self.message += &format!(" Rows with a new key are skipped: {}.", keys.len());
        }
        self
    }

    /// Names at most `listed` of the files and of the rows that were remarked on.
    pub fn remarking(mut self, remarks: &Remarks, listed: usize) -> Self {
        self.skipped_files = remarks.skipped_files.iter().take(listed).cloned().collect();
        self.skipped_file_count = remarks.skipped_files.len();
        self.hidden_rows = remarks.hidden_rows.iter().take(listed).copied().collect();
        for sentence in remarks.sentences() {
            self.message += &format!(" {sentence}");
        }
        self
    }
}

/// An [`ImportReport`] as JSON.
pub fn import_summary(summary: &ImportSummary, keys_listed: usize) -> Value {
    json!(ImportReport::new(summary, keys_listed))
}

fn message(summary: &ImportSummary) -> String {
    let Tally {
        created,
        updated,
        unchanged,
    } = summary.tally;
    let mut message = if let Some(set) = &summary.already_proposed_in {
        format!("Nothing changes: change set {set} already proposes this type and these entries.")
    } else if summary.changes_nothing() {
        format!("Nothing changes: all {unchanged} rows are unchanged.")
    } else {
        format!("{created} created, {updated} updated, {unchanged} unchanged.")
    };
    let missing = summary.missing_keys.len();
    if missing > 0 {
        message += &format!(" Entries that the file lacks stay as they are: {missing}.");
    }
    message
}

//! What a file's sender should know, though it does not stop the import.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::fault::clip;

/// How many of a kind a sentence names.
const LISTED: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Remarks {
    /// Those in a folder that are not Markdown.
    pub skipped_files: Vec<String>,
    /// The numbers of the rows that a sheet hides. They are read like any other.
    pub hidden_rows: Vec<usize>,
    /// Likewise, by their letters.
    pub hidden_columns: Vec<String>,
    /// The workbook is an .xls, of which neither those nor the cells' formats are known.
    pub is_old_workbook: bool,
}

impl Remarks {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if !self.skipped_files.is_empty() {
            sentences.push(format!(
                "Files that are not Markdown are skipped: {} ({}).",
                self.skipped_files.len(),
                listed(&self.skipped_files)
            ));
        }
        if !self.hidden_rows.is_empty() {
            let rows = listed(&self.hidden_rows);
            sentences.push(format!("The sheet's hidden rows are read too: {rows}."));
        }
        if !self.hidden_columns.is_empty() {
            let columns = listed(&self.hidden_columns);
            sentences.push(format!(
                "The sheet's hidden columns are read too: {columns}."
            ));
        }
        if self.is_old_workbook {
            let sentence = "In an .xls file, hidden rows are read too, and numbers lose the zeros \
                            that pad them. Save it as .xlsx if it has either.";
            sentences.push(sentence.to_owned());
        }
        sentences
    }
}

pub(super) fn listed(items: &[impl Display]) -> String {
    let first = items.iter().take(LISTED);
    let mut names: Vec<String> = first.map(|item| clip(&item.to_string(), 80)).collect();
    if items.len() > LISTED {
        names.push(format!("and {} more", items.len() - LISTED));
    }
    names.join(", ")
}

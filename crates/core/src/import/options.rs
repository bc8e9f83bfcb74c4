//! What a caller says about a file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::markdown;
use crate::Code;
use crate::fault::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Csv,
    Tsv,
    // Also .xls and .ods.
    Xlsx,
    Json,
    Jsonl,
    // The bytes are a JSON object from each relative path to that file's text.
    Markdown,
}

impl Format {
    pub fn from_file_name(name: &str) -> Option<Self> {
        let (_, ending) = name.rsplit_once('.')?;
        match ending.to_ascii_lowercase().as_str() {
            "csv" | "txt" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "xlsx" | "xlsm" | "xls" | "ods" => Some(Self::Xlsx),
            "json" => Some(Self::Json),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            _ => markdown::key_of(name).map(|_| Self::Markdown),
        }
    }
}

/// Settles what a file leaves open.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// The column that holds each entry's key, or several as `a+b`.
    pub key_column: Option<String>,
    /// From a column to the field that it feeds.
    pub mapping: BTreeMap<String, String>,
    /// The columns or fields to import; all when left out.
    pub only: Option<Vec<String>>,
    /// The decimal mark: "." or ",".
    pub decimal: Option<String>,
    /// The order of a date's parts: "dmy", "mdy" or "ymd".
    pub date_format: Option<String>,
    /// Such as "windows-1252"; UTF-8 when left out.
    pub encoding: Option<String>,
    /// What parts the items of a list; a comma when left out.
    pub list_separator: Option<String>,
    /// The sheet to read from a workbook that has several.
    pub sheet: Option<String>,
}

pub(super) fn invalid_option(option: &str, message: String) -> Fault {
    Fault::of(Code::ArgumentInvalid, message).at(option)
}

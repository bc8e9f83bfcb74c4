//! Reads a folder of Markdown files with front matter.

use std::collections::BTreeMap;

use super::front_matter::{self, Page};
use super::remarks::listed;
use super::table::{Cell, Table, malformed};
use crate::fault::Fault;

/// The column that holds the text after the front matter.
pub(super) const BODY: &str = "body";
const ENDINGS: [&str; 11] = [
    "md", "markdown", "mdx", "mdown", "mdwn", "mkd", "mkdn", "mkdown", "mdoc", "qmd", "rmd",
];

pub(super) fn read(bytes: &[u8]) -> Result<Table, Fault> {
    let Ok(files) = serde_json::from_slice::<BTreeMap<String, String>>(bytes) else {
        return Err(malformed(
            "Markdown is imported as a JSON object from each path to its text, such as \
             {\"about.md\": \"# Us\"}.",
        ));
    };
    let mut table = Table::default();
    table.is_folder = true;
    for (path, text) in files {
        if key_of(&path).is_some() {
            table.push_named(path, cells(text.strip_prefix('\u{feff}').unwrap_or(&text)))?;
        } else {
            table.remarks.skipped_files.push(path);
        }
    }
    if table.row_count() == 0 && !table.remarks.skipped_files.is_empty() {
        return Err(malformed(format!(
            "No file has a Markdown ending, such as .md, so all are skipped: {}.",
            listed(&table.remarks.skipped_files)
        )));
    }
    Ok(table)
}

/// A Markdown file's path without its ending.
pub(super) fn key_of(path: &str) -> Option<&str> {
    let (key, ending) = path.rsplit_once('.')?;
    let is_markdown = ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(ending));
    is_markdown.then_some(key)
}

fn cells(text: &str) -> Result<Vec<(String, Cell)>, String> {
    let Page { mut members, body } = front_matter::read(text)?;
    if members.iter().any(|(name, _)| name == BODY) {
        return Err(format!(
            "the front matter has `{BODY}`, which the text fills. Rename it."
        ));
    }
    members.push((BODY.to_owned(), Cell::String(body.into())));
    Ok(members)
}

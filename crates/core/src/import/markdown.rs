//! Reads a folder of Markdown files with front matter.

use std::collections::BTreeMap;

use serde_json::Value;

use super::table::{Cell, Table, malformed};
use super::yaml;
use crate::fault::Fault;

/// The column that holds the text after the front matter.
pub(super) const BODY: &str = "body";

pub(super) fn read(bytes: &[u8]) -> Result<Table, Fault> {
    let Ok(files) = serde_json::from_slice::<BTreeMap<String, String>>(bytes) else {
        return Err(malformed(
            "Markdown is imported as a JSON object from each path to its text, such as \
             {\"about.md\": \"# Us\"}.",
        ));
    };
    let mut table = Table::default();
    table.is_folder = true;
    for (path, text) in files.into_iter().filter(|(path, _)| key_of(path).is_some()) {
        table.push_named(path, cells(text.strip_prefix('\u{feff}').unwrap_or(&text)))?;
    }
    Ok(table)
}

/// A Markdown file's path without its ending.
pub(super) fn key_of(path: &str) -> Option<&str> {
    let (key, ending) = path.rsplit_once('.')?;
    ending.eq_ignore_ascii_case("md").then_some(key)
}

fn cells(text: &str) -> Result<Vec<(String, Cell)>, String> {
    let (front_matter, body) = split(text)?;
    let members = match yaml::parse(front_matter)? {
        Value::Null => Default::default(),
        Value::Object(members) if !members.contains_key(BODY) => members,
        Value::Object(_) => {
            return Err(format!(
                "the front matter has `{BODY}`, which the text fills. Rename it."
            ));
        }
        _ => return Err("the front matter must be lines such as `title: About us`.".to_owned()),
    };
    let mut cells: Vec<(String, Cell)> = members
        .into_iter()
        .map(|(name, value)| (name, Cell::of_json(value)))
        .collect();
    cells.push((BODY.to_owned(), Cell::String(body.into())));
    Ok(cells)
}

/// The front matter keeps its opening `---`, so that YAML's line numbers are the file's.
fn split(text: &str) -> Result<(&str, &str), String> {
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
        return Ok(("", text));
    };
    let mut end = opening.len();
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Ok((&text[..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    Err(
        "the front matter that opens on line 1 is not closed. End it with a line of `---`."
            .to_owned(),
    )
}

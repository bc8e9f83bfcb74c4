//! The folder's layout, and reading it. A file says which item it holds, so its name only has to be
//! one that every file system takes.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use fluentcms_core::item::valid_key;
use fluentcms_tools::{Code, Fault};
use serde_json::{Map, Value, json};

use super::distinct::Distinct;
use super::item::{Bodies, Item, Kind, stable_hash};
use crate::commands::import::unreadable;

const SETTINGS_FILE: &str = "settings.json";
const SETTINGS: [&str; 3] = ["site_url", "locales", "types"];
/// An item may take 1 MB, and its indentation many times that.
const FILE_BYTES: u64 = 32 << 20;
const LONGEST_STEM: usize = 80;

/// Each kind's folder, and the member that names an item.
const SHELVES: [(Kind, &str, &str); 3] = [
    (Kind::Component, "components", "name"),
    (Kind::Type, "types", "slug"),
    (Kind::Rule, "rules", "key"),
];

#[derive(Default)]
pub struct Folder {
    pub bodies: Bodies,
    pub paths: BTreeMap<Item, PathBuf>,
    /// The JSON files that hold no item, or one that another file holds too.
    pub unusable: BTreeMap<PathBuf, Fault>,
}

impl Folder {
    /// One that does not exist is empty.
    pub fn read(dir: &Path) -> Result<Self, Fault> {
        let mut files = Vec::new();
        if dir.join(SETTINGS_FILE).exists() {
            files.push((Kind::Settings, dir.join(SETTINGS_FILE)));
        }
        for (kind, shelf, _) in SHELVES {
            let shelf = dir.join(shelf);
            let paths = json_files(&shelf).map_err(unreadable(&shelf))?;
            files.extend(paths.into_iter().map(|path| (kind, path)));
        }
        let mut folder = Self::default();
        let mut found = Vec::new();
        for (kind, path) in files {
            match read_file(kind, &path) {
                Ok((item, body)) => found.push((item, body, path)),
                Err(fault) => {
                    folder.unusable.insert(path, fault);
                }
            }
        }
        // Of a file and its copy, the one with the usual name is the item's.
        found.sort_by_key(|(item, _, path)| *path != usual_path(dir, item));
        for (item, body, path) in found {
            folder.add(item, body, path);
        }
        Ok(folder)
    }

    fn add(&mut self, item: Item, body: Value, path: PathBuf) {
        if let Some(first) = self.paths.get(&item) {
            let problem = format!(
                "holds {item}, as {} does. Remove one, or change its `{}`",
                first.display(),
                identity(item.kind).unwrap_or_default()
            );
            self.unusable.insert(path.clone(), invalid(&path, &problem));
            return;
        }
        self.paths.insert(item.clone(), path);
        self.bodies.insert(item, body);
    }

    /// The fault, after the name of the item's file.
    pub fn blame(&self, item: &Item, mut fault: Fault) -> Fault {
        fault.message = match self.paths.get(item) {
            Some(path) => format!("{}: {}", path.display(), fault.message),
            None => format!("{item}: {}", fault.message),
        };
        fault
    }
}

fn identity(kind: Kind) -> Option<&'static str> {
    let (_, _, member) = SHELVES.into_iter().find(|shelf| shelf.0 == kind)?;
    Some(member)
}

pub fn usual_path(dir: &Path, item: &Item) -> PathBuf {
    match SHELVES.into_iter().find(|shelf| shelf.0 == item.kind) {
        Some((_, shelf, _)) => dir.join(shelf).join(format!("{}.json", stem(item))),
        None => dir.join(SETTINGS_FILE),
    }
}

/// The item's name, or a likeness of it and a hash.
fn stem(item: &Item) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let name = &item.name;
    // Only rules can differ in case alone, which some file systems ignore.
    let may_clash = item.kind == Kind::Rule && name.contains(|c: char| c.is_ascii_uppercase());
    let is_plain = name.len() <= LONGEST_STEM
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| is_safe(c) || c == '.');
    if is_plain && !may_clash && !is_device(name) {
        return name.clone();
    }
    let words = name.split(|c| !is_safe(c)).filter(|word| !word.is_empty());
    let mut likeness = words.collect::<Vec<_>>().join("-");
    likeness.truncate(LONGEST_STEM);
    format!("{likeness}_{}", stable_hash(name))
}

/// Windows reserves these, whatever follows the dot.
fn is_device(name: &str) -> bool {
    let first = name.split('.').next().unwrap_or_default().to_lowercase();
    match first.strip_suffix(|c: char| c.is_ascii_digit()) {
        Some(port) => matches!(port, "com" | "lpt"),
        None => matches!(first.as_str(), "con" | "prn" | "aux" | "nul"),
    }
}

pub fn file_text(item: &Item, body: &Value) -> String {
    let mut members = Map::new();
    if let Some(member) = identity(item.kind) {
        members.insert(member.to_owned(), json!(item.name));
    }
    members.extend(body.as_object().cloned().unwrap_or_default());
    format!("{:#}\n", Value::Object(members))
}

/// Without the hidden ones, which editors and operating systems leave.
fn json_files(shelf: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(shelf) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = Vec::new();
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".json") && !name.starts_with('.') {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn read_file(kind: Kind, path: &Path) -> Result<(Item, Value), Fault> {
    let mut members = read_object(path)?;
    let mut item = Item::settings();
    if let Some(member) = identity(kind) {
        let name = match members.shift_remove(member) {
            Some(Value::String(name)) => name,
            Some(_) => return Err(invalid(path, &format!("needs a string as its `{member}`"))),
            None => path.file_stem().unwrap_or_default().display().to_string(),
        };
        let name = valid_key(&name).map_err(|mut fault| {
            fault.message = format!("{}: {}", path.display(), fault.message);
            fault
        })?;
        item = Item { kind, name };
    }
    match misfit(kind, &members) {
        Some(problem) => Err(invalid(path, &problem)),
        None => Ok((item, members.into())),
    }
}

fn read_object(path: &Path) -> Result<Map<String, Value>, Fault> {
    let metadata = fs::metadata(path).map_err(unreadable(path))?;
    if !metadata.is_file() || metadata.len() > FILE_BYTES {
        return Err(invalid(path, "must be a file of at most 32 MB"));
    }
    let bytes = fs::read(path).map_err(unreadable(path))?;
    let Ok(text) = String::from_utf8(bytes) else {
        let message = format!("{} is not in UTF-8. Save it so.", path.display());
        return Err(Fault::of(Code::EncodingInvalid, message));
    };
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Distinct>(text).and_then(|_| serde_json::from_str(text)) {
        Ok(Value::Object(members)) => Ok(members),
        Ok(_) => Err(invalid(path, "must hold a JSON object")),
        Err(error) => {
            let message = format!("{} is not JSON: {error}.", path.display());
            Err(Fault::of(Code::FileMalformed, message))
        }
    }
}

/// Only enough to tell one of these files from somebody else's.
fn misfit(kind: Kind, members: &Map<String, Value>) -> Option<String> {
    let is_retired = kind != Kind::Type && members.get("retired") == Some(&json!(true));
    let has_fields = members.get("fields").is_some_and(Value::is_array);
    if kind.has_fields() && !has_fields && !is_retired {
        return Some("needs `fields`, a list. If it is no part of the schema, move it".to_owned());
    }
    if kind == Kind::Rule && !members.contains_key("text") && !is_retired {
        return Some("needs the rule's `text`. If it is no rule, move it".to_owned());
    }
    let known: &[&str] = match kind {
        Kind::Component => &["fields", "retired"],
        Kind::Settings => &SETTINGS,
        Kind::Type | Kind::Rule => return None,
    };
    let unknown = members
        .keys()
        .find(|name| !known.contains(&name.as_str()))?;
    Some(format!(
        "has `{unknown}`, and takes only {}",
        known.join(", ")
    ))
}

fn invalid(path: &Path, problem: &str) -> Fault {
    Fault::of(Code::FileInvalid, format!("{} {problem}.", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_kept_only_where_every_file_system_takes_it() {
        for (kind, name, start) in [
            (Kind::Type, "blog-post", None),
            (Kind::Component, "Shared.Seo", None),
            (Kind::Type, "company", None),
            (Kind::Type, "con", Some("con_")),
            (Kind::Component, "LPT1.x", Some("LPT1-x_")),
            (Kind::Rule, "Calm", Some("Calm_")),
            (Kind::Rule, ".hidden", Some("hidden_")),
            (Kind::Rule, "a/b: c?", Some("a-b-c_")),
            (Kind::Rule, "音楽", Some("_")),
        ] {
            let expected = match start {
                Some(start) => format!("{start}{}", stable_hash(name)),
                None => name.to_owned(),
            };
            assert_eq!(stem(&Item::new(kind, name)), expected);
        }
        assert_eq!(stable_hash("a"), "af63dc4c8601ec8c");
    }
}

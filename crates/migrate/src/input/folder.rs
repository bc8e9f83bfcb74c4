//! Lists the files in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use fluentcms_core::Fault;
use fluentcms_core::item::normal_key;

use super::{MEMBERS, too_many_files, unreadable};

pub struct FoundFile {
    /// From the folder on, with slashes.
    pub name: String,
    pub path: PathBuf,
    pub size: u64,
}

/// In the order of their names, without hidden ones. Links are not followed, since a folder that
/// came from elsewhere could link to any file of this machine.
pub fn files_in(folder: &Path) -> Result<Vec<FoundFile>, Fault> {
    let mut found = Vec::new();
    let mut folders = vec![(folder.to_owned(), String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        for child in fs::read_dir(&folder).map_err(|error| unreadable(&folder, error))? {
            let child = child.map_err(|error| unreadable(&folder, error))?;
            let own_name = normal_key(&child.file_name().to_string_lossy());
            if is_hidden(&own_name) {
                continue;
            }
            let path = child.path();
            let facts = child.metadata().map_err(|error| unreadable(&path, error))?;
            let name = format!("{prefix}{own_name}");
            if facts.is_dir() {
                folders.push((path, format!("{name}/")));
            } else if facts.is_file() {
                let size = facts.len();
                found.push(FoundFile { name, path, size });
            }
            if found.len() + folders.len() > MEMBERS {
                return Err(too_many_files());
            }
        }
    }
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

/// Also what a file manager leaves behind.
pub(super) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini")
}

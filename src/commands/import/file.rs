//! Reads a file, or a folder of Markdown, from the disk.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use fluentcms_core::fault::unless_faults;
use fluentcms_core::import::{FILE_BYTES, Format};
use fluentcms_tools::{Code, Fault};
use serde_json::{Map, Value};

pub struct File {
    /// Without the folders above it, which are nobody else's business.
    pub name: String,
    pub format: Format,
    pub bytes: Vec<u8>,
}

pub fn read(path: &Path, format: Option<Format>) -> Result<File, Vec<Fault>> {
    let is_folder = fs::metadata(path).map_err(unreadable(path))?.is_dir();
    let whole = if path.file_name().is_some() {
        path.to_owned()
    } else {
        path.canonicalize().map_err(unreadable(path))?
    };
    let name = whole
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let format = format
        .or(is_folder.then_some(Format::Markdown))
        .or(Format::from_file_name(&name));
    let format = format.ok_or_else(|| {
        Fault::of(
            Code::Usage,
            format!(
                "The name `{name}` does not tell its format. Add --format, such as --format csv."
            ),
        )
    })?;
    let bytes = match format {
        Format::Markdown if is_folder => markdown(path, pages_in(path)?)?,
        Format::Markdown => markdown(path, vec![(name.clone(), path.to_owned())])?,
        _ => contents(path)?,
    };
    Ok(File {
        name,
        format,
        bytes,
    })
}

fn contents(path: &Path) -> Result<Vec<u8>, Fault> {
    within_limit(path, fs::metadata(path).map_err(unreadable(path))?.len())?;
    // A pipe has no size to go by.
    let mut bytes = Vec::new();
    let read = fs::File::open(path)
        .and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    within_limit(path, read.map_err(unreadable(path))? as u64)?;
    Ok(bytes)
}

/// Each Markdown file, with its path from `root`. Hidden names and links to folders are passed over.
fn pages_in(root: &Path) -> Result<Vec<(String, PathBuf)>, Fault> {
    let (mut pages, mut folders) = (Vec::new(), vec![(String::new(), root.to_owned())]);
    while let Some((prefix, folder)) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(unreadable(&folder))? {
            let entry = entry.map_err(unreadable(&folder))?;
            let (name, path) = (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            );
            if name.starts_with('.') {
                continue;
            }
            if entry.file_type().map_err(unreadable(&path))?.is_dir() {
                folders.push((format!("{prefix}{name}/"), path));
            } else if Format::from_file_name(&name) == Some(Format::Markdown) && path.is_file() {
                pages.push((format!("{prefix}{name}"), path));
            }
        }
    }
    pages.sort();
    Ok(pages)
}

/// The pages as one JSON object, from path to text.
fn markdown(root: &Path, pages: Vec<(String, PathBuf)>) -> Result<Vec<u8>, Vec<Fault>> {
    within_limit(
        root,
        pages
            .iter()
            .filter_map(|(_, path)| fs::metadata(path).ok())
            .map(|about| about.len())
            .sum(),
    )?;
    let (mut texts, mut faults) = (Map::new(), Vec::new());
    for (name, path) in pages {
        match String::from_utf8(contents(&path)?) {
            Ok(text) => drop(texts.insert(name, text.into())),
            Err(_) => faults.push(Fault::of(
                Code::FileInvalid,
                format!("{name} is not UTF-8. Save it as UTF-8."),
            )),
        }
    }
    unless_faults(Value::Object(texts).to_string().into_bytes(), faults)
}

fn within_limit(path: &Path, bytes: u64) -> Result<(), Fault> {
    if bytes <= FILE_BYTES as u64 {
        return Ok(());
    }
    let message = format!(
        "{} is over {} MB, the most that one import reads. Split it.",
        path.display(),
        FILE_BYTES >> 20
    );
    Err(Fault::of(Code::LimitExceeded, message))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Fault {
    move |error| {
        Fault::of(
            Code::FileUnreadable,
            format!("{} cannot be read: {error}.", path.display()),
        )
    }
}

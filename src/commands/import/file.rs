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
    let name = last_name(path)?;
    let format = match format {
        Some(format) => format,
        None if is_folder => Format::Markdown,
        None => format_of(&name)?,
    };
    let bytes = match format {
        Format::Markdown if is_folder => markdown(path, files_in(path)?)?,
        Format::Markdown => markdown(path, vec![(name.clone(), path.to_owned())])?,
        _ => contents(path)?,
    };
    Ok(File {
        name,
        format,
        bytes,
    })
}

/// A path such as `.` has a name only once it is resolved.
pub fn last_name(path: &Path) -> Result<String, Fault> {
    let named = match path.file_name() {
        Some(_) => path.to_owned(),
        None => path.canonicalize().map_err(unreadable(path))?,
    };
    let name = named.file_name().unwrap_or_default();
    Ok(name.to_string_lossy().into_owned())
}

fn format_of(name: &str) -> Result<Format, Fault> {
    Format::from_file_name(name).ok_or_else(|| {
        let message = format!(
            "The name `{name}` does not tell its format. Add --format, such as --format csv."
        );
        Fault::of(Code::Usage, message)
    })
}

pub fn contents(path: &Path) -> Result<Vec<u8>, Fault> {
    within_limit(path, fs::metadata(path).map_err(unreadable(path))?.len())?;
    // A pipe has no size to go by.
    let mut bytes = Vec::new();
    let file = fs::File::open(path).map_err(unreadable(path))?;
    file.take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable(path))?;
    within_limit(path, bytes.len() as u64)?;
    Ok(bytes)
}

/// Each file, with its path from `root`. Hidden names are passed over, and links to folders are not
/// followed.
fn files_in(root: &Path) -> Result<Vec<(String, PathBuf)>, Fault> {
    let mut files = Vec::new();
    let mut folders = vec![(String::new(), root.to_owned())];
    while let Some((prefix, folder)) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(unreadable(&folder))? {
            let entry = entry.map_err(unreadable(&folder))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = entry.path();
            if name.starts_with('.') {
                continue;
            }
            if entry.file_type().map_err(unreadable(&path))?.is_dir() {
                folders.push((format!("{prefix}{name}/"), path));
            } else if path.is_file() {
                files.push((format!("{prefix}{name}"), path));
            } else {
                // The slash keeps a link to a folder, or to nothing, from being taken for a page.
                files.push((format!("{prefix}{name}/"), path));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// The files as one JSON object, from path to text. Those that are not Markdown are left empty, so
/// that the import counts them.
fn markdown(root: &Path, files: Vec<(String, PathBuf)>) -> Result<Vec<u8>, Vec<Fault>> {
    let (pages, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|(name, _)| Format::from_file_name(name) == Some(Format::Markdown));
    let sizes = pages.iter().filter_map(|(_, path)| fs::metadata(path).ok());
    within_limit(root, sizes.map(|metadata| metadata.len()).sum())?;
    let mut texts: Map<_, _> = others
        .into_iter()
        .map(|(name, _)| (name, "".into()))
        .collect();
    let mut faults = Vec::new();
    for (name, path) in pages {
        if let Ok(text) = String::from_utf8(contents(&path)?) {
            texts.insert(name, text.into());
        } else {
            let message = format!("{name} is not UTF-8. Save it as UTF-8.");
            faults.push(Fault::of(Code::FileInvalid, message));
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

pub fn unreadable(path: &Path) -> impl Fn(io::Error) -> Fault {
    move |error| {
        let message = format!("{} cannot be read: {error}.", path.display());
        Fault::of(Code::FileUnreadable, message)
    }
}

//! Writes the site's schema into a folder. It removes no file, and replaces only one that holds the
//! same item, after putting it aside.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fluentcms_core::fault::unless_faults;
use fluentcms_engine::PartialFile;
use fluentcms_tools::{Code, Fault};
use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{Overlay, copy_hints};
use super::folder::{Folder, file_text, usual_path};
use super::item::{Item, Kind};
use super::link::Link;
use super::live::Live;
use super::{PullOptions, settings};
use crate::output::{Outcome, Output, YELLOW, harmless};

/// Each list has paths of files.
#[derive(Default, Serialize)]
struct Report {
    created: Vec<String>,
    updated: Vec<String>,
    unchanged: Vec<String>,
    /// They hold an item that the site lacks, or hides.
    not_on_site: Vec<String>,
    /// They hold more than the key can see of their item.
    left: Vec<String>,
    /// They cannot be read as items.
    ignored: Vec<String>,
    /// The folder that has the updated files as they were.
    saved_in: Option<String>,
    /// The key's scopes may hide part of the schema.
    partial: bool,
    dry_run: bool,
}

pub async fn run(link: &Link<'_>, options: &PullOptions) -> Outcome {
    let folder = Folder::read(&options.dir)?;
    let live = Live::read(link).await?;
    let mut report = Report {
        partial: live.scope.hides_content(),
        dry_run: options.dry_run,
        ..Report::default()
    };
    let files = files_to_write(&options.dir, &folder, &live, &mut report)?;
    for (item, path) in &folder.paths {
        if !live.bodies.contains_key(item) {
            report.not_on_site.push(shown(path));
        }
    }
    report.ignored = folder.unusable.keys().map(|path| shown(path)).collect();
    if !options.dry_run {
        report.saved_in = put_aside(&options.dir, &files)?;
        for (path, text) in &files {
            replace(path, text).map_err(|error| unwritable(path, error))?;
        }
    }
    Ok(Output::new(json!(report), report.text()))
}

/// Refuses them all if one would take the place of somebody else's file.
fn files_to_write(
    dir: &Path,
    folder: &Folder,
    live: &Live,
    report: &mut Report,
) -> Result<Vec<(PathBuf, String)>, Vec<Fault>> {
    let mut files = Vec::new();
    let mut faults = Vec::new();
    for (item, body) in &live.bodies {
        let Some((path, present)) = folder.paths.get(item).zip(folder.bodies.get(item)) else {
            let path = usual_path(dir, item);
            if path.symlink_metadata().is_ok() {
                faults.push(in_the_way(&path, item, folder));
            }
            report.created.push(shown(&path));
            files.push((path, file_text(item, body)));
            continue;
        };
        // Another site may still need to be told of a rename.
        let mut body = body.clone();
        copy_hints(&mut body, present);
        let text = file_text(item, &body);
        if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
            report.unchanged.push(shown(path));
        } else if report.partial && holds_more(item, present, &body) {
            report.left.push(shown(path));
        } else {
            report.updated.push(shown(path));
            files.push((path.clone(), text));
        }
    }
    unless_faults(files, faults)
}

/// Whether the file has a part that the pulled body lacks.
fn holds_more(item: &Item, file: &Value, pulled: &Value) -> bool {
    let mut pulled = pulled.clone();
    match item.kind {
        Kind::Component | Kind::Type => {
            let mut overlay = Overlay::default();
            overlay.lay(&mut pulled, Some(file));
            !overlay.missing.is_empty()
        }
        Kind::Settings => !settings::lay(&mut pulled, file, false).is_empty(),
        Kind::Rule => !file["examples"].is_null(),
    }
}

fn in_the_way(path: &Path, item: &Item, folder: &Folder) -> Fault {
    let mut message = format!(
        "{} exists and does not hold {item}, so nothing was written. Mend it or move it away.",
        path.display()
    );
    if let Some(fault) = folder.unusable.get(path) {
        message = format!("{message} {}", fault.message);
    }
    Fault::of(Code::FileExists, message)
}

/// Nothing tells an edit that is not pushed yet from a file that is out of date, so each is saved:
/// outside the folder, where it cannot end up in version control. Gives the place, if any is.
fn put_aside(dir: &Path, files: &[(PathBuf, String)]) -> Result<Option<String>, Fault> {
    let paths = files.iter().map(|(path, _)| path);
    let present: Vec<&PathBuf> = paths.filter(|path| path.exists()).collect();
    if present.is_empty() {
        return Ok(None);
    }
    let now = jiff::Timestamp::now().as_nanosecond();
    let place = std::env::temp_dir().join(format!("fluentcms-pull-{now}"));
    let save = || {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(&place)?;
        for path in present {
            let copy = place.join(path.strip_prefix(dir).map_err(io::Error::other)?);
            fs::create_dir_all(copy.with_file_name(""))?;
            fs::copy(path, copy)?;
        }
        Ok(())
    };
    save().map_err(|error| unwritable(&place, error).advise("Set TMPDIR to another folder."))?;
    Ok(Some(shown(&place)))
}

fn unwritable(path: &Path, error: io::Error) -> Fault {
    let message = format!("{} cannot be written: {error}.", path.display());
    Fault::of(Code::FileUnwritable, message)
}

/// The file is never half written, and a link to it stays a link.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let parent = path.with_file_name("");
    fs::create_dir_all(&parent)?;
    let partial = PartialFile::create_in(&parent, false)?;
    partial.as_file().write_all(text.as_bytes())?;
    partial.finish(&path)
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}

impl Report {
    fn text(&self) -> String {
        let mut lines = vec![format!(
            "Files: {} created, {} updated, {} unchanged.",
            self.created.len(),
            self.updated.len(),
            self.unchanged.len()
        )];
        let absent = if self.partial {
            "Not on the site, or hidden from this key"
        } else {
            "Not on the site; remove them, or a push proposes them"
        };
        for (heading, paths) in [
            ("Created", &self.created),
            ("Updated", &self.updated),
            (absent, &self.not_on_site),
            ("Left, since they hold more than this key sees", &self.left),
            ("Not understood; a push says why", &self.ignored),
        ] {
            if !paths.is_empty() {
                lines.push(format!("{YELLOW}{heading}{YELLOW:#}:"));
            }
            lines.extend(paths.iter().map(|path| format!("  {}", harmless(path))));
        }
        if let Some(place) = &self.saved_in {
            let place = harmless(place);
            lines.push(format!("What the updated files held before is in {place}"));
        }
        if self.partial {
            lines.push("This key's scopes hide part of the schema from the files.".to_owned());
        }
        if self.dry_run {
            lines.push("This was a dry run: nothing is written.".to_owned());
        }
        lines.join("\n")
    }
}

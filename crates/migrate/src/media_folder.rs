//! Proposes a folder's files as media, each under its path in the folder.

use std::path::Path;

use fluentcms_core::item::valid_key;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{
    Actor, Bundle, Bundled, ChangeSet, Engine, InspectedFile, Mode, Result, Target,
};
use tokio::task::spawn_blocking;

use crate::fetch::unless_refused;
use crate::input::{FoundFile, Place, Shelf, files_in};
use crate::report::{Cause, Skipped};
use crate::status::{Stage, Status};

pub struct ImportedFolder {
    /// Absent for a dry run, and when nothing changes.
    pub change_set: Option<ChangeSet>,
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub skipped: Vec<Skipped>,
}

struct Candidate {
    key: String,
    place: Place,
    file: InspectedFile,
}

/// `prefix` goes before each key.
pub async fn import_folder(
    engine: &Engine,
    actor: &Actor,
    target: &Target,
    (folder, prefix): (&Path, &str),
    mode: Mode,
    status: &Status,
) -> Result<ImportedFolder> {
    actor.scope().allows_changing_media()?;
    let prefix = prefix.trim_matches('/');
    if !prefix.is_empty() {
        valid_key(prefix).map_err(|fault| fault.at("prefix"))?;
    }
    let listed = folder.to_owned();
    let found = spawn_blocking(move || files_in(&listed)).await??;
    if found.is_empty() {
        let message = format!("{} holds no files. Give another folder.", folder.display());
        return Err(Fault::of(Code::FileInvalid, message).into());
    }
    let mut skipped = Vec::new();
    let mut candidates = Vec::new();
    status.begin(Stage::Reading, found.len());
    for (done, found) in found.iter().enumerate() {
        match inspect(engine, found, prefix).await? {
            Ok(candidate) => candidates.push(candidate),
            Err(cause) => skipped.push(Skipped::new(&found.name, Cause::FileRefused, cause)),
        }
        status.count.reach(done + 1);
    }
    // Rehearsed first, so that a refused import stores no bytes.
    let mut bundled = write(engine, actor, target, &candidates, Mode::DryRun, status).await?;
    if mode == Mode::Store && !bundled.changes_nothing() {
        status.begin(Stage::Files, candidates.len());
        for (done, candidate) in candidates.iter_mut().enumerate() {
            let bytes = read(candidate.place.clone()).await?;
            let bytes = bytes.map_err(|cause| changed_meanwhile(&candidate.key, &cause))?;
            candidate.file = engine.keep_file(actor, bytes).await?;
            status.count.reach(done + 1);
        }
        bundled = write(engine, actor, target, &candidates, mode, status).await?;
    }
    Ok(ImportedFolder {
        change_set: bundled.change_set,
        created: bundled.created.len(),
        updated: bundled.updated.len(),
        unchanged: candidates.len() - bundled.created.len() - bundled.updated.len(),
        skipped,
    })
}

/// An inner `Err` is a sentence on why the file cannot be taken.
async fn inspect(
    engine: &Engine,
    found: &FoundFile,
    prefix: &str,
) -> Result<std::result::Result<Candidate, String>> {
    let key = match valid_key(format!("{prefix}/{}", found.name).trim_start_matches('/')) {
        Ok(key) => key,
        Err(fault) => return Ok(Err(fault.message)),
    };
    let place = Place::of(found);
    let file = match read(place.clone()).await? {
        Ok(bytes) => unless_refused(engine.inspect_file(bytes).await)?,
        Err(cause) => Err(cause),
    };
    Ok(file.map(|file| Candidate { key, place, file }))
}

async fn read(place: Place) -> Result<std::result::Result<bytes::Bytes, String>> {
    Ok(spawn_blocking(move || Shelf::default().read(&place)).await?)
}

async fn write(
    engine: &Engine,
    actor: &Actor,
    target: &Target,
    candidates: &[Candidate],
    mode: Mode,
    status: &Status,
) -> Result<Bundled> {
    let mut bundle = Bundle::default();
    for candidate in candidates {
        bundle.add_file(&candidate.key, Some(candidate.file.clone()), Vec::new());
    }
    status.begin(Stage::Writing, 0);
    let writing = engine.write_bundle(actor, target, bundle, mode, &status.count);
    let mut bundled = writing.await?;
    match bundled.refused.pop() {
        Some((_, faults)) => Err(faults.into()),
        None => Ok(bundled),
    }
}

fn changed_meanwhile(key: &str, cause: &str) -> Fault {
    let message = format!("`{key}` changed during the import. {cause} Run it again.");
    Fault::of(Code::FileUnreadable, message)
}

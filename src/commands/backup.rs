use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::path::Path;

use fluentcms_core::{Code, Fault};
use fluentcms_engine::Manifest;
use serde_json::json;
use tempfile::NamedTempFile;

use super::administrator;
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, harmless};

/// The file appears only when it is whole, and only its owner can read it.
pub async fn backup(site: &Site, common: &Common, path: &Path) -> Outcome {
    let unwritable = |error: io::Error| {
        Fault::of(
            Code::FileUnwritable,
            format!("{} cannot be written: {error}.", path.display()),
        )
    };
    if path.exists() {
        return Err(Fault::of(
            Code::FileExists,
            format!(
                "{} exists. Remove it, or choose another name.",
                path.display()
            ),
        )
        .into());
    }
    let folder = std::path::absolute(path)
        .map_err(unwritable)?
        .with_file_name("");
    let partial = NamedTempFile::new_in(folder).map_err(unwritable)?;
    let manifest = site
        .engine
        .backup(
            administrator(site, common).await?.as_ref(),
            BufWriter::new(partial.as_file()),
        )
        .await?;
    partial.as_file().sync_all().map_err(unwritable)?;
    partial
        .persist(path)
        .map_err(|failure| unwritable(failure.error))?;
    Ok(described("Wrote", path, &manifest))
}

pub async fn restore(site: &Site, path: &Path) -> Outcome {
    let file = File::open(path).map_err(|error| {
        Fault::of(
            Code::FileUnreadable,
            format!("{} cannot be read: {error}.", path.display()),
        )
    })?;
    Ok(described(
        "Restored",
        path,
        &site.engine.restore(BufReader::new(file)).await?,
    ))
}

fn described(done: &str, path: &Path, manifest: &Manifest) -> Output {
    let [versions, files] =
        ["versions", "media_files"].map(|table| manifest.tables.get(table).copied().unwrap_or(0));
    let (name, revision) = (path.display().to_string(), manifest.site.revision);
    let text = format!(
        "{done} {}: revision {revision}, with {versions} versions and {files} media files.",
        harmless(&name)
    );
    Output::new(
        json!({"file": name, "revision": revision, "created_at": manifest.created_at, "tables": manifest.tables}),
        text,
    )
}

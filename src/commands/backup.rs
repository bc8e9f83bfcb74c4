//! `backup` and `restore`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::path::Path;

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Contents, LostFile, PartialFile, Role};
use serde_json::json;

use super::administrator;
use super::import::unreadable;
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, YELLOW, harmless};

/// The file appears only when it is whole, and only its owner can read it.
pub async fn backup(site: &Site, common: &Common, path: &Path) -> Outcome {
    let unwritable = |error: io::Error| {
        let message = format!("{} cannot be written: {error}.", path.display());
        Fault::of(Code::FileUnwritable, message)
    };
    if path.exists() {
        let message = format!(
            "{} exists. Remove it, or choose another name.",
            path.display()
        );
        return Err(Fault::of(Code::FileExists, message).into());
    }
    let by = administrator(site, common).await?;
    let absolute = std::path::absolute(path).map_err(unwritable)?;
    let folder = absolute.with_file_name("");
    let partial = PartialFile::create_in(&folder, true).map_err(unwritable)?;
    let contents = site
        .engine
        .write_backup(by.as_ref(), BufWriter::new(partial.as_file()))
        .await?;
    partial.finish(path).map_err(unwritable)?;
    Ok(described("Wrote", path, &contents))
}

pub async fn restore(site: &Site, common: &Common, path: &Path, as_copy: bool) -> Outcome {
    let file = File::open(path).map_err(unreadable(path))?;
    let archive = BufReader::new(file);
    if !as_copy {
        let contents = site.engine.read_backup(archive).await?;
        return Ok(described("Restored", path, &contents));
    }
    let contents = site.engine.restore_as_copy(archive).await?;
    let mut output = described("Restored a copy from", path, &contents);
    output.json["as_copy"] = json!(true);
    let run = common.invocation();
    output.text += &format!(
        "\nIt has no keys, tokens, sessions, second factors or webhooks, and mails nobody a \
         notice.\nGive an agent a key:  {run} agent rotate NAME"
    );
    let mut admins = site.engine.ways_in().await?;
    admins.retain(|ways| ways.person.is(Role::Admin));
    if admins.iter().any(|ways| ways.can_sign_in) {
        output.text += "\nPeople sign in with their passwords.";
    } else if let Some(admin) = admins.first() {
        let email = harmless(&admin.person.email);
        output.text += &format!("\nNo admin has a password. Get a link:  {run} user reset {email}");
    }
    Ok(output)
}

fn described(done: &str, path: &Path, contents: &Contents) -> Output {
    let manifest = &contents.manifest;
    let rows = |table: &str| manifest.tables.get(table).copied().unwrap_or(0);
    let name = path.display().to_string();
    let mut text = format!(
        "{done} {}: revision {}, with {} versions and {} media files.",
        harmless(&name),
        manifest.site.revision,
        rows("versions"),
        rows("media_files").saturating_sub(contents.lost_files.len() as u64),
    );
    if !contents.lost_files.is_empty() {
        text += &lost_files_warning(&contents.lost_files);
    }
    let json = json!({
        "file": name,
        "revision": manifest.site.revision,
        "created_at": manifest.created_at,
        "tables": manifest.tables,
        "lost_files": contents.lost_files,
    });
    Output::new(json, text)
}

fn lost_files_warning(files: &[LostFile]) -> String {
    let mut text = format!(
        "\n{YELLOW}These files were lost or changed, and are not in the backup.{YELLOW:#} Check \
         --media, or upload them again:"
    );
    for file in files {
        let keys = if file.keys.is_empty() {
            "not published".to_owned()
        } else {
            file.keys.join(", ")
        };
        text += &format!("\n  {} ({})", harmless(&file.sha256), harmless(&keys));
    }
    text
}

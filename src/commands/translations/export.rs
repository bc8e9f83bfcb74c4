//! The file for the agency.

use std::io::{self, Write};
use std::path::Path;

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Actor, Engine, PartialFile};
use serde_json::json;

use super::Choice;
use crate::output::{Outcome, Output, harmless};

pub async fn run(engine: &Engine, actor: &Actor, choice: &Choice, path: &Path) -> Outcome {
    let name = path.display().to_string();
    // It may be one that has come back translated.
    if path.exists() {
        let message = format!("{name} exists. Remove it, or choose another name.");
        return Err(Fault::of(Code::FileExists, message).into());
    }
    let exported = engine
        .export_xliff(actor, None, &choice.locale, choice.query())
        .await?;
    write(path, &exported.bytes).map_err(|error| {
        let message = format!("{name} cannot be written: {error}.");
        Fault::of(Code::FileUnwritable, message)
    })?;
    let mut text = format!(
        "Wrote {} for {}. Entries: {}, fields: {}, units: {}.",
        harmless(&name),
        exported.locale,
        exported.entries,
        exported.fields,
        exported.units
    );
    if exported.units == 0 {
        text += "\nThere is nothing to translate.";
    }
    if exported.without_text > 0 {
        text += &format!(
            "\nFields left out for having no words: {}.",
            exported.without_text
        );
    }
    let mut json = json!(exported);
    json["file"] = json!(name);
    Ok(Output::new(json, text))
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let partial = PartialFile::create_in(&folder, false)?;
    partial.as_file().write_all(bytes)?;
    partial.finish(path)
}

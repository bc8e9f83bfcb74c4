//! Proposes a folder of files as media.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use fluentcms_engine::{Error, Mode, Target};
use fluentcms_migrate::{Status, import_folder};
use fluentcms_tools::ToolError;
use serde_json::json;

use super::bar::Bar;
use super::call::caller;
use super::import::{Submission, reader, submission_lines, submit};
use super::migrate::skipped_lines;
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output};

#[derive(Subcommand)]
pub enum Command {
    /// Put a folder's files into one set, each under its path there, and submit it
    Import(ImportOptions),
}

#[derive(Args)]
pub struct ImportOptions {
    dir: PathBuf,
    /// What each key starts with, such as photos/2030
    #[arg(long, value_name = "PATH")]
    prefix: Option<String>,
    /// Say what would change, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Why, for the reviewer [default: Import the files in DIR]
    #[arg(long, value_name = "TEXT")]
    rationale: Option<String>,
}

pub async fn run(site: &Site, common: &Common, Command::Import(options): Command) -> Outcome {
    let engine = &site.engine;
    let actor = caller(site, common).await?;
    engine.admit_call(&actor).await?;
    let name = options.dir.file_name().unwrap_or(options.dir.as_os_str());
    let usual_rationale = format!("Import the files in {}", name.to_string_lossy());
    let target = Target::New {
        rationale: options.rationale.unwrap_or(usual_rationale),
        sources: Vec::new(),
    };
    let dry_run = options.dry_run;
    let mode = if dry_run { Mode::DryRun } else { Mode::Store };
    let status = Status::default();
    let bar = Bar::of_stages(status.clone());
    let folder = (
        options.dir.as_path(),
        options.prefix.as_deref().unwrap_or_default(),
    );
    let imported = import_folder(engine, &actor, &target, folder, mode, &status).await;
    if let Err(Error::Refused(faults)) = &imported {
        engine.note_refusal(&actor, "media import", faults).await;
    }
    let imported = imported.map_err(|error| ToolError::from(error).advised(reader(&actor)))?;
    let mut submission = Submission::default();
    if let Some(set) = &imported.change_set {
        bar.checking();
        submission = submit(engine, &actor, &set.id).await?;
    }
    drop(bar);

    let mut lines = skipped_lines(&imported.skipped);
    lines.push(format!(
        "{} new, {} replaced, {} unchanged.",
        imported.created, imported.updated, imported.unchanged
    ));
    lines.extend(submission_lines(&submission, dry_run));
    let result = json!({
        "change_set": submission.change_set,
        "created": imported.created,
        "updated": imported.updated,
        "unchanged": imported.unchanged,
        "skipped": imported.skipped,
        "findings": submission.findings,
        "dry_run": dry_run,
    });
    Ok(Output::new(result, lines.join("\n")))
}

//! Moves a site in from another system's export.

mod text;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use fluentcms_core::advice::Reader;
use fluentcms_engine::{Actor, Mode};
use fluentcms_migrate::{Downloads, Inclusions, Input, Order, Status, System, migrate};
use fluentcms_tools::ToolError;
use fluentcms_tools::builtin::shapes;
use serde_json::json;

pub(super) use self::text::skipped_lines;
use super::bar::Bar;
use super::import::{Submission, checked};
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Options {
    /// wordpress, contentful or strapi
    #[arg(value_parser = system)]
    system: System,
    /// Its export: a file, an archive or a folder
    file: PathBuf,
    /// A folder with its media files, such as wp-content/uploads
    #[arg(long, value_name = "DIR")]
    media_from: Option<PathBuf>,
    /// Download the other files from their old addresses
    #[arg(long)]
    download: bool,
    /// Bring these types too, though they seem to hold what visitors sent, or settings
    #[arg(long, value_name = "TYPE,…", value_delimiter = ',')]
    include: Vec<String>,
    /// Also undo what was edited or deleted here since an earlier run
    #[arg(long)]
    overwrite: bool,
    /// Say what would change, and store nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(site: &Site, common: &Common, options: Options) -> Outcome {
    let engine = &site.engine;
    let person = Arc::new(engine.person(common.person()).await?);
    let dry_run = options.dry_run;
    let order = Order {
        system: options.system,
        input: Input::Path(options.file),
        media_from: options.media_from,
        downloads: if options.download {
            Downloads::All
        } else {
            Downloads::None
        },
        inclusions: Inclusions::of(options.include.iter().map(String::as_str)),
        overwrite: options.overwrite,
        mode: if dry_run { Mode::DryRun } else { Mode::Store },
    };
    let status = Status::default();
    let bar = Bar::of_stages(status.clone());
    let moved = migrate(engine, &person, order, &status).await;
    let report = moved.map_err(|error| ToolError::from(error).advised(Reader::Shell))?;
    let actor = Actor::Person(person);
    let mut submission = Submission::default();
    if let Some(set) = report.change_set.as_ref().filter(|_| !dry_run) {
        bar.checking();
        submission = checked(engine, &actor, &set.id).await?;
    }
    drop(bar);
    let drafts = report.drafts.as_ref().filter(|_| !dry_run);
    let result = json!({
        "change_set": submission.change_set,
        "drafts": drafts.map(|set| shapes::change_set(engine, &actor, set)),
        "counts": report.counts,
        "skipped": report.skipped,
        "findings": submission.findings,
        "dry_run": dry_run,
    });
    Ok(Output::new(
        result,
        text::report(&report, &submission, dry_run),
    ))
}

fn system(word: &str) -> Result<System, &'static str> {
    System::named(word).ok_or("use wordpress, contentful or strapi")
}

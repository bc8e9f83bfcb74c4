//! The file from the agency.

use std::path::PathBuf;

use clap::Args;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{
    Actor, Engine, Error, FieldPlace, Mode, SkipReason, Target, XliffImport, XliffReport,
};
use serde::Serialize;
use serde_json::json;

use crate::commands::import::{Submission, contents, last_name, submission_lines, submit};
use crate::output::{Outcome, Output, YELLOW, harmless};

const FIELDS_LISTED: usize = 20;

#[derive(Args)]
pub struct Options {
    /// A file that was exported here, with its targets filled in
    file: PathBuf,
    /// The locale that the targets are in [default: the one that the file names]
    #[arg(long, value_name = "CODE")]
    locale: Option<String>,
    /// Also take the fields whose translations have changed since the export
    #[arg(long)]
    overwrite: bool,
    /// Say what would change, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Why, for the reviewer [default: Import translations from FILE]
    #[arg(long, value_name = "TEXT")]
    rationale: Option<String>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    submission: Submission,
    #[serde(flatten)]
    fields: XliffReport,
    dry_run: bool,
}

pub async fn run(engine: &Engine, actor: &Actor, options: Options) -> Outcome {
    let bytes = contents(&options.file)?;
    let name = last_name(&options.file)?;
    let usual_rationale = format!("Import translations from {name}");
    let target = Target::New {
        rationale: options.rationale.unwrap_or(usual_rationale),
        sources: Vec::new(),
    };
    let mut import = XliffImport::default();
    import.locale = options.locale;
    import.overwrite = options.overwrite;
    import.file_name = Some(name);
    let mode = if options.dry_run {
        Mode::DryRun
    } else {
        Mode::Store
    };
    let imported = engine
        .import_xliff(actor, &target, &import, bytes, mode)
        .await
        .map_err(with_flag)?;
    let mut submission = Submission::default();
    if let Some(set) = &imported.change_set {
        submission = submit(engine, actor, &set.id).await?;
    }
    let report = Report {
        submission,
        fields: imported.report,
        dry_run: options.dry_run,
    };
    Ok(Output::new(json!(report), text(&report)))
}

fn with_flag(error: Error) -> Error {
    let Error::Refused(faults) = error else {
        return error;
    };
    let advised = |fault: Fault| {
        if fault.is(Code::ArgumentMissing) && fault.path.as_deref() == Some("locale") {
            return fault.advise("Add --locale.");
        }
        fault
    };
    Error::Refused(faults.into_iter().map(advised).collect())
}

fn text(report: &Report) -> String {
    let fields = &report.fields;
    let mut lines = vec![format!(
        "Fields in {}: {} translated, {} confirmed, {} unchanged, {} not translated, {} skipped.",
        fields.locale,
        fields.translated,
        fields.confirmed,
        fields.unchanged,
        fields.untranslated,
        fields.skipped.len()
    )];
    if fields.empty_units > 0 {
        lines.push(format!("Units with no target: {}.", fields.empty_units));
    }
    for (heading, places) in [
        ("Outdated, since the source has changed", &fields.outdated),
        ("Overwritten", &fields.overwritten),
        ("Moved or renamed since, and now at", &fields.followed),
    ] {
        lines.extend(section(heading, places.iter().map(place).collect()));
    }
    let mut skipped = Vec::new();
    for field in &fields.skipped {
        let advice = match field.reason {
            SkipReason::TranslationChanged | SkipReason::OwnValues => {
                " To take the file's, add --overwrite."
            }
            _ => "",
        };
        skipped.push(format!(
            "{}: {}{advice}",
            place(&field.place),
            field.message
        ));
    }
    lines.extend(section("Skipped", skipped));
    if let Some(id) = &fields.already_proposed_in {
        lines.push(format!("Set {id} proposes these translations already."));
    }
    lines.extend(submission_lines(&report.submission, report.dry_run));
    lines.join("\n")
}

fn place(place: &FieldPlace) -> String {
    format!("{}/{} {}", place.content_type, place.key, place.field)
}

fn section(heading: &str, rows: Vec<String>) -> Vec<String> {
    if rows.is_empty() {
        return rows;
    }
    let mut lines = vec![format!("{YELLOW}{heading}{YELLOW:#}:")];
    for row in rows.iter().take(FIELDS_LISTED) {
        lines.push(format!("  {}", harmless(row)));
    }
    if rows.len() > FIELDS_LISTED {
        let more = rows.len() - FIELDS_LISTED;
        lines.push(format!("  and {more} more, which --json lists"));
    }
    lines
}

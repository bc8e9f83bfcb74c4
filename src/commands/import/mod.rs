mod bar;
mod file;
mod remote;
mod text;

use std::path::PathBuf;

use clap::Args;
use fluentcms_core::import::{Format, Options as Reading};
use fluentcms_engine::{Import, Progress, Target};
use fluentcms_tools::ToolResult;
use fluentcms_tools::builtin::{import_summary, shapes};
use serde_json::{Value, json};

use self::bar::Bar;
use super::call::{Server, caller};
use super::on_site;
use crate::app::{App, Site};
use crate::cli::Common;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Options {
    /// A CSV, TSV, xlsx, JSON or JSON Lines file, or a folder of Markdown
    path: PathBuf,
    /// The content type that the rows become entries of
    #[arg(long = "type", value_name = "SLUG")]
    slug: String,
    /// The column that holds each entry's key
    #[arg(long, value_name = "COLUMN")]
    key: Option<String>,
    /// Feed a field from a column of another name; may be repeated
    #[arg(long, value_name = "COLUMN=FIELD", value_parser = column_and_field)]
    map: Vec<(String, String)>,
    /// Import just these columns or fields
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Option<Vec<String>>,
    /// Propose the type too, inferred from all rows, unless it exists
    #[arg(long)]
    create_type: bool,
    /// Make the new type an entity
    #[arg(long, requires = "create_type")]
    entity: bool,
    /// Renew verified_at on the values that are unchanged
    #[arg(long)]
    confirm: bool,
    /// Say what would change, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Why, for the reviewer [default: Import FILE into SLUG]
    #[arg(long, value_name = "TEXT")]
    rationale: Option<String>,
    /// csv, tsv, xlsx, json, jsonl or markdown [default: by the file's name]
    #[arg(long, value_parser = format)]
    format: Option<Format>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "MARK")]
    decimal: Option<String>,
    /// dmy, mdy or ymd, or a pattern such as %d.%m.%Y
    #[arg(long, value_name = "ORDER")]
    date_format: Option<String>,
    /// Such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// What parts the items of a list [default: ,]
    #[arg(long, value_name = "TEXT")]
    list_separator: Option<String>,
    /// The sheet to read from a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[command(flatten)]
    server: Server,
}

/// An import, ready for a database or a server.
struct Task {
    import: Import,
    bytes: Vec<u8>,
    rationale: String,
    dry_run: bool,
}

pub async fn run(app: &App, common: &Common, options: Options) -> Outcome {
    let server = options.server.connect()?;
    let file = file::read(&options.path, options.format)?;
    let Options {
        slug,
        key,
        map,
        only,
        create_type,
        entity,
        confirm,
        dry_run,
        rationale,
        ..
    } = options;
    let Options {
        decimal,
        date_format,
        encoding,
        list_separator,
        sheet,
        ..
    } = options;
    let mapping = map.into_iter().collect();
    let options = Reading {
        key_column: key,
        mapping,
        only,
        decimal,
        date_format,
        encoding,
        list_separator,
        sheet,
    };
    let rationale = rationale.unwrap_or_else(|| format!("Import {} into {slug}", file.name));
    let import = Import {
        slug,
        format: file.format,
        file_name: Some(file.name),
        options,
        create_type,
        entity,
        confirm,
    };
    let task = Task {
        import,
        bytes: file.bytes,
        rationale,
        dry_run,
    };
    let shown = |mut result: Value| {
        result["dry_run"] = json!(dry_run);
        let text = text::result(&result);
        Output::new(result, text)
    };
    match server {
        Some(server) => remote::import(&server, task).await.map(shown),
        None => {
            on_site(app, common, async |site| {
                import_here(site, common, task).await.map(shown)
            })
            .await
        }
    }
}

async fn import_here(
    site: &Site,
    common: &Common,
    Task {
        import,
        bytes,
        rationale,
        dry_run,
    }: Task,
) -> ToolResult {
    let (engine, actor) = (&site.engine, caller(site, common).await?);
    engine.admit_call(&actor).await?;
    let (target, progress) = (
        Target::New {
            rationale,
            sources: Vec::new(),
        },
        Progress::default(),
    );
    let bar = Bar::following(progress.clone());
    let imported = match dry_run {
        true => {
            engine
                .rehearse_import(&actor, &target, &import, bytes, &progress)
                .await
        }
        false => {
            engine
                .import(&actor, &target, &import, bytes, &progress)
                .await
        }
    };
    if let Err(fluentcms_engine::Error::Refused(faults)) = &imported {
        engine.note_refusal(&actor, "import", faults).await;
    }
    let imported = imported?;
    let mut result = json!({"change_set": null, "findings": [], "finding_count": 0});
    shapes::extend(&mut result, import_summary(&imported.summary, usize::MAX));
    let Some(set) = imported.change_set else {
        return Ok(result);
    };
    bar.checking();
    engine.submit(&actor, &set.id).await?;
    engine.finish_own_jobs().await?;
    let checked = engine.checks(&actor, &set.id).await?;
    result["change_set"] = shapes::change_set(engine, &actor, &checked.change_set);
    result["finding_count"] = json!(checked.report.findings.len());
    result["findings"] = json!(checked.report.findings);
    Ok(result)
}

/// Splits at the last `=`, since a column's name may hold one and a field's may not.
fn column_and_field(text: &str) -> Result<(String, String), &'static str> {
    let (column, field) = text.rsplit_once('=').ok_or("write COLUMN=FIELD")?;
    Ok((column.trim().to_owned(), field.trim().to_owned()))
}

fn format(name: &str) -> Result<Format, &'static str> {
    serde_json::from_value(json!(name)).map_err(|_| "use csv, tsv, xlsx, json, jsonl or markdown")
}

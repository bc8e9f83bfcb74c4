//! `import`: a file's rows into a set, here or through a server.

mod file;
mod local;
mod remote;
mod report;
mod text;

use std::path::PathBuf;

use clap::Args;
use fluentcms_core::import::{self, Format};
use fluentcms_engine::{Import, ImportOrder};
use fluentcms_tools::Fault;
use serde_json::json;

pub(super) use self::file::{contents, last_name, unreadable};
pub(super) use self::local::{checked, reader, submit};
use self::report::Report;
pub(super) use self::report::Submission;
pub(super) use self::text::submission_lines;
use super::call::Server;
use super::{close, open};
use crate::app::App;
use crate::cli::Common;
use crate::output::{Outcome, Output};

#[derive(Args)]
pub struct Options {
    /// A CSV, TSV, xlsx, JSON or JSON Lines file, or a folder of Markdown
    path: PathBuf,
    /// The content type that the rows become entries of
    #[arg(long = "type", value_name = "SLUG")]
    slug: String,
    /// The column that holds each entry's key, or several as a+b
    #[arg(long, value_name = "COLUMN")]
    key: Option<String>,
    /// Make one entry of the rows that share COLUMN, each an item of the list FIELD
    #[arg(long, value_name = "COLUMN=FIELD")]
    group: Option<String>,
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
    /// Skip and list the rows with a new key
    #[arg(long, conflicts_with = "create_type")]
    existing_only: bool,
    /// The locale that the localised columns are in [default: the base]
    #[arg(long, value_name = "CODE")]
    locale: Option<String>,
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
    order: ImportOrder,
    bytes: Vec<u8>,
    rationale: String,
    dry_run: bool,
}

impl Task {
    fn read(options: Options) -> Result<Self, Vec<Fault>> {
        let file = file::read(&options.path, options.format)?;
        let usual_rationale = format!("Import {} into {}", file.name, options.slug);
        let import = Import {
            slug: options.slug,
            format: file.format,
            file_name: Some(file.name),
            options: import::Options {
                key_column: options.key,
                mapping: options.map.into_iter().collect(),
                only: options.only,
                decimal: options.decimal,
                date_format: options.date_format,
                encoding: options.encoding,
                list_separator: options.list_separator,
                sheet: options.sheet,
            },
            create_type: options.create_type,
            entity: options.entity,
            confirm: options.confirm,
        };
        let mut order = ImportOrder::from(import);
        order.existing_only = options.existing_only;
        order.locale = options.locale;
        order.group = options.group;
        Ok(Self {
            order,
            bytes: file.bytes,
            rationale: options.rationale.unwrap_or(usual_rationale),
            dry_run: options.dry_run,
        })
    }
}

pub async fn run(app: &App, common: &Common, options: Options) -> Outcome {
    let server = options.server.connect()?;
    let task = Task::read(options)?;
    if let Some(server) = server {
        return remote::import(&server, task).await.map(shown);
    }
    let site = open(app, common).await?;
    let report = local::import(&site, common, task).await;
    close(&site, report.map(shown)).await
}

fn shown(report: Report) -> Output {
    Output::new(json!(report), text::report(&report))
}

/// Splits at the last `=`, since a column's name may hold one and a field's may not.
fn column_and_field(text: &str) -> Result<(String, String), &'static str> {
    let (column, field) = text.rsplit_once('=').ok_or("write COLUMN=FIELD")?;
    Ok((column.trim().to_owned(), field.trim().to_owned()))
}

fn format(name: &str) -> Result<Format, &'static str> {
    serde_json::from_value(json!(name)).map_err(|_| "use csv, tsv, xlsx, json, jsonl or markdown")
}

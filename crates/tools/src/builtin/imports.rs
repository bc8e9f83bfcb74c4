use std::collections::BTreeMap;

use fluentcms_core::import::{Format, Options};
use fluentcms_core::state::State;
use fluentcms_engine::{Import, ImportJob, ImportSummary, JobState, Progress};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::media::from_base64;
use super::paging::{PAGE_BYTES, shorten};
use super::views::Written;
use super::{Paging, TargetArguments, import_summary};
use crate::{Context, Fault, Hints, Reader, Tool, ToolProvider, ToolResult};

const KEYS_LISTED: usize = 50;

pub struct Imports;

impl ToolProvider for Imports {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::write(
                "import_entries",
                "Import a file",
                "Creates or patches an entry for each row of a file, all or none. \
                 `options.create_type` infers the type too. Returns a job: follow it with get_job.",
                import,
            )
            .hinting(Hints::HARMLESS.but_not_idempotent()),
            Tool::read(
                "get_job",
                "Follow an import",
                "Gives an import's progress, then its result or errors.",
                get_job,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct ImportFile {
    /// The content type's slug.
    #[serde(rename = "type")]
    slug: String,
    /// The file's format.
    format: Format,
    /// The file's text. For xlsx, base64; for markdown, a JSON object of {path: text}.
    content: String,
    /// Recorded as the source.
    file_name: Option<String>,
    /// The column that holds the keys.
    key_column: Option<String>,
    /// {column: field}, where their names differ.
    mapping: Option<BTreeMap<String, String>>,
    /// Separators and number formats are detected; an error names the option that settles a doubt.
    options: Option<ImportOptions>,
    #[serde(flatten)]
    target: TargetArguments,
}

#[derive(Default, Deserialize, JsonSchema)]
struct ImportOptions {
    /// Import just these columns or fields.
    only: Option<Vec<String>>,
    /// Propose the type too, inferred from the rows.
    create_type: Option<bool>,
    /// Make that type an entity.
    entity: Option<bool>,
    /// Renew verified_at on unchanged values.
    confirm: Option<bool>,
    /// Give the result at once, and store nothing.
    dry_run: Option<bool>,
    /// The decimal mark: . or ,
    decimal: Option<String>,
    /// dmy, mdy or ymd.
    date_format: Option<String>,
    /// `content` is base64, whatever the format.
    base64: Option<bool>,
    /// Of base64 content, such as windows-1252.
    encoding: Option<String>,
    /// A comma if left out.
    list_separator: Option<String>,
    /// The workbook's sheet.
    sheet: Option<String>,
}

#[derive(Serialize)]
struct Queued<'a> {
    #[serde(flatten)]
    written: Written,
    job: JobView<'a>,
}

/// A dry run has neither a set nor a job, so both are null.
#[derive(Serialize)]
struct Rehearsed {
    change_set: (),
    job: (),
    next: &'static str,
    #[serde(flatten)]
    report: Value,
}

async fn import(context: Context, arguments: ImportFile) -> ToolResult {
    let target = arguments.target.read()?;
    let options = arguments.options.unwrap_or_default();
    let file = if arguments.format == Format::Xlsx || options.base64 == Some(true) {
        from_base64(arguments.content, "content")?
    } else {
        arguments.content.into_bytes()
    };
    let import = Import {
        slug: arguments.slug,
        format: arguments.format,
        file_name: arguments.file_name,
        options: Options {
            key_column: arguments.key_column,
            mapping: arguments.mapping.unwrap_or_default(),
            only: options.only,
            decimal: options.decimal,
            date_format: options.date_format,
            encoding: options.encoding,
            list_separator: options.list_separator,
            sheet: options.sheet,
        },
        create_type: options.create_type == Some(true),
        entity: options.entity == Some(true),
        confirm: options.confirm == Some(true),
    };
    let (engine, actor) = context.site()?;
    if options.dry_run == Some(true) {
        let rehearsal = engine
            .rehearse_import(actor, &target, &import, file, &Progress::default())
            .await?;
        return Ok(json!(Rehearsed {
            change_set: (),
            job: (),
            next: "This was a dry run: nothing is stored.",
            report: brief_report(&rehearsal.summary),
        }));
    }
    let job = engine.queue_import(actor, &target, import, file).await?;
    Ok(json!(Queued {
        written: Written::new(engine, actor, &job.change_set).advising(advice(&job)),
        job: JobView::new(&job, &Paging::default(), 0),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct GetJob {
    /// The job's id.
    id: String,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct FollowedJob<'a> {
    job: JobView<'a>,
    next: &'static str,
}

async fn get_job(context: Context, GetJob { id, paging }: GetJob) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let job = engine.import_job(actor, &id).await?;
    Ok(json!(FollowedJob {
        job: JobView::new(&job, &paging, offset),
        next: advice(&job),
    }))
}

#[derive(Serialize)]
struct JobView<'a> {
    id: &'a str,
    change_set_id: &'a str,
    state: JobState,
    done: usize,
    total: usize,
    errors: Vec<Value>,
    error_count: usize,
    next_cursor: Option<String>,
    /// Once it is done.
    #[serde(flatten)]
    report: Option<Value>,
}

impl<'a> JobView<'a> {
    fn new(job: &'a ImportJob, paging: &Paging, offset: usize) -> Self {
        let errors = job.errors.iter().skip(offset).map(brief_fault);
        let errors = paging.take_from(offset, PAGE_BYTES, errors);
        Self {
            id: &job.id,
            change_set_id: &job.change_set.id,
            state: job.state,
            done: job.done,
            total: job.total,
            errors: errors.items,
            error_count: job.errors.len(),
            next_cursor: errors.next_cursor,
            report: job.summary.as_ref().map(brief_report),
        }
    }
}

fn brief_fault(fault: &Fault) -> Value {
    let advised = fault.clone().advised(Reader::Agent);
    shorten(json!(advised), PAGE_BYTES / 4, "It is cut short.")
}

fn brief_report(summary: &ImportSummary) -> Value {
    let report = import_summary(summary, KEYS_LISTED);
    shorten(report, PAGE_BYTES / 2, "Its lists are cut short.")
}

fn advice(job: &ImportJob) -> &'static str {
    let set = &job.change_set;
    match job.state {
        JobState::Queued | JobState::Running => {
            "Call get_job until the job is done, then submit_change_set."
        }
        JobState::Failed => "Nothing was stored. Fix the errors, and call import_entries again.",
        JobState::Done if set.state == State::Discarded && set.operation_count == 0 => {
            "Nothing changes, so the set was discarded. There is nothing to submit."
        }
        JobState::Done => set.state.advice(),
    }
}

//! The tools that import a file and follow its job.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fluentcms_core::import::{Format, Options};
use fluentcms_core::state::State;
use fluentcms_engine::{
    Import, ImportJob, ImportOrder, ImportSummary, JobState, Mode, Progress, Skipping,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::media::from_base64;
use super::paging::{PAGE_BYTES, shorten};
use super::rewritten::DRY_RUN;
use super::target::{Destination, mode_of};
use super::translations::InLocale;
use super::views::Written;
use super::{ImportReport, Paging};
use crate::{Context, Fault, Hints, Reader, Tool, ToolProvider, ToolResult};

const KEYS_LISTED: usize = 50;
const SMALL_FILE_BYTES: usize = 64 << 10;
const SMALL_FILE_AWAITED_FOR: Duration = Duration::from_secs(5);

pub struct Imports;

impl ToolProvider for Imports {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::write(
                "import_entries",
                "Import a file",
                "Creates or patches an entry per row, all or none. Follow an unfinished `job` with \
                 get_job.",
                import,
            )
            .hinting(Hints::HARMLESS.but_not_idempotent()),
            Tool::read(
                "get_job",
                "Follow import",
                "Gives an import's progress or result.",
                get_job,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct ImportFile {
    /// Type slug.
    #[serde(rename = "type")]
    slug: String,
    /// The file's format.
    format: Format,
    /// Its text. For xlsx, base64; for markdown, JSON of {path: text}.
    content: String,
    /// Recorded as the source.
    file_name: Option<String>,
    /// The keys' column, or a+b.
    key_column: Option<String>,
    /// {column: field}, if they differ.
    mapping: Option<BTreeMap<String, String>>,
    /// An error names any that the file needs.
    options: Option<ImportOptions>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Default, Deserialize, JsonSchema)]
struct ImportOptions {
    /// Just these columns or fields.
    only: Option<Vec<String>>,
    /// Infer and propose the type too.
    create_type: Option<bool>,
    /// Skip rows with a new key.
    existing_only: Option<bool>,
    /// Make that type an entity.
    entity: Option<bool>,
    /// Renew verified_at on unchanged values.
    confirm: Option<bool>,
    /// Store nothing.
    dry_run: Option<bool>,
    /// The decimal mark: . or ,
    decimal: Option<String>,
    /// dmy, mdy or ymd.
    date_format: Option<String>,
    /// `content` is base64.
    base64: Option<bool>,
    /// Of base64 content, such as windows-1252.
    encoding: Option<String>,
    /// A comma if left out.
    list_separator: Option<String>,
    /// The workbook's sheet.
    sheet: Option<String>,
    /// COLUMN=field: one entry per COLUMN, its rows in that list.
    group: Option<String>,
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
    let options = arguments.options.unwrap_or_default();
    let mode = mode_of(options.dry_run);
    let (context, target) = arguments.target.read_for(mode, context).await?;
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
    let mut order = ImportOrder::from(import);
    order.locale = arguments.locale.code().map(str::to_owned);
    order.existing_only = options.existing_only == Some(true);
    order.group = options.group;
    let (engine, actor) = context.site()?;
    if mode == Mode::DryRun {
        let rehearsal = engine
            .run_order(actor, &target, &order, file, &Progress::default(), mode)
            .await?;
        return Ok(json!(Rehearsed {
            change_set: (),
            job: (),
            next: DRY_RUN,
            report: brief_report(&rehearsal.result.summary, &rehearsal),
        }));
    }
    let is_small = file.len() <= SMALL_FILE_BYTES;
    let mut followed = engine.queue_order(actor, &target, order, file).await?;
    let started = Instant::now();
    while is_small
        && matches!(followed.result.state, JobState::Queued | JobState::Running)
        && started.elapsed() < SMALL_FILE_AWAITED_FOR
    {
        followed = engine.follow_order(actor, &followed.result.id).await?;
    }
    let job = &followed.result;
    Ok(json!(Queued {
        written: Written::new(engine, actor, &job.change_set).advising(advice(job)),
        job: JobView::new(&followed, &Paging::default(), 0),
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
    let job = engine.follow_order(actor, &id).await?;
    Ok(json!(FollowedJob {
        job: JobView::new(&job, &paging, offset),
        next: advice(&job.result),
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
    fn new(followed: &'a Skipping<ImportJob>, paging: &Paging, offset: usize) -> Self {
        let job = &followed.result;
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
            report: job
                .summary
                .as_ref()
                .map(|summary| brief_report(summary, followed)),
        }
    }
}

fn brief_fault(fault: &Fault) -> Value {
    let advised = fault.clone().advised(Reader::Agent);
    shorten(json!(advised), PAGE_BYTES / 4, "It is cut short.")
}

fn brief_report<T>(summary: &ImportSummary, whole: &Skipping<T>) -> Value {
    let report = ImportReport::new(summary, KEYS_LISTED)
        .skipping(&whole.skipped_keys, KEYS_LISTED)
        .remarking(&whole.remarks, KEYS_LISTED);
    shorten(json!(report), PAGE_BYTES / 2, "Its lists are cut short.")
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

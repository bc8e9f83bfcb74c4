use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::Code;
use fluentcms_core::entry::Patch;
use fluentcms_core::import::{Format, Options};
use fluentcms_core::state::State;
use fluentcms_engine::{EntryWrite, Expected, Import, ImportJob, JobState, Progress};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, shorten};
use super::{Paging, TargetArguments, import_summary, shapes};
use crate::{Context, Fault, Tool, ToolProvider, ToolResult};

const ENTRIES_PER_CALL: usize = 1_000;
const KEYS_LISTED: usize = 50;

pub struct Bulk;

impl ToolProvider for Bulk {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::write(
                "write_entries",
                "Propose many entries",
                "Creates or patches up to 1,000 entries of one type, all or none. Fields not named stay.",
                write,
            ),
            Tool::write(
                "import_entries",
                "Import a file",
                "Creates or patches an entry for each row of a file, all or none. `options.create_type` infers the type \
                 too. Returns a job: follow it with get_job.",
                import,
            ),
            Tool::read(
                "get_job",
                "Follow an import",
                "Gives an import's progress, then its result or errors.",
                get_job,
            ),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    /// The content type's slug.
    #[serde(rename = "type")]
    slug: String,
    /// The entries, each key once.
    entries: Vec<Written>,
    #[serde(flatten)]
    target: TargetArguments,
}

#[derive(Deserialize, JsonSchema)]
struct Written {
    /// The entry's key.
    key: String,
    /// By field name; null clears a field.
    values: Map<String, Value>,
    /// The `version` that you read, to catch changes made since.
    base_version: Option<u32>,
    /// As in update_entry.
    facts: Option<Map<String, Value>>,
}

async fn write(
    context: Context,
    Write {
        slug,
        entries,
        target,
    }: Write,
) -> ToolResult {
    if !(1..=ENTRIES_PER_CALL).contains(&entries.len()) {
        let message = format!(
            "Give 1 to {ENTRIES_PER_CALL} entries, not {}. For more, call again with the same set, or use import_entries.",
            entries.len()
        );
        return Err(Fault::of(Code::ArgumentInvalid, message)
            .at("entries")
            .into());
    }
    let target = target.read()?;
    let write = |Written {
                     key,
                     values,
                     base_version,
                     facts,
                 }| EntryWrite {
        key,
        expected: base_version.map_or(Expected::Anything, |version| {
            Expected::Version(version.into())
        }),
        patch: Patch {
            values,
            facts: facts.unwrap_or_default(),
            ..Patch::default()
        },
    };
    let (engine, actor) = context.site()?;
    let written = engine
        .write_entries(
            actor,
            &target,
            &slug,
            entries.into_iter().map(write).collect(),
        )
        .await?;
    let mut reply = json!(written.tally);
    let nothing = || json!({"change_set": null, "next": "These are the published values, so no set was opened."});
    shapes::extend(
        &mut reply,
        written.change_set.map_or_else(nothing, |set| {
            shapes::written(engine, actor, &set, json!({}))
        }),
    );
    shapes::warn(&mut reply, &written.warnings);
    Ok(reply)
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

async fn import(context: Context, arguments: ImportFile) -> ToolResult {
    let ImportFile {
        slug,
        format,
        content,
        file_name,
        key_column,
        mapping,
        options,
        target,
    } = arguments;
    let (target, options) = (target.read()?, options.unwrap_or_default());
    let is_base64 = format == Format::Xlsx || options.base64 == Some(true);
    let file = if is_base64 {
        from_base64(content, "content")?
    } else {
        content.into_bytes()
    };
    let ImportOptions {
        only,
        decimal,
        date_format,
        encoding,
        list_separator,
        sheet,
        ..
    } = options;
    let mapping = mapping.unwrap_or_default();
    let import = Import {
        slug,
        format,
        file_name,
        options: Options {
            key_column,
            mapping,
            only,
            decimal,
            date_format,
            encoding,
            list_separator,
            sheet,
        },
        create_type: options.create_type == Some(true),
        entity: options.entity == Some(true),
        confirm: options.confirm == Some(true),
    };
    let (engine, actor) = context.site()?;
    if options.dry_run == Some(true) {
        let rehearsed = engine
            .rehearse_import(actor, &target, &import, file, &Progress::default())
            .await?;
        let mut reply = json!({"change_set": null, "job": null, "next": "This was a dry run: nothing is stored."});
        shapes::extend(&mut reply, brief(&rehearsed.summary));
        return Ok(reply);
    }
    let job = engine.queue_import(actor, &target, import, file).await?;
    let about = json!({"job": job_shape(&job, &Paging::default(), 0), "next": advice(&job)});
    Ok(shapes::written(engine, actor, &job.change_set, about))
}

pub(super) fn from_base64(content: String, path: &str) -> Result<Vec<u8>, Fault> {
    let mut text = content.into_bytes();
    text.retain(|byte| !byte.is_ascii_whitespace());
    let unreadable = |_| {
        Fault::of(
            Code::ArgumentInvalid,
            "Give the file's bytes in standard base64.",
        )
        .at(path)
    };
    BASE64_STANDARD.decode(text).map_err(unreadable)
}

#[derive(Deserialize, JsonSchema)]
struct GetJob {
    /// The job's id.
    id: String,
    #[serde(flatten)]
    paging: Paging,
}

async fn get_job(context: Context, GetJob { id, paging }: GetJob) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let job = engine.import_job(actor, &id).await?;
    Ok(json!({"job": job_shape(&job, &paging, offset), "next": advice(&job)}))
}

fn job_shape(job: &ImportJob, paging: &Paging, offset: usize) -> Value {
    let errors = job
        .errors
        .iter()
        .skip(offset)
        .map(|fault| shorten(json!(fault), PAGE_BYTES / 4, "It is cut short."));
    let errors = paging.take_from(offset, PAGE_BYTES, errors);
    let mut shape = json!({
        "id": job.id,
        "change_set_id": job.change_set.id,
        "state": job.state,
        "done": job.done,
        "total": job.total,
        "errors": errors.items,
        "error_count": job.errors.len(),
        "next_cursor": errors.next_cursor,
    });
    shapes::extend(
        &mut shape,
        job.summary.as_ref().map(brief).unwrap_or_default(),
    );
    shape
}

fn brief(summary: &fluentcms_engine::ImportSummary) -> Value {
    shorten(
        import_summary(summary, KEYS_LISTED),
        PAGE_BYTES / 2,
        "Its lists are cut short.",
    )
}

fn advice(job: &ImportJob) -> &'static str {
    match job.state {
        JobState::Queued | JobState::Running => {
            "Call get_job until the job is done, then submit_change_set."
        }
        JobState::Failed => "Nothing was stored. Fix the errors, and call import_entries again.",
        JobState::Done
            if job.change_set.state == State::Discarded && job.change_set.operation_count == 0 =>
        {
            "Nothing changes, so the set was discarded. There is nothing to submit."
        }
        JobState::Done => job.change_set.state.advice(),
    }
}

//! An import through a server's tools.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::finding::Finding;
use fluentcms_core::import::Format;
use fluentcms_engine::Progress;
use fluentcms_tools::builtin::ImportReport;
use fluentcms_tools::{Code, Fault, ToolError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::Task;
use super::report::{Report, Submission};
use crate::commands::bar::Bar;
use crate::remote::Remote;

/// What an MCP request may hold, less room for its envelope.
const REQUEST_BYTES: usize = fluentcms_mcp::REQUEST_BYTES - 512;

#[derive(Deserialize)]
struct JobReply {
    job: Job,
}

#[derive(Deserialize)]
struct Job {
    id: String,
    change_set_id: String,
    state: String,
    done: usize,
    total: usize,
    errors: Vec<Fault>,
    /// Once it is done.
    #[serde(flatten)]
    report: Option<ImportReport>,
}

#[derive(Deserialize)]
struct SetReply {
    change_set: Map<String, Value>,
}

#[derive(Deserialize)]
struct Checks {
    state: String,
    findings: Vec<Finding>,
    total: usize,
}

pub async fn import(server: &Remote, task: Task) -> Result<Report, ToolError> {
    let rehearsal = arguments(&task, true)?;
    let progress = Progress::default();
    let bar = Bar::of_rows(progress.clone());
    // A job needs a set, so a dry run comes first: a file that is refused or changes nothing then
    // opens none.
    let mut report = Report {
        submission: Submission::default(),
        import: read(server.call("import_entries", rehearsal).await?)?,
        dry_run: task.dry_run,
    };
    if task.dry_run || changes_nothing(&report.import) {
        return Ok(report);
    }
    let job = run_job(server, arguments(&task, false)?, &progress).await?;
    let id = &job.change_set_id;
    if job.state != "done" {
        let set = json!({"id": id});
        server.call("discard_change_set", set).await.ok();
        return Err(job.errors.into());
    }
    if let Some(import) = job.report {
        report.import = import;
    }
    if read_set(server, id).await?["operation_count"] != 0 {
        bar.checking();
        report.submission = submit(server, id).await?;
    }
    Ok(report)
}

fn changes_nothing(import: &ImportReport) -> bool {
    import.created == 0 && import.updated == 0 && import.created_type.is_none()
}

async fn run_job(server: &Remote, arguments: Value, progress: &Progress) -> Result<Job, ToolError> {
    let mut reply: JobReply = read(server.call("import_entries", arguments).await?)?;
    while reply.job.state == "queued" || reply.job.state == "running" {
        let job = json!({"id": reply.job.id, "limit": 200});
        reply = read(server.call("get_job", job).await?)?;
        progress.expect(reply.job.total);
        progress.reach(reply.job.done);
    }
    Ok(reply.job)
}

async fn submit(server: &Remote, id: &str) -> Result<Submission, ToolError> {
    server.call("submit_change_set", json!({"id": id})).await?;
    let checks = loop {
        let set = json!({"id": id, "limit": 200});
        let checks: Checks = read(server.call("get_change_set_checks", set).await?)?;
        if checks.state != "checks_running" {
            break checks;
        }
    };
    Ok(Submission {
        change_set: Some(read_set(server, id).await?),
        findings: checks.findings,
        finding_count: checks.total,
    })
}

/// The set without its operations.
async fn read_set(server: &Remote, id: &str) -> Result<Value, ToolError> {
    let mut reply: SetReply = read(server.call("get_change_set", json!({"id": id})).await?)?;
    reply.change_set.shift_remove("operations");
    Ok(reply.change_set.into())
}

fn read<T: DeserializeOwned>(reply: Value) -> Result<T, Fault> {
    serde_json::from_value(reply).map_err(|error| {
        let message = format!("The server's reply cannot be read: {error}. Check --url.");
        Fault::of(Code::ServerRefused, message)
    })
}

fn arguments(task: &Task, dry_run: bool) -> Result<Value, Fault> {
    if task.bytes.len() > REQUEST_BYTES {
        return Err(too_large(task.bytes.len()));
    }
    let import = &task.order.import;
    let options = &import.options;
    let (content, is_base64) = match str::from_utf8(&task.bytes) {
        Ok(text) if import.format != Format::Xlsx => (text.to_owned(), false),
        _ => (BASE64_STANDARD.encode(&task.bytes), true),
    };
    let now = jiff::Timestamp::now().as_nanosecond();
    let mut arguments = json!({
        "type": import.slug,
        "format": import.format,
        "content": content,
        "file_name": import.file_name,
        "key_column": options.key_column,
        "mapping": options.mapping,
        "options": {
            "only": options.only,
            "create_type": import.create_type,
            "entity": import.entity,
            "confirm": import.confirm,
            "dry_run": dry_run,
            "decimal": options.decimal,
            "date_format": options.date_format,
            "base64": is_base64,
            "encoding": options.encoding,
            "list_separator": options.list_separator,
            "sheet": options.sheet,
        },
        "session_id": format!("import-{}-{now}", std::process::id()),
        "rationale": task.rationale,
    });
    // Left out unless wanted, since an older server would refuse it.
    if task.order.existing_only {
        arguments["options"]["existing_only"] = json!(true);
    }
    if let Some(group) = &task.order.group {
        arguments["options"]["group"] = json!(group);
    }
    if let Some(code) = &task.order.locale {
        arguments["locale"] = json!(code);
    }
    let bytes = arguments.to_string().len();
    if bytes > REQUEST_BYTES {
        return Err(too_large(bytes));
    }
    Ok(arguments)
}

fn too_large(bytes: usize) -> Fault {
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    let message = format!(
        "A request to a server may hold 4 MiB, and this file needs {mebibytes:.1}. Split it, or \
         import it without --url where the database is."
    );
    Fault::of(Code::RequestTooLarge, message)
}

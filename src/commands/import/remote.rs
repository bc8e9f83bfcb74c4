//! An import through a server's tools.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::import::{Format, Options};
use fluentcms_engine::{Import, Progress};
use fluentcms_tools::builtin::shapes;
use fluentcms_tools::{Code, Fault, ToolError, ToolResult};
use serde_json::{Value, json};

use super::Task;
use super::bar::Bar;
use crate::remote::Remote;

/// What an MCP request may hold, less room for its envelope.
const REQUEST_BYTES: usize = (4 << 20) - 512;
/// The members of a job or a dry run's reply that are not the import's result.
const NOT_RESULT: [&str; 10] = [
    "id",
    "change_set_id",
    "state",
    "done",
    "total",
    "errors",
    "error_count",
    "next_cursor",
    "job",
    "next",
];

pub async fn import(server: &Remote, task: Task) -> ToolResult {
    let (dry_run, progress) = (task.dry_run, Progress::default());
    let mut arguments = arguments(task)?;
    let bar = Bar::following(progress.clone());
    // A job needs a set, so a dry run comes first: a file that is refused or changes nothing then opens none.
    let rehearsed = server.call("import_entries", arguments.clone()).await?;
    if dry_run
        || (rehearsed["created"] == 0
            && rehearsed["updated"] == 0
            && rehearsed["created_type"].is_null())
    {
        return Ok(result_of(rehearsed));
    }
    arguments["options"]["dry_run"] = json!(false);
    let mut job = server.call("import_entries", arguments).await?["job"].take();
    while job["state"] == "queued" || job["state"] == "running" {
        job = server
            .call("get_job", json!({"id": job["id"], "limit": 200}))
            .await?["job"]
            .take();
        progress.expect(count(&job["total"]));
        progress.reach(count(&job["done"]));
    }
    let set = json!({"id": job["change_set_id"]});
    if job["state"] != "done" {
        server.call("discard_change_set", set).await.ok();
        return Err(serde_json::from_value::<Vec<Fault>>(job["errors"].take())
            .unwrap_or_default()
            .into());
    }
    let mut result = result_of(job);
    if server.call("get_change_set", set.clone()).await?["change_set"]["operation_count"] != 0 {
        bar.checking();
        shapes::extend(&mut result, submit(server, set).await?);
    }
    Ok(result)
}

async fn submit(server: &Remote, set: Value) -> ToolResult {
    server.call("submit_change_set", set.clone()).await?;
    let checks = loop {
        let checks = server
            .call(
                "get_change_set_checks",
                json!({"id": set["id"], "limit": 200}),
            )
            .await?;
        if checks["state"] != "checks_running" {
            break checks;
        }
    };
    let mut set = server.call("get_change_set", set).await?["change_set"].take();
    set.as_object_mut()
        .map(|set| set.shift_remove("operations"));
    Ok(json!({"change_set": set, "findings": checks["findings"], "finding_count": checks["total"]}))
}

fn arguments(
    Task {
        import,
        bytes,
        rationale,
        ..
    }: Task,
) -> Result<Value, ToolError> {
    if bytes.len() > REQUEST_BYTES {
        return Err(too_large(bytes.len()).into());
    }
    let Import {
        slug,
        format,
        file_name,
        options,
        create_type,
        entity,
        confirm,
    } = import;
    let Options {
        key_column,
        mapping,
        only,
        decimal,
        date_format,
        encoding,
        list_separator,
        sheet,
    } = options;
    let text = str::from_utf8(&bytes)
        .ok()
        .filter(|_| format != Format::Xlsx);
    let arguments = json!({
        "type": slug,
        "format": format,
        "content": text.map_or_else(|| BASE64_STANDARD.encode(&bytes), str::to_owned),
        "file_name": file_name,
        "key_column": key_column,
        "mapping": mapping,
        "options": {
            "only": only, "create_type": create_type, "entity": entity, "confirm": confirm, "dry_run": true,
            "decimal": decimal, "date_format": date_format, "base64": text.is_none(), "encoding": encoding,
            "list_separator": list_separator, "sheet": sheet,
        },
        "session_id": format!("import-{}-{}", std::process::id(), jiff::Timestamp::now().as_nanosecond()),
        "rationale": rationale,
    });
    match arguments.to_string().len() {
        sent if sent > REQUEST_BYTES => Err(too_large(sent).into()),
        _ => Ok(arguments),
    }
}

fn too_large(bytes: usize) -> Fault {
    let message = format!(
        "A request to a server may hold 4 MiB, and this file needs {:.1}. Split it, or import it without --url where \
         the database is.",
        bytes as f64 / f64::from(1 << 20)
    );
    Fault::of(Code::RequestTooLarge, message)
}

fn result_of(mut reply: Value) -> Value {
    reply
        .as_object_mut()
        .into_iter()
        .for_each(|members| members.retain(|name, _| !NOT_RESULT.contains(&name.as_str())));
    let mut result = json!({"change_set": null, "findings": [], "finding_count": 0});
    shapes::extend(&mut result, reply);
    result
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

//! Files to keep: a backup, and the audit log. Each is made whole before any of it is sent.

use std::fs::File;
use std::io::{BufWriter, Seek};

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::IntoResponse;
use fluentcms_engine::{AuditExport, Error, Role};
use jiff::{SignedDuration, Timestamp};
use maud::html;
use tokio::runtime::Handle;
use tokio_util::io::ReaderStream;

use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::visit::Visit;

async fn download(
    name: &str,
    ending: &str,
    write: impl FnOnce(BufWriter<&File>) -> Result<(), Error> + Send + 'static,
) -> PageResult {
    let (file, length) = run_blocking(move || {
        let failed = |error: std::io::Error| {
            Error::Internal(format!("a temporary file cannot be written: {error}"))
        };
        let mut file = tempfile::tempfile().map_err(failed)?;
        write(BufWriter::new(&file))?;
        let length = file.rewind().and(file.metadata()).map_err(failed)?.len();
        Ok((file, length))
    })
    .await?;
    let attachment = format!(
        "attachment; filename=\"fluentcms-{name}-{}.{ending}\"",
        Timestamp::now().strftime("%F")
    );
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        (CONTENT_DISPOSITION, attachment),
        (CONTENT_LENGTH, length.to_string()),
    ];
    Ok((
        headers,
        Body::from_stream(ReaderStream::with_capacity(
            tokio::fs::File::from_std(file),
            1 << 16,
        )),
    )
        .into_response())
}

pub async fn backup_page(visit: Visit) -> PageResult {
    visit.person.require(Role::Admin)?;
    Ok(visit.page("Backup", html! {}, &[], html! { form.card.padded.stack method="post" {
        p { "One file holds the whole site as it is at this moment: every version, set and media file, the people and the audit log." }
        p { "It also holds password hashes and webhook secrets, so keep it as safe as the database. To bring it back, run " code { "fluentcms restore FILE" } " on an empty database." }
        div { button.primary { "Download a backup" } }
    } }))
}

pub async fn backup(visit: Visit, _: Fields) -> PageResult {
    download("backup", "zip", move |out| {
        Handle::current()
            .block_on(visit.engine.backup(Some(&visit.person), out))
            .map(drop)
    })
    .await
}

pub async fn audit(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let [from, to] = ["from", "to"].map(|name| {
        format!("{}T00:00Z", visit.query.raw(name))
            .parse::<Timestamp>()
            .ok()
    });
    let export = AuditExport {
        from,
        until: to.and_then(|to| to.checked_add(SignedDuration::from_hours(24)).ok()),
        as_csv: visit.query.raw("format") == "csv",
    };
    let ending = if export.as_csv { "csv" } else { "jsonl" };
    download("audit", ending, move |mut out| {
        Handle::current()
            .block_on(visit.engine.export_audit(export, &mut out))
            .map(drop)
    })
    .await
}

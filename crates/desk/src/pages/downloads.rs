//! Files to keep: a backup, and the audit log. Each is made whole before any of it is sent.

use std::fs::File;
use std::io::{self, BufWriter, Seek};

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::IntoResponse;
use fluentcms_engine::{AuditExport, Error, LostFile, Role};
use jiff::Timestamp;
use maud::{Markup, html};
use tokio::runtime::Handle;
use tokio_util::io::ReaderStream;

use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::text;
use crate::visit::Visit;

const CHUNK_BYTES: usize = 64 << 10;
const LOST_FILES_SHOWN: usize = 100;

pub async fn backup_page(visit: Visit) -> PageResult {
    visit.person.require(Role::Admin)?;
    let body = html! {
        form.card.padded.stack method="post" {
            p {
                "One file holds the whole site as it is at this moment: every version, set and "
                "media file, the people and the audit log."
            }
            p {
                "It also holds password hashes and webhook secrets, so keep it as safe as the "
                "database. To bring it back, run " code { "fluentcms restore FILE" }
                " on an empty database."
            }
            div { button.primary { "Download a backup" } }
        }
    };
    Ok(visit.page("Backup", html! {}, &[], body))
}

pub async fn backup(visit: Visit, fields: Fields) -> PageResult {
    run_blocking(visit.engine.clone(), move || {
        let file = tempfile::tempfile().map_err(unwritable)?;
        let writing = visit
            .engine
            .write_backup(Some(&visit.person), BufWriter::new(&file));
        let contents = Handle::current().block_on(writing)?;
        // A download cannot carry a warning.
        if !contents.lost_files.is_empty() && !fields.has("without_lost_files") {
            let body = lost_files(&contents.lost_files);
            return Ok(visit.page("Backup", html! {}, &[], body));
        }
        attachment(&visit, file, "backup", "zip")
    })
    .await
}

fn lost_files(files: &[LostFile]) -> Markup {
    html! {
        p.notice.bad role="alert" {
            "The backup would lack " (text::count(files.len(), "media file", "media files"))
            ", lost or changed in the place where media is kept."
        }
        form.card.padded.stack method="post" {
            ul {
                @for file in files.iter().take(LOST_FILES_SHOWN) {
                    li {
                        @if file.keys.is_empty() {
                            "An old or proposed file, " code { (text::short_id(&file.sha256)) }
                        } @else {
                            (text::inline(&file.keys.join(", ")))
                        }
                    }
                }
            }
            div { button.primary name="without_lost_files" value="on" { "Download all the rest" } }
        }
    }
}

pub async fn audit(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let [from, until] = visit.zone.days(&visit.query)?;
    let export = AuditExport {
        from,
        until,
        as_csv: visit.query.raw("format") == "csv",
    };
    let ending = if export.as_csv { "csv" } else { "jsonl" };
    run_blocking(visit.engine.clone(), move || {
        let file = tempfile::tempfile().map_err(unwritable)?;
        let mut out = BufWriter::new(&file);
        Handle::current().block_on(visit.engine.export_audit(export, &mut out))?;
        drop(out);
        attachment(&visit, file, "audit", ending)
    })
    .await
}

fn attachment(visit: &Visit, mut file: File, name: &str, ending: &str) -> PageResult {
    file.rewind().map_err(unwritable)?;
    let length = file.metadata().map_err(unwritable)?.len();
    let today = visit.zone.day_of(Timestamp::now());
    let disposition = format!("attachment; filename=\"fluentcms-{name}-{today}.{ending}\"");
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        (CONTENT_DISPOSITION, disposition),
        (CONTENT_LENGTH, length.to_string()),
    ];
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK_BYTES);
    Ok((headers, Body::from_stream(chunks)).into_response())
}

fn unwritable(error: io::Error) -> Error {
    Error::Internal(format!("a temporary file cannot be written: {error}"))
}

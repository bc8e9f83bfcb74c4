//! The audit log as a file, oldest first.

use std::io::Write;

use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use serde_json::json;

use super::AuditEvent;
use crate::{Engine, Error, Result};

const COLUMNS: [&str; 11] = [
    "number",
    "at",
    "event",
    "security",
    "actor_kind",
    "actor_id",
    "actor_name",
    "change_set_id",
    "item",
    "details",
    "hash",
];

#[derive(Clone, Copy, Debug)]
pub struct AuditExport {
    pub from: Option<Timestamp>,
    /// The first moment that is left out.
    pub until: Option<Timestamp>,
    /// Else JSON Lines.
    pub as_csv: bool,
}

impl Engine {
    /// Gives the number of events written.
    pub async fn export_audit(&self, export: AuditExport, out: &mut impl Write) -> Result<u64> {
        let from = export.from.unwrap_or(Timestamp::MIN).as_microsecond();
        let until = export.until.unwrap_or(Timestamp::MAX).as_microsecond();
        if export.as_csv {
            write_row(out, COLUMNS.map(str::to_owned)).map_err(unwritable)?;
        }
        let mut last = 0;
        let mut count = 0;
        loop {
            let mut db = self.0.store.read().await?;
            let rows = db.audit_events_after(last, [from, until], 1_000).await?;
            drop(db);
            if rows.is_empty() {
                break;
            }
            for row in rows {
                let event = AuditEvent::from_row(row)?;
                last = event.number;
                count += 1;
                if export.as_csv {
                    write_row(out, cells(event)).map_err(unwritable)?;
                } else {
                    writeln!(out, "{}", json!(event)).map_err(unwritable)?;
                }
            }
        }
        out.flush().map_err(unwritable)?;
        Ok(count)
    }
}

fn unwritable(error: std::io::Error) -> Error {
    let message = format!("The export cannot be written: {error}.");
    Fault::of(Code::FileUnwritable, message).into()
}

fn cells(event: AuditEvent) -> [String; 11] {
    let actor_kind = json!(event.actor.kind);
    [
        event.number.to_string(),
        event.at.to_string(),
        event.event,
        event.security.to_string(),
        actor_kind.as_str().unwrap_or_default().to_owned(),
        event.actor.id,
        event.actor.name,
        event.change_set_id.unwrap_or_default(),
        event.item.unwrap_or_default(),
        event.details.to_string(),
        event.hash,
    ]
}

fn write_row(out: &mut impl Write, cells: [String; 11]) -> std::io::Result<()> {
    let mut line = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(Vec::new());
    line.write_record(cells.iter().map(|cell| as_text(cell)))?;
    let bytes = line.into_inner().map_err(csv::IntoInnerError::into_error)?;
    out.write_all(&bytes)
}

/// Puts an apostrophe before whatever could start a formula, also for a spreadsheet that splits at
/// `;` or a tab.
fn as_text(cell: &str) -> String {
    let mut text = String::with_capacity(cell.len());
    let mut may_start = true;
    for c in cell.chars() {
        if may_start && "=+-@＝＋－＠".contains(c) {
            text.push('\'');
        }
        let is_separator = matches!(c, ';' | '\t' | '\r' | '\n');
        let is_padding = c.is_whitespace() || c == '"';
        may_start = is_separator || (may_start && is_padding);
        text.push(c);
    }
    text
}

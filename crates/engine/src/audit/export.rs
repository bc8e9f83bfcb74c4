//! The audit log as a file, oldest first.

use std::io::Write;

use fluentcms_core::Code;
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
        let failed = |error: std::io::Error| {
            Error::from(fluentcms_core::Fault::of(
                Code::FileUnwritable,
                format!("The export cannot be written: {error}."),
            ))
        };
        let period = [
            export.from.unwrap_or(Timestamp::MIN),
            export.until.unwrap_or(Timestamp::MAX),
        ]
        .map(Timestamp::as_microsecond);
        let (mut last, mut count) = (0, 0);
        if export.as_csv {
            write_row(out, COLUMNS.map(str::to_owned)).map_err(failed)?;
        }
        loop {
            let rows = self
                .0
                .store
                .read()
                .await?
                .audit_events_after(last, period, 1_000)
                .await?;
            if rows.is_empty() {
                return out.flush().map_err(failed).map(|()| count);
            }
            for row in rows {
                let event = AuditEvent::from_row(row)?;
                (last, count) = (event.number, count + 1);
                if export.as_csv {
                    write_row(out, cells(event))
                } else {
                    writeln!(out, "{}", json!(event))
                }
                .map_err(failed)?;
            }
        }
    }
}

fn cells(
    AuditEvent {
        number,
        at,
        event,
        security,
        actor,
        change_set_id,
        item,
        details,
        hash,
    }: AuditEvent,
) -> [String; 11] {
    let kind = json!(actor.kind).as_str().unwrap_or_default().to_owned();
    let [set, item] = [change_set_id, item].map(Option::unwrap_or_default);
    [
        number.to_string(),
        at.to_string(),
        event,
        security.to_string(),
        kind,
        actor.id,
        actor.name,
        set,
        item,
        details.to_string(),
        hash,
    ]
}

fn write_row(out: &mut impl Write, cells: [String; 11]) -> std::io::Result<()> {
    let mut line = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(Vec::new());
    line.write_record(cells.iter().map(|cell| as_text(cell)))?;
    out.write_all(&line.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// Puts an apostrophe before whatever could start a formula, also for a spreadsheet that splits at `;` or a tab.
fn as_text(cell: &str) -> String {
    let (mut text, mut may_start) = (String::with_capacity(cell.len()), true);
    for c in cell.chars() {
        if may_start && "=+-@＝＋－＠".contains(c) {
            text.push('\'');
        }
        may_start =
            matches!(c, ';' | '\t' | '\r' | '\n') || (may_start && (c.is_whitespace() || c == '"'));
        text.push(c);
    }
    text
}

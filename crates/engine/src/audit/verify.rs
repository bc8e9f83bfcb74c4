//! Finds an event that was altered or removed.

use fluentcms_core::Code;
use serde::Serialize;

use super::chain_hash;
use crate::error::refuse;
use crate::{Engine, Result};

#[derive(Debug, Serialize)]
pub struct AuditHead {
    pub events: i64,
    /// The last event's hash, which covers all before it.
    pub head: String,
}

impl Engine {
    /// Whoever can write to the database can rewrite the whole chain. A head that was `kept`
    /// elsewhere shows that.
    pub async fn verify_audit(&self, kept: Option<&str>) -> Result<AuditHead> {
        let mut db = self.0.store.read_frozen().await?;
        let site = db.site().await?;
        let mut seen = AuditHead {
            events: 0,
            head: String::new(),
        };
        let mut lacking = kept.map(str::trim);
        loop {
            let rows = db
                .audit_events_after(seen.events, [i64::MIN, i64::MAX], 1_000)
                .await?;
            if rows.is_empty() {
                break;
            }
            for row in rows {
                if row.number != seen.events + 1 {
                    return broken(format!("Event {} has been removed.", seen.events + 1));
                }
                if row.hash != chain_hash(&seen.head, &row) {
                    return broken(format!("Event {} has been altered.", row.number));
                }
                if lacking == Some(row.hash.as_str()) {
                    lacking = None;
                }
                seen = AuditHead {
                    events: row.number,
                    head: row.hash,
                };
            }
        }
        if seen.events < site.audit_count {
            return broken(format!("Event {} has been removed.", seen.events + 1));
        }
        if seen.head != site.audit_head {
            return broken(format!("Event {} has been altered or added.", seen.events));
        }
        if lacking.is_some() {
            let what = "No event has the head that you kept, so the log has been cut or rewritten.";
            return broken(what.to_owned());
        }
        Ok(seen)
    }
}

fn broken(what: String) -> Result<AuditHead> {
    let message = format!("{what} Compare the log with a backup.");
    refuse(Code::AuditBroken, message)
}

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
    /// Whoever can write to the database can rewrite the whole chain. A head that was `kept` elsewhere shows that.
    pub async fn verify_audit(&self, kept: Option<&str>) -> Result<AuditHead> {
        let mut db = self.0.store.read_frozen().await?;
        let broken = |what: String| {
            refuse(
                Code::AuditBroken,
                format!("{what} Compare the log with a backup."),
            )
        };
        let (site, mut seen, mut lacking) = (
            db.site().await?,
            AuditHead {
                events: 0,
                head: String::new(),
            },
            kept.map(str::trim),
        );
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
                lacking = lacking.filter(|kept| *kept != row.hash);
                seen = AuditHead {
                    events: row.number,
                    head: row.hash,
                };
            }
        }
        match lacking {
            _ if seen.events < site.audit_count => {
                broken(format!("Event {} has been removed.", seen.events + 1))
            }
            _ if seen.head != site.audit_head => {
                broken(format!("Event {} has been altered or added.", seen.events))
            }
            Some(_) => broken(
                "No event has the head that you kept, so the log has been cut or rewritten."
                    .to_owned(),
            ),
            None => Ok(seen),
        }
    }
}

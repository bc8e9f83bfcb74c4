//! Trying a rule before it is proposed.

use fluentcms_core::finding::Finding;
use fluentcms_engine::Result;
use maud::{Markup, html};
use serde_json::Value;

use super::PAGE_SIZE;
use crate::show::{changes, text};
use crate::visit::Visit;

/// Says what ran, and what it found.
pub async fn report(visit: &Visit, key: &str, rule: Value) -> Result<Markup> {
    let tried = visit.engine.try_rule(&visit.actor, key, rule).await?;
    Ok(backtest(&tried.backtest))
}

fn backtest(findings: &[Finding]) -> Markup {
    let failing = findings.chunk_by(|a, b| a.item == b.item).count();
    html! {
        p.notice.good[failing == 0] role="status" {
            "Its examples behave. "
            (text::count(failing, "published entry", "published entries")) " would fail it."
        }
        @if failing > 0 {
            div.card.findings {
                @for finding in findings.iter().take(PAGE_SIZE) {
                    (changes::finding(finding, true))
                }
            }
        }
    }
}

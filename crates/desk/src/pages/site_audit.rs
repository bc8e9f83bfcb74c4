//! What the rule book finds in the live site.

use fluentcms_engine::Audited;
use maud::html;

use super::PAGE_SIZE;
use crate::failure::PageResult;
use crate::show::{asking, changes, text, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let audited = match visit.query.get("rule") {
        Some(key) => Audited::Rule(key.to_owned()),
        None => Audited::RuleBook,
    };
    let start = visit.offset("page", PAGE_SIZE);
    let window = start..start + PAGE_SIZE;
    let audit = visit
        .engine
        .audit_site(&visit.actor, audited, None, window)
        .await?;
    let rules = html! {
        @for (key, count) in &audit.by_rule {
            tr {
                td { a href=(visit.here(&[("rule", key), ("page", "")])) { (text::inline(key)) } }
                td { (count) }
            }
        }
        @for key in &audit.not_judged {
            tr { td { (text::inline(key)) } td.quiet { "Only a model can judge it" } }
        }
    };
    let body = html! {
        @if rules.0.is_empty() {
            (widgets::empty("No published rule checks any entry."))
        } @else {
            p.notice.good[audit.total == 0] role="status" {
                (text::count(audit.total, "finding", "findings")) " in "
                (text::count(audit.entries, "live entry", "live entries")) "."
            }
            (widgets::table("Rules", &["Rule", "Findings"], rules))
        }
        div.stack {
            @for finding in &audit.findings {
                (changes::finding_with(finding, true, asking::finding_button(finding, "")))
            }
        }
        (asking::form())
        (widgets::pager(&visit, "page", audit.total.div_ceil(PAGE_SIZE)))
    };
    let actions = html! {
        @if visit.query.has("rule") { (widgets::button_link("/site-check", "All rules")) }
    };
    Ok(visit.page("Check the live site", actions, &[], body))
}

//! The audit log and the tool call log.

use fluentcms_core::fault::clip;
use fluentcms_engine::{AuditEvent, AuditQuery, Role};
use maud::{Markup, html};

use super::PAGE_SIZE;
use crate::failure::PageResult;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

pub async fn audit(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let (security_only, before) = (
        visit.query.raw("view") == "security",
        visit.query.number("before").map(|number| number as i64),
    );
    let events = visit
        .engine
        .audit_events(&AuditQuery {
            security_only,
            change_set_id: None,
            before,
            limit: PAGE_SIZE as u32,
        })
        .await?;
    let (head, faults) = match visit.query.get("verify") {
        Some(_) => visit.engine.verify_audit(None).await.map_or_else(
            |error| (None, error.into_faults()),
            |head| (Some(head), Vec::new()),
        ),
        None => (None, Vec::new()),
    };
    let actions = html! { button type="button" popovertarget="export" { "Export" } (widgets::button_link("/audit?verify=1", "Verify the chain")) };
    Ok(visit.page("Audit log", actions, &faults, html! {
        @if let Some(head) = head { (widgets::secret(&format!("All {} events are as they were written. Keep this head elsewhere.", head.events), &head.head)) }
        (widgets::tabs(&visit, "view", &[("", "All events"), ("security", "Security")]))
        (widgets::table("Events", &["Time", "Event", "By", "About"], html! { @for event in &events { (row(event)) } }))
        @if let Some(last) = events.get(PAGE_SIZE - 1) { div.pager { (widgets::button_link(&visit.here(&[("before", &last.number.to_string()), ("verify", "")]), "Older")) } }
        (widgets::dialog("export", "Export", html! { form.stack action="/audit/export" {
            div.inputs { (widgets::input(&visit.query, "from", "From", "date", false)) (widgets::input(&visit.query, "to", "To", "date", false)) }
            div.row.end { button name="format" value="jsonl" { "JSON Lines" } button.primary name="format" value="csv" { "CSV" } }
        } }))
    }))
}

fn row(event: &AuditEvent) -> Markup {
    let details = event
        .details
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| *name != "digest" && !value.is_null() && !value.is_object());
    let details: Vec<String> = details
        .map(|(name, value)| {
            format!(
                "{name}: {}",
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned)
            )
        })
        .collect();
    html! { tr {
        td.quiet { (widgets::time(event.at)) }
        td.unbroken { @if event.security { span.badge.warn { (event.event) } } @else { (event.event) } }
        td.unbroken { (widgets::actor(&event.actor)) }
        td {
            @if let Some(id) = &event.change_set_id { a href=(urls::set(id)) { "Set " (id.get(..8).unwrap_or(id)) } " " }
            @if let Some(item) = &event.item { (text::inline(item)) " " }
            span.quiet { (text::inline(&clip(&details.join(", "), 300))) }
        }
    } }
}

pub async fn calls(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let skip = visit.offset(PAGE_SIZE);
    let calls = visit
        .engine
        .tool_calls(u32::try_from(skip).unwrap_or(u32::MAX), PAGE_SIZE as u32)
        .await?;
    Ok(visit.page("Tool calls", html! {}, &[], html! {
        @if calls.is_empty() { (widgets::empty(html! { "Every call that an agent makes appears here, refused ones too." })) } @else {
            (widgets::table("Tool calls", &["Time", "Tool", "By", "Outcome", "Took"], html! { @for call in &calls { tr {
                td.quiet { (widgets::time(call.at)) }
                td { code { (text::inline(&call.tool)) } }
                td { (widgets::actor(&call.actor)) }
                td { @if call.succeeded { span.badge.good { "Done" } } @for code in &call.error_codes { span.badge.bad { (code) } } }
                td.quiet.unbroken { (format!("{:.1} ms", call.duration_ms)) }
            } } }))
        }
        @if calls.len() == PAGE_SIZE { div.pager { (widgets::button_link(&visit.here(&[("page", &(skip / PAGE_SIZE + 2).to_string())]), "Older")) } }
    }))
}

//! The audit log and the tool call log.

use fluentcms_engine::{AuditEvent, AuditHead, AuditQuery, LoggedCall, Role};
use maud::{Markup, html};
use serde_json::Value;

use super::PAGE_SIZE;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{schedule_events, text, urls, values, widgets};
use crate::visit::Visit;

pub async fn audit(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let query = AuditQuery {
        security_only: visit.query.raw("view") == "security",
        change_set_id: None,
        before: visit.query.serial("before"),
        limit: PAGE_SIZE as u32,
    };
    let events = visit.engine.audit_events(&query).await?;
    let mut head = None;
    let mut faults = Vec::new();
    if visit.query.has("verify") {
        match visit.engine.verify_audit(None).await {
            Ok(verified) => head = Some(verified),
            Err(error) => faults = error.into_faults(),
        }
    }
    let actions = html! {
        (widgets::button_link("/unreviewed", "What went live unreviewed"))
        button type="button" popovertarget="export" { "Export" }
        (widgets::button_link("/audit?verify=1", "Verify the chain"))
    };
    let rows = html! { @for event in &events { (event_row(event)) } };
    let body = html! {
        @if let Some(head) = &head { (verified(head)) }
        (widgets::tabs(&visit, "view", &[("", "All events"), ("security", "Security")]))
        (widgets::table("Events", &["Time", "Event", "By", "About"], rows))
        @if let Some(last) = events.get(PAGE_SIZE - 1) {
            (widgets::older(&visit.here(&[("before", &last.number.to_string()), ("verify", "")])))
        }
        (export_dialog(&visit.query))
    };
    Ok(visit.page("Audit log", actions, &faults, body))
}

fn verified(head: &AuditHead) -> Markup {
    let events = head.events;
    let heading =
        format!("All {events} events are as they were written. Keep this head elsewhere.");
    widgets::secret(&heading, &head.head)
}

fn export_dialog(query: &Fields) -> Markup {
    let form = html! {
        form.stack action="/audit/export" {
            div.inputs {
                (widgets::input(query, "from", "From", "date", false))
                (widgets::input(query, "to", "To", "date", false))
            }
            div.row.end {
                button name="format" value="jsonl" { "JSON Lines" }
                button.primary name="format" value="csv" { "CSV" }
            }
        }
    };
    widgets::dialog("export", "Export", form)
}

fn event_row(event: &AuditEvent) -> Markup {
    html! {
        tr {
            td.quiet { (widgets::time(event.at)) }
            td.unbroken {
                @if event.security {
                    span.badge.warn { (event.event) }
                } @else {
                    (event.event)
                }
            }
            td.unbroken { (widgets::actor(&event.actor)) }
            td {
                @if let Some(id) = &event.change_set_id {
                    a href=(urls::set(id)) { "Set " (text::short_id(id)) } " "
                }
                @if let Some(item) = &event.item { (text::inline(item)) " " }
                span.quiet {
                    (schedule_events::told(event).unwrap_or_else(|| {
                        text::clipped(&details(event), 300)
                    }))
                }
            }
        }
    }
}

/// Those that can be read in a line.
fn details(event: &AuditEvent) -> String {
    let Some(details) = event.details.as_object() else {
        return String::new();
    };
    // The row names the first item already.
    let has_one_item = event.item.is_some() && event.details["count"] == 1;
    let mut shown = Vec::new();
    for (name, value) in details {
        if has_one_item && (name == "count" || name == "items") {
            continue;
        }
        if name != "digest" && !value.is_null() && !value.is_object() {
            shown.push(format!("{name}: {}", values::compact(value)));
        }
    }
    if let Some(changes) = details.get("changes").and_then(Value::as_object) {
        for (name, change) in changes {
            let before = values::compact(&change["before"]);
            let after = values::compact(&change["after"]);
            shown.push(format!("{name}: {before} → {after}"));
        }
    }
    shown.join(", ")
}

pub async fn calls(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let skip = u32::try_from(visit.offset("page", PAGE_SIZE)).unwrap_or(u32::MAX);
    let calls = visit.engine.tool_calls(skip, PAGE_SIZE as u32).await?;
    let next_page = visit.page_number("page") + 1;
    let rows = html! { @for call in &calls { (call_row(call)) } };
    let body = html! {
        @if calls.is_empty() {
            (widgets::empty("Every call that an agent makes appears here, refused ones too."))
        } @else {
            (widgets::table("Tool calls", &["Time", "Tool", "By", "Outcome", "Took"], rows))
        }
        @if calls.len() == PAGE_SIZE {
            (widgets::older(&visit.here(&[("page", &next_page.to_string())])))
        }
    };
    Ok(visit.page("Tool calls", html! {}, &[], body))
}

fn call_row(call: &LoggedCall) -> Markup {
    html! {
        tr {
            td.quiet { (widgets::time(call.at)) }
            td { code { (text::inline(&call.tool)) } }
            td { (widgets::actor(&call.actor)) }
            td {
                @if call.succeeded {
                    span.badge.good { "Done" }
                }
                @for code in &call.error_codes {
                    span.badge.bad { (code) }
                }
            }
            td.quiet.unbroken { (format!("{:.1} ms", call.duration_ms)) }
        }
    }
}

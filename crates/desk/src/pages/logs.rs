//! The audit log. The log of tool calls is beside it.

mod calls;
mod filters;

use fluentcms_engine::{AuditEvent, AuditHead, Role};
use jiff::Timestamp;
use maud::{Markup, html};
use serde_json::Value;

pub use self::calls::calls;
use super::PAGE_SIZE;
use crate::failure::PageResult;
use crate::show::{schedule_events, text, urls, values, widgets};
use crate::visit::Visit;

pub async fn audit(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let engine = &visit.engine;
    let choices = engine.audit_choices().await?;
    let mut events = Vec::new();
    let mut faults = Vec::new();
    match filters::audit_search(&visit, &choices).await {
        Ok(search) => events = engine.search_audit(&search, PAGE_SIZE as u32).await?,
        Err(error) => faults = error.into_faults(),
    }
    let finds_nothing = events.is_empty() && faults.is_empty();
    let mut head = None;
    if visit.query.has("verify") {
        match engine.verify_audit(None).await {
            Ok(verified) => head = Some(verified),
            Err(error) => faults.extend(error.into_faults()),
        }
    }
    let actions = html! {
        (widgets::button_link("/unreviewed", "What went live unreviewed"))
        button type="button" popovertarget="export" { "Export" }
        (widgets::button_link("/audit?verify=1", "Verify the chain"))
    };
    let rows = html! { @for event in &events { (event_row(&visit, event)) } };
    let body = html! {
        @if let Some(head) = &head { (verified(head)) }
        (widgets::tabs(&visit, "view", &[("", "All events"), ("security", "Security")]))
        (filters::audit_form(&visit, &choices))
        @if finds_nothing {
            (widgets::empty("No event matches."))
        } @else if !events.is_empty() {
            (widgets::stacking_table("Events", &["Time", "Event", "By", "About"], rows))
        }
        @if let Some(last) = events.get(PAGE_SIZE - 1) {
            (widgets::older(&visit.here(&[("before", &last.number.to_string()), ("verify", "")])))
        }
        (export_dialog(&visit))
    };
    Ok(visit.page("Audit log", actions, &faults, body))
}

fn verified(head: &AuditHead) -> Markup {
    let events = head.events;
    let heading =
        format!("All {events} events are as they were written. Keep this head elsewhere.");
    widgets::secret(&heading, &head.head)
}

fn export_dialog(visit: &Visit) -> Markup {
    let form = html! {
        form.stack action="/audit/export" {
            div.inputs { (widgets::days(visit)) }
            p.quiet {
                "The file holds every event of these days, which are in " (visit.zone.name())
                ". Its own times are in UTC."
            }
            div.row.end {
                button name="format" value="jsonl" { "JSON Lines" }
                button.primary name="format" value="csv" { "CSV" }
            }
        }
    };
    widgets::dialog("export", "Export", form)
}

fn event_row(visit: &Visit, event: &AuditEvent) -> Markup {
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
            td.unbroken data-label="By" { (widgets::actor(&event.actor)) }
            td {
                @if let Some(id) = &event.change_set_id {
                    a href=(urls::set(id)) { "Set " (text::short_id(id)) } " "
                }
                @if let Some(item) = &event.item { (text::inline(item)) " " }
                span.quiet {
                    (schedule_events::told(event).unwrap_or_else(|| {
                        text::clipped(&details(visit, event), 300)
                    }))
                }
            }
        }
    }
}

/// Those that can be read in a line.
fn details(visit: &Visit, event: &AuditEvent) -> String {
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
        if let Some(at) = value.as_str().and_then(|it| it.parse::<Timestamp>().ok()) {
            let zone = &visit.zone;
            let time = zone.typed(at).replace('T', " ");
            let to_the_minute = time.get(..16).unwrap_or(&time);
            shown.push(format!("{name}: {to_the_minute} {}", zone.name()));
        } else if name != "digest" && !value.is_null() && !value.is_object() {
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

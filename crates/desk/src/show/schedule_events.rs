//! The audit events of schedules and campaigns, said in words.

use fluentcms_engine::AuditEvent;
use jiff::Timestamp;
use maud::{Markup, html};
use serde_json::Value;

use super::{text, urls, widgets};

/// Absent for any other event.
pub fn told(event: &AuditEvent) -> Option<Markup> {
    let details = &event.details;
    let message = text::message(details["message"].as_str().unwrap_or_default());
    let ending = set_link(&details["by_change_set"]);
    Some(match event.event.strip_prefix("change_set.")? {
        "scheduled" => times(details),
        "unscheduled" => html! { "no longer has a start or an end." },
        "ended" => html! {
            "has ended" @if let Some(ending) = ending { ", undone by " (ending) } ". " (message)
            @for kept in details["kept"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                br; "Kept: " (text::inline(kept))
            }
        },
        "end_waiting" => html! { "is still live, since its end, " (ending?) ", waits. " (message) },
        "approvals_carried" => {
            let approvers = details["approvers"].as_array()?.iter();
            let names: Vec<&str> = approvers.filter_map(|by| by["name"].as_str()).collect();
            html! {
                "ends the campaign in " (set_link(&details["from_change_set"])?)
                @if names.is_empty() {
                    ", none of whose approvals still counts."
                } @else {
                    ", with the approval of " (text::inline(&names.join(", "))) "."
                }
            }
        }
        _ => return None,
    })
}

fn times(details: &Value) -> Markup {
    let time = |name: &str| details[name].as_str()?.parse::<Timestamp>().ok();
    let start = time("at");
    let end = time("until");
    html! {
        @if let Some(start) = start { "goes live at " (widgets::time(start)) }
        @if start.is_some() && end.is_some() { " and " }
        @if let Some(end) = end { "ends at " (widgets::time(end)) }
        "."
    }
}

fn set_link(id: &Value) -> Option<Markup> {
    let id = id.as_str()?;
    Some(html! { a href=(urls::set(id)) { "set " (text::short_id(id)) } })
}

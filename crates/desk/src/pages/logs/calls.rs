//! The log of tool calls.

use fluentcms_engine::{LoggedCall, Role};
use maud::{Markup, html};

use super::filters;
use crate::failure::PageResult;
use crate::pages::PAGE_SIZE;
use crate::show::{text, widgets};
use crate::visit::Visit;

const TITLE: &str = "Tool calls";

pub async fn calls(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let engine = &visit.engine;
    let choices = engine.call_choices().await?;
    if choices.names.is_empty() {
        let advice = "Every call that an agent makes appears here, refused ones too.";
        return Ok(visit.page(TITLE, html! {}, &[], widgets::empty(advice)));
    }
    let form = filters::call_form(&visit, &choices);
    let search = match filters::call_search(&visit, &choices) {
        Ok(search) => search,
        Err(fault) => return Ok(visit.page(TITLE, html! {}, &[fault], form)),
    };
    let skip = u32::try_from(visit.offset("page", PAGE_SIZE)).unwrap_or(u32::MAX);
    let calls = engine.search_calls(&search, skip, PAGE_SIZE as u32).await?;
    let next_page = visit.page_number("page") + 1;
    let rows = html! { @for call in &calls { (call_row(call)) } };
    let body = html! {
        (form)
        @if calls.is_empty() {
            (widgets::empty("No call matches."))
        } @else {
            (widgets::stacking_table(TITLE, &["Time", "Tool", "By", "Outcome", "Took"], rows))
        }
        @if calls.len() == PAGE_SIZE {
            (widgets::older(&visit.here(&[("page", &next_page.to_string())])))
        }
    };
    Ok(visit.page(TITLE, html! {}, &[], body))
}

fn call_row(call: &LoggedCall) -> Markup {
    html! {
        tr {
            td.quiet { (widgets::time(call.at)) }
            td { code { (text::inline(&call.tool)) } }
            td data-label="By" { (widgets::actor(&call.actor)) }
            td {
                @if call.succeeded {
                    span.badge.good { "Done" }
                }
                @for code in &call.error_codes {
                    span.badge.bad { (code) }
                }
            }
            td.quiet.unbroken data-label="Took" { (format!("{:.1} ms", call.duration_ms)) }
        }
    }
}

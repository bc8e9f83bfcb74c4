//! The facts that need a person: stale ones, and those without a source.

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_engine::{FactStatus, ListedFact};
use maud::{Markup, html};

use super::PAGE_SIZE;
use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::show::{text, urls, values, widgets};
use crate::visit::Visit;

const NONE_STALE: &str = "No fact is past its validity. A staleness rule can also ask for facts \
                          to be verified regularly.";

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let (status, all_well) = match visit.query.raw("status") {
        "unsourced" => (FactStatus::Unsourced, "Every fact has a source."),
        _ => (FactStatus::Stale, NONE_STALE),
    };
    run_blocking(move || {
        let facts = view.facts(status, None)?;
        let shown = facts
            .iter()
            .skip(visit.offset("page", PAGE_SIZE))
            .take(PAGE_SIZE);
        let rows = html! { @for fact in shown { (row(fact)) } };
        let body = html! {
            (widgets::tabs(&visit, "status", &[("", "Stale"), ("unsourced", "Without a source")]))
            @if facts.is_empty() {
                (widgets::empty(all_well))
            } @else {
                (widgets::table("Facts", &["Entry", "Field", "Value", "Record", "Action"], rows))
            }
            (widgets::pager(&visit, "page", facts.len().div_ceil(PAGE_SIZE)))
        };
        Ok(visit.page("Facts", html! {}, &[], body))
    })
    .await
}

fn row(listed: &ListedFact) -> Markup {
    let id = EntryId::new(listed.content_type, listed.key);
    let editor = urls::editor(&ItemId::Entry(id.clone()), "");
    html! {
        tr {
            td { (widgets::entry_link(&id)) }
            td { (listed.field) }
            td { (text::clipped(&values::spelled(listed.value), 60)) }
            td.quiet { (values::fact(listed.fact)) }
            td { a href=(editor) { "Update" } }
        }
    }
}

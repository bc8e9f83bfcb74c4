use fluentcms_core::fault::clip;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_engine::FactStatus;
use maud::html;

use super::PAGE_SIZE;
use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::show::{text, urls, values, widgets};
use crate::visit::Visit;

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let (status, all_well) = match visit.query.raw("status") {
        "unsourced" => (FactStatus::Unsourced, "Every fact has a source."),
        _ => (
            FactStatus::Stale,
            "No fact is past its validity. A staleness rule can also ask for facts to be verified regularly.",
        ),
    };
    run_blocking(move || {
        let facts = view.facts(status, None)?;
        let rows = html! { @for fact in facts.iter().skip(visit.offset(PAGE_SIZE)).take(PAGE_SIZE) { tr {
            @let id = EntryId::new(fact.content_type, fact.key);
            td { a href=(urls::entry(&id)) { (text::inline(&id.to_string())) } }
            td { (fact.field) }
            td { (text::inline(&clip(&values::spelled(fact.value), 60))) }
            td.quiet { (values::fact(fact.fact)) }
            td { a href=(urls::editor(&ItemId::Entry(id.clone()), "")) { "Update" } }
        } } };
        Ok(visit.page("Facts", html! {}, &[], html! {
            (widgets::tabs(&visit, "status", &[("", "Stale"), ("unsourced", "Without a source")]))
            @if facts.is_empty() { (widgets::empty(html! { (all_well) })) } @else { (widgets::table("Facts", &["Entry", "Field", "Value", "Record", "Action"], rows)) }
            (widgets::pager(&visit, "page", facts.len().div_ceil(PAGE_SIZE)))
        }))
    })
    .await
}

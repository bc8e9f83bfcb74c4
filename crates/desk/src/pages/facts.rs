//! The facts that need a person: stale ones, and those without a source.

mod confirmation;

use fluentcms_core::Fault;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_engine::{FactStatus, ListedFact, View};
use maud::{Markup, html};

use super::PAGE_SIZE;
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::asking::{self, Wish};
use crate::show::{text, urls, values, widgets};
use crate::visit::Visit;

const NONE_STALE: &str = "No fact is past its validity. A staleness rule can also ask for facts \
                          to be verified regularly.";
const NONE_OWN: &str = "None of your facts is stale. A fact is yours if its owner is your address \
                        or your name.";
const TABS: [(&str, &str); 3] = [
    ("", "Stale"),
    ("mine", "Stale, and mine"),
    ("unsourced", "Without a source"),
];

pub async fn list(visit: Visit) -> PageResult {
    page(visit, Fields::default(), Vec::new()).await
}

pub async fn confirm(visit: Visit, fields: Fields) -> PageResult {
    match confirmation::save(&visit, &fields, status(&visit)).await {
        Ok(set) => visit.conclude(&fields, Some(set), &visit.here(&[])).await,
        Err(Failure(faults)) => page(visit, fields, faults).await,
    }
}

fn status(visit: &Visit) -> FactStatus {
    match visit.query.raw("status") {
        "unsourced" => FactStatus::Unsourced,
        _ => FactStatus::Stale,
    }
}

/// `sent` is a row's form that was refused.
async fn page(visit: Visit, sent: Fields, faults: Vec<Fault>) -> PageResult {
    let view = visit.view().await?;
    let status = status(&visit);
    let are_own = visit.query.raw("status") == "mine";
    let (all_well, action) = match status {
        FactStatus::Stale if are_own => (NONE_OWN, "Still right"),
        FactStatus::Unsourced => ("Every fact has a source.", "Source"),
        FactStatus::Stale => (NONE_STALE, "Still right"),
    };
    run_blocking(visit.engine.clone(), move || {
        let mut facts = view.facts(status, None)?;
        if are_own {
            facts.retain(|listed| listed.fact.is_some_and(|fact| visit.person.owns(fact)));
        }
        let mut pages = facts.chunks(PAGE_SIZE);
        let page_count = pages.len();
        // Confirming the last fact of the last page takes that page away.
        let number = visit.page_number("page").min(page_count.max(1));
        let shown = pages.nth(number - 1).unwrap_or_default();
        let rows = html! { @for fact in shown { (row(&visit, &view, fact, &sent)) } };
        let body = html! {
            (widgets::tabs(&visit, "status", &TABS))
            @if facts.is_empty() {
                (widgets::empty(all_well))
            } @else {
                (widgets::stacking_table("Facts", &["Fact", "Value", "Record", action], rows))
                p.quiet { "What you confirm here goes into your draft." }
            }
            (widgets::pager(&visit, "page", page_count))
        };
        Ok(visit.page("Facts", html! {}, &faults, body))
    })
    .await
}

fn row(visit: &Visit, view: &View, listed: &ListedFact, sent: &Fields) -> Markup {
    let id = EntryId::new(listed.content_type, listed.key);
    let item = ItemId::Entry(id.clone());
    let editor = urls::editor(&item, visit.query.raw("set"));
    let may_write = visit.may_write(listed.content_type, None);
    let field = view.field(listed.content_type, listed.field);
    let label = field.map_or_else(|_| text::label(listed.field), text::field_label);
    html! {
        tr {
            th scope="row" { (widgets::entry_link(&id)) div.quiet { (label) } }
            td data-label="Value" {
                (text::clipped(&values::spelled(listed.value), 60)) " "
                @if may_write { a.quiet href=(editor) { "Change" } }
                @if may_write && status(visit) == FactStatus::Stale {
                    div { (asking::link(&asking::url(&item, listed.field, "", Wish::Fact))) }
                }
            }
            td.quiet { (values::fact(listed.fact)) }
            td {
                @if may_write {
                    (confirmation::form(visit, listed, status(visit), sent))
                } @else {
                    span.quiet { "Outside your area" }
                }
            }
        }
    }
}

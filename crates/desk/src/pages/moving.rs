//! Giving an entry or a file another key.

use fluentcms_core::Fault;
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};

use super::destination::faults_for_a_person;
use super::{entry_in_query, usages};
use crate::area::plots_between;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{addresses, urls, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let mut fields = Fields::default();
    fields.insert("new_key", &entry_in_query(&visit)?.key);
    page(&visit, &fields, &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let Visit { engine, actor, .. } = &visit;
    let id = entry_in_query(&visit)?;
    let new_key = fields.raw("new_key").trim();
    if *new_key == *id.key {
        return visit.conclude(&fields, None, &urls::entry(&id)).await;
    }
    let target = visit.target(&fields, &format!("Move {id} to {new_key}"));
    let moved = engine.move_entry(actor, &target, &id.content_type, &id.key, new_key);
    match moved.await {
        Ok(moved) => {
            let back = urls::entry(&moved.written.entry.id);
            visit
                .conclude(&fields, Some(moved.written.change_set), &back)
                .await
        }
        Err(error) => page(&visit, &fields, &faults_for_a_person(error)).await,
    }
}

async fn page(visit: &Visit, fields: &Fields, faults: &[Fault]) -> PageResult {
    let id = entry_in_query(visit)?;
    let view = visit.view().await?;
    let mut users = usages::by_others(&view, &id)?;
    // A redirect names an address, and follows that by itself.
    users.retain(|usage| usage.content_type != REDIRECT);
    let is_live = visit.engine.published().await?.entry(&id).is_some();
    let plots = plots_between(view.site().entry(&id).map(AsRef::as_ref), None);
    let destination = visit.destination_in(&plots, fields).await?;
    let body = html! {
        form.stack method="post" {
            p.notice {
                "It keeps its values and its history. "
                @if !users.is_empty() {
                    (usages::counted(&users)) ", and will be pointed at the new key. "
                }
                @if is_live { (fate_of_address(view.site(), &id)) }
            }
            div.card.padded { (widgets::input(fields, "new_key", "New key", "text", true)) }
            @if !users.is_empty() { (usages::table(visit, view.site(), &id, &users)) }
            (destination)
        }
    };
    Ok(visit.page(&format!("Move {id}"), html! {}, faults, body))
}

fn fate_of_address(site: &Snapshot, id: &EntryId) -> Markup {
    let Some(url) = site.entry(id).and_then(|entry| addresses::first_of(entry)) else {
        return html! {};
    };
    let pattern = site.settings().of_type(&id.content_type).url.as_ref();
    html! {
        @if pattern.is_some_and(|pattern| pattern.as_str().contains("{key}")) {
            (addresses::path(url)) " will redirect to its new address."
        } @else {
            "It stays at " (addresses::path(url)) "."
        }
    }
}

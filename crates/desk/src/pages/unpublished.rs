//! A type's entries that were live once, and are no longer.

use fluentcms_core::entry::Entry;
use fluentcms_core::query::Window;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};
use serde_json::Value;

use super::PAGE_SIZE;
use crate::failure::Failure;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

const NONE: &str = "Nothing is unpublished. What is deleted appears here, and can be restored.";

pub fn is_asked_for(visit: &Visit) -> bool {
    visit.query.raw("view") == "unpublished"
}

pub async fn table(visit: &Visit, slug: &str) -> Result<Markup, Failure> {
    let view = visit.view().await?;
    let gone = visit.engine.unpublished_view(view, slug).await?;
    let window = Window {
        cursor: None,
        offset: visit.offset("page", PAGE_SIZE),
        limit: PAGE_SIZE,
    };
    let page = gone
        .query(slug, &Value::Null, "-_published_at")?
        .page(window)?;
    if page.total == 0 {
        return Ok(widgets::empty(NONE));
    }
    let rows = html! { @for entry in &page.entries { (row(gone.site(), entry)) } };
    Ok(html! {
        (widgets::table("Unpublished", &["Key", "Title", "Unpublished", "Action"], rows))
        (widgets::pager(visit, "page", page.total.div_ceil(PAGE_SIZE)))
    })
}

fn row(site: &Snapshot, entry: &Entry) -> Markup {
    let id = &entry.id;
    html! {
        tr {
            th scope="row" { a href=(urls::entry(id)) data-stop { (text::inline(&id.key)) } }
            td { (text::clipped(&site.title(entry), 60)) }
            td.quiet {
                @if let Some(at) = entry.published.provenance.published_at { (widgets::time(at)) }
            }
            td {
                a href=(urls::restoring(id, entry.version()))
                    aria-label={ "Restore " (text::flat(&id.key)) } { "Restore" }
            }
        }
    }
}

//! The media library.

use fluentcms_core::media::MEDIA;
use fluentcms_core::query::Window;
use maud::html;
use serde_json::json;

use super::PAGE_SIZE;
use crate::failure::PageResult;
use crate::show::{text, urls, values, widgets};
use crate::visit::Visit;

pub async fn list(visit: Visit) -> PageResult {
    let (view, signer, tag) = (
        visit.view().await?,
        visit.engine.signer().await?,
        visit.query.get("tag"),
    );
    let window = Window {
        cursor: None,
        offset: visit.offset(PAGE_SIZE),
        limit: PAGE_SIZE,
    };
    let page = view
        .query(
            MEDIA,
            &json!(tag.map(|tag| json!({"tags": {"contains": tag}}))),
            "-_published_at",
        )?
        .page(window)?;
    let actions = html! {
        form.row.tight role="search" { input type="search" name="tag" value=[tag] aria-label="Tag" placeholder="Tag"; button { "Filter" } }
        a.button.primary href="/file-editor" { "Upload a file" }
    };
    Ok(visit.page("Media", actions, &[], html! {
        @if page.total == 0 { (widgets::empty(html! { "No published file is here. Upload one: it is reviewed like any other change." })) }
        div.tiles.gallery { @for entry in &page.entries { a.card.tile href=(urls::entry(&entry.id)) data-stop {
            (values::picture(signer, entry))
            span.why { (text::inline(&entry.id.key)) }
            span.quiet { "Used by " (text::count(view.site().referrers(&entry.id).count(), "entry", "entries")) }
        } } }
        (widgets::pager(&visit, "page", page.total.div_ceil(PAGE_SIZE)))
    }))
}

//! The media library.

use fluentcms_core::entry::Entry;
use fluentcms_core::media::MEDIA;
use fluentcms_core::query::Window;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, html};
use serde_json::{Value, json};

use super::{PAGE_SIZE, unpublished};
use crate::failure::PageResult;
use crate::show::{text, urls, values, widgets};
use crate::visit::Visit;

const NO_FILES: &str =
    "No published file is here. Upload one: it is reviewed like any other change.";

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?;
    let tag = visit.query.get("tag");
    let filter = match tag {
        Some(tag) => json!({"tags": {"contains": tag}}),
        None => Value::Null,
    };
    let window = Window {
        cursor: None,
        offset: visit.offset("page", PAGE_SIZE),
        limit: PAGE_SIZE,
    };
    let page = view.query(MEDIA, &filter, "-_published_at")?.page(window)?;
    let actions = html! {
        form.row.tight role="search" {
            input type="search" name="tag" value=[tag] aria-label="Tag" placeholder="Tag";
            button { "Filter" }
        }
        a.button.primary href="/file-editor" { "Upload a file" }
    };
    let body = html! {
        (widgets::published_tabs(&visit))
        @if unpublished::is_asked_for(&visit) {
            (unpublished::table(&visit, MEDIA).await?)
        } @else {
            @if page.total == 0 { (widgets::empty(NO_FILES)) }
            div.tiles.gallery {
                @for entry in &page.entries { (tile(view.site(), signer, entry)) }
            }
            (widgets::pager(&visit, "page", page.total.div_ceil(PAGE_SIZE)))
        }
    };
    Ok(visit.page("Media", actions, &[], body))
}

fn tile(site: &Snapshot, signer: &Signer, entry: &Entry) -> Markup {
    let users = site.referrers(&entry.id).count();
    html! {
        a.card.tile href=(urls::entry(&entry.id)) data-stop {
            (values::picture(signer, entry))
            span.why { (text::inline(&entry.id.key)) }
            span.quiet { "Used by " (text::count(users, "entry", "entries")) }
        }
    }
}

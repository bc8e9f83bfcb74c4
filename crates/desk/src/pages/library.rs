//! The media library.

use fluentcms_core::entry::Entry;
use fluentcms_core::media::{self, MEDIA};
use fluentcms_engine::{Browse, Signer};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::in_set;
use super::listing::{Listing, selection};
use crate::failure::PageResult;
use crate::show::{text, values, widgets};
use crate::visit::Visit;

const NO_FILES: &str = "There are no files yet. Upload some, or drop them on this page.";
const USERS_COUNTED: usize = 1_000;

/// A kind's name in the address, its label, and its test.
type Kind = (&'static str, &'static str, fn(&Entry) -> bool);

const KINDS: [Kind; 6] = [
    ("pictures", "Pictures", |file| family(file) == "image"),
    ("no-alt", "Pictures without alt text", lacks_alt_text),
    ("video", "Video", |file| family(file) == "video"),
    ("audio", "Audio", |file| family(file) == "audio"),
    ("documents", "Documents and others", |file| {
        !matches!(family(file), "image" | "video" | "audio")
    }),
    ("private", "Private files", media::is_private),
];

pub async fn list(visit: Visit) -> PageResult {
    let signer = visit.engine.signer().await?;
    let chosen = visit.query.raw("kind");
    let mut wish = Browse::default();
    if let Some((_, _, test)) = KINDS.into_iter().find(|(name, ..)| *name == chosen) {
        wish.test = Some(Box::new(test));
    }
    if let Some(tag) = visit.query.get("tag") {
        wish.filters.push(json!({"tags": {"contains": tag}}));
    }
    let listing = Listing::load(&visit, MEDIA, wish).await?;
    let kinds = html! {
        select name="kind" aria-label="Kind" {
            (widgets::option("", "All kinds", chosen))
            @for (name, label, _) in KINDS { (widgets::option(name, label, chosen)) }
        }
    };
    let may_upload = visit.may_write(MEDIA, None);
    let tiles = html! {
        div.row.spread.library-hint {
            label.check { (selection::all_box()) " Select all" }
            @if may_upload { span.quiet { "Drop files anywhere on this page to upload them." } }
        }
        ul.library { @for file in &listing.entries { (tile(&listing, signer, file)) } }
    };
    let body = listing.render(kinds, tiles, NO_FILES);
    let actions = html! {
        @if may_upload {
            a.button.primary href=(in_set(&visit, "/file-editor")) data-upload-files {
                "Upload files"
            }
        } @else {
            span.badge { "Uploads are outside your area" }
        }
    };
    Ok(visit.page("Media", actions, &listing.faults, body))
}

fn tile(listing: &Listing, signer: &Signer, file: &Entry) -> Markup {
    let referrers = listing.site.referrers(&file.id);
    let users = referrers.take(USERS_COUNTED + 1).count();
    let counted = text::count(users.min(USERS_COUNTED), "entry", "entries");
    html! {
        li.card {
            a href=(listing.url_of(file)) data-stop {
                (values::picture(signer, file))
                span.why { (text::clipped(&file.id.key, 80)) }
            }
            (selection::box_of(listing, file, &file.id.key))
            span.quiet {
                @match users {
                    0 => "Not used",
                    1..=USERS_COUNTED => { "Used by " (counted) }
                    _ => { "Used by over " (counted) }
                }
            }
            span.status {
                @if lacks_alt_text(file) { span.badge.bad { "No alt text" } " " }
                @if listing.site.is_needlessly_public(file) {
                    span.badge.warn { "Could be private" } " "
                }
                (listing.standing_of(file))
                (values::private_badge(file))
            }
        }
    }
}

/// Such as `image`.
fn family(file: &Entry) -> &str {
    let media_type = file.values.get("file").map(|file| &file["content_type"]);
    let media_type = media_type.and_then(Value::as_str).unwrap_or_default();
    media_type.split('/').next().unwrap_or_default()
}

fn lacks_alt_text(file: &Entry) -> bool {
    let alt = file.values.get("alt").and_then(Value::as_str);
    family(file) == "image" && alt.is_none_or(|alt| alt.trim().is_empty())
}

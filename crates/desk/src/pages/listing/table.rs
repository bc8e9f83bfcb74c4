//! A type's entries as a table, which a narrow screen shows as cards.

use fluentcms_core::entry::Entry;
use fluentcms_core::links::Resolver;
use fluentcms_core::locale::Locale;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_engine::Signer;
use maud::{Markup, html};
use serde_json::Value;

use super::{Listing, selection};
use crate::pages::translation::progress;
use crate::show::{addresses, locales, text, values, widgets};
use crate::visit::Visit;

const FIELD_COLUMNS: usize = 4;
const ITEMS_IN_A_CELL: usize = 3;

pub fn render(listing: &Listing, collection: &Collection, signer: &Signer) -> Markup {
    let visit = listing.visit;
    let title = title_field(collection);
    let mut columns: Vec<&Field> = collection.content_type.fields.iter().collect();
    columns.retain(|field| fits_a_cell(field) && title.is_none_or(|title| title.id != field.id));
    let filtered: Vec<&str> = visit.query.under("field").into_values().collect();
    columns.sort_by_key(|field| !filtered.contains(&field.name.as_str()));
    columns.truncate(FIELD_COLUMNS);
    let title_label = title.map_or("Key".to_owned(), text::field_label);
    let headings = html! {
        (heading(visit, title.map_or("_key", |field| &field.name), &title_label))
        th scope="col" { "Status" }
        @if listing.is_translatable() { th scope="col" { "Translations" } }
        @for field in &columns {
            // A reference would be sorted by its key, which is not what the cell shows.
            @if field.leaf().is_some() && field.targets().is_empty() {
                (heading(visit, &field.name, &text::field_label(field)))
            } @else {
                th scope="col" { (text::field_label(field)) }
            }
        }
        (heading(visit, "_published_at", "Last change"))
    };
    let rows = html! { @for entry in &listing.entries { (row(listing, signer, entry, &columns)) } };
    frame("Entries", headings, rows)
}

/// Each row starts with a cell of the class `tick`.
pub fn frame(name: &str, headings: Markup, rows: Markup) -> Markup {
    html! {
        div.card.scroll tabindex="0" role="region" aria-label=(name) {
            table.entries {
                thead { tr { td.tick { (selection::all_box()) } (headings) } }
                tbody { (rows) }
            }
        }
    }
}

/// As `Snapshot::title` chooses it for an entry that has every value.
pub(super) fn title_field(collection: &Collection) -> Option<&Field> {
    let content_type = &collection.content_type;
    if let Some(name) = &collection.settings().title {
        return content_type.field(name).filter(|field| !field.private);
    }
    let fields = content_type.fields.iter();
    let mut texts = fields.filter(|field| field.type_name == "text" && !field.private);
    let first = texts.clone().next();
    let is_title = |field: &&Field| matches!(&*field.name.to_lowercase(), "title" | "name");
    texts.find(is_title).or(first)
}

fn fits_a_cell(field: &Field) -> bool {
    let field_of_items = field.innermost();
    let is_dull = matches!(&*field_of_items.type_name, "markdown" | "json" | "slug");
    field_of_items.leaf().is_some() && !field.private && !is_dull
}

fn heading(visit: &Visit, name: &str, label: &str) -> Markup {
    html! {
        th scope="col" aria-sort=[widgets::sort_order(visit, name)] {
            (widgets::sort_link(visit, name, label))
        }
    }
}

fn row(listing: &Listing, signer: &Signer, entry: &Entry, columns: &[&Field]) -> Markup {
    let title = listing.site.title(entry);
    html! {
        tr {
            td.tick { (selection::box_of(listing, entry, &title)) }
            th scope="row" {
                a href=(listing.url_of(entry)) data-stop {
                    (locales::inline(title_locale(entry), text::clipped(&title, 100)))
                }
                @if let Some(url) = entry.url() {
                    " " span.beneath { (addresses::path(url)) }
                } @else if *title != *entry.id.key {
                    " " span.beneath { code { (text::inline(&entry.id.key)) } }
                }
            }
            td.status { (listing.standing_of(entry)) }
            @if listing.is_translatable() {
                td.translations {
                    (progress::badges(listing.visit, entry, listing.is_at_hand(entry)))
                }
            }
            @for field in columns {
                td data-label=(text::field_label(field)) {
                    @if let Some(value) = entry.values.get(&field.name) {
                        @let locale = locales::of_field(field, entry.locale());
                        (locales::inline(locale, cell(&listing.site, signer, field, value)))
                    }
                }
            }
            td.changed data-label="Last change" {
                @if let Some(at) = entry.published.provenance.published_at { (widgets::time(at)) }
            }
        }
    }
}

/// An entry with no title in the list's locale goes by another's.
fn title_locale(entry: &Entry) -> Option<&Locale> {
    let field = entry
        .title_field()
        .filter(|field| entry.values.contains_key(&field.name))?;
    locales::of_field(field, entry.locale())
}

fn cell(site: &Snapshot, signer: &Signer, field: &Field, value: &Value) -> Markup {
    match value {
        Value::Array(items) => html! {
            @for (index, item) in items.iter().take(ITEMS_IN_A_CELL).enumerate() {
                @if index > 0 && field.innermost().type_name != "media" { ", " }
                (cell(site, signer, field.innermost(), item))
            }
            @if items.len() > ITEMS_IN_A_CELL {
                span.quiet { " and " (items.len() - ITEMS_IN_A_CELL) " more" }
            }
        },
        Value::String(written) => string_cell(site, signer, field, written),
        _ => values::value(site, signer, field, value),
    }
}

fn string_cell(site: &Snapshot, signer: &Signer, field: &Field, written: &str) -> Markup {
    let Some(leaf) = field.leaf() else {
        return html! {};
    };
    if let Some(id) = leaf.referred(written) {
        return match site.entry(&id) {
            Some(target) if id.is_media() => values::picture(signer, target),
            Some(target) => text::clipped(&site.title(target), 60),
            None => text::clipped(written, 60),
        };
    }
    if let Some(date) = values::date_in_words(field, written) {
        return date;
    }
    let resolved = leaf
        .prose()
        .and_then(|prose| Resolver::new(site).text(written, prose).ok());
    text::clipped(resolved.as_deref().unwrap_or(written), 60)
}

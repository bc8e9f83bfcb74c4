//! Browsing, filtering and searching entries.

use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::item::EntryId;
use fluentcms_core::query::{OPERATORS, Window};
use fluentcms_core::schema::{ContentType, Field};
use fluentcms_core::snapshot::Collection;
use fluentcms_engine::{Hit, Search, View};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::{PAGE_SIZE, unpublished};
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::show::values::spelled;
use crate::show::{addresses, places, text, urls, widgets};
use crate::visit::{Visit, go};

/// In the order of `OPERATORS`.
const OPERATOR_LABELS: [&str; 10] = [
    "is",
    "is not",
    "is below",
    "is at most",
    "is above",
    "is at least",
    "is one of",
    "contains",
    "starts with",
    "has a value (true, false)",
];
const FIELD_COLUMNS: usize = 5;

pub async fn overview(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let body = match search_results(&visit, &view, None).await? {
        Some(results) => results,
        None => type_tiles(&view),
    };
    let actions = html! {
        (search_box(&visit))
        (widgets::button_link("/import", "Import a file"))
    };
    Ok(visit.page("Content", actions, &[], body))
}

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let slug = visit.segments.get("slug").to_owned();
    let collection = view.collection(&slug)?;
    let content_type = collection.content_type.clone();
    if Class::of(&slug) != Class::Content {
        return Ok(go(&urls::list(&slug)));
    }
    if unpublished::is_asked_for(&visit) {
        let body = html! {
            (widgets::published_tabs(&visit))
            (unpublished::table(&visit, &slug).await?)
        };
        return Ok(visit.page(&content_type.name, html! {}, &[], body));
    }
    if collection.settings().singleton {
        return Ok(go(&singleton_url(collection)));
    }
    let results = search_results(&visit, &view, Some(&slug)).await?;
    run_blocking(move || {
        let listing = match results {
            Some(results) => Ok(results),
            None => table(&visit, &view, &content_type),
        };
        let (listing, faults) = match listing {
            Ok(listing) => (listing, Vec::new()),
            Err(Failure(faults)) => (html! {}, faults),
        };
        let actions = html! {
            (search_box(&visit))
            (widgets::button_link(&urls::with("/import", &[("type", &slug)]), "Import"))
            a.button.primary href={ "/edit/" (slug) } { "New entry" }
        };
        let body = html! {
            (widgets::published_tabs(&visit))
            (filter_form(&visit, &content_type))
            (listing)
        };
        Ok(visit.page(&content_type.name, actions, &faults, body))
    })
    .await
}

/// Its entry, or the form that creates it.
fn singleton_url(collection: &Collection) -> String {
    match collection.entries().next() {
        Some(entry) => urls::entry(&entry.id),
        None => format!("/edit/{}", collection.content_type.slug),
    }
}

fn contents(collection: &Collection) -> String {
    match (collection.settings().singleton, collection.entry_count()) {
        (true, 0) => "Not written yet".to_owned(),
        (true, _) => "A single entry".to_owned(),
        (false, count) => text::count(count, "entry", "entries"),
    }
}

fn type_tiles(view: &View) -> Markup {
    html! {
        @if view.collections().next().is_none() {
            p.empty {
                "Entries need a type. " a href="/type-editor" { "Create one" }
                ", or " a href="/import" { "import a file" } " and let it suggest one."
            }
        }
        div.tiles {
            @for collection in view.collections() {
                a.card.tile href={ "/entries/" (collection.content_type.slug) } {
                    span.why { (text::inline(&collection.content_type.name)) }
                    span.quiet { (contents(collection)) }
                }
            }
        }
    }
}

fn search_box(visit: &Visit) -> Markup {
    html! {
        form.row.tight role="search" {
            input type="search" name="q" value=(visit.query.raw("q")) aria-label="Search"
                placeholder="Search" dir="auto" maxlength="200";
            button { "Search" }
        }
    }
}

/// Absent if nothing is searched for.
async fn search_results(
    visit: &Visit,
    view: &View,
    slug: Option<&str>,
) -> Result<Option<Markup>, Failure> {
    let Some(words) = visit.query.get("q") else {
        return Ok(None);
    };
    let search = Search {
        query: words.to_owned(),
        content_type: slug.map(str::to_owned),
        offset: visit.offset("page", PAGE_SIZE),
        limit: PAGE_SIZE,
    };
    let (hits, total) = visit.engine.search(&visit.actor, search).await?;
    Ok(Some(html! {
        @if hits.is_empty() {
            (widgets::empty("No published entry has all of these words. Try fewer."))
        } @else {
            div.card.rows {
                @for hit in &hits { (hit_row(view, hit)) }
            }
        }
        (widgets::pager(visit, "page", total.div_ceil(PAGE_SIZE)))
    }))
}

fn hit_row(view: &View, hit: &Hit) -> Markup {
    let id = EntryId::new(&hit.content_type, &hit.key);
    let url = view.site().entry(&id).and_then(|entry| entry.url());
    html! {
        a.set href=(urls::entry(&id)) data-stop {
            span.why {
                (text::inline(&hit.title))
                @if let Some(url) = url { " " span.quiet.path { (addresses::path(url)) } }
            }
            span.quiet { (text::inline(&hit.snippet)) }
            span.row { span.badge { (hit.content_type) } }
        }
    }
}

fn filter_form(visit: &Visit, content_type: &ContentType) -> Markup {
    let query = &visit.query;
    let names = content_type
        .fields
        .iter()
        .filter(|field| !field.private)
        .map(|field| field.name.as_str())
        .chain(["_key", "_published_at"]);
    html! {
        form.row.filter {
            select name="field" aria-label="Field" {
                @for name in names {
                    (widgets::option(name, &label(content_type, name), query.raw("field")))
                }
            }
            select name="test" aria-label="Test" {
                @for (operator, label) in OPERATORS.into_iter().zip(OPERATOR_LABELS) {
                    (widgets::option(operator, label, query.get("test").unwrap_or("eq")))
                }
            }
            input name="value" value=(query.raw("value")) aria-label="Value" dir="auto";
            button { "Filter" }
            @if query.has("value") || query.has("q") {
                a href=(visit.path) { "Show all" }
            }
        }
    }
}

fn table(visit: &Visit, view: &View, content_type: &ContentType) -> Result<Markup, Failure> {
    let query = &visit.query;
    let filter = match query.get("value") {
        Some(value) => json!({query.raw("field"): {query.raw("test"): value}}),
        None => Value::Null,
    };
    let window = Window {
        cursor: None,
        offset: visit.offset("page", PAGE_SIZE),
        limit: PAGE_SIZE,
    };
    let page = view
        .query(&content_type.slug, &filter, query.raw("sort"))?
        .page(window)?;
    if page.total == 0 {
        let advice = if filter.is_null() {
            "Nothing is published yet. Write an entry, or import a file."
        } else {
            "No entry matches this filter."
        };
        return Ok(widgets::empty(advice));
    }
    let columns: Vec<&str> = content_type
        .fields
        .iter()
        .filter(|field| fits_a_cell(field))
        .take(FIELD_COLUMNS)
        .map(|field| field.name.as_str())
        .collect();
    let has_addresses = view
        .collection(&content_type.slug)?
        .settings()
        .url
        .is_some();
    Ok(html! {
        div.card.scroll tabindex="0" role="region" aria-label="Entries" {
            table {
                thead {
                    tr {
                        (heading(visit, content_type, "_key"))
                        @if has_addresses { th scope="col" { "Address" } }
                        @for name in &columns { (heading(visit, content_type, name)) }
                        (heading(visit, content_type, "_published_at"))
                    }
                }
                tbody {
                    @for entry in &page.entries { (entry_row(entry, has_addresses, &columns)) }
                }
            }
        }
        p.quiet { (text::count(page.total, "entry", "entries")) }
        (widgets::pager(visit, "page", page.total.div_ceil(PAGE_SIZE)))
    })
}

fn fits_a_cell(field: &Field) -> bool {
    let is_long = matches!(field.type_name.as_str(), "markdown" | "json");
    field.leaf().is_some() && !field.private && !is_long
}

fn label(content_type: &ContentType, name: &str) -> String {
    places::member_name(content_type.field(name), name)
}

fn heading(visit: &Visit, content_type: &ContentType, name: &str) -> Markup {
    html! {
        th scope="col" aria-sort=[widgets::sort_order(visit, name)] {
            (widgets::sort_link(visit, name, &label(content_type, name)))
        }
    }
}

fn entry_row(entry: &Entry, has_addresses: bool, columns: &[&str]) -> Markup {
    html! {
        tr {
            th scope="row" {
                a href=(urls::entry(&entry.id)) data-stop { (text::inline(&entry.id.key)) }
            }
            @if has_addresses {
                td.unbroken { @if let Some(url) = entry.url() { (addresses::path(url)) } }
            }
            @for name in columns {
                @let value = entry.values.get(*name).map(spelled).unwrap_or_default();
                td { (text::clipped(&value, 60)) }
            }
            td.quiet {
                @if let Some(at) = entry.published.provenance.published_at { (widgets::time(at)) }
            }
        }
    }
}

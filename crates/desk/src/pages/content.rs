//! Browsing, filtering and searching entries.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::EntryId;
use fluentcms_core::query::{OPERATORS, Window};
use fluentcms_core::schema::{ContentType, Field};
use fluentcms_engine::{Hit, Search, View};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::PAGE_SIZE;
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::show::values::spelled;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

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
    let body = match search_results(&visit, None).await? {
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
    let content_type = view.collection(&slug)?.content_type.clone();
    let results = search_results(&visit, Some(&slug)).await?;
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
            (filter_form(&visit, &content_type))
            (listing)
        };
        Ok(visit.page(&content_type.name, actions, &faults, body))
    })
    .await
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
                    span.quiet { (text::count(collection.entry_count(), "entry", "entries")) }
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
async fn search_results(visit: &Visit, slug: Option<&str>) -> Result<Option<Markup>, Failure> {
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
                @for hit in &hits { (hit_row(hit)) }
            }
        }
        (widgets::pager(visit, "page", total.div_ceil(PAGE_SIZE)))
    }))
}

fn hit_row(hit: &Hit) -> Markup {
    let id = EntryId::new(&hit.content_type, &hit.key);
    html! {
        a.set href=(urls::entry(&id)) data-stop {
            span.why { (text::inline(&hit.title)) }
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
                    (widgets::option(name, &text::label(name), query.raw("field")))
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
    Ok(html! {
        div.card.scroll tabindex="0" role="region" aria-label="Entries" {
            table {
                thead {
                    tr {
                        (heading(visit, "_key"))
                        @for name in &columns { (heading(visit, name)) }
                        (heading(visit, "_published_at"))
                    }
                }
                tbody {
                    @for entry in &page.entries { (entry_row(entry, &columns)) }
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

fn heading(visit: &Visit, name: &str) -> Markup {
    html! {
        th scope="col" aria-sort=[widgets::sort_order(visit, name)] {
            (widgets::sort_link(visit, name, &text::label(name)))
        }
    }
}

fn entry_row(entry: &Entry, columns: &[&str]) -> Markup {
    html! {
        tr {
            th scope="row" {
                a href=(urls::entry(&entry.id)) data-stop { (text::inline(&entry.id.key)) }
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

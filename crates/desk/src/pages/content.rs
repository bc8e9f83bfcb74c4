//! Browsing, filtering and searching entries.

use fluentcms_core::entry::Entry;
use fluentcms_core::fault::clip;
use fluentcms_core::item::EntryId;
use fluentcms_core::query::{OPERATORS, Window};
use fluentcms_core::schema::{ContentType, Field};
use fluentcms_engine::{Search, View};
use maud::{Markup, html};
use serde_json::json;

use super::PAGE_SIZE;
use crate::blocking::run_blocking;
use crate::failure::{Failure, PageResult};
use crate::show::values::spelled;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

const TESTS: [&str; 10] = [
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

fn search_box(visit: &Visit) -> Markup {
    html! { form.row.tight role="search" { input type="search" name="q" value=(visit.query.raw("q")) aria-label="Search" placeholder="Search" dir="auto" maxlength="200"; button { "Search" } } }
}

async fn results(visit: &Visit, slug: Option<&str>) -> Result<Option<Markup>, Failure> {
    let Some(words) = visit.query.get("q") else {
        return Ok(None);
    };
    let search = Search {
        query: words.to_owned(),
        content_type: slug.map(str::to_owned),
        offset: visit.offset(PAGE_SIZE),
        limit: PAGE_SIZE,
    };
    let (hits, total) = visit.engine.search(&visit.actor, search).await?;
    Ok(Some(html! {
        @if hits.is_empty() { (widgets::empty(html! { "No published entry has all of these words. Try fewer." })) } @else {
            div.card.rows { @for hit in &hits { a.set href=(urls::entry(&EntryId::new(&hit.content_type, &hit.key))) data-stop {
                span.why { (text::inline(&hit.title)) } span.quiet { (text::inline(&hit.snippet)) } span.row { span.badge { (hit.content_type) } }
            } } }
        }
        (widgets::pager(visit, "page", total.div_ceil(PAGE_SIZE)))
    }))
}

pub async fn overview(visit: Visit) -> PageResult {
    let (view, found) = (visit.view().await?, results(&visit, None).await?);
    Ok(visit.page("Content", html! { (search_box(&visit)) (widgets::button_link("/import", "Import a file")) }, &[], found.unwrap_or_else(|| html! {
        @if view.collections().next().is_none() {
            (widgets::empty(html! { "Entries need a type. " a href="/type-editor" { "Create one" } ", or " a href="/import" { "import a file" } " and let it suggest one." }))
        }
        div.tiles { @for collection in view.collections() { a.card.tile href={ "/entries/" (collection.content_type.slug) } {
            span.why { (text::inline(&collection.content_type.name)) }
            span.quiet { (text::count(collection.entry_count(), "entry", "entries")) }
        } } }
    })))
}

pub async fn list(visit: Visit) -> PageResult {
    let slug = visit.segments.get("slug").to_owned();
    let view = visit.view().await?;
    let (content_type, found) = (
        view.collection(&slug)?.content_type.clone(),
        results(&visit, Some(&slug)).await?,
    );
    run_blocking(move || {
        let actions = html! {
            (search_box(&visit))
            (widgets::button_link(&urls::with("/import", &[("type", &slug)]), "Import"))
            a.button.primary href={ "/edit/" (slug) } { "New entry" }
        };
        let (rows, faults) = match found.map_or_else(|| table(&visit, &view, &content_type), Ok) {
            Ok(rows) => (rows, Vec::new()),
            Err(Failure(faults)) => (html! {}, faults),
        };
        Ok(visit.page(
            &content_type.name,
            actions,
            &faults,
            html! { (filter_form(&visit, &content_type)) (rows) },
        ))
    })
    .await
}

fn filter_form(visit: &Visit, content_type: &ContentType) -> Markup {
    let fields = content_type
        .fields
        .iter()
        .filter(|field| !field.private)
        .map(|field| field.name.as_str())
        .chain(["_key", "_published_at"]);
    html! { form.row.filter {
        select name="field" aria-label="Field" { (widgets::options(fields.map(|name| (name, text::label(name))), visit.query.raw("field"))) }
        select name="test" aria-label="Test" { (widgets::options(OPERATORS.into_iter().zip(TESTS.map(str::to_owned)), visit.query.get("test").unwrap_or("eq"))) }
        input name="value" value=(visit.query.raw("value")) aria-label="Value" dir="auto";
        button { "Filter" }
        @if visit.query.get("value").or(visit.query.get("q")).is_some() { a href=(visit.path) { "Show all" } }
    } }
}

fn table(visit: &Visit, view: &View, content_type: &ContentType) -> Result<Markup, Failure> {
    let (query, sort) = (&visit.query, visit.query.raw("sort"));
    let filter = query
        .get("value")
        .map(|value| json!({query.raw("field"): {query.raw("test"): value}}));
    let page = view
        .query(&content_type.slug, &json!(filter), sort)?
        .page(Window {
            cursor: None,
            offset: visit.offset(PAGE_SIZE),
            limit: PAGE_SIZE,
        })?;
    if page.total == 0 {
        return Ok(widgets::empty(
            html! { @if filter.is_some() { "No entry matches this filter." } @else { "Nothing is published yet. Write an entry, or import a file." } },
        ));
    }
    let is_brief = |field: &&Field| {
        field.leaf().is_some()
            && !field.private
            && !["markdown", "json"].contains(&field.type_name.as_str())
    };
    let columns: Vec<&str> = content_type
        .fields
        .iter()
        .filter(is_brief)
        .take(5)
        .map(|field| field.name.as_str())
        .collect();
    let cell = |entry: &Entry, name: &str| {
        text::inline(&clip(
            &entry.values.get(name).map(spelled).unwrap_or_default(),
            60,
        ))
    };
    Ok(html! {
        div.card.scroll tabindex="0" role="region" aria-label="Entries" { table {
            thead { tr { @for name in ["_key"].iter().chain(&columns).chain(&["_published_at"]) {
                @let order = (sort.trim_start_matches('-') == *name).then(|| if sort.starts_with('-') { "descending" } else { "ascending" });
                th scope="col" aria-sort=[order] { a href=(visit.here(&[("sort", &format!("{}{name}", if sort == *name { "-" } else { "" })), ("page", "")])) { (text::label(name)) } }
            } } }
            tbody { @for entry in &page.entries { tr {
                th scope="row" { a href=(urls::entry(&entry.id)) data-stop { (text::inline(&entry.id.key)) } }
                @for name in &columns { td { (cell(entry, name)) } }
                td.quiet { @if let Some(at) = entry.published.provenance.published_at { (widgets::time(at)) } }
            } } }
        } }
        p.quiet { (text::count(page.total, "entry", "entries")) }
        (widgets::pager(visit, "page", page.total.div_ceil(PAGE_SIZE)))
    })
}

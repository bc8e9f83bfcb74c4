//! One entry, and lists of them.

use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Request, State};
use fluentcms_core::entry::Entry;
use fluentcms_core::query::{Page, Query, Window};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault, cursor};
use serde_json::Value;

use crate::body::{Body, Pieces};
use crate::extent::Extent;
use crate::reading::{LARGEST, Reading, collection, decoded};
use crate::reply::Reply;
use crate::{Delivery, DeliveryResult, Parameters, Source};

const ENTRY_PARAMETERS: [&str; 7] = [
    "depth",
    "fields",
    "revision",
    "change_set",
    "at",
    "locale",
    "fallback",
];
const LIST_PARAMETERS: [&str; 12] = [
    "filter",
    "sort",
    "limit",
    "cursor",
    "offset",
    "depth",
    "fields",
    "revision",
    "change_set",
    "at",
    "locale",
    "fallback",
];

pub async fn one<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<(String, String)>, PathRejection>,
    request: Request,
) -> Reply {
    let (slug, key) = decoded(path)?;
    let (request, _) = request.into_parts();
    let parameters = Parameters::read(&request.uri, &ENTRY_PARAMETERS)?;
    let reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = entry_body(&delivery, &reading, &slug, &key, &parameters).await;
    reading.answer(&request.headers, body)
}

async fn entry_body<S: Source>(
    delivery: &Delivery<S>,
    reading: &Reading<S>,
    slug: &str,
    key: &str,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Body> {
    let extent = Extent::read(&reading.site, slug, parameters)?;
    let entry = std::slice::from_ref(reading.site.known_entry(slug, key)?);
    let pieces = delivery.rendered(reading, entry, &extent).await?;
    delivery.join(pieces, reading.encoding).await
}

pub async fn list<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<String>, PathRejection>,
    request: Request,
) -> Reply {
    let slug = decoded(path)?;
    let (request, _) = request.into_parts();
    let parameters = Parameters::read(&request.uri, &LIST_PARAMETERS)?;
    let reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let build = |_| list_pieces(&delivery, &reading, slug, &parameters);
    let key = reading.key(&parameters);
    let body = delivery.recall(key, &reading.site, build).await;
    reading.answer(&request.headers, body)
}

async fn list_pieces<S: Source>(
    delivery: &Delivery<S>,
    reading: &Reading<S>,
    slug: String,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Pieces> {
    let extent = Extent::read(&reading.site, &slug, parameters)?;
    let selection = Selection::read(slug, parameters)?;
    let quickly_selected = selection.quickly(&reading.site)?;
    let is_quick = quickly_selected.is_some();
    let selected = match quickly_selected {
        Some(selected) => selected,
        None => {
            let site = reading.site.clone();
            let work = move || selection.at_any_cost(&site);
            delivery.source.in_turn(work).await?
        }
    };
    let mut items = delivery
        .rendered(reading, &selected.entries, &extent)
        .await?;
    items.is_quick_to_gather = is_quick;
    Ok(items.into_page(selected.total, selected.next_cursor))
}

/// Which entries a list is asked for.
struct Selection {
    slug: String,
    filter: Value,
    sort: String,
    cursor: Option<String>,
    offset: usize,
    limit: usize,
}

struct Selected {
    entries: Vec<Arc<Entry>>,
    total: usize,
    next_cursor: Option<String>,
}

impl Selected {
    fn new(query: &Query, page: Page) -> Self {
        let last = page.entries.last().filter(|_| page.has_more);
        Self {
            next_cursor: last.map(|last| cursor::encode(query.place_after(last))),
            entries: page.entries,
            total: page.total,
        }
    }
}

impl Selection {
    fn read(slug: String, parameters: &Parameters) -> Result<Self, Fault> {
        let cursor = parameters.text("cursor").map(str::to_owned);
        let offset = parameters.number("offset", 0..=LARGEST)?;
        if cursor.is_some() && offset.is_some() {
            let message = "Give `cursor` or `offset`, not both.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("offset"));
        }
        let limit = parameters.number("limit", 1..=200)?;
        Ok(Self {
            slug,
            filter: parameters.filter()?,
            sort: parameters.text("sort").unwrap_or_default().to_owned(),
            cursor,
            offset: offset.unwrap_or(0),
            limit: limit.unwrap_or(25),
        })
    }

    fn query<'a>(&self, site: &'a Snapshot) -> DeliveryResult<Query<'a>> {
        let collection = collection(site, &self.slug)?;
        Query::read(site, collection, &self.filter, &self.sort)
    }

    fn window(&self) -> Window<'_> {
        Window {
            cursor: self.cursor.as_deref(),
            offset: self.offset,
            limit: self.limit,
        }
    }

    fn quickly(&self, site: &Snapshot) -> DeliveryResult<Option<Selected>> {
        let query = self.query(site)?;
        let page = query.quick_page(self.window())?;
        Ok(page.map(|page| Selected::new(&query, page)))
    }

    fn at_any_cost(&self, site: &Snapshot) -> DeliveryResult<Selected> {
        let query = self.query(site)?;
        Ok(Selected::new(&query, query.page(self.window())?))
    }
}

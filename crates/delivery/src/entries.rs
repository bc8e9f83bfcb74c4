//! One entry, and lists of them.

use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Request, State};

use crate::body::{Body, Pieces};
use crate::extent::Extent;
use crate::reading::{Reading, decoded};
use crate::reply::Reply;
use crate::selection::Selection;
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
    Ok(reading.answer(&request.headers, body))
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
    Ok(reading.answer(&request.headers, body))
}

async fn list_pieces<S: Source>(
    delivery: &Delivery<S>,
    reading: &Reading<S>,
    slug: String,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Pieces> {
    let extent = Extent::read(&reading.site, &slug, parameters)?;
    let selection = Selection::read(slug, parameters, reading.now())?;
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
    items.is_lasting &= selected.is_lasting;
    Ok(items.into_page(selected.total, selected.next_cursor))
}

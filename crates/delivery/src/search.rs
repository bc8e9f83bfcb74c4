//! The entries that have some words: as hits, and for a page of results with the entries too.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault, cursor};
use serde_json::Value;

use crate::body::{Body, Pieces};
use crate::extent::Extent;
use crate::reading::{LARGEST, Reading, collection};
use crate::reply::Reply;
use crate::selection::{HIGHEST_LIMIT, LIMIT};
use crate::{Delivery, DeliveryResult, Parameters, Sought, Source};

const PARAMETERS: [&str; 10] = [
    "q", "type", "filter", "depth", "fields", "limit", "offset", "cursor", "locale", "fallback",
];

pub async fn search<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read(&uri, &PARAMETERS)?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let sought = sought(&reading, &parameters)?;
    let extent = extent(&reading.site, &sought, &parameters)?;
    let build = |_| page(&delivery, &reading, sought, extent);
    let key = reading.key(&parameters);
    let body = delivery.recall(key, &reading.site, build).await;
    Ok(reading.answer(&headers, body))
}

fn sought<S: Source>(reading: &Reading<S>, parameters: &Parameters) -> Result<Sought, Fault> {
    let Some(words) = parameters.text("q") else {
        let message = "Add `q`: the words to search for.";
        return Err(Fault::of(Code::ArgumentMissing, message).at("q"));
    };
    let slug = parameters.text("type");
    if let Some(slug) = slug {
        collection(&reading.site, slug)?;
    }
    let place = cursor::decode::<u32>(parameters.text("cursor"))?.unwrap_or(0);
    let start = place as usize + parameters.number("offset", 0..=LARGEST)?.unwrap_or(0);
    let limit = parameters.number("limit", 1..=HIGHEST_LIMIT)?;
    let filter = parameters.filter()?;
    let has_filter = filter.as_object().is_some_and(|it| !it.is_empty());
    Ok(Sought {
        words: words.to_owned(),
        slug: slug.map(str::to_owned),
        filter: has_filter.then_some(filter),
        now: reading.now(),
        page: start..start + limit.unwrap_or(LIMIT),
    })
}

/// None if the hits are to come without their entries.
fn extent(
    site: &Snapshot,
    sought: &Sought,
    parameters: &Parameters,
) -> Result<Option<Extent>, Fault> {
    let is_given = |name| parameters.text(name).is_some();
    if sought.filter.is_none() && !is_given("fields") && !is_given("depth") {
        return Ok(None);
    }
    if let Some(slug) = &sought.slug {
        return Extent::read(site, slug, parameters).map(Some);
    }
    let listed = site.collections().filter(|it| it.settings().listed);
    let types: Vec<_> = listed.map(|it| &*it.content_type).collect();
    Extent::read_for(site, &types, parameters).map(Some)
}

async fn page<S: Source>(
    delivery: &Delivery<S>,
    reading: &Reading<S>,
    sought: Sought,
    extent: Option<Extent>,
) -> DeliveryResult<Pieces> {
    let end = sought.page.end;
    let found = delivery.source.search(reading.site.clone(), sought).await?;
    let mut items = match extent {
        Some(extent) => with_entries(delivery, reading, &found.hits, &extent).await?,
        None => Pieces::of_json(found.hits.iter().map(Body::json).collect()),
    };
    items.is_lasting &= found.is_lasting;
    let next_cursor = (end < found.total).then(|| cursor::encode(end));
    Ok(items.into_page(found.total, next_cursor))
}

async fn with_entries<S: Source>(
    delivery: &Delivery<S>,
    reading: &Reading<S>,
    hits: &[Value],
    extent: &Extent,
) -> DeliveryResult<Pieces> {
    let mut entries = Vec::with_capacity(hits.len());
    for hit in hits {
        let [slug, key] = ["type", "key"].map(|name| hit[name].as_str().unwrap_or_default());
        entries.push(reading.site.known_entry(slug, key)?.clone());
    }
    let rendered = delivery.rendered(reading, &entries, extent).await?;
    Ok(rendered.into_members_of(hits, "entry"))
}

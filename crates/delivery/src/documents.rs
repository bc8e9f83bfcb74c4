//! The site described: its schema for programs, and its entries as Markdown for other agents.

use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Uri};
use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};

use crate::described::{described, described_locales};
use crate::reading::{EDITION, IN_LOCALE, Reading, collection, decoded};
use crate::reply::{Body, Reply};
use crate::{Delivery, DeliveryResult, Parameters, Source, markdown, openapi};

const MARKDOWN: &str = "text/markdown; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

pub async fn schema<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read(&uri, &EDITION)?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let types: Value = reading.site.collections().map(described).collect();
    let mut schema = json!({"content_types": types});
    if let Some(site_url) = reading.site.settings().site_url() {
        schema["site_url"] = site_url.into();
    }
    if !reading.site.locales().is_empty() {
        schema["locales"] = described_locales(reading.site.locales());
    }
    reading.answer(&headers, Ok(Body::json(&schema)))
}

pub async fn openapi<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read(&uri, &EDITION)?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let document = openapi::document(&reading.site, delivery.source.is_private());
    reading.answer(&headers, Ok(Body::json(&document)))
}

pub async fn entry<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<(String, String)>, PathRejection>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let (slug, name) = decoded(path)?;
    let parameters = Parameters::read_ignoring_unknown(&uri, &IN_LOCALE)?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let key = name
        .strip_suffix(".md")
        .ok_or_else(|| Fault::of(Code::RouteNotFound, "Add `.md` to the entry's key."))?;
    reading.answer(&headers, markdown_page(&reading, &slug, key))
}

fn markdown_page<S: Source>(reading: &Reading<S>, slug: &str, key: &str) -> DeliveryResult<Body> {
    collection(&reading.site, slug)?;
    let entry = reading.site.known_entry(slug, key)?;
    let text = markdown::entry(&reading.site, entry, reading)?;
    Ok(Body::new(text, MARKDOWN))
}

pub async fn index<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read_ignoring_unknown(&uri, &["locale", "fallback"])?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let site = reading.site.clone();
    let body = match delivery.index.get(&site) {
        Some(body) => body,
        None => {
            let work = move || Ok(Body::new(markdown::index(&site), TEXT));
            delivery.slowly(work).await?
        }
    };
    delivery.index.put(&reading.site, body.clone());
    reading.answer(&headers, Ok(body))
}

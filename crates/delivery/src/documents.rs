//! The site described: its schema for programs, and its entries as Markdown for other agents.

use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Uri};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};

use crate::body::{Body, Pieces};
use crate::described::{described, described_locales};
use crate::privileges::Privileges;
use crate::reading::{EDITION, IN_LOCALE, Reading, collection, decoded};
use crate::rendering::QUICK_BYTES;
use crate::reply::Reply;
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
    let write = |site: &Snapshot| Ok(Body::json(&described_site(site)).into());
    let key = reading.key(&parameters);
    let body = delivery.recall_document(key, &reading.site, write).await;
    Ok(reading.answer(&headers, body))
}

fn described_site(site: &Snapshot) -> Value {
    let types: Value = site.collections().map(described).collect();
    let mut schema = json!({"content_types": types});
    if let Some(site_url) = site.settings().site_url() {
        schema["site_url"] = site_url.into();
    }
    if !site.locales().is_empty() {
        schema["locales"] = described_locales(site.locales());
    }
    schema
}

pub async fn openapi<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read(&uri, &EDITION)?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let is_private = delivery.source.is_private();
    let write = move |site: &Snapshot| Ok(Body::json(&openapi::document(site, is_private)).into());
    let key = reading.key(&parameters);
    let body = delivery.recall_document(key, &reading.site, write).await;
    Ok(reading.answer(&headers, body))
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
    let body = markdown_page(&delivery, &reading, &slug, key, &parameters).await;
    Ok(reading.answer(&headers, body))
}

async fn markdown_page<S: Source>(
    delivery: &Delivery<S>,
    reading: &Reading<S>,
    slug: &str,
    key: &str,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Body> {
    collection(&reading.site, slug)?;
    let entry = reading.site.known_entry(slug, key)?.clone();
    let privileges = Privileges::of(reading).without_reviewers();
    let site = reading.site.clone();
    let write = move |allowance: usize| {
        let text = markdown::entry(&site, &entry, &privileges, allowance)?;
        let mut pieces = Pieces::from(Body::new(text, MARKDOWN));
        pieces.is_lasting = privileges.were_lasting();
        DeliveryResult::Ok(pieces)
    };
    let build = move |_| async move {
        match write(QUICK_BYTES) {
            Ok(pieces) => Ok(pieces),
            Err(_) => delivery.source.in_turn(move || write(usize::MAX)).await,
        }
    };
    let key = reading.key(parameters);
    delivery.recall(key, &reading.site, build).await
}

pub async fn index<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read_ignoring_unknown(&uri, &["locale", "fallback"])?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let write = |site: &Snapshot| Ok(Body::new(markdown::index(site), TEXT).into());
    let key = reading.key(&parameters);
    let body = delivery.recall_document(key, &reading.site, write).await;
    Ok(reading.answer(&headers, body))
}

//! The site described: its schema for programs, and its entries as Markdown for other agents.

use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Uri};
use fluentcms_core::{Code, Fault};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::described::described;
use crate::reading::{EDITION, Reading, collection, decoded};
use crate::reply::{Body, Reply};
use crate::{Delivery, DeliveryResult, Parameters, Source, markdown, openapi};

const MARKDOWN: &str = "text/markdown; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

/// The latest `/llms.txt`, with the serial of its snapshot.
pub type Index = Mutex<Option<(u64, Body)>>;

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
    let parameters = Parameters::read_ignoring_unknown(&uri, &EDITION)?;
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
    let parameters = Parameters::read_ignoring_unknown(&uri, &[])?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let serial = reading.site.serial();
    let latest = delivery.index.lock().clone();
    let body = match latest {
        Some((made_for, body)) if made_for == serial => body,
        _ => {
            let site = reading.site.clone();
            let work = move || Ok(Body::new(markdown::index(&site), TEXT));
            delivery.slowly(work).await?
        }
    };
    *delivery.index.lock() = Some((serial, body.clone()));
    reading.answer(&headers, Ok(body))
}

//! The site described: its schema for programs, and its entries as Markdown for other agents.

use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Uri};
use fluentcms_core::{Code, Fault};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::reading::{Reading, collection, decoded};
use crate::reply::{Body, Reply};
use crate::{Delivery, Parameters, Source, markdown, shapes};

const EDITION: [&str; 2] = ["revision", "change_set"];

/// The latest `/llms.txt`, with the serial of its snapshot.
pub type Index = Mutex<Option<(u64, Body)>>;

pub async fn schema<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let reading = Reading::of(
        &delivery.source,
        &headers,
        &Parameters::read(&uri, &EDITION)?,
    )
    .await?;
    let types: Value = reading.site.collections().map(shapes::described).collect();
    reading.answer(&headers, Ok(Body::json(&json!({"content_types": types}))))
}

pub async fn openapi<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let reading = Reading::of(
        &delivery.source,
        &headers,
        &Parameters::read(&uri, &EDITION)?,
    )
    .await?;
    reading.answer(
        &headers,
        Ok(Body::json(&crate::openapi::document(
            &reading.site,
            delivery.source.is_private(),
        ))),
    )
}

pub async fn entry<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    path: Result<Path<(String, String)>, PathRejection>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let (slug, name) = decoded(path)?;
    let reading = Reading::of(
        &delivery.source,
        &headers,
        &Parameters::read(&uri, &EDITION)?,
    )
    .await?;
    let key = name
        .strip_suffix(".md")
        .ok_or_else(|| Fault::of(Code::RouteNotFound, "Add `.md` to the entry's key."))?;
    let entry = collection(&reading.site, &slug).and_then(|_| reading.site.known_entry(&slug, key));
    let text = entry.and_then(|entry| markdown::entry(&reading.site, entry, &reading));
    reading.answer(
        &headers,
        text.map(|text| Body::new(text, "text/markdown; charset=utf-8"))
            .map_err(Vec::from),
    )
}

pub async fn index<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let reading = Reading::of(&delivery.source, &headers, &Parameters::read(&uri, &[])?).await?;
    let (site, serial) = (reading.site.clone(), reading.site.serial());
    let known = delivery
        .index
        .lock()
        .clone()
        .filter(|(known, _)| *known == serial);
    let body = match known {
        Some((_, body)) => body,
        None => {
            delivery
                .slowly(move || {
                    Ok(Body::new(
                        markdown::index(&site),
                        "text/plain; charset=utf-8",
                    ))
                })
                .await?
        }
    };
    *delivery.index.lock() = Some((serial, body.clone()));
    reading.answer(&headers, Ok(body))
}

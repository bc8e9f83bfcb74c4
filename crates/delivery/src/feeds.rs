//! Lists across types: what has changed, and what matches a search.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use fluentcms_core::{Code, Fault, cursor};
use serde_json::json;

use crate::reading::{LARGEST, Reading, collection};
use crate::reply::{self, Body, Envelope, Reply};
use crate::{Delivery, Parameters, Source, admit};

fn missing(name: &str, what: &str) -> Fault {
    Fault::of(Code::ArgumentMissing, format!("Add `{name}`: {what}.")).at(name)
}

pub async fn changes<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let has_token = admit(&delivery.source, &headers).await?.is_some();
    let parameters = Parameters::read(&uri, &["since", "locale"])?;
    let since = parameters.number("since", 0..=LARGEST)?;
    let locale = match parameters.text("locale") {
        Some(code) => Some(delivery.source.published().locales().known(code)?.clone()),
        None => None,
    };
    let since =
        since.ok_or_else(|| missing("since", "the X-Site-Revision of your last build, or 0"))?;
    let (revision, items) = delivery.source.changes_since(since as i64).await?;
    let body = delivery
        .slowly(move || {
            let items = match &locale {
                Some(locale) => json!(
                    items
                        .iter()
                        .filter_map(|item| item.only_in(locale))
                        .collect::<Vec<_>>()
                ),
                None => json!(*items),
            };
            Ok(Body::json(&json!({"revision": revision, "items": items})))
        })
        .await;
    reply::answer(revision, has_token, &headers, body)
}

pub async fn search<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read(
        &uri,
        &[
            "q", "type", "limit", "offset", "cursor", "locale", "fallback",
        ],
    )?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let words = parameters.text("q");
    let words = words.ok_or_else(|| missing("q", "the words to search for"))?;
    let slug = parameters.text("type");
    if let Some(slug) = slug {
        collection(&reading.site, slug)?;
    }
    let place = cursor::decode::<u32>(parameters.text("cursor"))?.unwrap_or(0);
    let start = place as usize + parameters.number("offset", 0..=LARGEST)?.unwrap_or(0);
    let end = start + parameters.number("limit", 1..=200)?.unwrap_or(25);
    let found = delivery
        .source
        .search(reading.site.clone(), words, slug, start..end)
        .await;
    let body = found.map(|(items, total)| {
        let next_cursor = (end < total).then(|| cursor::encode(end));
        Envelope { total, next_cursor }.of_values(&items)
    });
    reading.answer(&headers, body)
}

//! Lists across types: what has changed, and what matches a search.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use fluentcms_core::changes::LocaleChanges;
use fluentcms_core::locale::Locale;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault, cursor};
use serde_json::json;

use crate::body::{Body, JSON, Pieces};
use crate::memory::Audience;
use crate::reading::{LARGEST, Reading, collection};
use crate::reply::{self, Reply};
use crate::{Delivery, Parameters, Source};

fn missing(name: &str, what: &str) -> Fault {
    Fault::of(Code::ArgumentMissing, format!("Add `{name}`: {what}.")).at(name)
}

pub async fn changes<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read(&uri, &["since", "locale"])?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let since = parameters.number("since", 0..=LARGEST)?;
    let since =
        since.ok_or_else(|| missing("since", "the X-Site-Revision of your last build, or 0"))?;
    let key = reading.key(&parameters);
    if let Some(body) = delivery.memory.get(&key, &reading.site) {
        return reading.answer(&headers, Ok(body));
    }
    let (revision, items) = delivery.source.changes_since(since as i64).await?;
    let locale = reading.site.named_locale().cloned();
    let write = move || Pieces::from(changes_body(revision, &items, locale.as_ref()));
    // They may lead past the site that this request began with.
    let body = if revision == reading.site.revision {
        let write = move |_: &Snapshot| Ok(write());
        delivery.recall_document(key, &reading.site, write).await
    } else {
        let encoding = reading.encoding;
        let write = move || Ok(write().join(encoding)?);
        delivery.source.in_turn(write).await
    };
    let is_personal = reading.audience != Audience::Public;
    reply::answer(revision, is_personal, &headers, body)
}

fn changes_body(revision: i64, items: &[LocaleChanges], locale: Option<&Locale>) -> Body {
    let mut text = format!("{{\"revision\":{revision},\"items\":[");
    // One at a time, since all of a large site's would take many times their text as values.
    let values = items.iter().filter_map(|item| match locale {
        Some(locale) => Some(json!(item.only_in(locale)?)),
        None => Some(json!(item)),
    });
    for (index, value) in values.enumerate() {
        if index > 0 {
            text.push(',');
        }
        text += &value.to_string();
    }
    Body::new(text + "]}", JSON)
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
    let build = |_| async {
        let site = reading.site.clone();
        let (hits, total) = delivery
            .source
            .search(site, words, slug, start..end)
            .await?;
        let next_cursor = (end < total).then(|| cursor::encode(end));
        Ok(Pieces::of_json(hits.iter().map(Body::json).collect()).into_page(total, next_cursor))
    };
    let key = reading.key(&parameters);
    let body = delivery.recall(key, &reading.site, build).await;
    reading.answer(&headers, body)
}

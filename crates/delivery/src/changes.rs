//! What has changed since a revision, across types.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use fluentcms_core::changes::LocaleChanges;
use fluentcms_core::locale::Locale;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use crate::body::{Body, JSON, Pieces};
use crate::memory::Audience;
use crate::reading::{LARGEST, Reading};
use crate::reply::{self, Reply};
use crate::{Delivery, Parameters, Source};

pub async fn changes<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let parameters = Parameters::read(&uri, &["since", "locale"])?;
    let reading = Reading::of(&delivery.source, &headers, &parameters).await?;
    let since = parameters.number("since", 0..=LARGEST)?;
    let Some(since) = since else {
        let message = "Add `since`: the X-Site-Revision of your last build, or 0.";
        return Err(Fault::of(Code::ArgumentMissing, message).at("since").into());
    };
    let key = reading.key(&parameters);
    if let Some(body) = delivery.memory.get(&key, &reading.site) {
        return Ok(reading.answer(&headers, Ok(body)));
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
    Ok(reply::answer(revision, is_personal, &headers, body))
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

//! What is at a path: the one request that a front end needs for a page.

use std::sync::Arc;

use axum::extract::{Request, State};
use fluentcms_core::address::Resolved;
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use crate::body::Body;
use crate::extent::Extent;
use crate::reading::{Reading, purpose};
use crate::reply::Reply;
use crate::{Delivery, DeliveryResult, Parameters, Source};

const PARAMETERS: [&str; 8] = [
    "path",
    "depth",
    "fields",
    "revision",
    "change_set",
    "at",
    "locale",
    "fallback",
];

pub async fn resolve<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    request: Request,
) -> Reply {
    let (request, _) = request.into_parts();
    let parameters = Parameters::read(&request.uri, &PARAMETERS)?;
    let mut reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = answer(&delivery, &mut reading, &parameters).await;
    reading.answer(&request.headers, body)
}

async fn answer<S: Source>(
    delivery: &Delivery<S>,
    reading: &mut Reading<S>,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Body> {
    let Some(path) = parameters.text("path") else {
        let message = "Add `path`: a path of the site, such as /blog/hello.";
        return Err(Fault::of(Code::ArgumentMissing, message).at("path").into());
    };
    let site = reading.site.clone();
    let (entry, locale) = match site.resolve(path) {
        Some(Resolved::Entry(entry, locale)) => (entry, locale),
        Some(Resolved::Redirect { to, status }) => {
            let body = Body::json(&json!({"redirect": {"to": to, "status": status}}));
            return delivery.join(body.into(), reading.encoding).await;
        }
        _ => return Err(nothing_at(path).into()),
    };
    // The path has named the locale.
    if site.named_locale().is_none() && locale.is_some_and(|locale| !locale.is_base()) {
        reading.site = site.seen_in(locale, purpose(parameters)?);
    }
    if !reading.site.shows(entry) {
        return Err(nothing_at(path).into());
    }
    let extent = Extent::read(&reading.site, &entry.id.content_type, parameters)?;
    let end = match locale {
        Some(locale) => {
            let code = json!(locale.code());
            let alternates = json!(reading.site.alternates(entry));
            format!(",\"locale\":{code},\"alternates\":{alternates}}}")
        }
        None => "}".to_owned(),
    };
    let entry = std::slice::from_ref(entry);
    let pieces = delivery.rendered(reading, entry, &extent).await?;
    let pieces = pieces.between("{\"entry\":", end);
    delivery.join(pieces, reading.encoding).await
}

fn nothing_at(path: &str) -> Fault {
    let message = format!("There is nothing at `{}`.", clip(path, 200));
    Fault::of(Code::PathNotFound, message).at("path")
}

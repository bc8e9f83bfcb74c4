//! What is at a path: the one request that a front end needs for a page.

use std::sync::Arc;

use axum::extract::{Request, State};
use fluentcms_core::address::Resolved;
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use crate::entries::{Extent, body_of};
use crate::reading::Reading;
use crate::reply::{Body, Reply};
use crate::{Delivery, DeliveryResult, Parameters, Source};

const PARAMETERS: [&str; 6] = ["path", "depth", "fields", "revision", "change_set", "at"];

pub async fn resolve<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    request: Request,
) -> Reply {
    let (request, _) = request.into_parts();
    let parameters = Parameters::read(&request.uri, &PARAMETERS)?;
    let mut reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let body = answer(&delivery.source, &mut reading, &parameters).await;
    reading.answer(&request.headers, body)
}

async fn answer<S: Source>(
    source: &S,
    reading: &mut Reading<S>,
    parameters: &Parameters<'_>,
) -> DeliveryResult<Body> {
    let Some(path) = parameters.text("path") else {
        let message = "Add `path`: a path of the site, such as /blog/hello.";
        return Err(Fault::of(Code::ArgumentMissing, message).at("path").into());
    };
    let entry = match reading.site.resolve(path) {
        Some(Resolved::Entry(entry)) => entry.clone(),
        Some(Resolved::Redirect { to, status }) => {
            return Ok(Body::json(
                &json!({"redirect": {"to": to, "status": status}}),
            ));
        }
        _ => {
            let message = format!("There is nothing at `{}`.", clip(path, 200));
            return Err(Fault::of(Code::PathNotFound, message).at("path").into());
        }
    };
    let extent = Extent::read(&reading.site, &entry.id.content_type, parameters)?;
    let body = body_of(source, reading, entry, extent).await?;
    // The same hash will do: an entry's bytes decide these.
    Ok(Body {
        bytes: [&b"{\"entry\":"[..], &body.bytes, b"}"].concat().into(),
        ..body
    })
}

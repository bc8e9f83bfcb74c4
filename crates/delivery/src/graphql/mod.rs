//! GraphQL, for reading. A selection becomes the `Part` that REST's `fields` is, and the same
//! planner and resolver answer it, so the two cannot differ in what they show.

mod budget;
mod document;
mod errors;
mod filters;
mod limits;
mod names;
mod outline;
mod request;
mod roots;
mod run;
mod scalars;
mod schemas;
mod selections;
mod values;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, VARY};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::response::Response;
use fluentcms_core::snapshot::Snapshot;

use self::budget::Effort;
use self::document::Document;
use self::errors::Errors;
pub use self::request::REQUEST_BYTES;
use self::request::{MediaType, Sent};
use self::run::Run;
pub use self::schemas::Schemas;
use crate::body::{Body, Pieces};
use crate::memory::Key;
use crate::reading::{Language, Reading};
use crate::{Delivery, DeliveryResult, Parameters, Source};

/// A longer request may have variables that take long to copy.
const QUICK_REQUEST_BYTES: usize = 8 << 10;

pub async fn graphql<S: Source>(
    State(delivery): State<Arc<Delivery<S>>>,
    request: Request,
) -> Response {
    let (request, body) = request.into_parts();
    let media_type = MediaType::accepted(&request.headers);
    let mut response = match answer(&delivery, &request, body).await {
        Ok(response) => response,
        Err(errors) => errors.into_response(media_type),
    };
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, media_type.header());
    headers.append(VARY, HeaderValue::from_static("accept"));
    response
}

async fn answer<S: Source>(
    delivery: &Arc<Delivery<S>>,
    request: &Parts,
    body: axum::body::Body,
) -> Result<Response, Errors> {
    let parameters = Sent::parameters(request)?;
    let reading = Reading::of(&delivery.source, &request.headers, &parameters).await?;
    let sent = Sent::read(request, body).await?;
    let key = Key::Operation(reading.reader(), sent.digest());
    let body = match delivery.memory.get(&key, &reading.site) {
        Some(body) => body,
        // Boxed, since this future is large, and every request would carry its size.
        None => Box::pin(build(delivery, &reading, &sent, &parameters, key)).await?,
    };
    // Only a GET can be answered with 304.
    let unconditional = HeaderMap::new();
    let conditions = if request.method == Method::POST {
        &unconditional
    } else {
        &request.headers
    };
    Ok(reading.answer(conditions, Ok(body)))
}

async fn build<S: Source>(
    delivery: &Arc<Delivery<S>>,
    reading: &Reading<S>,
    sent: &Sent<'_>,
    parameters: &Parameters<'_>,
    key: Key,
) -> Result<Body, Errors> {
    let asked = sent.asked(parameters)?;
    let document = document(delivery, &reading.site, &asked.query).await?;
    let run = Run::new(document, &asked, reading, Language::read(parameters)?)?;
    let may_be_quick = sent.bytes() <= QUICK_REQUEST_BYTES;
    let build = |_| pieces(&delivery.source, run, may_be_quick);
    Ok(delivery.recall(key, &reading.site, build).await?)
}

async fn document<S: Source>(
    delivery: &Arc<Delivery<S>>,
    site: &Arc<Snapshot>,
    text: &str,
) -> Result<Arc<Document>, Errors> {
    if let Some(document) = delivery.graphql.known_document(site, text) {
        return Ok(document);
    }
    let shared = delivery.clone();
    let site = site.clone();
    let text = text.to_owned();
    let read = move || Ok(shared.graphql.document(&site, text));
    delivery.source.in_turn(read).await?
}

/// Only a run shows whose reviewers it must name, so one that names them is made twice.
async fn pieces<S: Source>(source: &S, run: Run<S>, may_be_quick: bool) -> DeliveryResult<Pieces> {
    let (mut run, first) = execute(source, run, may_be_quick).await?;
    let sets = run.privileges.take_unattributed();
    if sets.is_empty() {
        return Ok(first);
    }
    drop(first);
    run.privileges.attribute(source, sets).await;
    let (_, second) = execute(source, run, may_be_quick).await?;
    Ok(second)
}

async fn execute<S: Source>(
    source: &S,
    run: Run<S>,
    may_be_quick: bool,
) -> DeliveryResult<(Run<S>, Pieces)> {
    // Whatever fails here is found again in its turn, with its true limit.
    if may_be_quick
        && run.may_be_quick()
        && let Ok(pieces) = run.execute(Effort::Quick)
    {
        return Ok((run, pieces));
    }
    let work = move || {
        let pieces = run.execute(Effort::Any)?;
        Ok((run, pieces))
    };
    source.in_turn(work).await
}

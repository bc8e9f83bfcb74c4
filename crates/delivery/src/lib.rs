//! The read-only HTTP API. It answers from a snapshot in memory, and has no way to write.

mod parameters;
mod reply;

use std::sync::Arc;

use axum::Router;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::routing::get;
use fluentcms_core::links::Resolver;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Fault, cursor};
use serde_json::{Value, json};

use self::parameters::Parameters;
pub use self::reply::refusal;

/// Gives the published site. Each request asks once, so that it reads one revision throughout.
pub type Source = Arc<dyn Fn() -> Arc<Snapshot> + Send + Sync>;

pub fn router(source: Source) -> Router {
    Router::new()
        .route("/api/v1/entries/{type}", get(list_route))
        .route("/api/v1/entries/{type}/{*key}", get(entry_route))
        .with_state(source)
}

async fn entry_route(
    State(source): State<Source>,
    path: Result<Path<(String, String)>, PathRejection>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let site = source();
    let body = path.map_err(bad_path).and_then(|Path((slug, key))| entry(&site, &slug, &key, &uri));
    reply::json(site.revision, &headers, body)
}

async fn list_route(
    State(source): State<Source>,
    path: Result<Path<String>, PathRejection>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let site = source();
    reply::json(site.revision, &headers, path.map_err(bad_path).and_then(|Path(slug)| list(&site, &slug, &uri)))
}

fn bad_path(_: PathRejection) -> Fault {
    Fault::new("argument_invalid", "The path must be percent-encoded UTF-8.")
}

fn entry(site: &Snapshot, slug: &str, key: &str, uri: &Uri) -> Result<Value, Fault> {
    let depth = Parameters::read(uri, &["depth"])?.number("depth", 0..=3, 1)?;
    Resolver::new(site).entry(site.known_entry(slug, key)?, depth)
}

fn list(site: &Snapshot, slug: &str, uri: &Uri) -> Result<Value, Fault> {
    let parameters = Parameters::read(uri, &["limit", "cursor", "depth"])?;
    let (limit, depth) = (parameters.number("limit", 1..=200, 25)?, parameters.number("depth", 0..=3, 1)?);
    let after: Option<String> = cursor::decode(parameters.text("cursor"))?;
    let collection = site.known_collection(slug)?;
    let mut entries = collection.entries_after(after.as_deref());
    let page: Vec<_> = entries.by_ref().take(limit).collect();
    let next_cursor = entries.next().and(page.last()).map(|last| cursor::encode(&last.id.key));
    let mut resolver = Resolver::new(site);
    let items = page.into_iter().map(|entry| resolver.entry(entry, depth)).collect::<Result<Vec<_>, _>>()?;
    Ok(json!({"items": items, "total": collection.entry_count(), "next_cursor": next_cursor}))
}

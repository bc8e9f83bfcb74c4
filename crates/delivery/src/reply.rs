use axum::Json;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use fluentcms_core::Fault;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

/// The `ETag` is a hash of the body, so it is the same on every server and changes only when the reply does.
pub fn json(revision: i64, request: &HeaderMap, body: Result<Value, Fault>) -> Response {
    let revision = [("x-site-revision", revision.to_string())];
    let body = match body {
        Ok(body) => body.to_string(),
        Err(fault) if fault.code.ends_with("_not_found") => {
            return (revision, refusal(StatusCode::NOT_FOUND, fault)).into_response();
        }
        Err(fault) => return (revision, refusal(StatusCode::BAD_REQUEST, fault)).into_response(),
    };
    let etag = format!("\"{:032x}\"", xxh3_128(body.as_bytes()));
    let mut held = request.get_all(IF_NONE_MATCH).iter().flat_map(|tags| tags.to_str().unwrap_or_default().split(','));
    let is_held = held.any(|tag| [etag.as_str(), "*"].contains(&tag.trim().trim_start_matches("W/")));
    let caching = [(ETAG, etag.as_str()), (CACHE_CONTROL, "no-cache")];
    if is_held {
        return (StatusCode::NOT_MODIFIED, revision, caching).into_response();
    }
    (revision, caching, [(CONTENT_TYPE, "application/json"), (X_CONTENT_TYPE_OPTIONS, "nosniff")], body).into_response()
}

/// An error in the shape that tools use.
pub fn refusal(status: StatusCode, fault: Fault) -> Response {
    (status, Json(json!({"errors": [fault]}))).into_response()
}

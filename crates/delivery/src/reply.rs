use std::sync::Arc;

use axum::Json;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH, RETRY_AFTER, VARY, WWW_AUTHENTICATE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use fluentcms_core::Fault;
use fluentcms_core::links::Rendered;
use headers::{ETag, HeaderMapExt, IfNoneMatch};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::DeliveryResult;

pub const REVISION: HeaderName = HeaderName::from_static("x-site-revision");
pub const JSON: &str = "application/json";

pub type Reply = Result<Response, Refusal>;

#[derive(Clone)]
pub struct Body {
    pub bytes: Bytes,
    /// Of the bytes alone, so the `ETag` is the same on every server and changes only when the
    /// reply does.
    pub hash: u128,
    pub content_type: &'static str,
}

impl Body {
    pub fn new(text: String, content_type: &'static str) -> Self {
        Self {
            hash: xxh3_128(text.as_bytes()),
            bytes: text.into(),
            content_type,
        }
    }

    pub fn json(value: &Value) -> Self {
        Self::new(value.to_string(), JSON)
    }
}

/// `{items, total, next_cursor}`, which lists and search both give.
pub struct Envelope {
    pub total: usize,
    pub next_cursor: Option<String>,
}

impl Envelope {
    pub fn of_values(&self, items: &Value) -> Body {
        Body::new(format!("{{\"items\":{items}{}", self.end()), JSON)
    }

    /// Joins the bytes that entries remember, and hashes only their hashes.
    pub fn of_rendered(&self, items: &[Arc<Rendered>]) -> Body {
        const START: &[u8] = b"{\"items\":[";
        let end = self.end();
        let size: usize = items.iter().map(|item| item.json.len() + 1).sum();
        let mut bytes = Vec::with_capacity(START.len() + size + 1 + end.len());
        let mut hashes = Vec::with_capacity(16 * items.len() + 1 + end.len());
        bytes.extend_from_slice(START);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                bytes.push(b',');
            }
            bytes.extend_from_slice(&item.json);
            hashes.extend_from_slice(&item.hash.to_le_bytes());
        }
        for buffer in [&mut bytes, &mut hashes] {
            buffer.push(b']');
            buffer.extend_from_slice(end.as_bytes());
        }
        Body {
            bytes: bytes.into(),
            hash: xxh3_128(&hashes),
            content_type: JSON,
        }
    }

    fn end(&self) -> String {
        let next_cursor = json!(self.next_cursor);
        format!(",\"total\":{},\"next_cursor\":{next_cursor}}}", self.total)
    }
}

pub fn answer(
    revision: i64,
    is_personal: bool,
    request: &HeaderMap,
    body: DeliveryResult<Body>,
) -> Reply {
    let mut response = match body {
        Ok(body) => success(body, is_personal, request),
        Err(faults) => Refusal(faults).into_response(),
    };
    response.headers_mut().insert(REVISION, revision.into());
    Ok(response)
}

fn success(body: Body, is_personal: bool, request: &HeaderMap) -> Response {
    // Weak, since compression changes the bytes that are sent.
    let etag = format!("W/\"{:032x}\"", body.hash);
    let mut response = if client_has(request, &etag) {
        StatusCode::NOT_MODIFIED.into_response()
    } else {
        Response::new(body.bytes.into())
    };
    let caching = if is_personal {
        "private, no-cache"
    } else {
        "no-cache"
    };
    let headers = response.headers_mut();
    headers.reserve(10);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(body.content_type));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static(caching));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // The compression layer adds this only where there is a body, and a 304 must repeat it.
    headers.insert(VARY, HeaderValue::from_static("accept-encoding"));
    if let Ok(etag) = HeaderValue::try_from(etag) {
        headers.insert(ETAG, etag);
    }
    response
}

/// Whether the client has the reply with this `ETag` already.
pub fn client_has(request: &HeaderMap, etag: &str) -> bool {
    // Most requests name no tag, and are spared the parsing of both.
    if !request.contains_key(IF_NONE_MATCH) {
        return false;
    }
    let Some(condition) = request.typed_get::<IfNoneMatch>() else {
        return false;
    };
    let etag = etag.parse::<ETag>();
    etag.is_ok_and(|etag| !condition.precondition_passes(&etag))
}

/// Errors in the shape that tools use. The first one's code gives the status.
pub struct Refusal(pub Vec<Fault>);

impl<Faults: Into<Vec<Fault>>> From<Faults> for Refusal {
    fn from(faults: Faults) -> Self {
        Self(faults.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = self.0.first().map_or(400, Fault::status);
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(RETRY_AFTER, "2")]),
            _ => None,
        };
        // Otherwise a cache may keep a 404 past the publish that ends it.
        let caching = [(CACHE_CONTROL, "no-cache")];
        (status, caching, advice, Json(json!({"errors": self.0}))).into_response()
    }
}

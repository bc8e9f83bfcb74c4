//! A reply's status and headers.

use axum::Json;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY, WWW_AUTHENTICATE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use fluentcms_core::Fault;
use headers::{ETag, HeaderMapExt, IfNoneMatch};
use serde_json::json;

use crate::DeliveryResult;
use crate::body::Body;
use crate::gzip::Encoding;

pub const REVISION: HeaderName = HeaderName::from_static("x-site-revision");

pub type Reply = Result<Response, Refusal>;

pub fn answer(
    revision: i64,
    is_personal: bool,
    request: &HeaderMap,
    body: DeliveryResult<Body>,
) -> Response {
    let mut response = match body {
        Ok(body) => success(body, is_personal, request),
        Err(faults) => Refusal(faults).into_response(),
    };
    response.headers_mut().insert(REVISION, revision.into());
    response
}

fn success(body: Body, is_personal: bool, request: &HeaderMap) -> Response {
    // Weak, since compression changes the bytes that are sent.
    let etag = format!("W/\"{:032x}\"", body.hash);
    let is_known = client_has(request, &etag);
    let mut response = if is_known {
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
    if body.encoding == Encoding::Gzip && !is_known {
        headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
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
        let is_unauthorized = status == StatusCode::UNAUTHORIZED;
        let advice = is_unauthorized.then_some([(WWW_AUTHENTICATE, "Bearer")]);
        // Otherwise a cache may keep a 404 past the publish that ends it.
        let caching = [(CACHE_CONTROL, "no-cache")];
        (status, caching, advice, Json(json!({"errors": self.0}))).into_response()
    }
}

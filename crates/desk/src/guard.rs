//! What stands around every page: the check against forged requests, and the headers that confine a browser.

use axum::extract::{Request, State};
use axum::http::header::*;
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Engine;

use crate::failure::Failure;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn guard(State(engine): State<Engine>, request: Request, next: Next) -> Response {
    let mut response = if request.method().is_safe()
        || is_from_the_desk(request.headers(), &engine.settings().public_url)
    {
        next.run(request).await
    } else {
        let message = "This request did not come from the desk's own pages, so nothing was done. Behind a proxy, set --public-url.";
        Failure::from(Fault::of(Code::OriginDenied, message)).into_response()
    };
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// A page cannot set either header. Browsers send the first only over HTTPS and to loopback.
fn is_from_the_desk(headers: &HeaderMap, public_url: &str) -> bool {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    match (header("sec-fetch-site"), header("origin")) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) if public_url.starts_with("https:") => origin == public_url,
        (None, Some(origin)) => {
            origin == public_url
                || origin
                    .split_once("://")
                    .is_some_and(|(_, host)| Some(host) == header("host"))
        }
        (None, None) => false,
    }
}

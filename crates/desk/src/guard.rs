//! What stands around every page: the check against forged requests, and the headers that confine
//! a browser.

use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Engine;

use crate::failure::Failure;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; \
                      frame-ancestors 'none'";
const FORGED: &str = "This request did not come from the desk's own pages, so nothing was done. \
                      Behind a proxy, set --public-url.";

pub async fn guard(State(engine): State<Engine>, request: Request, next: Next) -> Response {
    let public_url = &engine.settings().public_url;
    let is_allowed = request.method().is_safe() || is_from_the_desk(request.headers(), public_url);
    let mut response = if is_allowed {
        next.run(request).await
    } else {
        Failure::from(Fault::of(Code::OriginDenied, FORGED)).into_response()
    };
    confine(response.headers_mut());
    response
}

/// A page cannot set either header. Browsers send the first only over HTTPS and to loopback.
fn is_from_the_desk(headers: &HeaderMap, public_url: &str) -> bool {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    if let Some(site) = header("sec-fetch-site") {
        return site == "same-origin";
    }
    let Some(origin) = header("origin") else {
        return false;
    };
    if origin == public_url {
        return true;
    }
    if public_url.starts_with("https:") {
        return false;
    }
    origin
        .split_once("://")
        .is_some_and(|(_, host)| Some(host) == header("host"))
}

fn confine(headers: &mut HeaderMap) {
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ] {
        if !headers.contains_key(&name) {
            headers.insert(name, HeaderValue::from_static(value));
        }
    }
}

/// Lets one page frame this origin.
pub fn allow_frame(page: &mut Response, origin: &str) {
    if let Ok(policy) = HeaderValue::try_from(format!("{POLICY}; frame-src {origin}")) {
        page.headers_mut().insert(CONTENT_SECURITY_POLICY, policy);
    }
}

//! Prepares a request's headers for the SDK.

use axum::http::header::{ACCEPT, AUTHORIZATION};
use axum::http::{HeaderMap, HeaderValue};

/// Removes the bearer key as it reads it. The SDK traces requests, and cannot log what it never
/// gets.
pub fn take_key(headers: &mut HeaderMap) -> Option<String> {
    let authorization = headers.remove(AUTHORIZATION)?;
    let (scheme, key) = authorization.to_str().ok()?.trim().split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    Some(key.trim().to_owned())
}

/// The SDK refuses a client that does not also accept event streams, though we only ever reply with
/// JSON.
pub fn widen_accept(headers: &mut HeaderMap) {
    if headers.get(ACCEPT).is_none_or(takes_json) {
        let both = HeaderValue::from_static("application/json, text/event-stream");
        headers.insert(ACCEPT, both);
    }
}

fn takes_json(accept: &HeaderValue) -> bool {
    let accept = accept.to_str().unwrap_or_default();
    accept.contains("application/json") || accept.contains("*/*")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bearer_key_is_read_and_none_is_left_behind() {
        for (sent, key) in [
            ("Bearer k", Some("k")),
            ("bearer  k ", Some("k")),
            ("Bearer ", None),
            ("Basic k", None),
        ] {
            let mut headers =
                HeaderMap::from_iter([(AUTHORIZATION, HeaderValue::from_static(sent))]);
            headers.append(AUTHORIZATION, HeaderValue::from_static("Bearer second"));
            assert_eq!(take_key(&mut headers).as_deref(), key);
            assert!(headers.is_empty());
        }
    }

    #[test]
    fn any_client_that_takes_json_is_served() {
        for (sent, served) in [
            (None, true),
            (Some("*/*"), true),
            (Some("application/json"), true),
            (Some("a/b"), false),
        ] {
            let mut headers =
                HeaderMap::from_iter(sent.map(|accept| (ACCEPT, HeaderValue::from_static(accept))));
            widen_accept(&mut headers);
            assert_eq!(
                headers[ACCEPT] == "application/json, text/event-stream",
                served,
                "{sent:?}"
            );
        }
    }
}

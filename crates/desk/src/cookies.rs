//! The cookies that hold a browser's secrets.

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use fluentcms_engine::Engine;

/// What a request came with.
pub struct Cookies(Vec<HeaderValue>);

/// The engine decides how long its secret holds. The cookie only has to last as long.
#[derive(Clone, Copy)]
pub struct SecretCookie {
    name: &'static str,
    days: i64,
}

pub const SESSION: SecretCookie = SecretCookie {
    name: "fluentcms",
    days: 14,
};
/// Between a password and its code.
pub const CHALLENGE: SecretCookie = SecretCookie {
    name: "fluentcms-challenge",
    days: 1,
};
/// Between leaving for the provider and coming back.
pub const SSO: SecretCookie = SecretCookie {
    name: "fluentcms-sso",
    days: 1,
};

impl Cookies {
    pub fn of(headers: &HeaderMap) -> Self {
        Self(headers.get_all(COOKIE).iter().cloned().collect())
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.0
            .iter()
            .filter_map(|header| header.to_str().ok())
            .flat_map(Cookie::split_parse)
            .flatten()
            .find(|cookie| cookie.name() == name)
            .map(|cookie| cookie.value().to_owned())
    }
}

impl SecretCookie {
    pub fn read(self, engine: &Engine, cookies: &Cookies) -> Option<String> {
        cookies.get(&self.full_name(engine))
    }

    /// An empty secret takes the cookie away.
    pub fn set(self, engine: &Engine, secret: &str, mut response: Response) -> Response {
        let days = if secret.is_empty() { 0 } else { self.days };
        // A strict one would not be sent on the way back from the provider.
        let cookie = Cookie::build((self.full_name(engine), secret))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(is_secure(engine))
            .max_age(Duration::days(days));
        if let Ok(header) = HeaderValue::try_from(cookie.to_string()) {
            response.headers_mut().append(SET_COOKIE, header);
        }
        response
    }

    /// With the prefix, no other host of the same domain can set it.
    fn full_name(self, engine: &Engine) -> String {
        let prefix = if is_secure(engine) { "__Host-" } else { "" };
        format!("{prefix}{}", self.name)
    }
}

fn is_secure(engine: &Engine) -> bool {
    engine.settings().public_url.starts_with("https:")
}

//! Leaving for the provider of single sign-on, and coming back.

use axum::http::HeaderValue;
use axum::http::header::REFRESH;
use axum::response::Response;
use fluentcms_engine::{Departure, Engine, SsoReturn};
use maud::html;

use super::entrance::{enter, start_again};
use crate::cookies::SSO;
use crate::failure::PageResult;
use crate::show::frame;
use crate::visit::{Stranger, go};

/// A link leads here, since `form-action` would stop a form's redirect to the provider.
pub async fn leave(stranger: Stranger) -> PageResult {
    let engine = &stranger.engine;
    let browser = stranger.secret(SSO);
    let afresh = stranger.query.has("afresh");
    let departing = engine.begin_sso(browser.as_deref(), stranger.next(), afresh);
    match departing.await {
        Ok(departure) => Ok(SSO.set(engine, &departure.browser, go(&departure.url))),
        Err(error) => start_again(&stranger, stranger.next(), &error.into_faults()).await,
    }
}

/// The answer to a form: a page that goes on by itself.
pub fn leave_after_form(engine: &Engine, departure: &Departure) -> Response {
    let body = html! { a.button.primary href=(departure.url) { "Continue to your provider" } };
    let mut page = frame::bare("Linking your account", &[], body);
    if let Ok(refresh) = HeaderValue::try_from(format!("0; url={}", departure.url)) {
        page.headers_mut().insert(REFRESH, refresh);
    }
    SSO.set(engine, &departure.browser, page)
}

pub async fn come_back(stranger: Stranger) -> PageResult {
    let engine = &stranger.engine;
    let parameter = |name: &str| stranger.query.get(name).map(str::to_owned);
    let mut back = SsoReturn::default();
    back.state = parameter("state");
    back.code = parameter("code");
    back.error = parameter("error");
    back.iss = parameter("iss");
    let browser = stranger.secret(SSO).unwrap_or_default();
    let signed_in = stranger.signed_in().await?;
    let arrival = match engine.finish_sso(&browser, signed_in.as_ref(), &back).await {
        Ok(arrival) => arrival,
        Err(error) => return start_again(&stranger, "/", &error.into_faults()).await,
    };
    match arrival.entrance {
        Ok(entrance) => Ok(enter(engine, entrance, &arrival.next)),
        Err(error) => start_again(&stranger, &arrival.next, &error.into_faults()).await,
    }
}

//! A request by someone who is signed in. Only a session's cookie makes one: no header or key does.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use fluentcms_engine::{Actor, Engine, Person, View};

use crate::failure::Failure;
use crate::fields::Fields;
use crate::show::urls;

#[derive(Clone)]
pub struct Visit {
    pub engine: Engine,
    pub person: Arc<Person>,
    pub actor: Actor,
    pub path: String,
    pub query: Fields,
    pub session: String,
}

impl FromRequestParts<Engine> for Visit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, engine: &Engine) -> Result<Self, Response> {
        let cookies = parts
            .headers
            .get_all(COOKIE)
            .iter()
            .filter_map(|header| header.to_str().ok())
            .flat_map(Cookie::split_parse);
        let session = cookies
            .flatten()
            .find(|cookie| cookie.name() == cookie_name(engine))
            .map(|cookie| cookie.value().to_owned());
        let holder = match &session {
            Some(session) => engine
                .session_holder(session)
                .await
                .map_err(|error| Failure::from(error).into_response())?,
            None => None,
        };
        let (Some(person), Some(session)) = (holder.map(Arc::new), session) else {
            let wanted = parts
                .uri
                .path_and_query()
                .map_or("/", |wanted| wanted.as_str());
            return Err(go(&urls::with(
                "/sign-in",
                &[("next", if wanted == "/" { "" } else { wanted })],
            )));
        };
        let (path, query) = (
            parts.uri.path().to_owned(),
            Fields::parse(parts.uri.query().unwrap_or_default().as_bytes()),
        );
        Ok(Self {
            engine: engine.clone(),
            actor: Actor::Person(person.clone()),
            person,
            path,
            query,
            session,
        })
    }
}

impl Visit {
    /// The site as published, or as the set in the query would leave it.
    pub async fn view(&self) -> Result<View, Failure> {
        Ok(self
            .engine
            .site_view(&self.actor, self.query.get("set"))
            .await?)
    }

    /// This page, with these parameters changed. An empty value takes one out.
    pub fn here(&self, changes: &[(&str, &str)]) -> String {
        let mut pairs = self.query.under("");
        pairs.remove("done");
        pairs.extend(changes.iter().copied());
        urls::with(&self.path, &pairs.into_iter().collect::<Vec<_>>())
    }

    /// How many items lie before the page that is asked for.
    pub fn offset(&self, page_size: usize) -> usize {
        self.query.number("page").unwrap_or(1).saturating_sub(1) * page_size
    }
}

pub fn go(url: &str) -> Response {
    Redirect::to(url).into_response()
}

/// Runs work that grows with the site without holding up other requests.
pub async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(fluentcms_engine::Error::from)?
}

fn is_secure(engine: &Engine) -> bool {
    engine.settings().public_url.starts_with("https:")
}

/// With the prefix, no other host of the same domain can set it.
fn cookie_name(engine: &Engine) -> &'static str {
    if is_secure(engine) {
        "__Host-fluentcms"
    } else {
        "fluentcms"
    }
}

/// Goes to `url` with this session or, if it is empty, with none.
pub fn go_with_session(engine: &Engine, session: &str, url: &str) -> Response {
    let cookie = Cookie::build((cookie_name(engine), session))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_secure(engine));
    (
        [(
            SET_COOKIE,
            cookie
                .max_age(Duration::days(if session.is_empty() { 0 } else { 14 }))
                .to_string(),
        )],
        go(url),
    )
        .into_response()
}

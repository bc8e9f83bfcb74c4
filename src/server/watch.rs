//! Times, counts and logs each request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, RETRY_AFTER};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::Refusal;
use fluentcms_engine::{Caller, Engine};
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};
use tracing::Level;

use super::monitoring::Area;

pub struct Watcher {
    area: Area,
    /// Until a reply starts. Its body may take as long as its reader does.
    timeout: Duration,
    /// For routes on which a token names the caller.
    tokens: Option<Engine>,
}

impl Watcher {
    pub fn new(area: Area, timeout: Duration) -> Arc<Self> {
        Arc::new(Self {
            area,
            timeout,
            tokens: None,
        })
    }

    pub fn with_tokens(area: Area, timeout: Duration, engine: Engine) -> Arc<Self> {
        Arc::new(Self {
            area,
            timeout,
            tokens: Some(engine),
        })
    }

    /// A front end with a token takes its own turns, and not those of its address.
    async fn answer(&self, request: Request, next: Next) -> Response {
        if let Some(engine) = &self.tokens
            && let Some(header) = request.headers().typed_get::<Authorization<Bearer>>()
            && engine.knows_token(header.token())
        {
            let caller = Caller::with_token(header.token().trim());
            let revoked = engine.token_revoked(header.token());
            return Box::pin(caller.run_until(revoked, next.run(request))).await;
        }
        next.run(request).await
    }
}

pub async fn watch(State(watcher): State<Arc<Watcher>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let logged = tracing::enabled!(Level::INFO).then(|| {
        // The route and not the path, which may hold a sign-in link's secret.
        let route = request.extensions().get::<MatchedPath>().cloned();
        (request.method().clone(), route)
    });
    let answering = watcher.answer(request, next);
    let mut response = match tokio::time::timeout(watcher.timeout, answering).await {
        Ok(response) => response,
        Err(_) => timed_out(watcher.timeout),
    };
    let status = response.status().as_u16();
    if status >= 400 {
        let caching = response.headers_mut().entry(CACHE_CONTROL);
        caching.or_insert(HeaderValue::from_static("no-cache"));
    }
    if matches!(status, 429 | 503) {
        let wait = response.headers_mut().entry(RETRY_AFTER);
        wait.or_insert(HeaderValue::from_static("2"));
    }
    let seconds = started.elapsed().as_secs_f64();
    watcher.area.count(status, seconds);
    if let Some((method, route)) = logged {
        let route = route.as_ref().map(MatchedPath::as_str);
        tracing::info!(%method, route, status, seconds, "request");
    }
    response
}

fn timed_out(timeout: Duration) -> Response {
    let seconds = timeout.as_secs();
    let message = format!("This took over {seconds} s. Try again, or ask for less.");
    Refusal::from(Fault::of(Code::TimedOut, message)).into_response()
}

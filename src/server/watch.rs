//! Times, counts and logs each request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::HeaderValue;
use axum::http::header::CACHE_CONTROL;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::Refusal;
use tracing::Level;

use super::monitoring::Area;

pub struct Watcher {
    area: Area,
    /// Until a reply starts. Its body may take as long as its reader does.
    timeout: Duration,
}

impl Watcher {
    pub fn new(area: Area, timeout: Duration) -> Arc<Self> {
        Arc::new(Self { area, timeout })
    }
}

pub async fn watch(State(watcher): State<Arc<Watcher>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let logged = tracing::enabled!(Level::INFO).then(|| {
        // The route and not the path, which may hold a sign-in link's secret.
        let route = request.extensions().get::<MatchedPath>().cloned();
        (request.method().clone(), route)
    });
    let mut response = match tokio::time::timeout(watcher.timeout, next.run(request)).await {
        Ok(response) => response,
        Err(_) => timed_out(watcher.timeout),
    };
    let status = response.status().as_u16();
    if status >= 400 {
        let caching = response.headers_mut().entry(CACHE_CONTROL);
        caching.or_insert(HeaderValue::from_static("no-cache"));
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

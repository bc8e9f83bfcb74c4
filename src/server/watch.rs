//! Times, counts and logs each request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::Refusal;
use tracing::Level;

use super::monitoring::Area;

pub fn watched(routes: Router, area: Area, timeout: Duration) -> Router {
    routes.layer(from_fn_with_state(Arc::new((area, timeout)), watch))
}

async fn watch(
    State(watched): State<Arc<(Area, Duration)>>,
    request: Request,
    next: Next,
) -> Response {
    let ((area, timeout), started) = (&*watched, Instant::now());
    // The route and not the path, which may hold a sign-in link's secret.
    let logged = tracing::enabled!(Level::INFO).then(|| {
        (
            request.method().clone(),
            request.extensions().get::<MatchedPath>().cloned(),
        )
    });
    let response = tokio::time::timeout(*timeout, next.run(request))
        .await
        .unwrap_or_else(|_| {
            Refusal::from(Fault::of(
                Code::TimedOut,
                format!(
                    "This took over {} s. Try again, or ask for less.",
                    timeout.as_secs()
                ),
            ))
            .into_response()
        });
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    area.count(status, seconds);
    if let Some((method, route)) = logged {
        tracing::info!(%method, route = route.as_ref().map(MatchedPath::as_str), status, seconds, "request");
    }
    response
}

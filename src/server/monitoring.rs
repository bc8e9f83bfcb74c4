//! `/health`, and `/metrics` for Prometheus.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use fluentcms_delivery::{Refusal, Source, admit};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::json;
use tokio::time::timeout;

use super::Reader;

const DATABASE_TIMEOUT: Duration = Duration::from_secs(3);

type Label = (&'static str, &'static str);

pub struct Metrics {
    requests: Family<[Label; 2], Counter>,
    durations: Family<[Label; 1], Histogram>,
}

/// The series of one group of routes, looked up once.
pub struct Area {
    requests: [Counter; 4],
    durations: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.000_1, 4.0, 10))
            }),
        }
    }

    pub fn area(&self, area: &'static str) -> Area {
        let requests = ["2xx", "3xx", "4xx", "5xx"].map(|status| {
            self.requests
                .get_or_create_owned(&[("area", area), ("status", status)])
        });
        Area {
            requests,
            durations: self.durations.get_or_create_owned(&[("area", area)]),
        }
    }
}

impl Area {
    pub fn count(&self, status: u16, seconds: f64) {
        self.requests[usize::from(status / 100).clamp(2, 5) - 2].inc();
        self.durations.observe(seconds);
    }
}

pub async fn health(State((reader, _)): State<(Reader, Arc<Metrics>)>) -> Response {
    let engine = &reader.engine;
    let asked = async {
        let site = engine.published().await?;
        fluentcms_engine::Result::Ok((site.revision, engine.writes_are_stalled().await?))
    };
    let (status, body) = match timeout(DATABASE_TIMEOUT, asked).await {
        Ok(Ok((revision, false))) => (
            StatusCode::OK,
            json!({"status": "ok", "revision": revision}),
        ),
        Ok(Ok((revision, true))) => (
            StatusCode::SERVICE_UNAVAILABLE,
            json!({"status": "writes_stalled", "revision": revision}),
        ),
        _ => (
            StatusCode::SERVICE_UNAVAILABLE,
            json!({"status": "database_unavailable"}),
        ),
    };
    (status, Json(body)).into_response()
}

pub async fn metrics(
    State((reader, metrics)): State<(Reader, Arc<Metrics>)>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    admit(&reader, &headers).await?;
    let (site, backlog) = (
        reader.published(),
        timeout(DATABASE_TIMEOUT, reader.engine.backlog())
            .await
            .ok()
            .and_then(Result::ok),
    );
    let mut registry = Registry::with_prefix("fluentcms");
    registry.register(
        "http_requests",
        "Requests answered",
        metrics.requests.clone(),
    );
    registry.register(
        "http_request_duration_seconds",
        "Time to answer a request",
        metrics.durations.clone(),
    );
    let gauges = [
        (
            "database_up",
            "Whether the database answers",
            Some(i64::from(backlog.is_some())),
        ),
        (
            "site_revision",
            "The revision being served",
            Some(site.revision),
        ),
        (
            "entries",
            "Published entries",
            Some(
                site.collections()
                    .map(|collection| collection.entry_count() as i64)
                    .sum(),
            ),
        ),
        (
            "sets_awaiting_review",
            "Change sets that wait for a person",
            backlog.as_ref().map(|backlog| backlog.sets_awaiting_review),
        ),
        (
            "jobs_due",
            "Background jobs that wait for a worker",
            backlog.as_ref().map(|backlog| backlog.jobs_due),
        ),
    ];
    for (name, help, value) in gauges {
        value
            .into_iter()
            .for_each(|value| registry.register(name, help, ConstGauge::new(value)));
    }
    let mut text = String::new();
    encode(&mut text, &registry).ok();
    Ok((
        [(
            CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    )
        .into_response())
}

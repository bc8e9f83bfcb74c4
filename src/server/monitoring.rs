//! `/health`, and `/metrics` for Prometheus.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_delivery::{Refusal, Source, admit};
use fluentcms_engine::{Backlog, Engine};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::json;
use tokio::time::timeout;

use super::Reader;

const DATABASE_TIMEOUT: Duration = Duration::from_secs(3);
const OPENMETRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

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
        let class = usize::from(status / 100).clamp(2, 5);
        self.requests[class - 2].inc();
        self.durations.observe(seconds);
    }
}

pub async fn health(State((reader, _)): State<(Reader, Arc<Metrics>)>) -> Response {
    let Ok(Ok(health)) = timeout(DATABASE_TIMEOUT, Health::read(&reader.engine)).await else {
        let body = json!({"status": "database_unavailable"});
        return (StatusCode::SERVICE_UNAVAILABLE, Json(body)).into_response();
    };
    if health.writes_are_stalled {
        let body = json!({"status": "writes_stalled", "revision": health.revision});
        return (StatusCode::SERVICE_UNAVAILABLE, Json(body)).into_response();
    }
    Json(json!({"status": "ok", "revision": health.revision})).into_response()
}

struct Health {
    revision: i64,
    writes_are_stalled: bool,
}

impl Health {
    async fn read(engine: &Engine) -> fluentcms_engine::Result<Self> {
        Ok(Self {
            revision: engine.served_revision().await?,
            writes_are_stalled: engine.writes_are_stalled().await?,
        })
    }
}

pub async fn metrics(
    State((reader, metrics)): State<(Reader, Arc<Metrics>)>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    admit(&reader, &headers).await?;
    let site = reader.published();
    let backlog = match timeout(DATABASE_TIMEOUT, reader.engine.backlog()).await {
        Ok(Ok(backlog)) => Some(backlog),
        _ => None,
    };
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
    register_gauges(&mut registry, &site, backlog.as_ref());
    let (taken, budget) = reader.memory.bytes();
    for (name, help, bytes) in [
        ("reply_cache_bytes", "What remembered replies take", taken),
        ("reply_cache_budget_bytes", "What they may take", budget),
    ] {
        registry.register(name, help, ConstGauge::new(bytes as i64));
    }
    let stores = ConstCounter::new(reader.memory.stores());
    registry.register(
        "reply_cache_stores",
        "Replies and entries made anew",
        stores,
    );
    let mut text = String::new();
    encode(&mut text, &registry).ok();
    Ok(([(CONTENT_TYPE, OPENMETRICS)], text).into_response())
}

/// There is no backlog to tell of while the database does not answer.
fn register_gauges(registry: &mut Registry, site: &Snapshot, backlog: Option<&Backlog>) {
    let mut gauge = |name: &str, help: &str, value: i64| {
        registry.register(name, help, ConstGauge::new(value));
    };
    let is_up = i64::from(backlog.is_some());
    gauge("database_up", "Whether the database answers", is_up);
    gauge("site_revision", "The revision being served", site.revision);
    let entries = site
        .collections()
        .map(|collection| collection.entry_count() as i64)
        .sum();
    gauge("entries", "Published entries", entries);
    if let Some(backlog) = backlog {
        gauge(
            "sets_awaiting_review",
            "Change sets that wait for a person",
            backlog.sets_awaiting_review,
        );
        gauge(
            "jobs_due",
            "Background jobs that wait for a worker",
            backlog.jobs_due,
        );
    }
}

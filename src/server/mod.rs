//! The routes of `serve`.

mod connections;
mod media;
mod monitoring;
mod source;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::Refusal;
use fluentcms_tools::ToolError;
use url::Url;

pub use self::connections::serve;
use self::monitoring::Metrics;
use self::source::Reader;
use crate::app::Site;

const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// A write may wait behind the largest import, and an upload may be slow.
const WRITE_TIMEOUT: Duration = Duration::from_secs(600);

pub async fn router(site: &Site, public_url: &Url, is_private: bool) -> Result<Router, ToolError> {
    site.engine.published().await?;
    let (reader, metrics) = (
        Reader {
            engine: site.engine.clone(),
            is_private,
        },
        Arc::new(Metrics::new()),
    );
    let files = Router::new()
        .route("/media/{*key}", get(media::file))
        .layer(fluentcms_delivery::cors())
        .with_state(reader.clone());
    let monitoring = Router::new()
        .route("/health", get(monitoring::health))
        .route("/metrics", get(monitoring::metrics));
    let areas = [
        (
            "delivery",
            READ_TIMEOUT,
            fluentcms_delivery::router(reader.clone()),
        ),
        ("media", READ_TIMEOUT, files),
        (
            "monitoring",
            READ_TIMEOUT,
            monitoring.with_state((reader, metrics.clone())),
        ),
        (
            "desk",
            WRITE_TIMEOUT,
            fluentcms_desk::router(site.engine.clone()),
        ),
        (
            "mcp",
            WRITE_TIMEOUT,
            fluentcms_mcp::http_router(site.toolbox.clone(), public_url),
        ),
    ];
    let watched =
        areas.map(|(area, timeout, routes)| watch::watched(routes, metrics.area(area), timeout));
    let refuse = |code, message| async move || Refusal::from(Fault::of(code, message));
    Ok((watched.into_iter().fold(Router::new(), Router::merge))
        .method_not_allowed_fallback(refuse(
            Code::MethodNotAllowed,
            "This address does not take that method. Changes go through /mcp.",
        ))
        .fallback(refuse(
            Code::RouteNotFound,
            "There is nothing here. Entries are at /api/v1/entries/{type}/{key}, and MCP is at /mcp.",
        ))
        // Without this, each handler is made into a service anew for every request.
        .with_state(()))
}

//! The routes of `serve`.

mod bodies;
mod connections;
mod media;
mod monitoring;
mod oauth;
mod source;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Method;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::{Memory, Refusal, cors};
use fluentcms_tools::ToolError;
use url::Url;

use self::bodies::{Budget, charge};
pub use self::connections::serve;
use self::monitoring::Metrics;
use self::source::Reader;
use self::watch::{Watcher, watch};
use crate::app::Site;

const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// A write may wait behind the largest import, and an upload may be slow.
const WRITE_TIMEOUT: Duration = Duration::from_secs(600);

pub async fn router(
    site: &Site,
    public_url: &Url,
    is_private: bool,
    cache_bytes: Option<u64>,
) -> Result<Router, ToolError> {
    site.engine.published().await?;
    let reader = Reader {
        engine: site.engine.clone(),
        is_private,
        memory: Arc::new(Memory::new(cache_bytes)),
    };
    let metrics = Arc::new(Metrics::new());
    let delivery = fluentcms_delivery::routers(reader.clone(), reader.memory.clone());
    let files = Router::new()
        .route("/media/{*key}", get(media::file))
        .with_state(reader.clone());
    let monitoring = Router::new()
        .route("/health", get(monitoring::health))
        .route("/metrics", get(monitoring::metrics))
        .with_state((reader, metrics.clone()));
    // No other route reads a body.
    let budget = from_fn_with_state(Arc::new(Budget::default()), charge);
    let graphql = delivery.graphql.layer(budget.clone());
    let oauth = oauth::router(site.engine.clone()).layer(budget.clone());
    let desk = fluentcms_desk::router(site.engine.clone()).layer(budget.clone());
    let mcp = fluentcms_mcp::http_router(site.toolbox.clone(), public_url).layer(budget);

    let reads = |area| Watcher::with_tokens(metrics.area(area), READ_TIMEOUT, site.engine.clone());
    let writes = |area| Watcher::new(metrics.area(area), WRITE_TIMEOUT);
    let router = Router::new()
        .fallback(route_not_found)
        .layer(cors())
        .merge(for_any_origin(delivery.rest, reads("delivery")))
        .merge(for_posts_from_any_origin(graphql, reads("graphql")))
        .merge(for_any_origin(files, reads("media")))
        .merge(for_own_origin(monitoring, reads("monitoring")))
        .merge(for_posts_from_any_origin(oauth, writes("oauth")))
        .merge(for_own_origin(desk, writes("desk")))
        .merge(for_own_origin(mcp, writes("mcp")));
    // Without this, each handler is made into a service anew for every request.
    Ok(router.with_state(()))
}

// A fallback replaces the default one with all its layers, so here it is set before them.
fn for_any_origin(routes: Router, watcher: Arc<Watcher>) -> Router {
    routes
        .method_not_allowed_fallback(method_not_allowed)
        .layer((cors(), from_fn_with_state(watcher, watch)))
}

/// Clients that run in a browser need these too. None of them reads a cookie.
fn for_posts_from_any_origin(routes: Router, watcher: Arc<Watcher>) -> Router {
    let cors = cors().allow_methods([Method::GET, Method::POST]);
    routes
        .method_not_allowed_fallback(method_not_allowed)
        .layer((cors, from_fn_with_state(watcher, watch)))
}

fn for_own_origin(routes: Router, watcher: Arc<Watcher>) -> Router {
    routes
        .method_not_allowed_fallback(method_not_allowed)
        .layer(from_fn_with_state(watcher, watch))
}

async fn method_not_allowed() -> Refusal {
    let message = "This address does not take that method. Changes go through /mcp.";
    Fault::of(Code::MethodNotAllowed, message).into()
}

async fn route_not_found() -> Refusal {
    let message =
        "There is nothing here. Entries are at /api/v1/entries/{type}/{key}, and MCP is at /mcp.";
    Fault::of(Code::RouteNotFound, message).into()
}

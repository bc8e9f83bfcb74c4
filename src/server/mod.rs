//! The routes of `serve`.

mod pages;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use fluentcms_delivery::refusal;
use fluentcms_engine::Engine;
use fluentcms_tools::{Fault, ToolError};
use serde_json::json;
use url::Url;

use crate::app::Site;

pub async fn router(site: &Site, public_url: &Url) -> Result<Router, ToolError> {
    let engine = site.engine.clone();
    engine.published().await?;
    Ok(Router::new()
        .route("/", get(pages::status))
        .route("/sets/{id}", get(pages::set))
        .route("/health", get(health))
        .with_state(engine.clone())
        .merge(fluentcms_mcp::http_router(site.toolbox.clone(), public_url))
        .merge(fluentcms_delivery::router(Arc::new(move || engine.snapshot().unwrap_or_default())))
        .method_not_allowed_fallback(async || {
            refusal(
                StatusCode::METHOD_NOT_ALLOWED,
                Fault::new("method_not_allowed", "Use GET here. Changes go through /mcp."),
            )
        })
        .fallback(async || {
            let message = "There is nothing here. Entries are at /api/v1/entries/{type}/{key}, and MCP is at /mcp.";
            refusal(StatusCode::NOT_FOUND, Fault::new("route_not_found", message))
        }))
}

async fn health(State(engine): State<Engine>) -> Response {
    match tokio::time::timeout(Duration::from_secs(3), engine.published()).await {
        Ok(Ok(site)) => Json(json!({"status": "ok", "revision": site.revision})).into_response(),
        _ => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"status": "database_unavailable"}))).into_response(),
    }
}

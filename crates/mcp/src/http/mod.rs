//! MCP on streamable HTTP. It keeps no sessions, so any process can answer any request.

mod body;
mod headers;
mod origin;
mod too_large;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Json, Router};
use fluentcms_tools::{Code, Fault, INTERNAL_ERROR, ToolError, Toolbox};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use url::Url;

pub use self::body::REQUEST_BYTES;
use crate::server::{Caller, Server};

struct Endpoint {
    toolbox: Toolbox,
    service: StreamableHttpService<Server, NeverSessionManager>,
}

impl Endpoint {
    fn challenge(&self, headers: &HeaderMap) -> String {
        let host = headers.get(header::HOST).and_then(|it| it.to_str().ok());
        let how = self.toolbox.challenge(host.unwrap_or_default());
        format!(r#"Bearer realm="fluentcms", {how}"#)
    }
}

/// The route `/mcp`, for agents that send their key or their access token as a bearer token.
pub fn http_router(toolbox: Toolbox, public_url: &Url) -> Router {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(REQUEST_BYTES)
        .with_allowed_hosts(origin::allowed_hosts(public_url))
        .with_allowed_origins(origin::allowed_origins(public_url))
        .enforce_origin_validation();
    let shared = toolbox.clone();
    let new_server = move || {
        Ok(Server {
            toolbox: shared.clone(),
            caller: Caller::AttachedToRequest,
        })
    };
    let service = StreamableHttpService::new(new_server, Arc::default(), config);
    Router::new()
        .route("/mcp", any(answer))
        // People paste it so, and some clients follow no redirect.
        .route("/mcp/", any(answer))
        .with_state(Arc::new(Endpoint { toolbox, service }))
}

async fn answer(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let Some(key) = headers::take_key(&mut parts.headers) else {
        let message = "Connect with OAuth, or send an agent's key as `Authorization: Bearer KEY`. \
                       `fluentcms agent add NAME` issues one.";
        let fault = Fault::of(Code::KeyNotAccepted, message);
        return unauthorized(endpoint.challenge(&parts.headers), fault.into());
    };
    let actor = match endpoint.toolbox.authenticate(&key).await {
        Ok(actor) => actor,
        // A 401 would tell the client to give up a key that may be good.
        Err(error) if error.has_code(INTERNAL_ERROR) => {
            return refusal(StatusCode::SERVICE_UNAVAILABLE, error);
        }
        Err(error) => {
            let challenge = endpoint.challenge(&parts.headers) + r#", error="invalid_token""#;
            return unauthorized(challenge, error);
        }
    };
    headers::widen_accept(&mut parts.headers);
    let bytes = match body::read(body).await {
        Ok(bytes) => bytes,
        Err(fault) => {
            let status = StatusCode::from_u16(fault.status()).unwrap_or(StatusCode::BAD_REQUEST);
            return refusal(status, too_large::advised(fault.into(), &actor));
        }
    };
    parts.extensions.insert(actor);
    let request = Request::from_parts(parts, Body::from(bytes));
    endpoint.service.handle(request).await.into_response()
}

fn unauthorized(challenge: String, error: ToolError) -> Response {
    let challenge = [(header::WWW_AUTHENTICATE, challenge)];
    (challenge, refusal(StatusCode::UNAUTHORIZED, error)).into_response()
}

fn refusal(status: StatusCode, error: ToolError) -> Response {
    (status, Json(error.to_json())).into_response()
}

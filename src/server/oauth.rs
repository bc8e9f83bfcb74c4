//! The OAuth endpoints that a client calls itself. The one that a person opens is in the desk.

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, HOST, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use fluentcms_auth::oauth::{Reason, Refusal, paths};
use fluentcms_engine::{Engine, OAuthError};
use headers::authorization::Basic;
use headers::{Authorization, HeaderMapExt};
use serde::Serialize;
use serde_json::{Value, json};

const BODY_BYTES: usize = 16 << 10;

pub fn router(engine: Engine) -> Router {
    let under_resource = format!("{}{}", paths::RESOURCE_METADATA, paths::RESOURCE);
    Router::new()
        .route(paths::RESOURCE_METADATA, get(resource_metadata))
        .route(&under_resource, get(resource_metadata))
        .route(paths::SERVER_METADATA, get(server_metadata))
        .route(paths::REGISTER, post(register))
        .route(paths::TOKEN, post(token))
        .route(paths::REVOKE, post(revoke))
        .with_state(engine)
}

async fn resource_metadata(State(engine): State<Engine>, headers: HeaderMap) -> Json<Value> {
    let host = headers.get(HOST).and_then(|host| host.to_str().ok());
    Json(engine.issuer().resource_metadata(host.unwrap_or_default()))
}

async fn server_metadata(State(engine): State<Engine>) -> Json<Value> {
    Json(engine.issuer().metadata())
}

async fn register(State(engine): State<Engine>, body: Body) -> Result<Response, Refused> {
    let registered = engine.register_client(&read(body).await?).await?;
    Ok(answer(StatusCode::CREATED, registered))
}

async fn token(
    State(engine): State<Engine>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refused> {
    let form = read(body).await?;
    let basic = headers.typed_get::<Authorization<Basic>>();
    let basic = basic.as_ref().map(|it| (it.username(), it.password()));
    let tokens = engine.issue_tokens(&form, basic).await?;
    Ok(answer(StatusCode::OK, tokens))
}

async fn revoke(
    State(engine): State<Engine>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refused> {
    let form = read(body).await?;
    let basic = headers.typed_get::<Authorization<Basic>>();
    let basic = basic.as_ref().map(|it| (it.username(), it.password()));
    engine.give_up_token(&form, basic).await?;
    Ok(answer(StatusCode::OK, json!({})))
}

async fn read(body: Body) -> Result<Bytes, Refused> {
    to_bytes(body, BODY_BYTES).await.map_err(|_| Refused {
        status: StatusCode::PAYLOAD_TOO_LARGE,
        refusal: Reason::InvalidRequest.because("Send a whole body, of 16 KB at most."),
    })
}

fn answer(status: StatusCode, body: impl Serialize) -> Response {
    (status, [(CACHE_CONTROL, "no-store")], Json(body)).into_response()
}

struct Refused {
    status: StatusCode,
    refusal: Refusal,
}

impl From<OAuthError> for Refused {
    fn from(error: OAuthError) -> Self {
        let OAuthError::Refused(refusal) = error else {
            tracing::error!("an OAuth request failed: {error}");
            let advice = "The server could not do this. It is safe to send it again.";
            return Self {
                status: StatusCode::SERVICE_UNAVAILABLE,
                refusal: Reason::TemporarilyUnavailable.because(advice),
            };
        };
        let status = match refusal.reason {
            Reason::InvalidClient => StatusCode::UNAUTHORIZED,
            Reason::TemporarilyUnavailable => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::BAD_REQUEST,
        };
        Self { status, refusal }
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let Refusal {
            reason,
            description,
        } = self.refusal;
        let header = match reason {
            Reason::InvalidClient => Some([(WWW_AUTHENTICATE, r#"Basic realm="fluentcms""#)]),
            Reason::TemporarilyUnavailable => Some([(RETRY_AFTER, "60")]),
            _ => None,
        };
        let body = json!({"error": reason.code(), "error_description": description});
        (header, answer(self.status, body)).into_response()
    }
}

//! Errors in GraphQL's shape, with a fault's code under `extensions`.

use apollo_compiler::response::{GraphQLError, JsonMap};
use apollo_compiler::validation::DiagnosticList;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use serde_json::json;

use super::request::MediaType;

/// How many are told of a query that is invalid.
const TOLD: usize = 20;

/// Why a request has no `data`.
pub struct Errors {
    errors: Vec<GraphQLError>,
    /// `None` if the request was well formed, and its query is at fault.
    status: Option<StatusCode>,
}

impl Errors {
    pub fn of_query(errors: impl IntoIterator<Item = GraphQLError>) -> Self {
        let errors = errors.into_iter().take(TOLD).map(with_code);
        Self {
            errors: errors.collect(),
            status: None,
        }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self {
            status: Some(status),
            ..self
        }
    }

    pub fn into_response(self, media_type: MediaType) -> Response {
        let status = self.status.unwrap_or(match media_type {
            MediaType::Json => StatusCode::OK,
            MediaType::GraphqlResponse => StatusCode::BAD_REQUEST,
        });
        let advice = (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        let caching = [(CACHE_CONTROL, "no-cache")];
        let body = json!({"errors": self.errors}).to_string();
        (status, caching, advice, body).into_response()
    }
}

impl From<Vec<Fault>> for Errors {
    fn from(faults: Vec<Fault>) -> Self {
        let of_request = faults
            .first()
            .filter(|fault| !fault.is(Code::LimitExceeded));
        Self {
            status: of_request.and_then(|fault| StatusCode::from_u16(fault.status()).ok()),
            errors: faults.into_iter().map(error_of).collect(),
        }
    }
}

impl From<Fault> for Errors {
    fn from(fault: Fault) -> Self {
        vec![fault].into()
    }
}

impl From<DiagnosticList> for Errors {
    fn from(diagnostics: DiagnosticList) -> Self {
        Self::of_query(diagnostics.iter().map(|diagnostic| diagnostic.to_json()))
    }
}

/// GraphQL has a `path` of its own, so the fault's is the `argument`.
pub fn error_of(fault: Fault) -> GraphQLError {
    let mut extensions = JsonMap::new();
    extensions.insert("code", fault.code.into());
    if let Some(path) = fault.path {
        extensions.insert("argument", path.into());
    }
    GraphQLError {
        message: fault.message,
        locations: Vec::new(),
        path: Vec::new(),
        extensions,
    }
}

/// For an error that the library has made.
pub fn with_code(mut error: GraphQLError) -> GraphQLError {
    error.message = clip(&error.message, 500).to_string();
    error
        .extensions
        .insert("code", Code::ArgumentInvalid.name().into());
    error
}

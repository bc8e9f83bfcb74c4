//! A request that has no page to give.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use fluentcms_core::Fault;
use fluentcms_engine::Error;
use maud::html;

use crate::show::{frame, widgets};

pub type Page = Result<Response, Failure>;

pub struct Failure(pub Vec<Fault>);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error.into_faults())
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

impl From<Vec<Fault>> for Failure {
    fn from(faults: Vec<Fault>) -> Self {
        Self(faults)
    }
}

pub fn status(faults: &[Fault]) -> StatusCode {
    match faults.first().map(|fault| fault.code.as_str()) {
        None => StatusCode::OK,
        Some("role_required" | "origin_denied" | "person_disabled") => StatusCode::FORBIDDEN,
        Some("too_many_attempts") => StatusCode::TOO_MANY_REQUESTS,
        Some("request_too_large") => StatusCode::PAYLOAD_TOO_LARGE,
        Some("internal_error") => StatusCode::SERVICE_UNAVAILABLE,
        Some(code) if code.ends_with("_not_found") => StatusCode::NOT_FOUND,
        Some(_) => StatusCode::UNPROCESSABLE_ENTITY,
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let title = match status(&self.0) {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::FORBIDDEN => "Not allowed",
            _ => "That did not work",
        };
        frame::bare(
            title,
            &self.0,
            html! { (widgets::button_link("/", "Go to the queue")) },
        )
    }
}

//! A request that has no page to give.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use fluentcms_core::Fault;
use fluentcms_engine::Error;

use crate::show::{frame, widgets};

pub type PageResult = Result<Response, Failure>;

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
    let Some(fault) = faults.first() else {
        return StatusCode::OK;
    };
    match StatusCode::from_u16(fault.status()) {
        // The request itself was understood, and its form comes back to be corrected.
        Ok(StatusCode::BAD_REQUEST) | Err(_) => StatusCode::UNPROCESSABLE_ENTITY,
        Ok(status) => status,
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let title = match status(&self.0) {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::FORBIDDEN => "Not allowed",
            _ => "That did not work",
        };
        frame::bare(title, &self.0, widgets::button_link("/", "Go to the queue"))
    }
}

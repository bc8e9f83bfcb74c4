//! A request as GraphQL over HTTP has it: in the address of a `GET`, or the JSON of a `POST`.

use apollo_compiler::response::JsonMap;
use axum::body::{Body, to_bytes};
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use bytes::Bytes;
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::errors::Errors;
use crate::Parameters;
use crate::reading::IN_LOCALE;

/// The longest body.
pub const REQUEST_BYTES: usize = 64 << 10;
const JSON: &str = "application/json";
const GRAPHQL_RESPONSE: &str = "application/graphql-response+json";
const GET_PARAMETERS: [&str; 9] = [
    "query",
    "variables",
    "operationName",
    "extensions",
    "revision",
    "change_set",
    "at",
    "locale",
    "fallback",
];

/// Of a reply.
#[derive(Clone, Copy, PartialEq)]
pub enum MediaType {
    /// For older clients, which read errors only from a 200.
    Json,
    GraphqlResponse,
}

impl MediaType {
    pub fn accepted(headers: &HeaderMap) -> Self {
        let lines = headers
            .get_all(ACCEPT)
            .iter()
            .filter_map(|line| line.to_str().ok());
        let mut accepted = lines.flat_map(|line| line.split(','));
        if accepted.any(|written| is_media_type(written, GRAPHQL_RESPONSE)) {
            Self::GraphqlResponse
        } else {
            Self::Json
        }
    }

    pub fn header(self) -> HeaderValue {
        HeaderValue::from_static(match self {
            Self::Json => "application/json; charset=utf-8",
            Self::GraphqlResponse => "application/graphql-response+json; charset=utf-8",
        })
    }
}

fn is_media_type(written: &str, name: &str) -> bool {
    let essence = written.split(';').next().unwrap_or_default();
    essence.trim().eq_ignore_ascii_case(name)
}

/// A request that is not parsed yet, which is enough to find a remembered reply.
pub struct Sent<'a> {
    query_string: &'a str,
    /// Of a `POST`.
    body: Option<Bytes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asked {
    pub query: String,
    pub operation_name: Option<String>,
    pub variables: Option<JsonMap>,
    /// None is known, but it must be an object.
    #[serde(rename = "extensions")]
    _extensions: Option<JsonMap>,
}

impl<'a> Sent<'a> {
    pub fn parameters(request: &'a Parts) -> Result<Parameters<'a>, Fault> {
        if request.method == Method::POST {
            Parameters::read(&request.uri, &IN_LOCALE)
        } else {
            Parameters::read(&request.uri, &GET_PARAMETERS)
        }
    }

    pub async fn read(request: &'a Parts, body: Body) -> Result<Self, Errors> {
        let query_string = request.uri.query().unwrap_or_default();
        if request.method != Method::POST {
            return Ok(Self {
                query_string,
                body: None,
            });
        }
        let content_type = request
            .headers
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        if !content_type.is_some_and(|written| is_media_type(written, JSON)) {
            let message = "Send {\"query\": …} with `Content-Type: application/json`.";
            let fault = Fault::of(Code::ArgumentInvalid, message);
            return Err(Errors::from(fault).with_status(StatusCode::UNSUPPORTED_MEDIA_TYPE));
        }
        let Ok(body) = to_bytes(body, REQUEST_BYTES).await else {
            let message = "The body is over 64 KiB, or did not arrive whole. Send a shorter query.";
            return Err(Fault::of(Code::RequestTooLarge, message).into());
        };
        Ok(Self {
            query_string,
            body: Some(body),
        })
    }

    pub fn bytes(&self) -> usize {
        self.query_string.len() + self.body.as_ref().map_or(0, Bytes::len)
    }

    /// A stranger chooses these bytes, so a collision must be out of reach.
    pub fn digest(&self) -> [u8; 32] {
        let mut digest = Sha256::new_with_prefix(self.query_string);
        if let Some(body) = &self.body {
            // No address has a line break.
            digest.update(b"\n");
            digest.update(body);
        }
        digest.finalize().into()
    }

    pub fn asked(&self, parameters: &Parameters) -> Result<Asked, Fault> {
        if let Some(body) = &self.body {
            return posted(body);
        }
        let Some(query) = parameters.text("query") else {
            let message = "Add `query`, or send it by POST as {\"query\": …}.";
            return Err(Fault::of(Code::ArgumentMissing, message).at("query"));
        };
        Ok(Asked {
            query: query.to_owned(),
            operation_name: parameters.text("operationName").map(str::to_owned),
            variables: object(parameters, "variables")?,
            _extensions: object(parameters, "extensions")?,
        })
    }
}

fn posted(body: &[u8]) -> Result<Asked, Fault> {
    // Serde would take a list for the struct's members.
    if body.trim_ascii_start().starts_with(b"[") {
        let message =
            "Send one request at a time, as an object. One query can ask for several things.";
        return Err(Fault::of(Code::ArgumentInvalid, message));
    }
    serde_json::from_slice(body).map_err(|error| {
        let message = format!(
            "The body must be JSON with the text `query`, and perhaps `operationName` and the \
             object `variables`: {}.",
            clip(&error.to_string(), 200)
        );
        Fault::of(Code::ArgumentInvalid, message)
    })
}

fn object(parameters: &Parameters, name: &str) -> Result<Option<JsonMap>, Fault> {
    serde_json::from_str(parameters.text(name).unwrap_or("null")).map_err(|_| {
        Fault::of(
            Code::ArgumentInvalid,
            format!("`{name}` must be a JSON object."),
        )
        .at(name)
    })
}

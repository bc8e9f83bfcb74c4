//! Reads what a form sends, up to a limit that depends on who sends it.

use std::future::poll_fn;
use std::pin::Pin;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_LENGTH;
use fluentcms_core::{Code, Fault};

use crate::fields::Fields;

/// Percent-encoded, a character takes up to 12 bytes. So this holds the largest such form: a
/// password of 1,000 characters, a name of 254, and an address of 254 bytes.
const PUBLIC_FORM_BYTES: usize = 16 << 10;

/// Reads a form that anyone may send. Nothing past its limit is waited for.
pub async fn read_public_form(request: Request) -> Result<Fields, Fault> {
    let (head, body) = request.into_parts();
    let mut body = LimitedBody::new(&head.headers, body, PUBLIC_FORM_BYTES);
    match body.read_fields().await {
        Ok(fields) => Ok(fields),
        Err(Unread::Broken) => Err(incomplete()),
        Err(Unread::TooLarge) => {
            let kilobytes = PUBLIC_FORM_BYTES >> 10;
            let message =
                format!("This form may hold {kilobytes} KB at most. Go back, and send less.");
            Err(Fault::of(Code::RequestTooLarge, message))
        }
    }
}

fn incomplete() -> Fault {
    let message = "The form did not arrive whole. Go back, and send it again.";
    Fault::of(Code::RequestIncomplete, message)
}

/// Why a body was not read to its end.
enum Unread {
    TooLarge,
    Broken,
}

struct LimitedBody {
    body: Body,
    limit: u64,
    /// What `Content-Length` says; zero without it.
    announced: u64,
    received: u64,
}

impl LimitedBody {
    fn new(headers: &HeaderMap, body: Body, limit: usize) -> Self {
        let announced = headers
            .get(CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse().ok());
        Self {
            body,
            limit: limit as u64,
            announced: announced.unwrap_or(0),
            received: 0,
        }
    }

    async fn next_chunk(&mut self) -> Result<Option<Bytes>, Unread> {
        if self.announced > self.limit {
            return Err(Unread::TooLarge);
        }
        let frame = poll_fn(|context| Pin::new(&mut self.body).poll_frame(context)).await;
        let Some(frame) = frame else {
            return Ok(None);
        };
        // A frame of trailers has no data.
        let chunk = frame
            .map_err(|_| Unread::Broken)?
            .into_data()
            .unwrap_or_default();
        self.received += chunk.len() as u64;
        if self.received > self.limit {
            return Err(Unread::TooLarge);
        }
        Ok(Some(chunk))
    }

    async fn read_fields(&mut self) -> Result<Fields, Unread> {
        let mut encoded = Vec::new();
        while let Some(chunk) = self.next_chunk().await? {
            encoded.extend_from_slice(&chunk);
        }
        Ok(Fields::parse(&encoded))
    }
}

//! Bounds the memory that request bodies take together.
//!
//! Bytes are charged as they arrive, until the request is answered. A body that is too long for its
//! route is dropped here as its handler drains it, so it is never charged for long.

mod budget;

use std::future::poll_fn;
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use fluentcms_core::{Code, Fault, import, media};
use fluentcms_delivery::Refusal;
use hyper::body::{Frame, SizeHint};
use tokio::time::{Sleep, sleep, timeout};

pub use self::budget::Budget;
use self::budget::{LARGE_BYTES, Share};
use super::WRITE_TIMEOUT;

/// A body of which nothing arrives for this long is given up.
const STALL: Duration = Duration::from_secs(20);
/// A sender that is cut off sees a broken pipe and no reply, so this much is read and dropped.
const DRAINED_BYTES: usize = 1 << 30;

const FORM_BYTES: usize = 8 << 20;
const IMPORT_BYTES: usize = import::FILE_BYTES + FORM_BYTES;
const _: () = assert!(IMPORT_BYTES < LARGE_BYTES, "the largest request must fit");

/// The longest body that a route takes. Its handler is never given more.
fn longest_body(path: &str) -> usize {
    match path {
        "/import" | "/move-in" => IMPORT_BYTES,
        "/file-editor" | "/upload" => media::FILE_BYTES + FORM_BYTES,
        "/graphql" => fluentcms_delivery::GRAPHQL_BYTES,
        "/mcp" | "/mcp/" => fluentcms_mcp::REQUEST_BYTES,
        _ => FORM_BYTES,
    }
}

pub async fn charge(State(budget): State<Arc<Budget>>, request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let announced = usize::try_from(request.body().size_hint().lower()).unwrap_or(usize::MAX);
    let limit = longest_body(request.uri().path());
    let share = Arc::new(Share::new(budget, announced));
    let request = request.map(|body| {
        Body::new(ChargedBody {
            arriving: Arriving::new(body),
            share: share.clone(),
            limit,
            is_too_long: announced > limit,
        })
    });
    let response = next.run(request).await;
    if share.was_refused() {
        let message = "The server is taking in as much as it can hold. Send this again shortly.";
        return Refusal::from(Fault::of(Code::ServerBusy, message)).into_response();
    }
    response
}

type Polled<T> = Poll<Option<Result<T, axum::Error>>>;

struct ChargedBody {
    arriving: Arriving,
    share: Arc<Share>,
    limit: usize,
    is_too_long: bool,
}

impl ChargedBody {
    fn admit(&mut self, chunk: Bytes) -> Result<Bytes, axum::Error> {
        if self.arriving.received > self.limit {
            // The handler gets this last chunk, from which it learns to drop the others.
            self.is_too_long = true;
            self.share.give_back();
        } else if !self.share.grow(chunk.len()) {
            self.share.give_back();
            let rest = mem::replace(&mut self.arriving, Arriving::new(Body::empty()));
            tokio::spawn(timeout(WRITE_TIMEOUT, rest.drain()));
            return Err(axum::Error::new("the server is busy"));
        }
        Ok(chunk)
    }
}

impl HttpBody for ChargedBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(mut self: Pin<&mut Self>, task: &mut Context) -> Polled<Frame<Bytes>> {
        if self.is_too_long || self.share.was_refused() {
            ready!(self.arriving.poll_drain(task));
            return Poll::Ready(Some(Err(axum::Error::new("the body was dropped"))));
        }
        let Some(chunk) = ready!(self.arriving.poll_chunk(task)) else {
            return Poll::Ready(None);
        };
        let admitted = chunk.and_then(|chunk| self.admit(chunk));
        Poll::Ready(Some(admitted.map(Frame::data)))
    }

    fn size_hint(&self) -> SizeHint {
        self.arriving.body.size_hint()
    }
}

/// A body that fails when it stalls.
struct Arriving {
    body: Body,
    received: usize,
    /// It runs only while someone waits for the sender.
    stall: Option<Pin<Box<Sleep>>>,
}

impl Arriving {
    fn new(body: Body) -> Self {
        Self {
            body,
            received: 0,
            stall: None,
        }
    }

    fn poll_chunk(&mut self, task: &mut Context) -> Polled<Bytes> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(task) else {
            let stall = self.stall.get_or_insert_with(|| Box::pin(sleep(STALL)));
            ready!(stall.as_mut().poll(task));
            return Poll::Ready(Some(Err(axum::Error::new("the body stalled"))));
        };
        self.stall = None;
        let Some(frame) = frame else {
            return Poll::Ready(None);
        };
        // A frame of trailers has no data.
        let chunk = frame?.into_data().unwrap_or_default();
        self.received += chunk.len();
        Poll::Ready(Some(Ok(chunk)))
    }

    fn poll_drain(&mut self, task: &mut Context) -> Poll<()> {
        while self.received <= DRAINED_BYTES {
            let Some(Ok(_)) = ready!(self.poll_chunk(task)) else {
                break;
            };
        }
        Poll::Ready(())
    }

    async fn drain(mut self) {
        poll_fn(|task| self.poll_drain(task)).await;
    }
}

//! A request's body, which tells its seat how quickly the client is sending it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};

use super::crowd::Seat;

pub struct Upload {
    pub body: Incoming,
    pub seat: Arc<Seat>,
}

impl Body for Upload {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        task: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, hyper::Error>>> {
        let polled = Pin::new(&mut self.body).poll_frame(task);
        match &polled {
            Poll::Pending => self.seat.note_awaiting_body(),
            Poll::Ready(Some(Ok(frame))) => {
                self.seat
                    .note_received(frame.data_ref().map_or(0, Bytes::len));
            }
            Poll::Ready(_) => self.seat.note_received(0),
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

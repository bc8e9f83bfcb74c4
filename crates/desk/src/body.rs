//! Reads what a form sends, up to a limit that depends on who sends it.

use std::future::poll_fn;
use std::pin::Pin;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::multipart::MultipartError;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_LENGTH, EXPECT};
use fluentcms_core::{Code, Fault, import, media};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio_util::io::ReaderStream;

use crate::fields::{Fields, Upload, UploadedFile};

/// Percent-encoded, a character takes up to 12 bytes. So this holds the largest such form: a
/// password of 1,000 characters, a name of 254, and an address of 254 bytes.
const PUBLIC_FORM_BYTES: usize = 16 << 10;
/// An entry of 1 MB, percent-encoded and with the names of its inputs.
const FORM_BYTES: usize = 8 << 20;
/// A body that is too large is still taken, and dropped, up to this size.
const DRAINED_BYTES: u64 = 1 << 30;
const PIPE_BYTES: usize = 64 << 10;

/// How large the file of a form may be.
#[derive(Clone, Copy)]
pub struct FileLimit {
    noun: &'static str,
    bytes: usize,
}

impl FileLimit {
    pub const MEDIA: Self = Self {
        noun: "A media file",
        bytes: media::FILE_BYTES,
    };
    pub const IMPORT: Self = Self {
        noun: "An imported file",
        bytes: import::FILE_BYTES,
    };

    pub fn megabytes(self) -> usize {
        self.bytes >> 20
    }
}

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

/// Reads the form of someone who is signed in.
pub async fn read_form(request: Request) -> Result<Fields, Fault> {
    let (head, body) = request.into_parts();
    let mut body = LimitedBody::new(&head.headers, body, FORM_BYTES);
    match body.read_fields().await {
        Ok(fields) => Ok(fields),
        Err(Unread::Broken) => Err(incomplete()),
        Err(Unread::TooLarge) => {
            body.drain().await;
            let megabytes = FORM_BYTES >> 20;
            let message =
                format!("A form may hold {megabytes} MB at most. Go back, and send less.");
            Err(Fault::of(Code::RequestTooLarge, message))
        }
    }
}

/// Reads a form with a file, of someone who is signed in.
pub async fn read_upload(request: Request, limit: FileLimit) -> Result<Upload, Fault> {
    let (head, body) = request.into_parts();
    let mut body = LimitedBody::new(&head.headers, body, limit.bytes + FORM_BYTES);
    // The parser keeps the body that it is given, so it gets a pipe and ours can still be drained.
    let (writer, reader) = tokio::io::duplex(PIPE_BYTES);
    let piped = Body::from_stream(ReaderStream::with_capacity(reader, PIPE_BYTES));
    let parsing = parse_upload(Request::from_parts(head, piped));
    let (copied, upload) = tokio::join!(body.copy_to(writer), parsing);
    match copied {
        Ok(()) => upload,
        Err(Unread::Broken) => Err(incomplete()),
        Err(Unread::TooLarge) => {
            drop(upload);
            body.drain().await;
            let noun = limit.noun;
            let megabytes = limit.megabytes();
            let message = format!("{noun} may hold {megabytes} MB at most. Send a smaller one.");
            Err(Fault::of(Code::RequestTooLarge, message))
        }
    }
}

async fn parse_upload(mut request: Request) -> Result<Upload, Fault> {
    DefaultBodyLimit::disable().apply(&mut request);
    let Ok(parts) = Multipart::from_request(request, &()).await else {
        return Err(incomplete());
    };
    read_parts(parts).await.map_err(|_| incomplete())
}

async fn read_parts(mut parts: Multipart) -> Result<Upload, MultipartError> {
    let mut fields = Fields::default();
    let mut file = None;
    while let Some(part) = parts.next_field().await? {
        let field_name = part.name().unwrap_or_default().to_owned();
        let file_name = part.file_name().map(str::to_owned);
        let bytes = part.bytes().await?;
        match file_name {
            None => fields.insert(&field_name, &String::from_utf8_lossy(&bytes)),
            // A file input in which nothing was chosen.
            Some(name) if name.is_empty() => file = None,
            Some(name) => file = Some(UploadedFile { name, bytes }),
        }
    }
    Ok(Upload { fields, file })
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
    /// The client sends nothing until the body is first asked for.
    awaits_consent: bool,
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
            awaits_consent: headers.contains_key(EXPECT),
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

    async fn copy_to(&mut self, mut pipe: DuplexStream) -> Result<(), Unread> {
        while let Some(chunk) = self.next_chunk().await? {
            // A write fails once the parser has ended, and the parser says whether it ended well.
            pipe.write_all(&chunk).await.ok();
        }
        Ok(())
    }

    /// Drops the rest as it arrives. A browser that is cut off while it sends shows no reply.
    async fn drain(mut self) {
        if self.awaits_consent && self.received == 0 {
            return;
        }
        self.limit = DRAINED_BYTES;
        while let Ok(Some(_)) = self.next_chunk().await {}
    }
}

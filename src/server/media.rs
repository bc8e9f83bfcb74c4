//! `GET /media/{key}`: a published file, or any file by a signed address.

use std::ops::{Bound, Range};

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use fluentcms_core::fault::clip;
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::{Parameters, Refusal, Source, admit, client_has};
use fluentcms_engine::{Error, LARGEST_SIDE, Rendition};
use headers::{AcceptRanges, ContentLength, ContentRange, ETag, HeaderMapExt, IfRange};

use super::Reader;

const PARAMETERS: [&str; 6] = ["w", "h", "format", "v", "expires", "signature"];

/// An SVG can hold a script. In a sandbox it does not run, and has no origin.
const POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'";

pub async fn file(
    State(reader): State<Reader>,
    key: Result<Path<String>, PathRejection>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let parameters = Parameters::read_ignoring_unknown(&uri, &PARAMETERS)?;
    let rendition = read_rendition(&parameters)?;
    let key = key.map(|Path(key)| key).unwrap_or_default();
    let (file, caching) = find(&reader, &key, &parameters, &headers).await?;
    let etag = etag(&file, &rendition);
    let always = [
        (ETAG, etag.as_str()),
        (CACHE_CONTROL, caching),
        (CONTENT_DISPOSITION, disposition(&file)),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let response = if client_has(&headers, &etag) {
        Ok(StatusCode::NOT_MODIFIED.into_response())
    } else if is_original(&file, &rendition) {
        original(&reader, &file, range(&headers, &etag, file.size)).await
    } else {
        resized(&reader, &file, rendition).await
    };
    Ok((always, response.map_err(Error::into_faults)?).into_response())
}

fn read_rendition(parameters: &Parameters) -> Result<Rendition, Fault> {
    let width = parameters.number("w", 1..=LARGEST_SIDE as usize)?;
    let height = parameters.number("h", 1..=LARGEST_SIDE as usize)?;
    Ok(Rendition {
        width: width.map(|width| width as u32),
        height: height.map(|height| height as u32),
        format: parameters.text("format").map(str::to_lowercase),
    })
}

/// The file, and how its reply may be cached.
async fn find(
    reader: &Reader,
    key: &str,
    parameters: &Parameters<'_>,
    headers: &HeaderMap,
) -> Result<(File, &'static str), Refusal> {
    let version = parameters.text("v").unwrap_or_default();
    if let Some(signature) = parameters.text("signature") {
        let expires = parameters.text("expires").unwrap_or_default();
        let expires = expires.parse().unwrap_or(0);
        let file = reader.engine.signed_file(version, expires, signature).await;
        return Ok((file.map_err(Error::into_faults)?, "private, max-age=3600"));
    }
    admit(reader, headers).await?;
    let site = reader.published();
    let entry = site.known_entry(MEDIA, key).ok();
    let Some(file) = entry.and_then(|entry| File::of(entry)) else {
        let message = format!("There is no published file `{}`.", clip(key, 200));
        return Err(Fault::of(Code::MediaNotFound, message).into());
    };
    let caching = if reader.is_private {
        "private, no-cache"
    } else if version.len() >= 16 && file.sha256.starts_with(version) {
        "public, max-age=31536000, immutable"
    } else {
        "no-cache"
    };
    Ok((file, caching))
}

fn etag(file: &File, rendition: &Rendition) -> String {
    let width = rendition.width.unwrap_or(0);
    let height = rendition.height.unwrap_or(0);
    let mut format = rendition.format.clone().unwrap_or_default();
    format.retain(|c| c.is_ascii_alphabetic());
    format!("\"{}-{width}x{height}{format}\"", file.sha256)
}

fn disposition(file: &File) -> &'static str {
    let shown = ["image/", "video/", "audio/", "text/plain"];
    if shown.iter().any(|kind| file.content_type.starts_with(kind)) {
        "inline"
    } else {
        "attachment"
    }
}

/// A drawing has no pixels to scale, so a front end can ask for a width without knowing what it
/// has.
fn is_original(file: &File, rendition: &Rendition) -> bool {
    let is_drawing = file.content_type == "image/svg+xml";
    *rendition == Rendition::default() || (is_drawing && rendition.format.is_none())
}

async fn resized(reader: &Reader, file: &File, rendition: Rendition) -> Result<Response, Error> {
    let (bytes, content_type) = reader.engine.render_file(file, rendition).await?;
    Ok(([(CONTENT_TYPE, content_type)], bytes).into_response())
}

async fn original(
    reader: &Reader,
    file: &File,
    range: Option<Range<u64>>,
) -> Result<Response, Error> {
    let opened = reader.engine.open_file(file, range.clone()).await?;
    let content_type = match file.content_type.as_str() {
        "text/plain" => "text/plain; charset=utf-8",
        other => other,
    };
    let body = Body::from_stream(opened.into_stream());
    let mut response = ([(CONTENT_TYPE, content_type)], body).into_response();
    let headers = response.headers_mut();
    headers.typed_insert(AcceptRanges::bytes());
    let Some(range) = range else {
        headers.typed_insert(ContentLength(file.size));
        return Ok(response);
    };
    headers.typed_insert(ContentLength(range.end - range.start));
    if let Ok(part) = ContentRange::bytes(range, file.size) {
        headers.typed_insert(part);
    }
    *response.status_mut() = StatusCode::PARTIAL_CONTENT;
    Ok(response)
}

/// One range that lies in the file. HTTP lets a server answer any other with the whole.
fn range(headers: &HeaderMap, etag: &str, size: u64) -> Option<Range<u64>> {
    let asked: headers::Range = headers.typed_get()?;
    if let Some(condition) = headers.typed_try_get::<IfRange>().ok()?
        && condition.is_modified(etag.parse::<ETag>().ok().as_ref(), None)
    {
        return None;
    }
    let ranges: Vec<_> = asked.satisfiable_ranges(size).take(2).collect();
    let range = match ranges[..] {
        [(Bound::Included(first), Bound::Included(last))] => {
            first..last.saturating_add(1).min(size)
        }
        [(Bound::Included(first), Bound::Unbounded)] => first..size,
        _ => return None,
    };
    (!range.is_empty()).then_some(range)
}

//! `GET /media/{key}`: a published file that is not private, or any file by a signed address.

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
use fluentcms_core::media::{self, File, Focus, MEDIA};
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::{Parameters, Refusal, Source, admit, client_has};
use fluentcms_engine::{Error, LARGEST_SIDE, Rendition, Treatment};
use headers::{AcceptRanges, ContentLength, ContentRange, ETag, HeaderMapExt, IfRange};

use super::Reader;

const PARAMETERS: [&str; 9] = [
    "w",
    "h",
    "fit",
    "format",
    "quality",
    "v",
    "expires",
    "signature",
    "focus",
];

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
    let mut treatment = read_treatment(&parameters)?;
    let key = key.map(|Path(key)| key).unwrap_or_default();
    let Found {
        file,
        focus,
        caching,
    } = find(&reader, &key, &parameters, &headers).await?;
    treatment.cover = treatment.cover.map(|middle| focus.unwrap_or(middle));
    let etag = format!("\"{}-{}\"", file.sha256, treatment.tag());
    let always = [
        (ETAG, etag.as_str()),
        (CACHE_CONTROL, caching),
        (CONTENT_DISPOSITION, disposition(&file)),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let response = if client_has(&headers, &etag) {
        Ok(StatusCode::NOT_MODIFIED.into_response())
    } else {
        let range = range(&headers, &etag, file.size);
        copy_or_original(&reader, &file, &treatment, range).await
    };
    Ok((always, response.map_err(Error::into_faults)?).into_response())
}

/// A crop is around the middle, until the file is found.
fn read_treatment(parameters: &Parameters) -> Result<Treatment, Fault> {
    let width = parameters.number("w", 1..=LARGEST_SIDE as usize)?;
    let height = parameters.number("h", 1..=LARGEST_SIDE as usize)?;
    let mut treatment = Treatment::from(Rendition {
        width: width.map(|width| width as u32),
        height: height.map(|height| height as u32),
        format: parameters.text("format").map(str::to_lowercase),
    });
    let quality = parameters.number("quality", 1..=100)?;
    treatment.quality = quality.map(|quality| quality as u8);
    treatment.cover = match parameters.text("fit") {
        None | Some("contain") => None,
        Some("cover") => width.and(height).map(|_| Focus::MIDDLE),
        Some(_) => {
            let message = "`fit` must be contain or cover.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("fit"));
        }
    };
    Ok(treatment)
}

struct Found {
    file: File,
    focus: Option<Focus>,
    /// How its reply may be cached.
    caching: &'static str,
}

async fn find(
    reader: &Reader,
    key: &str,
    parameters: &Parameters<'_>,
    headers: &HeaderMap,
) -> Result<Found, Refusal> {
    let version = parameters.text("v").unwrap_or_default();
    if let Some(signature) = parameters.text("signature") {
        let expires = parameters.text("expires").unwrap_or_default();
        let expires = expires.parse().unwrap_or(0);
        let file = reader.engine.signed_file(version, expires, signature).await;
        return Ok(Found {
            file: file.map_err(Error::into_faults)?,
            focus: signed_focus(parameters)?,
            caching: "private, max-age=3600",
        });
    }
    admit(reader, headers).await?;
    let site = reader.published();
    let entry = site.known_entry(MEDIA, key).ok();
    let entry = entry.filter(|entry| !media::is_private(entry));
    let Some(file) = entry.and_then(|entry| File::of(entry)) else {
        let message = format!("There is no published file `{}`.", clip(key, 200));
        return Err(Fault::of(Code::MediaNotFound, message).into());
    };
    let focus = entry.and_then(|entry| Focus::of(entry));
    let is_current = match focus {
        Some(_) => version == media::version(&file, focus),
        None => version.len() >= 16 && file.sha256.starts_with(version),
    };
    let caching = if reader.is_private {
        "private, no-cache"
    } else if is_current {
        "public, max-age=31536000, immutable"
    } else {
        "no-cache"
    };
    Ok(Found {
        file,
        focus,
        caching,
    })
}

/// The signature need not cover it, since its holder may see the whole picture.
fn signed_focus(parameters: &Parameters) -> Result<Option<Focus>, Fault> {
    let Some(text) = parameters.text("focus") else {
        return Ok(None);
    };
    let message = "`focus` must be two numbers from 0 to 1, such as 0.5,0.25.";
    let invalid = || Fault::of(Code::ArgumentInvalid, message).at("focus");
    Focus::parse(text).ok_or_else(invalid).map(Some)
}

fn disposition(file: &File) -> &'static str {
    let shown = ["image/", "video/", "audio/", "text/plain", "text/vtt"];
    if shown.iter().any(|kind| file.content_type.starts_with(kind)) {
        "inline"
    } else {
        "attachment"
    }
}

async fn copy_or_original(
    reader: &Reader,
    file: &File,
    treatment: &Treatment,
    range: Option<Range<u64>>,
) -> Result<Response, Error> {
    match reader.engine.treat_file(file, treatment).await? {
        Some((bytes, content_type)) => Ok(([(CONTENT_TYPE, content_type)], bytes).into_response()),
        None => original(reader, file, range).await,
    }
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

//! `GET /media/{key}`: a published file, or any file by a signed address.

use std::ops::Range;

use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::header::*;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use fluentcms_core::fault::clip;
use fluentcms_core::media::{File, MEDIA};
use fluentcms_core::{Code, Fault};
use fluentcms_delivery::{Parameters, Refusal, Source, admit, is_held};
use fluentcms_engine::{Error, LARGEST_SIDE, Rendition};

use super::Reader;

/// An SVG can hold a script. In a sandbox it does not run, and has no origin.
const POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'";

pub async fn file(
    State(reader): State<Reader>,
    key: Result<Path<String>, PathRejection>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let parameters = Parameters::read_ignoring_unknown(
        &uri,
        &["w", "h", "format", "v", "expires", "signature"],
    )?;
    let side = |name| {
        parameters
            .number(name, 1..=LARGEST_SIDE as usize)
            .map(|side| side.map(|side| side as u32))
    };
    let rendition = Rendition {
        width: side("w")?,
        height: side("h")?,
        format: parameters.text("format").map(str::to_lowercase),
    };
    let (file, caching) = find(
        &reader,
        &key.map(|Path(key)| key).unwrap_or_default(),
        &parameters,
        &headers,
    )
    .await?;
    // A drawing has no pixels to scale, so a front end can ask for a width without knowing what it has.
    let is_original = rendition == Rendition::default()
        || (file.content_type == "image/svg+xml" && rendition.format.is_none());

    let format = rendition
        .format
        .iter()
        .flat_map(|format| format.chars())
        .filter(char::is_ascii_alphabetic)
        .collect::<String>();
    let etag = format!(
        "\"{}-{}x{}{format}\"",
        file.sha256,
        rendition.width.unwrap_or(0),
        rendition.height.unwrap_or(0)
    );
    let is_shown = ["image/", "video/", "audio/", "text/plain"]
        .iter()
        .any(|kind| file.content_type.starts_with(kind));
    let disposition = if is_shown { "inline" } else { "attachment" };
    let always = [
        (ETAG, &*etag),
        (CACHE_CONTROL, caching),
        (CONTENT_DISPOSITION, disposition),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    if is_held(&headers, &etag) {
        return Ok((StatusCode::NOT_MODIFIED, always).into_response());
    }
    if !is_original {
        let (bytes, content_type) = reader
            .engine
            .render_file(&file, rendition)
            .await
            .map_err(Error::into_faults)?;
        return Ok((always, [(CONTENT_TYPE, content_type)], bytes).into_response());
    }
    let range = range(&headers, file.size)
        .filter(|_| headers.get(IF_RANGE).is_none_or(|held| *held == etag));
    let stream = reader
        .engine
        .open_file(&file, range.clone())
        .await
        .map_err(Error::into_faults)?
        .into_stream();
    let length = range
        .as_ref()
        .map_or(file.size, |range| range.end - range.start)
        .to_string();
    let part = range.map(|range| {
        [(
            CONTENT_RANGE,
            format!("bytes {}-{}/{}", range.start, range.end - 1, file.size),
        )]
    });
    let status = if part.is_some() {
        StatusCode::PARTIAL_CONTENT
    } else {
        StatusCode::OK
    };
    let content_type = if file.content_type == "text/plain" {
        "text/plain; charset=utf-8"
    } else {
        &file.content_type
    };
    let about = [
        (CONTENT_TYPE, content_type),
        (CONTENT_LENGTH, &length),
        (ACCEPT_RANGES, "bytes"),
    ];
    Ok((status, always, about, part, Body::from_stream(stream)).into_response())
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
        let expires = parameters
            .text("expires")
            .and_then(|expires| expires.parse().ok())
            .unwrap_or(0);
        return Ok((
            reader
                .engine
                .signed_file(version, expires, signature)
                .await
                .map_err(Error::into_faults)?,
            "private, max-age=3600",
        ));
    }
    admit(reader, headers).await?;
    let file = reader
        .published()
        .known_entry(MEDIA, key)
        .ok()
        .and_then(|entry| File::of(entry));
    let file = file.ok_or_else(|| {
        Fault::of(
            Code::MediaNotFound,
            format!("There is no published file `{}`.", clip(key, 200)),
        )
    })?;
    let caching = match version.len() >= 16 && file.sha256.starts_with(version) {
        _ if reader.is_private => "private, no-cache",
        true => "public, max-age=31536000, immutable",
        false => "no-cache",
    };
    Ok((file, caching))
}

/// One range that lies in the file. HTTP lets a server answer any other with the whole.
fn range(headers: &HeaderMap, size: u64) -> Option<Range<u64>> {
    let range = match headers
        .get(RANGE)?
        .to_str()
        .ok()?
        .strip_prefix("bytes=")?
        .split_once('-')?
    {
        ("", tail) => size.saturating_sub(tail.parse().ok()?)..size,
        (first, "") => first.parse().ok()?..size,
        (first, last) => first.parse().ok()?..last.parse::<u64>().ok()?.saturating_add(1).min(size),
    };
    (!range.is_empty()).then_some(range)
}

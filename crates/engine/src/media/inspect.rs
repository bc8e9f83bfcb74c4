//! What every upload passes: its limits, its kind and size, and the removal of its position.

use std::io::Cursor;

use bytes::Bytes;
use fluentcms_core::media::{FILE_BYTES, File};
use fluentcms_core::{Code, Fault};
use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader, Limits};
use sha2::{Digest, Sha256};

use super::{kind, position, svg};

const PIXELS: u64 = 50_000_000;
const DECODED_BYTES: u64 = 256 << 20;

/// The record of a file, and the bytes to store under it.
pub fn take_in(bytes: Bytes) -> Result<(File, Bytes), Fault> {
    if bytes.is_empty() {
        return Err(Fault::of(
            Code::FileInvalid,
            "The file is empty. Send its bytes.",
        ));
    }
    if bytes.len() > FILE_BYTES {
        return Err(Fault::of(
            Code::LimitExceeded,
            "A media file may hold 50 MB at most. Send a smaller one.",
        ));
    }
    let content_type = kind::content_type(&bytes);
    let bytes = position::removed(bytes, content_type);
    let size = match readable_format(content_type) {
        Some(format) => Some(upright_size(&bytes, format)?),
        None if content_type == kind::SVG => svg::size(&bytes),
        None => None,
    };
    let (width, height) = size.unzip();
    let file = File {
        sha256: hex::encode(Sha256::digest(&bytes)),
        content_type: content_type.to_owned(),
        size: bytes.len() as u64,
        width,
        height,
    };
    Ok((file, bytes))
}

/// Absent for anything but an image that this build decodes.
pub(super) fn readable_format(content_type: &str) -> Option<ImageFormat> {
    ImageFormat::from_mime_type(content_type).filter(ImageFormat::reading_enabled)
}

/// Reads only the header.
pub(super) fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, Fault> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(DECODED_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > PIXELS || decoder.total_bytes() > DECODED_BYTES {
        let message = format!(
            "An image may have 50 megapixels and decode to 256 MB at most, and this one is \
             {width} by {height}. Scale it down."
        );
        return Err(Fault::of(Code::LimitExceeded, message));
    }
    Ok(decoder)
}

pub(super) fn unreadable(error: impl std::fmt::Display) -> Fault {
    let cause = error.to_string();
    let message = format!(
        "The image cannot be read ({}). Export it again.",
        cause.trim()
    );
    Fault::of(Code::FileInvalid, message)
}

fn upright_size(bytes: &[u8], format: ImageFormat) -> Result<(u32, u32), Fault> {
    let mut decoder = decoder(bytes, format)?;
    let (width, height) = decoder.dimensions();
    if decoder.orientation().is_ok_and(lies_on_its_side) {
        return Ok((height, width));
    }
    Ok((width, height))
}

pub(super) fn lies_on_its_side(orientation: Orientation) -> bool {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    matches!(
        orientation,
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH
    )
}

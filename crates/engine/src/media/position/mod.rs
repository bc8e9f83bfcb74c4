//! Removes the position that a photograph records, and leaves its pixels and other metadata.
//!
//! The position is overwritten where it stands, so that every offset in the file stays true. The
//! result depends only on the bytes, and a file without a position is unchanged.

mod exif;
mod heif;
mod jpeg;
mod png;
#[cfg(test)]
mod tests;
mod xmp;

use bytes::Bytes;
use memchr::memmem;

use super::chunks::{self, array_at, range_in};
use super::kind::SVG;

pub fn removed(bytes: Bytes, content_type: &str) -> Bytes {
    if !content_type.starts_with("image/") || content_type == SVG {
        return bytes;
    }
    let mut bytes = Vec::from(bytes);
    match content_type {
        "image/png" => return png::cleared(&bytes).into(),
        "image/jpeg" => jpeg::clear(&mut bytes),
        "image/webp" => clear_webp(&mut bytes),
        "image/heif" | "image/avif" | "image/jxl" => heif::clear(&mut bytes),
        "image/tiff" | "image/x-canon-cr2" => exif::clear(&mut bytes),
        _ => {}
    }
    // A JPEG's packets may be in pieces, and have been cleared as such.
    if content_type != "image/jpeg" {
        xmp::clear_packets(&mut bytes);
    }
    clear_photoshop_exif(&mut bytes);
    clear_films(&mut bytes);
    bytes.into()
}

fn clear_webp(bytes: &mut [u8]) {
    let chunks = chunks::of_webp(bytes).filter(|chunk| chunk.name == *b"EXIF");
    for chunk in chunks.collect::<Vec<_>>() {
        exif::clear(&mut bytes[chunk.data]);
    }
}

/// Photoshop keeps a copy among its resources, in its own files and in others.
fn clear_photoshop_exif(bytes: &mut [u8]) {
    const RESOURCE: &[u8] = b"8BIM\x04\x22\0\0";
    for_each_found(bytes, RESOURCE, |bytes, found| {
        let start = found + RESOURCE.len();
        let length = u32::from_be_bytes(array_at(bytes, start)?) as usize;
        let data = range_in(bytes, start + 4, length)?;
        exif::clear(&mut bytes[data.clone()]);
        Some(data.end)
    });
}

/// A motion photo ends in an MP4, which has a box of its own for the position.
fn clear_films(bytes: &mut [u8]) {
    for_each_found(bytes, b"\xa9xyz", |bytes, found| {
        let size = u32::from_be_bytes(array_at(bytes, found.checked_sub(4)?)?) as usize;
        let text_length = usize::from(u16::from_be_bytes(array_at(bytes, found + 4)?));
        // Pixels may hold the same four bytes, but not these lengths too.
        let text = range_in(bytes, found + 8, text_length).filter(|_| size == text_length + 12)?;
        bytes[found..found + 4].copy_from_slice(b"free");
        bytes[found + 4..text.end].fill(0);
        Some(text.end)
    });
}

/// `visit` says where the search goes on, if it has dealt with what it found. So nothing is read
/// over and over.
fn for_each_found(
    bytes: &mut [u8],
    needle: &[u8],
    mut visit: impl FnMut(&mut [u8], usize) -> Option<usize>,
) {
    let finder = memmem::Finder::new(needle);
    let mut from = 0;
    while let Some(offset) = bytes.get(from..).and_then(|rest| finder.find(rest)) {
        let found = from + offset;
        from = visit(bytes, found).unwrap_or(0).max(found + 1);
    }
}

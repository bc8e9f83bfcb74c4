//! Finds the EXIF and XMP of a JPEG, and of the further pictures that a phone appends to it.

use std::ops::Range;

use super::{exif, for_each_found, xmp};
use crate::media::chunks::{array_at, range_in};

const APP1: &[u8] = b"\xff\xe1";
const XMP: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
/// XMP that is too long for one segment. An id, a length and an offset follow this.
const MORE_XMP: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
const MORE_XMP_HEADER: usize = MORE_XMP.len() + 32 + 4 + 4;

/// Compressed pixels never hold a marker, so the segments can be searched for.
pub fn clear(bytes: &mut [u8]) {
    let mut pieces = Vec::new();
    for_each_found(bytes, APP1, |bytes, marker| {
        let length = usize::from(u16::from_be_bytes(array_at(bytes, marker + 2)?));
        let range = range_in(bytes, marker + 4, length.checked_sub(2)?)?;
        let segment = &mut bytes[range.clone()];
        if segment.starts_with(b"Exif\0") {
            exif::clear(segment);
        } else if segment.starts_with(XMP) {
            xmp::clear(segment);
        } else if segment.starts_with(MORE_XMP) && segment.len() > MORE_XMP_HEADER {
            pieces.push(range.start + MORE_XMP_HEADER..range.end);
        } else {
            return None;
        }
        Some(range.end)
    });
    clear_pieces(bytes, &pieces);
}

fn clear_pieces(bytes: &mut [u8], pieces: &[Range<usize>]) {
    let mut whole = Vec::new();
    for piece in pieces {
        whole.extend_from_slice(&bytes[piece.clone()]);
    }
    xmp::clear(&mut whole);
    let mut done = 0;
    for piece in pieces {
        bytes[piece.clone()].copy_from_slice(&whole[done..done + piece.len()]);
        done += piece.len();
    }
}

//! Finds the EXIF and XMP of a PNG: in their own chunks, and in the texts that ImageMagick writes.

use std::io::Read;

use flate2::read::ZlibDecoder;

use super::{exif, xmp};
use crate::media::chunks::{self, Chunk};

/// For all of a file's compressed metadata. What lies past it is left out unread.
const INFLATED_BYTES: u64 = 16 << 20;

pub fn cleared(bytes: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(bytes.len());
    let mut done = 0;
    let mut allowance = INFLATED_BYTES;
    for chunk in chunks::of_png(bytes) {
        if let Some(replacement) = replacement(bytes, &chunk, &mut allowance) {
            result.extend_from_slice(&bytes[done..chunk.whole.start]);
            result.extend(replacement);
            done = chunk.whole.end;
        }
    }
    result.extend_from_slice(&bytes[done..]);
    result
}

/// Absent for a chunk that stays as it is, and empty for one that goes.
fn replacement(bytes: &[u8], chunk: &Chunk, allowance: &mut u64) -> Option<Vec<u8>> {
    let data = &bytes[chunk.data.clone()];
    if chunk.name.eq_ignore_ascii_case(b"eXIf") {
        return rewritten(chunk, data, exif::clear);
    }
    let (keyword, text, is_compressed) = text_in(chunk, data)?;
    if xmp::is_position(keyword) {
        return Some(Vec::new());
    }
    let is_xmp = keyword == b"XML:com.adobe.xmp";
    if is_xmp && !is_compressed {
        return rewritten(chunk, data, xmp::clear);
    }
    let clear = match keyword.strip_prefix(b"Raw profile type ") {
        Some(b"exif" | b"APP1") => exif::clear,
        Some(b"xmp") => xmp::clear,
        _ if is_xmp => xmp::clear,
        _ => return None,
    };
    let mut metadata = text.to_vec();
    if is_compressed {
        metadata.clear();
        let mut inflating = ZlibDecoder::new(text).take(*allowance);
        let is_read = inflating.read_to_end(&mut metadata).is_ok();
        *allowance = inflating.limit();
        if !is_read || *allowance == 0 {
            return Some(Vec::new());
        }
    }
    if !is_xmp {
        metadata = from_raw_profile(&metadata);
    }
    // No browser reads these, so one with a position goes whole.
    changed(&metadata, clear).map(|_| Vec::new())
}

/// The keyword of a text, the text, and whether that is compressed.
fn text_in<'a>(chunk: &Chunk, data: &'a [u8]) -> Option<(&'a [u8], &'a [u8], bool)> {
    if !matches!(&chunk.name, b"tEXt" | b"zTXt" | b"iTXt") {
        return None;
    }
    let mut parts = data.splitn(2, |byte| *byte == 0);
    let keyword = parts.next()?;
    match (&chunk.name, parts.next()?) {
        (b"tEXt", text) => Some((keyword, text, false)),
        (b"zTXt", [_method, text @ ..]) => Some((keyword, text, true)),
        // A language and a translated keyword come first.
        (b"iTXt", [flag, _method, rest @ ..]) => {
            let text = rest.splitn(3, |byte| *byte == 0).nth(2)?;
            Some((keyword, text, *flag != 0))
        }
        _ => None,
    }
}

/// Its name and its length, and then lines of hexadecimal digits.
fn from_raw_profile(text: &[u8]) -> Vec<u8> {
    let words = text.split(u8::is_ascii_whitespace);
    let lines = words.filter(|word| !word.is_empty()).skip(2);
    let digits: Vec<u8> = lines.flatten().copied().collect();
    hex::decode(digits).unwrap_or_default()
}

fn changed(data: &[u8], clear: fn(&mut [u8])) -> Option<Vec<u8>> {
    let mut cleared = data.to_vec();
    clear(&mut cleared);
    (cleared != data).then_some(cleared)
}

fn rewritten(chunk: &Chunk, data: &[u8], clear: fn(&mut [u8])) -> Option<Vec<u8>> {
    Some(written(&chunk.name, &changed(data, clear)?))
}

pub(super) fn written(name: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let length = (data.len() as u32).to_be_bytes();
    let mut chunk = [&length, name, data].concat();
    chunk.extend(crc32fast::hash(&chunk[4..]).to_be_bytes());
    chunk
}

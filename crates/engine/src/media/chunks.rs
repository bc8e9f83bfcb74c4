//! The parts of PNG, WebP and GIF files, and what they say that the decoders do not pass on.

use std::ops::Range;

use image::ImageFormat;

pub struct Chunk {
    pub name: [u8; 4],
    pub data: Range<usize>,
    /// With its length, its name and what ends it.
    pub whole: Range<usize>,
}

/// Up to the first that is cut short.
pub fn of_png(bytes: &[u8]) -> impl Iterator<Item = Chunk> {
    let chunk_at = |start: usize| {
        let length = u32::from_be_bytes(array_at(bytes, start)?) as usize;
        let data = range_in(bytes, start + 8, length)?;
        Some(Chunk {
            name: array_at(bytes, start + 4)?,
            whole: start..range_in(bytes, data.end, 4)?.end,
            data,
        })
    };
    std::iter::successors(chunk_at(8), move |last| chunk_at(last.whole.end))
}

pub fn of_webp(bytes: &[u8]) -> impl Iterator<Item = Chunk> {
    let chunk_at = |start: usize| {
        let length = u32::from_le_bytes(array_at(bytes, start + 4)?) as usize;
        let data = range_in(bytes, start + 8, length)?;
        Some(Chunk {
            name: array_at(bytes, start)?,
            whole: start..bytes.len().min(data.end + length % 2),
            data,
        })
    };
    std::iter::successors(chunk_at(12), move |last| chunk_at(last.whole.end))
}

pub fn array_at<const N: usize>(bytes: &[u8], start: usize) -> Option<[u8; N]> {
    bytes.get(start..)?.first_chunk().copied()
}

/// Absent unless it lies in `bytes`.
pub fn range_in(bytes: &[u8], start: usize, length: usize) -> Option<Range<usize>> {
    let end = start.checked_add(length)?;
    (end <= bytes.len()).then_some(start..end)
}

pub fn is_lossy_webp(bytes: &[u8], format: ImageFormat) -> bool {
    format == ImageFormat::WebP && of_webp(bytes).any(|chunk| chunk.name == *b"VP8 ")
}

/// Whether it has more than one frame.
pub fn is_animated(bytes: &[u8], format: ImageFormat) -> bool {
    match format {
        ImageFormat::Png => of_png(bytes).any(|chunk| {
            let frames = array_at(bytes, chunk.data.start).map(u32::from_be_bytes);
            chunk.name == *b"acTL" && frames > Some(1)
        }),
        ImageFormat::WebP => {
            let mut frames = of_webp(bytes).filter(|chunk| chunk.name == *b"ANMF");
            frames.nth(1).is_some()
        }
        ImageFormat::Gif => second_frame_of_gif(bytes).is_some(),
        _ => false,
    }
}

/// Where it starts. The decoder would draw both frames to tell.
fn second_frame_of_gif(bytes: &[u8]) -> Option<usize> {
    let palette_bytes = |flags: u8| usize::from(flags >> 7) * (6 << (flags & 7));
    let mut at = 13 + palette_bytes(*bytes.get(10)?);
    let mut has_frame = false;
    loop {
        match bytes.get(at)? {
            b'!' => at += 2,
            b',' if has_frame => return Some(at),
            b',' => {
                has_frame = true;
                at += 11 + palette_bytes(*bytes.get(at + 9)?);
            }
            _ => return None,
        }
        while let length @ 1.. = *bytes.get(at)? {
            at += 1 + usize::from(length);
        }
        at += 1;
    }
}

//! Gzip that can be joined, so that a list is made of entries which were each compressed once.
//!
//! Deflate's blocks can follow one another from any source, if each run ends on a byte and refers
//! to nothing before it (RFC 1951). So every run here ends with a flush, and one empty last block
//! and the checksum end the file (RFC 1952).

use std::cell::RefCell;
use std::io;

use axum::http::HeaderMap;
use axum::http::header::ACCEPT_ENCODING;
use crc32fast::Hasher;
use flate2::{Compress, Compression, FlushCompress};

/// Deflate, with no name or time, from an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];
const LAST_BLOCK: [u8; 2] = [3, 0];
/// The checksum and the text's length.
const TRAILER_BYTES: usize = 8;
/// Shorter text gains nothing, and goes in a block that is not compressed.
const STORED_BYTES: usize = 128;
const STORED_HEADER_BYTES: usize = 5;
/// A page comes out about 1% larger than at the default level, which is slower.
const LEVEL: u32 = 3;

thread_local! {
    /// Making one costs more than compressing an entry.
    static COMPRESSOR: RefCell<Compress> =
        RefCell::new(Compress::new(Compression::new(LEVEL), false));
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    Plain,
    Gzip,
}

impl Encoding {
    pub fn accepted(request: &HeaderMap) -> Self {
        let lines = request.get_all(ACCEPT_ENCODING).iter();
        let codings = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
        let mut accepted = Self::Plain;
        for coding in codings {
            let (name, weight) = coding.split_once(';').unwrap_or((coding, ""));
            let weight = weight.split_once('=').map(|(_, q)| q.trim().parse::<f32>());
            let answer = match weight {
                Some(Ok(0.0) | Err(_)) => Self::Plain,
                _ => Self::Gzip,
            };
            let is = |known: &str| name.trim().eq_ignore_ascii_case(known);
            if is("gzip") || is("x-gzip") {
                return answer;
            }
            if is("*") {
                accepted = answer;
            }
        }
        accepted
    }
}

/// Writes one file.
pub struct Joiner {
    file: Vec<u8>,
    checksum: Hasher,
    text_bytes: usize,
    /// Text that follows `file`, and is compressed as one.
    waiting: Vec<u8>,
}

impl Joiner {
    /// For this many bytes of files and text, with this many short texts between the files.
    pub fn with_capacity(bytes: usize, texts: usize) -> Self {
        let frame = HEADER.len() + LAST_BLOCK.len() + TRAILER_BYTES;
        let mut file = Vec::with_capacity(frame + bytes + texts * STORED_HEADER_BYTES);
        file.extend(HEADER);
        Self {
            file,
            checksum: Hasher::new(),
            text_bytes: 0,
            waiting: Vec::new(),
        }
    }

    pub fn add_text(&mut self, text: &[u8]) {
        self.waiting.extend_from_slice(text);
    }

    /// A file that a `Joiner` has written.
    pub fn add_file(&mut self, file: &[u8]) -> io::Result<()> {
        self.write_waiting()?;
        let (blocks, checksum, text_bytes) = parts_of(file).ok_or(io::ErrorKind::InvalidData)?;
        self.file.extend_from_slice(blocks);
        let checksum = Hasher::new_with_initial_len(checksum, text_bytes.into());
        self.checksum.combine(&checksum);
        self.text_bytes += text_bytes as usize;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        self.write_waiting()?;
        self.file.extend(LAST_BLOCK);
        self.file.extend(self.checksum.finalize().to_le_bytes());
        self.file.extend((self.text_bytes as u32).to_le_bytes());
        Ok(self.file)
    }

    fn write_waiting(&mut self) -> io::Result<()> {
        let text = &self.waiting;
        if text.len() > STORED_BYTES {
            COMPRESSOR.with_borrow_mut(|compressor| deflate(compressor, text, &mut self.file))?;
        } else if !text.is_empty() {
            let length = text.len() as u16;
            self.file.push(0);
            self.file.extend(length.to_le_bytes());
            self.file.extend((!length).to_le_bytes());
            self.file.extend_from_slice(text);
        }
        self.checksum.update(text);
        self.text_bytes += text.len();
        self.waiting.clear();
        Ok(())
    }
}

fn deflate(compressor: &mut Compress, text: &[u8], file: &mut Vec<u8>) -> io::Result<()> {
    compressor.reset();
    loop {
        let rest = &text[compressor.total_in() as usize..];
        file.reserve(rest.len() / 2 + 256);
        compressor.compress_vec(rest, file, FlushCompress::Sync)?;
        // A flush is complete once it leaves room.
        if file.len() < file.capacity() && compressor.total_in() as usize == text.len() {
            return Ok(());
        }
    }
}

/// Its blocks but for the last, its checksum, and its text's length.
fn parts_of(file: &[u8]) -> Option<(&[u8], u32, u32)> {
    let (rest, length) = file.strip_prefix(&HEADER)?.split_last_chunk()?;
    let (rest, checksum) = rest.split_last_chunk()?;
    let blocks = rest.strip_suffix(&LAST_BLOCK)?;
    Some((
        blocks,
        u32::from_le_bytes(*checksum),
        u32::from_le_bytes(*length),
    ))
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use std::io::Read;

    use flate2::read::GzDecoder;
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    fn file_of(text: &[u8]) -> Vec<u8> {
        let mut joiner = Joiner::with_capacity(0, 0);
        joiner.add_text(text);
        joiner.finish().unwrap()
    }

    #[test]
    fn any_texts_and_files_join_into_one_file_that_reads_as_all_of_them() {
        let noise = (0..200_000_u32).map(|number| xxh3_64(&number.to_le_bytes()) as u8);
        let texts = [
            Vec::new(),
            b",".to_vec(),
            vec![b'a'; STORED_BYTES],
            vec![b'b'; STORED_BYTES + 1],
            "Tea for two. ".repeat(20_000).into_bytes(),
            noise.collect(),
        ];
        for first in &texts {
            for second in &texts {
                let mut joiner = Joiner::with_capacity(0, 0);
                joiner.add_text(first);
                joiner.add_file(&file_of(second)).unwrap();
                joiner.add_file(&file_of(first)).unwrap();
                joiner.add_text(second);
                let file = joiner.finish().unwrap();
                let mut read = Vec::new();
                GzDecoder::new(&*file).read_to_end(&mut read).unwrap();
                assert!(read == [first, second, first, second].map(Vec::as_slice).concat());
            }
        }
    }

    #[test]
    fn gzip_is_sent_only_to_those_who_accept_it() {
        for (header, is_accepted) in [
            ("gzip", true),
            ("br, GZip;q=0.5, deflate", true),
            ("x-gzip", true),
            ("*", true),
            ("", false),
            ("br, identity", false),
            ("gzip;q=0", false),
            ("*, gzip; q=0.000", false),
            ("gzip, *;q=0", true),
            ("gzip;q=much", false),
        ] {
            let request = HeaderMap::from_iter([(ACCEPT_ENCODING, header.parse().unwrap())]);
            let is_gzip = Encoding::accepted(&request) == Encoding::Gzip;
            assert_eq!(is_gzip, is_accepted, "{header}");
        }
    }
}

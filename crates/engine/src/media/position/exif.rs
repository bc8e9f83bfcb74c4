//! Takes the GPS directory out of EXIF, which has the structure of a TIFF file.

use std::ops::Range;

use crate::media::chunks::{array_at, range_in};

const GPS_DIRECTORY: usize = 0x8825;
const EXIF_DIRECTORY: usize = 0x8769;
const LAST_GPS_TAG: usize = 0x1f;
const ENTRY_BYTES: usize = 12;
const HEADER_BYTES: usize = 8;
/// No value in a GPS directory is longer, so one that says so points at something else.
const LONGEST_VALUE: usize = 1_024;

/// It may start with `Exif\0\0`.
pub fn clear(block: &mut [u8]) {
    let start = if block.starts_with(b"Exif\0") { 6 } else { 0 };
    let Some(bytes) = block.get_mut(start..) else {
        return;
    };
    let is_little_endian = match bytes.first_chunk() {
        Some(b"II*\0") => true,
        Some(b"MM\0*") => false,
        _ => return,
    };
    let mut tiff = Tiff {
        entries_left: bytes.len() / ENTRY_BYTES,
        bytes,
        is_little_endian,
    };
    let mut pending = Vec::from_iter(tiff.long(4));
    while let Some(directory) = pending.pop() {
        tiff.clear_directory(directory, &mut pending);
    }
}

struct Tiff<'a> {
    bytes: &'a mut [u8],
    is_little_endian: bool,
    /// As many as there is room for, so that directories in a circle come to an end.
    entries_left: usize,
}

impl Tiff<'_> {
    /// Adds the directories that it leads to.
    fn clear_directory(&mut self, directory: usize, pending: &mut Vec<usize>) -> Option<()> {
        let entries = self.entries(directory)?;
        let next = self.long(entries.end);
        pending.extend(next);
        let mut kept = Vec::new();
        for entry in entries.clone().step_by(ENTRY_BYTES) {
            let tag = self.short(entry)?;
            let value = self.long(entry + 8)?;
            if tag == GPS_DIRECTORY {
                self.erase_gps(value);
                continue;
            }
            if tag == EXIF_DIRECTORY {
                pending.push(value);
            }
            kept.extend_from_slice(&self.bytes[entry..entry + ENTRY_BYTES]);
        }
        if kept.len() == entries.len() {
            return Some(());
        }
        let count = (kept.len() / ENTRY_BYTES) as u16;
        let count = if self.is_little_endian {
            count.to_le_bytes()
        } else {
            count.to_be_bytes()
        };
        let end = entries.end + if next.is_some() { 4 } else { 0 };
        let mut rewritten = [&count, &kept[..], &self.bytes[entries.end..end]].concat();
        rewritten.resize(end - directory, 0);
        self.bytes[directory..end].copy_from_slice(&rewritten);
        Some(())
    }

    fn erase_gps(&mut self, directory: usize) -> Option<()> {
        let entries = self.entries(directory)?;
        // An editor may have moved things, and left the pointer at another directory.
        if self.short(entries.start)? > LAST_GPS_TAG {
            return None;
        }
        for entry in entries.clone().step_by(ENTRY_BYTES) {
            if let Some(value) = self.value_outside(entry) {
                self.bytes[value].fill(0);
            }
        }
        self.bytes[directory..entries.end].fill(0);
        Some(())
    }

    /// Absent for a value of up to four bytes, which its entry holds.
    fn value_outside(&self, entry: usize) -> Option<Range<usize>> {
        let item_bytes: usize = match self.short(entry + 2)? {
            3 | 8 => 2,
            4 | 9 | 11 => 4,
            5 | 10 | 12 => 8,
            _ => 1,
        };
        let length = item_bytes.checked_mul(self.long(entry + 4)?)?;
        let start = self.long(entry + 8)?;
        if !(5..=LONGEST_VALUE).contains(&length) || start < HEADER_BYTES {
            return None;
        }
        range_in(self.bytes, start, length)
    }

    fn entries(&mut self, directory: usize) -> Option<Range<usize>> {
        if directory < HEADER_BYTES {
            return None;
        }
        let count = self.short(directory)?;
        let entries = range_in(self.bytes, directory + 2, count * ENTRY_BYTES)?;
        self.entries_left = self.entries_left.checked_sub(count.max(1))?;
        Some(entries)
    }

    fn short(&self, at: usize) -> Option<usize> {
        Some(u16::from_be_bytes(self.big_endian(at)?).into())
    }

    fn long(&self, at: usize) -> Option<usize> {
        Some(u32::from_be_bytes(self.big_endian(at)?) as usize)
    }

    fn big_endian<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        let mut number = array_at(self.bytes, at)?;
        if self.is_little_endian {
            number.reverse();
        }
        Some(number)
    }
}

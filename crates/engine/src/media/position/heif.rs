//! Finds the EXIF of the formats that are made of boxes: HEIC, AVIF and JPEG XL.

use std::collections::HashSet;
use std::ops::Range;

use super::exif;
use crate::media::chunks::{array_at, range_in};

/// A file has one for each of its pictures at most.
const MOST_BLOCKS: usize = 16;

pub fn clear(bytes: &mut [u8]) {
    let mut blocks = Vec::from_iter(find_box(bytes, 0..bytes.len(), b"Exif"));
    add_items(bytes, &mut blocks);
    for block in blocks {
        // It starts with the length of what stands before its header.
        if let Some(skipped) = array_at(bytes, block.start).map(u32::from_be_bytes)
            && let start = (block.start + 4).saturating_add(skipped as usize)
            && let Some(tiff) = bytes.get_mut(start..block.end)
        {
            exif::clear(tiff);
        }
    }
}

/// `iinf` says which items are EXIF, and `iloc` where each item is.
fn add_items(bytes: &[u8], blocks: &mut Vec<Range<usize>>) -> Option<()> {
    let meta = find_box(bytes, 0..bytes.len(), b"meta")?;
    let in_meta = |name| find_box(bytes, meta.start + 4..meta.end, name);
    let wanted = exif_items(&bytes[in_meta(b"iinf")?])?;
    let inline_data = in_meta(b"idat").map(|data| data.start);
    let mut table = Numbers(&bytes[in_meta(b"iloc")?]);
    let version = table.version()?;
    let widths = table.read(2)?;
    let [offset_width, length_width, base_width, index_width] =
        [12, 8, 4, 0].map(|shift| (widths >> shift) & 15);
    let id_width = if version < 2 { 2 } else { 4 };
    if length_width == 0 {
        return None;
    }
    for _ in 0..table.read(id_width)? {
        let id = table.read(id_width)?;
        let is_inline = version > 0 && table.read(2)? & 15 == 1;
        let origin = if is_inline { inline_data? } else { 0 };
        let _data_reference = table.read(2)?;
        let base = table.read(base_width)?.checked_add(origin)?;
        for _ in 0..table.read(2)? {
            if version > 0 {
                table.read(index_width)?;
            }
            let start = table.read(offset_width)?.checked_add(base)?;
            let length = table.read(length_width)?;
            if wanted.contains(&id) && blocks.len() < MOST_BLOCKS {
                blocks.extend(range_in(bytes, start, length));
            }
        }
    }
    Some(())
}

fn exif_items(information: &[u8]) -> Option<HashSet<usize>> {
    let mut at = if *information.first()? == 0 { 6 } else { 8 };
    let mut ids = HashSet::new();
    while let Some(item) = find_box(information, at..information.len(), b"infe") {
        at = item.end;
        let mut numbers = Numbers(&information[item]);
        let id_width = if numbers.version()? < 3 { 2 } else { 4 };
        let id = numbers.read(id_width)?;
        let _protection = numbers.read(2)?;
        if numbers.0.starts_with(b"Exif") {
            ids.insert(id);
        }
    }
    Some(ids)
}

/// The content of the first box with this name.
fn find_box(bytes: &[u8], mut within: Range<usize>, name: &[u8; 4]) -> Option<Range<usize>> {
    loop {
        let mut numbers = Numbers(bytes.get(within.clone())?);
        let size = numbers.read(4)?;
        let is_wanted = numbers.0.starts_with(name);
        numbers.read(4)?;
        let size = match size {
            0 => within.len(),
            1 => numbers.read(8)?,
            size => size,
        };
        let header = within.len() - numbers.0.len();
        if !(header..=within.len()).contains(&size) {
            return None;
        }
        if is_wanted {
            return Some(within.start + header..within.start + size);
        }
        within.start += size;
    }
}

/// Big-endian, one after another.
struct Numbers<'a>(&'a [u8]);

impl Numbers<'_> {
    fn read(&mut self, width: usize) -> Option<usize> {
        let (bytes, rest) = self.0.split_at_checked(width)?;
        self.0 = rest;
        let mut number: usize = 0;
        for byte in bytes {
            number = number.checked_mul(256)? + usize::from(*byte);
        }
        Some(number)
    }

    /// Three bytes of flags follow it.
    fn version(&mut self) -> Option<usize> {
        Some(self.read(4)? >> 24)
    }
}

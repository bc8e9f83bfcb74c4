//! Measures a zipped workbook before its parser unfolds it into memory.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::FILE_BYTES;
use super::table::{CELLS, too_large, too_many_cells};
use super::workbook::unreadable;
use crate::fault::Fault;

/// XML takes several times the room of the values in it.
const UNPACKED_BYTES: u64 = 500 * 1024 * 1024;

pub(super) enum Kind {
    Xlsx,
    Ods,
}

pub(super) fn measure(bytes: &[u8]) -> Result<Kind, Fault> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        // The size that a part declares can be false.
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
        room = room
            .checked_sub(size)
            .ok_or_else(|| too_large("500 MB of unpacked workbook"))?;
    }
    let Ok(content) = archive.by_name("content.xml") else {
        return Ok(Kind::Xlsx);
    };
    measure_repeats(BufReader::new(content))?;
    Ok(Kind::Ods)
}

/// In OpenDocument one attribute repeats a cell or a row any number of times, and the parser makes every copy.
fn measure_repeats(content: impl BufRead) -> Result<(), Fault> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let (mut row_repeats, mut cell_repeats, mut row, mut column) = (1.0, 1.0, 0.0, 0.0);
    let (mut height, mut width, mut earlier_cells, mut bytes) = (0.0, 0.0_f64, 0.0, 0.0);
    loop {
        buffer.clear();
        let start = reader.buffer_position();
        let mut spaces = 0.0;
        match reader.read_event_into(&mut buffer).map_err(unreadable)? {
            Event::Eof => return Ok(()),
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "table:table" => {
                    (earlier_cells, row, height, width) =
                        (earlier_cells + height * width, 0.0, 0.0, 0.0)
                }
                "table:table-row" => {
                    row_repeats = count(&tag, "table:number-rows-repeated");
                    (row, column) = (row + row_repeats, 0.0);
                    continue;
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    cell_repeats = count(&tag, "table:number-columns-repeated");
                    column += cell_repeats;
                    let is_value =
                        |name: &str| name.starts_with("office:") || name == "table:formula";
                    // Empty cells pad every sheet to its full size, and cost nothing.
                    if !tag
                        .attributes()
                        .flatten()
                        .any(|attribute| is_value(attribute.key.as_ref()))
                    {
                        continue;
                    }
                    (height, width) = (row, width.max(column));
                }
                "text:s" => spaces = count(&tag, "text:c"),
                _ => continue,
            },
            Event::End(_) => continue,
            _ => {}
        }
        bytes += ((reader.buffer_position() - start) as f64 + spaces) * row_repeats * cell_repeats;
        if earlier_cells + height * width > CELLS as f64 {
            return Err(too_many_cells());
        } else if bytes > 2.0 * FILE_BYTES as f64 {
            return Err(too_large("200 MB of text"));
        }
    }
}

/// A float, so that products of counts cannot overflow.
fn count(tag: &BytesStart, name: &str) -> f64 {
    let Ok(Some(attribute)) = tag.try_get_attribute(name) else {
        return 1.0;
    };
    attribute
        .value
        .parse::<u32>()
        .unwrap_or(u32::MAX)
        .max(1)
        .into()
}

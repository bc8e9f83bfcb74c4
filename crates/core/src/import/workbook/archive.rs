//! Measures a zipped workbook before its parser unfolds it into memory.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::unreadable;
use crate::fault::Fault;
use crate::import::FILE_BYTES;
use crate::import::table::{CELLS, too_large, too_many_cells};

/// XML takes several times the room of the values in it.
const UNPACKED_BYTES: u64 = 500 * 1024 * 1024;

pub(super) enum ZippedFormat {
    Xlsx,
    Ods,
}

pub(super) fn measure(bytes: &[u8]) -> Result<ZippedFormat, Fault> {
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
        return Ok(ZippedFormat::Xlsx);
    };
    measure_repeats(BufReader::new(content))?;
    Ok(ZippedFormat::Ods)
}

/// In OpenDocument one attribute repeats a cell or a row any number of times, and the parser makes
/// every copy.
fn measure_repeats(content: impl BufRead) -> Result<(), Fault> {
    let mut reader = quick_xml::Reader::from_reader(content);
    let mut buffer = Vec::new();
    let mut unfolded = Unfolded::new();
    loop {
        buffer.clear();
        let start = reader.buffer_position();
        let event = reader.read_event_into(&mut buffer).map_err(unreadable)?;
        let length = (reader.buffer_position() - start) as f64;
        match event {
            Event::Eof => return Ok(()),
            Event::Start(tag) | Event::Empty(tag) => unfolded.open(&tag, length),
            Event::End(_) => {}
            _ => unfolded.add_bytes(length),
        }
        if unfolded.cells() > CELLS as f64 {
            return Err(too_many_cells());
        }
        if unfolded.bytes > 2.0 * FILE_BYTES as f64 {
            return Err(too_large("200 MB of text"));
        }
    }
}

/// The size of what has been read so far, with every repeat written out.
#[derive(Default)]
struct Unfolded {
    row_repeats: f64,
    cell_repeats: f64,
    row: f64,
    column: f64,
    /// How far the values of this sheet reach.
    height: f64,
    width: f64,
    cells_in_earlier_sheets: f64,
    bytes: f64,
}

impl Unfolded {
    fn new() -> Self {
        Self {
            row_repeats: 1.0,
            cell_repeats: 1.0,
            ..Self::default()
        }
    }

    fn cells(&self) -> f64 {
        self.cells_in_earlier_sheets + self.height * self.width
    }

    fn add_bytes(&mut self, length: f64) {
        self.bytes += length * self.row_repeats * self.cell_repeats;
    }

    fn open(&mut self, tag: &BytesStart, length: f64) {
        match tag.name().as_ref() {
            "table:table" => {
                self.cells_in_earlier_sheets = self.cells();
                self.row = 0.0;
                self.height = 0.0;
                self.width = 0.0;
                self.add_bytes(length);
            }
            "table:table-row" => {
                self.row_repeats = count(tag, "table:number-rows-repeated");
                self.row += self.row_repeats;
                self.column = 0.0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.cell_repeats = count(tag, "table:number-columns-repeated");
                self.column += self.cell_repeats;
                // Empty cells pad every sheet to its full size, and cost nothing.
                if has_value(tag) {
                    self.height = self.row;
                    self.width = self.width.max(self.column);
                    self.add_bytes(length);
                }
            }
            "text:s" => self.add_bytes(length + count(tag, "text:c")),
            _ => {}
        }
    }
}

fn has_value(cell: &BytesStart) -> bool {
    cell.attributes().flatten().any(|attribute| {
        let name: &str = attribute.key.as_ref();
        name.starts_with("office:") || name == "table:formula"
    })
}

/// A float, so that products of counts cannot overflow.
fn count(tag: &BytesStart, name: &str) -> f64 {
    let Ok(Some(attribute)) = tag.try_get_attribute(name) else {
        return 1.0;
    };
    let count: u32 = attribute.value.parse().unwrap_or(u32::MAX);
    count.max(1).into()
}

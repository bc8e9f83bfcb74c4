//! Reads one sheet of an .xlsx, .xls or .ods workbook.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Cursor;

use calamine::{
    Data, ExcelDateTime, Ods, Reader, Sheet, SheetType, SheetVisible, Sheets, Xls, XlsOptions, Xlsx,
};

use super::archive::{self, ZippedFormat};
use super::grid::{self, Line, ShortRow};
use super::options::invalid_option;
use super::table::{CELLS, Cell, Table, malformed, too_large, too_many_cells, within_limits};
use super::{FILE_BYTES, Options};
use crate::Code;
use crate::fault::{Fault, clip, suggest};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Table, Fault> {
    // The parser indexes by numbers that the file gives, and a damaged file can make it panic.
    let lines =
        std::panic::catch_unwind(|| chosen_sheet(&mut open(bytes)?, options.sheet.as_deref()));
    let lines = lines.unwrap_or_else(|_| Err(unreadable("it is damaged")))?;
    grid::read(
        &mut lines.into_iter().map(Ok),
        ShortRow::IsEmptyAtItsEnd,
        options,
    )
}

pub(super) fn unreadable(cause: impl Display) -> Fault {
    let cause = clip(&cause.to_string(), 200);
    malformed(format!(
        "The file cannot be read as a workbook: {cause}. Save it again, with no password, or as \
         CSV."
    ))
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>, Fault> {
    let file = Cursor::new(bytes);
    if !bytes.starts_with(b"PK") {
        let mut bounded = XlsOptions::default();
        bounded.max_cells = CELLS;
        return Xls::new_with_options(file, bounded)
            .map(Sheets::Xls)
            .map_err(unreadable);
    }
    match archive::measure(bytes)? {
        ZippedFormat::Xlsx => Xlsx::new(file).map(Sheets::Xlsx).map_err(unreadable),
        ZippedFormat::Ods => Ods::new(file).map(Sheets::Ods).map_err(unreadable),
    }
}

fn chosen_sheet(workbook: &mut Workbook, wanted: Option<&str>) -> Result<Vec<Line>, Fault> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut room = Room {
        cells: CELLS,
        bytes: FILE_BYTES,
    };
    if let Some(wanted) = wanted {
        return lines(workbook, &sheet_named(&sheets, wanted)?.name, &mut room);
    }
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible);
    // Many sheets can share one large part of the archive, which would be read again for each.
    if sheets.len() > 16 {
        return Err(several(&sheets));
    }
    let mut found = Vec::new();
    for sheet in &sheets {
        found.push(lines(workbook, &sheet.name, &mut room)?);
    }
    found.retain(|lines| !lines.is_empty());
    // Beside a table, a sheet with one line or one column is a note.
    if found.iter().any(|lines| is_table(lines)) {
        found.retain(|lines| is_table(lines));
    }
    if found.len() > 1 {
        return Err(several(&sheets));
    }
    Ok(found.pop().unwrap_or_default())
}

fn sheet_named<'a>(sheets: &'a [Sheet], wanted: &str) -> Result<&'a Sheet, Fault> {
    let plain = |name: &str| name.trim().to_lowercase();
    if let Some(sheet) = sheets
        .iter()
        .find(|sheet| plain(&sheet.name) == plain(wanted))
    {
        return Ok(sheet);
    }
    let advice = suggest(wanted, sheets.iter().map(|sheet| sheet.name.as_str()));
    let message = format!(
        "--sheet: there is no sheet `{}`. {advice}",
        clip(wanted, 80)
    );
    Err(invalid_option("sheet", message))
}

fn several(sheets: &[Sheet]) -> Fault {
    let advice = suggest("", sheets.iter().map(|sheet| sheet.name.as_str()));
    let message = format!("The workbook has several sheets. Choose one with --sheet. {advice}");
    Fault::of(Code::ArgumentMissing, message).at("sheet")
}

fn is_table(lines: &[Line]) -> bool {
    let wide = lines.iter().filter(|line| line.filled().count() > 1);
    wide.count() > 1
}

/// What may still be read. A few bytes can place a cell far out, or repeat a long shared string.
struct Room {
    cells: usize,
    bytes: usize,
}

impl Room {
    fn take(&mut self, cells: usize, bytes: usize) -> Result<(), Fault> {
        if cells > self.cells {
            return Err(too_many_cells());
        }
        if bytes > self.bytes {
            return Err(too_large("200 MB of text"));
        }
        self.cells -= cells;
        self.bytes -= bytes;
        Ok(())
    }
}

/// The rows of a sheet that hold something, by their index.
#[derive(Default)]
struct FilledRows(BTreeMap<usize, Vec<Cell>>);

impl FilledRows {
    fn put(
        &mut self,
        row: usize,
        column: usize,
        data: &Data,
        room: &mut Room,
    ) -> Result<(), Fault> {
        let cell = cell(data);
        if !cell.is_filled() {
            return Ok(());
        }
        within_limits(self.0.len().saturating_sub(grid::SAMPLE), 0)?;
        let cells = self.0.entry(row).or_default();
        let added = (column + 1).saturating_sub(cells.len());
        room.take(added, cell.text().len())?;
        cells.resize(cells.len() + added, Cell::Empty);
        cells[column] = cell;
        Ok(())
    }

    fn into_lines(self) -> Vec<Line> {
        let rows = self.0.into_iter();
        rows.map(|(row, cells)| Line {
            number: row + 1,
            cells,
        })
        .collect()
    }
}

fn lines(workbook: &mut Workbook, sheet: &str, room: &mut Room) -> Result<Vec<Line>, Fault> {
    let mut rows = FilledRows::default();
    if let Sheets::Xlsx(xlsx) = workbook {
        let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(unreadable)?;
        while let Some(found) = reader.next_cell().map_err(unreadable)? {
            let (row, column) = found.get_position();
            let data = found.get_value().clone().into();
            rows.put(row as usize, column as usize, &data, room)?;
        }
    } else {
        let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            rows.put(top as usize + row, left as usize + column, data, room)?;
        }
    }
    Ok(rows.into_lines())
}

fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty => Cell::Empty,
        Data::String(text) | Data::DurationIso(text) => Cell::typed(text),
        Data::DateTimeIso(text) => Cell::typed(text.trim_end_matches("T00:00:00")),
        Data::Bool(on) => Cell::Json(on.to_string().into()),
        Data::Int(whole) => Cell::Number(whole.to_string().into()),
        Data::Float(number) => Cell::Number(as_shown(*number).to_string().into()),
        Data::DateTime(time) => Cell::typed(&spell_time(time)),
        Data::Error(error) => Cell::Failed(error.to_string().into()),
    }
}

/// A spreadsheet shows 15 digits; the rest is the noise of binary arithmetic.
fn as_shown(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn spell_time(time: &ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        return spell_duration(time.as_f64());
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let clock = format!("{hour:02}:{minute:02}:{second:02}");
    if milli > 0 {
        format!("{date} {clock}.{milli:03}")
    } else if clock == "00:00:00" {
        date
    } else {
        format!("{date} {clock}")
    }
}

fn spell_duration(days: f64) -> String {
    let sign = if days < 0.0 { "-" } else { "" };
    let seconds = (days.abs() * 86_400.0).round() as u64;
    let hours = seconds / 3600;
    let minutes = seconds / 60 % 60;
    format!("{sign}{hours:02}:{minutes:02}:{:02}", seconds % 60)
}

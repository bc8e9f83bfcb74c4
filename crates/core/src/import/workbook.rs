//! Reads one sheet of an .xlsx, .xls or .ods workbook.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Cursor;

use calamine::{
    Data, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsOptions, Xlsx,
};

use super::grid::{self, Line, ShortRow};
use super::options::invalid_option;
use super::table::{CELLS, Cell, Table, malformed, too_large, too_many_cells, within_limits};
use super::{FILE_BYTES, Options, archive};
use crate::Code;
use crate::fault::{Fault, clip, suggest};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Table, Fault> {
    // The parser indexes by numbers that the file gives, and a damaged file can make it panic.
    let lines =
        std::panic::catch_unwind(|| chosen_sheet(&mut open(bytes)?, options.sheet.as_deref()));
    let lines = lines.unwrap_or_else(|_| Err(unreadable("it is damaged")))?;
    grid::read(
        lines.into_iter().map(Ok),
        ShortRow::IsEmptyAtItsEnd,
        options,
    )
}

pub(super) fn unreadable(cause: impl Display) -> Fault {
    let cause = clip(&cause.to_string(), 200);
    malformed(format!(
        "The file cannot be read as a workbook: {cause}. Save it again, with no password, or as CSV."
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
        archive::Kind::Xlsx => Xlsx::new(file).map(Sheets::Xlsx).map_err(unreadable),
        archive::Kind::Ods => Ods::new(file).map(Sheets::Ods).map_err(unreadable),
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
        let sheet = sheets
            .iter()
            .find(|sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let sheet = sheet.ok_or_else(|| {
            let advice = suggest(wanted, sheets.iter().map(|sheet| sheet.name.as_str()));
            invalid_option(
                "sheet",
                format!(
                    "--sheet: there is no sheet `{}`. {advice}",
                    clip(wanted, 80)
                ),
            )
        })?;
        return lines(workbook, &sheet.name, &mut room);
    }
    sheets.retain(|sheet| sheet.visible == SheetVisible::Visible);
    let several = || {
        let advice = suggest("", sheets.iter().map(|sheet| sheet.name.as_str()));
        let message = format!("The workbook has several sheets. Choose one with --sheet. {advice}");
        Fault::of(Code::ArgumentMissing, message).at("sheet")
    };
    // Many sheets can share one large part of the archive, which would be read again for each.
    if sheets.len() > 16 {
        return Err(several());
    }
    let mut found = Vec::new();
    for sheet in &sheets {
        found.push(lines(workbook, &sheet.name, &mut room)?);
    }
    // Beside a table, a sheet with one line or one column is a note.
    let is_table = |lines: &Vec<Line>| {
        lines
            .iter()
            .filter(|line| line.filled().count() > 1)
            .count()
            > 1
    };
    let has_table = found.iter().any(is_table);
    found.retain(|lines| {
        if has_table {
            is_table(lines)
        } else {
            !lines.is_empty()
        }
    });
    if found.len() > 1 {
        Err(several())
    } else {
        Ok(found.pop().unwrap_or_default())
    }
}

/// What may still be read. A few bytes can place a cell far out, or repeat a long shared string.
struct Room {
    cells: usize,
    bytes: usize,
}

fn lines(workbook: &mut Workbook, sheet: &str, room: &mut Room) -> Result<Vec<Line>, Fault> {
    let mut rows = BTreeMap::<usize, Vec<Cell>>::new();
    let mut put = |row: usize, column: usize, data: &Data| {
        let cell = cell(data);
        if !cell.is_filled() {
            return Ok(());
        }
        within_limits(rows.len().saturating_sub(grid::SAMPLE), 0)?;
        let cells = rows.entry(row).or_default();
        let added = (column + 1).saturating_sub(cells.len());
        room.cells = room.cells.checked_sub(added).ok_or_else(too_many_cells)?;
        room.bytes = room
            .bytes
            .checked_sub(cell.text().len())
            .ok_or_else(|| too_large("200 MB of text"))?;
        cells.resize(cells.len() + added, Cell::Empty);
        cells[column] = cell;
        Ok::<_, Fault>(())
    };
    if let Sheets::Xlsx(xlsx) = workbook {
        let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(unreadable)?;
        while let Some(found) = reader.next_cell().map_err(unreadable)? {
            let (row, column) = found.get_position();
            put(
                row as usize,
                column as usize,
                &found.get_value().clone().into(),
            )?;
        }
    } else {
        let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            put(top as usize + row, left as usize + column, data)?;
        }
    }
    Ok(rows
        .into_iter()
        .map(|(row, cells)| Line {
            number: row + 1,
            cells,
        })
        .collect())
}

fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty => Cell::Empty,
        Data::String(text) | Data::DurationIso(text) => Cell::typed(text),
        Data::DateTimeIso(text) => Cell::typed(text.trim_end_matches("T00:00:00")),
        Data::Bool(on) => Cell::Json(on.to_string().into()),
        Data::Int(whole) => Cell::Number(whole.to_string().into()),
        // A spreadsheet shows 15 digits; the rest is the noise of binary arithmetic.
        Data::Float(number) => Cell::Number(
            format!("{number:.14e}")
                .parse()
                .unwrap_or(*number)
                .to_string()
                .into(),
        ),
        Data::DateTime(time) => Cell::typed(&spell_time(time)),
        Data::Error(error) => Cell::Failed(error.to_string().into()),
    }
}

fn spell_time(time: &ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        return format!(
            "{sign}{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}

//! Reads one sheet of an .xlsx, .xls or .ods workbook.

mod archive;
mod marks;
mod ods;
mod padding;
mod sheet;
mod xls;
mod xlsx;
mod xml;

use std::fmt::Display;
use std::io::Cursor;

use calamine::{
    Data, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Sheets, Style, Xls, XlsOptions, Xlsx,
};

use self::archive::ZippedFormat;
use self::padding::Padding;
use self::sheet::{FilledRows, Room, Sheet};
use super::Options;
use super::options::invalid_option;
use super::table::{CELLS, Cell, Table, malformed};
use crate::Code;
use crate::fault::{Fault, clip, suggest};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// A spreadsheet keeps 15 digits of a number, and turns the others into zeros.
const FIRST_INEXACT: f64 = 1e15;

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Table, Fault> {
    // The parser indexes by numbers that the file gives, and a damaged file can make it panic.
    let sheet = std::panic::catch_unwind(|| chosen_sheet(bytes, options.sheet.as_deref()));
    let sheet = sheet.unwrap_or_else(|_| Err(unreadable("it is damaged")))?;
    let mut table = sheet.into_table(options)?;
    table.remarks.is_old_workbook = !is_zipped(bytes);
    Ok(table)
}

fn is_zipped(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

fn unreadable(cause: impl Display) -> Fault {
    let cause = clip(&cause.to_string(), 200);
    malformed(format!(
        "The file cannot be read as a workbook: {cause}. Save it again, with no password, or as \
         CSV."
    ))
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>, Fault> {
    let file = Cursor::new(bytes);
    if !is_zipped(bytes) {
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

fn chosen_sheet(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet, Fault> {
    let mut workbook = open(bytes)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if wanted.is_none() {
        sheets.retain(|sheet| sheet.visible == SheetVisible::Visible);
    }
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    let mut room = Room::new();
    if let Some(wanted) = wanted {
        return sheet(
            &mut workbook,
            bytes,
            sheet_named(&names, wanted)?,
            &mut room,
        );
    }
    // Many sheets can share one large part of the archive, which would be read again for each.
    if names.len() > 16 {
        return Err(several(&names));
    }
    let mut found = Vec::new();
    for name in &names {
        found.push(sheet(&mut workbook, bytes, name, &mut room)?);
    }
    found.retain(|sheet| !sheet.is_empty());
    // Beside a table, a sheet with one line or one column is a note.
    if found.iter().any(Sheet::is_table) {
        found.retain(Sheet::is_table);
    }
    if found.len() > 1 {
        return Err(several(&names));
    }
    Ok(found.pop().unwrap_or_default())
}

fn sheet_named<'a>(names: &[&'a str], wanted: &str) -> Result<&'a str, Fault> {
    let plain = |name: &str| name.trim().to_lowercase();
    if let Some(name) = names.iter().find(|name| plain(name) == plain(wanted)) {
        return Ok(name);
    }
    let advice = suggest(wanted, names.iter().copied());
    let message = format!(
        "--sheet: there is no sheet `{}`. {advice}",
        clip(wanted, 80)
    );
    Err(invalid_option("sheet", message))
}

fn several(names: &[&str]) -> Fault {
    let advice = suggest("", names.iter().copied());
    let message = format!("The workbook has several sheets. Choose one with --sheet. {advice}");
    Fault::of(Code::ArgumentMissing, message).at("sheet")
}

fn sheet(
    workbook: &mut Workbook,
    bytes: &[u8],
    name: &str,
    room: &mut Room,
) -> Result<Sheet, Fault> {
    let rows = filled_rows(workbook, name, room)?;
    let marks = match workbook {
        Sheets::Xlsx(_) => xlsx::marks(bytes, name)?,
        Sheets::Xls(old) => xls::marks(old, name)?,
        _ => ods::marks(bytes, name)?,
    };
    Sheet::new(rows, marks, room)
}

fn filled_rows(workbook: &mut Workbook, sheet: &str, room: &mut Room) -> Result<FilledRows, Fault> {
    let mut rows = FilledRows::default();
    if let Sheets::Xlsx(xlsx) = workbook {
        let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let paddings: Vec<_> = reader.styles().iter().map(padding).collect();
        while let Some((found, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
            let (row, column) = found.get_position();
            let padding = paddings.get(style).and_then(Option::as_ref);
            let cell = cell(&found.get_value().clone().into(), padding);
            rows.put(row as usize, column as usize, cell, room)?;
        }
    } else {
        let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            rows.put(
                top as usize + row,
                left as usize + column,
                cell(data, None),
                room,
            )?;
        }
    }
    Ok(rows)
}

fn padding(style: &Style) -> Option<Padding> {
    Padding::of(&style.number_format.as_ref()?.format_code)
}

fn cell(data: &Data, padding: Option<&Padding>) -> Cell {
    match data {
        Data::Empty => Cell::Empty,
        Data::String(text) | Data::DurationIso(text) => Cell::typed(text),
        Data::DateTimeIso(text) => Cell::typed(text.trim_end_matches("T00:00:00")),
        Data::Bool(on) => Cell::Json(on.to_string().into()),
        Data::Int(whole) => number(*whole as f64, padding),
        Data::Float(float) => number(*float, padding),
        Data::DateTime(time) => Cell::typed(&spell_time(time)),
        Data::Error(error) => {
            Cell::flawed(&error.to_string(), "is a formula's error. Fix the formula.")
        }
    }
}

fn number(number: f64, padding: Option<&Padding>) -> Cell {
    if number.abs() >= FIRST_INEXACT {
        let problem = "has more than the 15 digits that a spreadsheet keeps of a number, so the \
                       last may be wrong. Format the column as text, and enter it again.";
        return Cell::flawed(&number.to_string(), problem);
    }
    // What follows the 15 digits is the noise of binary arithmetic.
    let number = format!("{number:.14e}").parse().unwrap_or(number);
    match padding.and_then(|padding| padding.show(number)) {
        Some(shown) => Cell::Padded(shown.into()),
        None => Cell::Number(number.to_string().into()),
    }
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

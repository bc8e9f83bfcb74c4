//! Finds the header and the rows among the lines of a CSV file or a sheet.

use std::collections::HashMap;

use super::names::folded;
use super::table::{Cell, Table, malformed, within_limits};
use super::{Options, currency, keys};
use crate::fault::{Fault, clip};

/// How many lines are looked at to find the separator and the header.
pub(super) const SAMPLE: usize = 50;

/// Holds at least one filled cell.
pub(super) struct Line {
    pub number: usize,
    pub cells: Vec<Cell>,
}

impl Line {
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .filter(|cell| cell.is_filled())
            .map(Cell::text)
    }

    /// Its width, less the empty cells at its end.
    fn extent(&self) -> usize {
        self.cells
            .iter()
            .rposition(Cell::is_filled)
            .map_or(0, |last| last + 1)
    }
}

/// What it means that a row ends before the header does.
#[derive(PartialEq)]
pub(super) enum ShortRow {
    /// A sheet does not store its empty cells.
    IsEmptyAtItsEnd,
    /// Any of its cells may be the missing one, or the file was cut off.
    IsBad,
}

pub(super) fn read(
    lines: &mut dyn Iterator<Item = Result<Line, Fault>>,
    short_row: ShortRow,
    options: &Options,
) -> Result<Table, Fault> {
    let mut sample: Vec<Line> = lines.take(SAMPLE).collect::<Result<_, _>>()?;
    sample.drain(..header_position(&sample, options));
    read_from_header(&mut sample.into_iter().map(Ok).chain(lines), short_row)
}

/// The same, where the first line is known to be the header.
pub(super) fn read_from_header(
    lines: &mut dyn Iterator<Item = Result<Line, Fault>>,
    short_row: ShortRow,
) -> Result<Table, Fault> {
    let mut table = Table::default();
    let Some(header) = lines.next().transpose()? else {
        return Ok(table);
    };
    let sample: Vec<Line> = lines.take(SAMPLE - 1).collect::<Result<_, _>>()?;
    table.columns = column_names(&header)?;
    // Some programs end every row, but not the header, with a separator.
    let common_width = sample.iter().map(|line| line.cells.len()).min();
    let layout = Layout {
        header_line: header.number,
        width: table.columns.len(),
        most_cells: header.cells.len().max(common_width.unwrap_or(0)),
        short_row,
    };
    let mut lines = sample.into_iter().map(Ok).chain(lines).peekable();
    while let Some(line) = lines.next() {
        let line = line?;
        let may_be_total = table.row_count() > 0 && lines.peek().is_none();
        let place = format!("line {}", line.number);
        table.push(place, layout.cells(line, may_be_total))?;
    }
    name_or_drop_unnamed(&mut table);
    Ok(table)
}

/// What the header asks of each row.
struct Layout {
    header_line: usize,
    width: usize,
    /// With the empty ones at the end.
    most_cells: usize,
    short_row: ShortRow,
}

impl Layout {
    /// One for each column. An `Err` completes a sentence about the line.
    fn cells(&self, mut line: Line, may_be_total: bool) -> Result<Vec<Cell>, String> {
        let header_line = self.header_line;
        let width = self.width;
        let count = line.cells.len();
        if line.extent() > width || count > self.most_cells {
            return Err(format!(
                "has {count} cells, but the header on line {header_line} names {width} columns. \
                 Remove the extra cells, or put quotes around a value that holds the separator."
            ));
        }
        if may_be_total && is_total(&line) {
            return Err("is a row of totals, not an entry. Remove it.".to_owned());
        }
        if count < width && self.short_row == ShortRow::IsBad {
            return Err(format!(
                "has {count} of the {width} cells that the header on line {header_line} names. \
                 Add a separator for each empty cell."
            ));
        }
        line.cells.resize(width, Cell::Empty);
        line.cells.shrink_to_fit();
        Ok(line.cells)
    }
}

pub(super) fn header_position(sample: &[Line], options: &Options) -> usize {
    for (position, line) in sample.iter().enumerate() {
        if is_header(line, &sample[position + 1..], options) {
            return position;
        }
    }
    let first_with_columns = sample.iter().position(|line| line.filled().count() > 1);
    first_with_columns.unwrap_or(0)
}

/// A line of words that names the key, or that is as wide as most rows below it. Titles are
/// neither.
fn is_header(line: &Line, below: &[Line], options: &Options) -> bool {
    let usual_extent = median_extent(below).unwrap_or(usize::MAX);
    let filled = line.filled().count();
    let indent = line.cells.iter().position(Cell::is_filled).unwrap_or(0);
    let is_dense = filled * 3 > (line.extent() - indent) * 2;
    let spans_the_rows = line.extent() >= usual_extent && is_dense;
    let is_all_words = !line.filled().any(currency::is_figure);
    if is_all_words && spans_the_rows && (filled > 1 || usual_extent == 1) {
        return true;
    }
    (is_all_words || spans_the_rows) && line.filled().any(|name| names_the_key(name, options))
}

fn median_extent(lines: &[Line]) -> Option<usize> {
    let mut extents: Vec<usize> = lines.iter().map(Line::extent).collect();
    extents.sort_unstable();
    extents.get(extents.len() / 2).copied()
}

fn names_the_key(name: &str, options: &Options) -> bool {
    let name = folded(name);
    match &options.key_column {
        Some(key) => folded(key) == name || key.split('+').any(|part| folded(part) == name),
        None => keys::USUAL_NAMES.contains(&name.as_str()),
    }
}

fn column_names(header: &Line) -> Result<Vec<String>, Fault> {
    within_limits(0, header.extent())?;
    let names: Vec<String> = header.cells[..header.extent()]
        .iter()
        .map(|cell| cell.text().to_owned())
        .collect();
    let mut seen = HashMap::new();
    for (index, name) in names.iter().enumerate() {
        if !name.is_empty()
            && let Some(first) = seen.insert(name.to_lowercase(), index)
        {
            return Err(malformed(format!(
                "line {}: columns {} and {} are both named `{}`. Rename or remove one.",
                header.number,
                first + 1,
                index + 1,
                clip(name, 80)
            )));
        }
    }
    Ok(names)
}

fn is_total(line: &Line) -> bool {
    let mut filled = line.filled().peekable();
    let label = filled.next().map(folded).unwrap_or_default();
    ["total", "totals", "grandtotal", "sum"].contains(&label.as_str())
        && filled.peek().is_some()
        && filled.all(currency::is_figure)
}

fn name_or_drop_unnamed(table: &mut Table) {
    let mut used = Vec::new();
    for index in 0..table.columns.len() {
        let is_named = !table.columns[index].is_empty();
        used.push(is_named || table.column(index).next().is_some());
        if !is_named {
            table.columns[index] = format!("column {}", index + 1);
        }
    }
    keep(&mut table.columns, &used);
    for record in &mut table.records {
        keep(&mut record.cells, &used);
    }
}

fn keep<T>(items: &mut Vec<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    items.retain(|_| wanted.next() == Some(&true));
}

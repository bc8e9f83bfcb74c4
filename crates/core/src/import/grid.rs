//! Finds the header and the rows among the lines of a CSV file or a sheet.

use std::collections::HashMap;

use super::names::folded;
use super::table::{Cell, Table, malformed, within_limits};
use super::{Options, keys, numbers};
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
    mut lines: impl Iterator<Item = Result<Line, Fault>>,
    short_row: ShortRow,
    options: &Options,
) -> Result<Table, Fault> {
    let sample = lines.by_ref().take(SAMPLE).collect::<Result<Vec<_>, _>>()?;
    let above_header = header_position(&sample, options);
    // Some programs end every row, but not the header, with a separator.
    let common_width = sample
        .iter()
        .skip(above_header + 1)
        .map(|line| line.cells.len())
        .min()
        .unwrap_or(0);
    let mut sample = sample.into_iter().skip(above_header);
    let mut table = Table::default();
    let Some(header) = sample.next() else {
        return Ok(table);
    };
    table.columns = column_names(&header)?;
    let width = table.columns.len();
    let mut lines = sample.map(Ok).chain(lines).peekable();
    while let Some(line) = lines.next() {
        let mut line = line?;
        let place = format!("line {}", line.number);
        let cells = if line.extent() > width
            || line.cells.len() > common_width.max(header.cells.len())
        {
            Err(format!(
                "has {} cells, but the header on line {} names {width} columns. Remove the extra cells, or put quotes \
                 around a value that holds the separator.",
                line.cells.len(),
                header.number
            ))
        } else if lines.peek().is_none() && table.row_count() > 0 && is_total(&line) {
            Err("is a row of totals, not an entry. Remove it.".to_owned())
        } else if line.cells.len() < width && short_row == ShortRow::IsBad {
            Err(format!(
                "has {} of the {width} cells that the header on line {} names. Add a separator for each empty cell.",
                line.cells.len(),
                header.number
            ))
        } else {
            line.cells.resize(width, Cell::Empty);
            line.cells.shrink_to_fit();
            Ok(line.cells)
        };
        table.push(place, cells)?;
    }
    name_or_drop_unnamed(&mut table);
    Ok(table)
}

/// The first line of words that names the key, or that is as wide as most rows below it. Titles are neither.
fn header_position(sample: &[Line], options: &Options) -> usize {
    let key = options.key_column.as_deref().map(folded);
    let is_key = |name: String| {
        key.as_ref()
            .map_or(keys::USUAL_NAMES.contains(&name.as_str()), |key| {
                *key == name
            })
    };
    let is_header = |position: &usize| {
        let line = &sample[*position];
        let mut extents: Vec<_> = sample[position + 1..].iter().map(Line::extent).collect();
        extents.sort_unstable();
        let usual = extents
            .get(extents.len() / 2)
            .copied()
            .unwrap_or(usize::MAX);
        let (filled, numeric) = (
            line.filled().count(),
            line.filled()
                .filter(|text| numbers::is_number(text))
                .count(),
        );
        let indent = line
            .cells
            .iter()
            .take_while(|cell| !cell.is_filled())
            .count();
        let spans_the_rows = line.extent() >= usual && filled * 3 > (line.extent() - indent) * 2;
        (numeric == 0 && spans_the_rows && (filled > 1 || usual == 1))
            || ((numeric == 0 || spans_the_rows) && line.filled().map(folded).any(is_key))
    };
    let first_with_columns = || sample.iter().position(|line| line.filled().count() > 1);
    (0..sample.len())
        .find(is_header)
        .or_else(first_with_columns)
        .unwrap_or(0)
}

fn column_names(header: &Line) -> Result<Vec<String>, Fault> {
    within_limits(0, header.extent())?;
    let names: Vec<String> = header.cells[..header.extent()]
        .iter()
        .map(|cell| cell.text().to_owned())
        .collect();
    let mut seen = HashMap::new();
    for (index, name) in names
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty())
    {
        if let Some(first) = seen.insert(name.to_lowercase(), index) {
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
        && filled.all(numbers::is_number)
}

fn name_or_drop_unnamed(table: &mut Table) {
    let is_used =
        |index: usize| !table.columns[index].is_empty() || table.column(index).next().is_some();
    let used: Vec<bool> = (0..table.columns.len()).map(is_used).collect();
    for (index, name) in table
        .columns
        .iter_mut()
        .enumerate()
        .filter(|(_, name)| name.is_empty())
    {
        *name = format!("column {}", index + 1);
    }
    keep(&mut table.columns, &used);
    table
        .records
        .iter_mut()
        .for_each(|record| keep(&mut record.cells, &used));
}

fn keep<T>(items: &mut Vec<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    items.retain(|_| wanted.next() == Some(&true));
}

//! A sheet's cells as it shows them, and the table that they make.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use calamine::Dimensions;

use super::marks::{Marks, letters};
use crate::fault::Fault;
use crate::import::grid::{self, Line, ShortRow};
use crate::import::table::{CELLS, Cell, Table, too_large, too_many_cells, within_limits};
use crate::import::{FILE_BYTES, Options};

/// What may still be read. A few bytes can place a cell far out, or repeat a long shared string.
pub(super) struct Room {
    cells: usize,
    bytes: usize,
}

impl Room {
    pub fn new() -> Self {
        Self {
            cells: CELLS,
            bytes: FILE_BYTES,
        }
    }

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

/// The rows that hold something, by their index.
#[derive(Default)]
pub(super) struct FilledRows(BTreeMap<usize, Vec<Cell>>);

impl FilledRows {
    pub fn put(
        &mut self,
        row: usize,
        column: usize,
        cell: Cell,
        room: &mut Room,
    ) -> Result<(), Fault> {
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
}

#[derive(Default)]
pub(super) struct Sheet {
    lines: Vec<Line>,
    marks: Marks,
}

impl Sheet {
    pub fn new(mut rows: FilledRows, mut marks: Marks, room: &mut Room) -> Result<Self, Fault> {
        for (area, cell) in std::mem::take(&mut marks.corrections) {
            for row in area.start.0..=area.end.0 {
                for column in area.start.1..=area.end.1 {
                    rows.put(row as usize, column as usize, cell.clone(), room)?;
                }
            }
        }
        let lines = rows.0.into_iter().map(|(row, cells)| Line {
            number: row + 1,
            cells,
        });
        let lines = lines.collect();
        Ok(Self { lines, marks })
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn is_table(&self) -> bool {
        let wide = self.lines.iter().filter(|line| line.filled().count() > 1);
        wide.count() > 1
    }

    /// Cells are merged only below the header: a title that spans the table would look like one.
    pub fn into_table(self, options: &Options) -> Result<Table, Fault> {
        let Self { mut lines, marks } = self;
        let sample = &lines[..lines.len().min(grid::SAMPLE)];
        lines.drain(..grid::header_position(sample, options));
        let Some((header, rows)) = lines.split_first_mut() else {
            return Ok(Table::default());
        };
        let named: Vec<usize> = (0..header.cells.len())
            .filter(|column| header.cells[*column].is_filled())
            .collect();
        let mut room = Room::new();
        for area in &marks.merged {
            spread(area, &named, rows, &mut room)?;
        }
        let row_indexes = rows.iter().map(|line| line.number - 1);
        let hidden_rows = within(row_indexes.collect(), &marks.hidden_rows);
        let hidden_columns = within(named.into_iter().collect(), &marks.hidden_columns);
        let mut lines = lines.into_iter().map(Ok);
        let mut table = grid::read_from_header(&mut lines, ShortRow::IsEmptyAtItsEnd)?;
        table.remarks.hidden_rows = hidden_rows.iter().map(|row| row + 1).collect();
        let hidden_columns = hidden_columns.iter().map(|column| letters(*column as u32));
        table.remarks.hidden_columns = hidden_columns.collect();
        Ok(table)
    }
}

/// Gives the value of a merged cell to each named column and each row that it covers. A row with
/// nothing of its own stays empty, since it only makes the one above taller.
fn spread(
    area: &Dimensions,
    named: &[usize],
    rows: &mut [Line],
    room: &mut Room,
) -> Result<(), Fault> {
    let top = area.start.0 as usize + 1;
    let bottom = area.end.0 as usize + 1;
    let left = area.start.1 as usize;
    let right = area.end.1 as usize;
    let Ok(first) = rows.binary_search_by_key(&top, |line| line.number) else {
        return Ok(());
    };
    let Some(cell) = rows[first].cells.get(left).filter(|cell| cell.is_filled()) else {
        return Ok(());
    };
    room.take(0, cell.text().len())?;
    let mut cell = cell.clone();
    let columns = &named[named.partition_point(|column| *column < left)..];
    let columns = &columns[..columns.partition_point(|column| *column <= right)];
    if columns.len() > 1 && columns.len() == named.len() {
        let problem =
            "is merged across the whole table, as a heading or a note is. Remove its row.";
        cell = Cell::flawed(cell.text(), problem);
    }
    let Some(&last_column) = columns.last() else {
        return Ok(());
    };
    for line in rows[first..]
        .iter_mut()
        .take_while(|line| line.number <= bottom)
    {
        let added = (last_column + 1).saturating_sub(line.cells.len());
        room.take(added.max(columns.len()), columns.len() * cell.text().len())?;
        line.cells.resize(line.cells.len() + added, Cell::Empty);
        for column in columns {
            line.cells[*column] = cell.clone();
        }
    }
    Ok(())
}

/// Those of the indexes that lie in a range. Each is found once, however the ranges overlap.
fn within(mut indexes: BTreeSet<usize>, ranges: &[RangeInclusive<u32>]) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        let range = *range.start() as usize..=*range.end() as usize;
        found.extend(indexes.extract_if(range, |_| true));
    }
    found
}

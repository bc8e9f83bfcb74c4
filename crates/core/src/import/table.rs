//! What every format is read into, and how large it may be.

use std::collections::HashMap;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::Remarks;
use super::group::Grouping;
use crate::Code;
use crate::fault::{Fault, clip};
use crate::limits;

/// Rows times columns. Empty cells count, since each becomes a null.
pub(super) const CELLS: usize = 10_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Cell {
    /// The row does not mention the column, so its field stays.
    #[default]
    Absent,
    Empty,
    /// Typed by a person, in their own spelling of numbers and dates.
    Typed(Box<str>),
    /// A string of JSON or YAML, kept to the last space.
    String(Box<str>),
    /// Known to be a number, so its point is a decimal point.
    Number(Box<str>),
    /// The JSON of a boolean, a list or an object.
    Json(Box<str>),
    /// A whole number as its sheet shows it, such as `00123`.
    Padded(Box<str>),
    /// What no field takes, such as a failed formula.
    Flawed(Box<Flaw>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Flaw {
    text: Box<str>,
    /// Completes a sentence about the cell.
    pub problem: Box<str>,
}

impl Cell {
    pub fn flawed(text: &str, problem: &str) -> Self {
        Self::Flawed(Box::new(Flaw {
            text: text.into(),
            problem: problem.into(),
        }))
    }

    /// Composes accents, which some systems save apart, so that the same words are no change.
    pub fn typed(text: &str) -> Self {
        let text = text.trim();
        if text.is_empty() {
            Self::Empty
        } else {
            Self::Typed(text.nfc().collect())
        }
    }

    pub fn of_json(value: Value) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::String(text) => Self::String(text.into()),
            Value::Number(number) => Self::Number(number.to_string().into()),
            other => Self::Json(other.to_string().into()),
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Absent | Self::Empty => "",
            Self::Typed(text)
            | Self::String(text)
            | Self::Number(text)
            | Self::Json(text)
            | Self::Padded(text) => text,
            Self::Flawed(flaw) => &flaw.text,
        }
    }

    pub fn is_filled(&self) -> bool {
        !self.text().is_empty()
    }
}

pub(super) struct Record {
    pub place: String,
    pub cells: Vec<Cell>,
}

impl Record {
    pub fn cell(&self, column: usize) -> &Cell {
        self.cells.get(column).unwrap_or(&Cell::Absent)
    }
}

#[derive(Default)]
pub struct Table {
    pub(super) columns: Vec<String>,
    pub(super) records: Vec<Record>,
    /// One for each row that could not be read into cells.
    pub(super) faults: Vec<Fault>,
    /// Each record's place is a Markdown file's path.
    pub(super) is_folder: bool,
    pub(super) is_comma_separated: bool,
    pub(super) grouping: Option<Grouping>,
    pub(super) remarks: Remarks,
    positions: HashMap<String, usize>,
}

impl Table {
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }

    /// Bad rows included.
    pub fn row_count(&self) -> usize {
        self.records.len() + self.faults.len()
    }

    /// The cells of a column that hold something.
    pub(super) fn column(&self, index: usize) -> impl Iterator<Item = &Cell> + Clone {
        self.records
            .iter()
            .map(move |record| record.cell(index))
            .filter(|cell| cell.is_filled())
    }

    /// Adds a row, or the reason that it cannot be read.
    pub(super) fn push(
        &mut self,
        place: String,
        cells: Result<Vec<Cell>, String>,
    ) -> Result<(), Fault> {
        match cells {
            Ok(cells) => self.records.push(Record { place, cells }),
            Err(problem) => self
                .faults
                .push(Fault::of(Code::RowInvalid, format!("{place}: {problem}"))),
        }
        within_limits(self.row_count(), self.columns.len())
    }

    /// Adds a row that names its own columns.
    pub(super) fn push_named(
        &mut self,
        place: String,
        row: Result<Vec<(String, Cell)>, String>,
    ) -> Result<(), Fault> {
        let cells = row.and_then(|members| self.arrange(members));
        self.push(place, cells)
    }

    /// Puts each cell in the place of its column.
    fn arrange(&mut self, members: Vec<(String, Cell)>) -> Result<Vec<Cell>, String> {
        let mut cells = Vec::new();
        for (name, cell) in members {
            let position = self.position_of(name);
            if cells.len() <= position {
                cells.resize(position + 1, Cell::Absent);
            }
            if cells[position] != Cell::Absent {
                let name = clip(&self.columns[position], 80);
                return Err(format!("has `{name}` twice. Keep one."));
            }
            cells[position] = cell;
        }
        Ok(cells)
    }

    /// A new name adds a column.
    fn position_of(&mut self, name: String) -> usize {
        if let Some(&position) = self.positions.get(&name) {
            return position;
        }
        let position = self.columns.len();
        self.columns.push(name.clone());
        self.positions.insert(name, position);
        position
    }
}

pub(super) fn within_limits(rows: usize, columns: usize) -> Result<(), Fault> {
    if rows > limits::OPERATIONS_PER_SET {
        Err(too_large("100,000 rows"))
    } else if columns > limits::FIELDS {
        Err(too_large("1,000 columns"))
    } else if rows * columns > CELLS {
        Err(too_many_cells())
    } else {
        Ok(())
    }
}

pub(super) fn too_many_cells() -> Fault {
    too_large("10,000,000 cells")
}

pub(super) fn too_large(limit: &str) -> Fault {
    Fault::of(
        Code::LimitExceeded,
        format!("An import takes {limit} at most, and this file has more. Split it."),
    )
}

pub(super) fn malformed(message: impl Into<String>) -> Fault {
    Fault::of(Code::FileMalformed, message)
}

/// Counts LF, CRLF and CR, as an editor does.
pub(super) fn line_ends(text: &str) -> usize {
    let breaks = text.bytes().filter(|byte| matches!(byte, b'\n' | b'\r'));
    breaks.count() - text.matches("\r\n").count()
}

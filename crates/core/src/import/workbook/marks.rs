//! What a sheet says beyond its cells' values, and the parser of those leaves out.

use std::ops::RangeInclusive;

use calamine::Dimensions;

use crate::fault::Fault;
use crate::import::table::{CELLS, Cell, too_many_cells};

/// Rows and columns count from 0.
#[derive(Default)]
pub(super) struct Marks {
    pub merged: Vec<Dimensions>,
    pub hidden_rows: Vec<RangeInclusive<u32>>,
    pub hidden_columns: Vec<RangeInclusive<u32>>,
    /// These stand in place of the values that are stored there.
    pub corrections: Vec<(Dimensions, Cell)>,
}

impl Marks {
    pub fn within_limits(&self) -> Result<(), Fault> {
        let hidden = self.hidden_rows.len() + self.hidden_columns.len();
        if hidden + self.merged.len() + self.corrections.len() > CELLS {
            return Err(too_many_cells());
        }
        Ok(())
    }
}

/// A program wrote the formula, and no spreadsheet has opened the file since.
pub(super) fn uncomputed(formula: &str, (row, column): (u32, u32)) -> Cell {
    let problem = format!(
        "is a formula that has not been computed, in cell {}{}. Open the file in a spreadsheet, \
         recalculate it, and save it.",
        letters(column),
        u64::from(row) + 1
    );
    Cell::flawed(&format!("={formula}"), &problem)
}

/// A column's name, such as `AB`.
pub(super) fn letters(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => last.to_string(),
        before => format!("{}{last}", letters(before - 1)),
    }
}

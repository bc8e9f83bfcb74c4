//! Finds the marks of a sheet of an .xls workbook, as far as its parser gives them.

use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, Xls};

use super::marks::{Marks, uncomputed};
use super::unreadable;
use crate::fault::Fault;
use crate::import::table::Cell;

pub(super) fn marks(workbook: &mut Xls<Cursor<&[u8]>>, sheet: &str) -> Result<Marks, Fault> {
    Ok(Marks {
        merged: workbook
            .merge_cells_by_sheet_name(sheet)
            .map_err(unreadable)?,
        corrections: uncomputed_formulas(workbook, sheet)?,
        ..Marks::default()
    })
}

/// A library that cannot compute formulas stores an empty text for every one.
fn uncomputed_formulas(
    workbook: &mut Xls<Cursor<&[u8]>>,
    sheet: &str,
) -> Result<Vec<(Dimensions, Cell)>, Fault> {
    let formulas = workbook.worksheet_formula(sheet).map_err(unreadable)?;
    let Some((top, left)) = formulas.start() else {
        return Ok(Vec::new());
    };
    let values = workbook.worksheet_range(sheet).map_err(unreadable)?;
    let mut found = Vec::new();
    for (row, column, formula) in formulas.used_cells() {
        let position = (top + row as u32, left + column as u32);
        match values.get_value(position) {
            None | Some(Data::Empty) => {}
            Some(Data::String(text)) if text.is_empty() => {}
            Some(_) => return Ok(Vec::new()),
        }
        found.push((
            Dimensions::new(position, position),
            uncomputed(formula, position),
        ));
    }
    Ok(found)
}

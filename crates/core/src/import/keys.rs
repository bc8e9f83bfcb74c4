//! Finds each row's key.

use std::collections::{HashMap, HashSet};

use super::names::folded;
use super::table::{Cell, Record, Table};
use super::{Options, columns, markdown};
use crate::Code;
use crate::fault::{Fault, clip};
use crate::item::valid_key;

/// In order of preference.
pub(super) const USUAL_NAMES: [&str; 4] = ["key", "sku", "slug", "id"];

pub(super) struct Keys<'a> {
    table: &'a Table,
    /// `None` where the key is a file's path.
    pub column: Option<usize>,
    /// Where each key was first seen.
    seen: HashMap<String, &'a str>,
    /// Added to the first fault, in case it is the column that is wrong.
    may_advise: bool,
}

impl<'a> Keys<'a> {
    /// A flawed `sku` does not give way to a sound `id`: one typo would then import a second
    /// catalogue.
    pub fn choose(table: &'a Table, options: &Options) -> Result<Self, Vec<Fault>> {
        if table.records.is_empty() {
            return Err(table.faults.clone());
        }
        let column = match &options.key_column {
            Some(name) => Some(columns::find(table, name, "--key", "key_column")?),
            None if table.is_folder => None,
            None => Some(usual_column(table)?),
        };
        Ok(Self {
            table,
            column,
            seen: HashMap::new(),
            may_advise: column.is_some(),
        })
    }

    pub fn column_name(&self) -> &str {
        self.column
            .map_or("path", |index| &self.table.columns[index])
    }

    pub fn take(&mut self, record: &'a Record) -> Result<String, Fault> {
        self.claim(record)
            .map_err(|fault| self.placed(fault, record))
    }

    fn claim(&mut self, record: &'a Record) -> Result<String, Fault> {
        let key = match self.column {
            Some(index) => key_in(record.cell(index))?,
            None => valid_key(markdown::key_of(&record.place).unwrap_or_default())?,
        };
        if let Some(first) = self.seen.get(&key) {
            let message = format!("the key {key:?} is also on {first}. Keep one row.");
            return Err(Fault::of(Code::KeyTaken, message));
        }
        self.seen.insert(key.clone(), &record.place);
        Ok(key)
    }

    /// The fault, with where in the file it lies.
    fn placed(&mut self, fault: Fault, record: &Record) -> Fault {
        let mut place = record.place.clone();
        if self.column.is_some() {
            place += &format!(", column `{}`", clip(self.column_name(), 80));
        }
        let fault = Fault::new(&fault.code, format!("{place}: {}", fault.message)).at("key");
        if !self.may_advise {
            return fault;
        }
        self.may_advise = false;
        fault.advise(&candidates(self.table))
    }
}

fn usual_column(table: &Table) -> Result<usize, Vec<Fault>> {
    let columns = || table.columns.iter();
    for name in USUAL_NAMES {
        let exact = columns().position(|column| column.eq_ignore_ascii_case(name));
        if let Some(index) = exact.or_else(|| columns().position(|column| folded(column) == name)) {
            return Ok(index);
        }
    }
    let advice = candidates(table);
    let message = format!("No column is named key, sku, slug or id. {advice}");
    let mut faults = vec![Fault::of(Code::ArgumentMissing, message).at("key_column")];
    faults.extend_from_slice(&table.faults);
    Err(faults)
}

fn key_in(cell: &Cell) -> Result<String, Fault> {
    if !cell.is_filled() {
        return Err(Fault::of(Code::KeyInvalid, "the key is empty. Fill it in."));
    }
    if let Cell::Json(_) = cell {
        let message = "a key must be text or a number.";
        return Err(Fault::of(Code::KeyInvalid, message));
    }
    valid_key(cell.text().trim())
}

/// A sentence about the columns that could hold the keys.
fn candidates(table: &Table) -> String {
    let names: Vec<String> = (0..table.columns.len())
        .filter(|index| could_be_key(table, *index))
        .take(12)
        .map(|index| clip(&table.columns[index], 80))
        .collect();
    let names = names.join(", ");
    if names.is_empty() {
        let columns = clip(&table.columns.join(", "), 400);
        return format!(
            "No column has a different key in every row; --key COLUMN lists the rows at fault. \
             The columns are: {columns}."
        );
    }
    format!("Name the key column with --key. These have a different value in every row: {names}.")
}

fn could_be_key(table: &Table, column: usize) -> bool {
    let mut seen = HashSet::new();
    table
        .records
        .iter()
        .all(|record| key_in(record.cell(column)).is_ok_and(|key| seen.insert(key)))
}

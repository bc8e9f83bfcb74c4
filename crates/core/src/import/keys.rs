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
    /// A flawed `sku` does not give way to a sound `id`: one typo would then import a second catalogue.
    pub fn choose(table: &'a Table, options: &Options) -> Result<Self, Vec<Fault>> {
        if table.records.is_empty() {
            return Err(table.faults.clone());
        }
        let named = |name: &&str| {
            let exact = table
                .columns
                .iter()
                .position(|column| column.eq_ignore_ascii_case(name));
            exact.or_else(|| {
                table
                    .columns
                    .iter()
                    .position(|column| folded(column) == *name)
            })
        };
        let column = match &options.key_column {
            Some(name) => Some(columns::find(table, name, "--key", "key_column")?),
            None if table.is_folder => None,
            None => Some(USUAL_NAMES.iter().find_map(named).ok_or_else(|| {
                let message = format!(
                    "No column is named key, sku, slug or id. {}",
                    candidates(table)
                );
                [
                    vec![Fault::of(Code::ArgumentMissing, message).at("key_column")],
                    table.faults.clone(),
                ]
                .concat()
            })?),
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
        let key = match self.column {
            Some(index) => key_in(record.cell(index)),
            None => valid_key(markdown::key_of(&record.place).unwrap_or_default()),
        };
        let key = key.and_then(|key| match self.seen.get(&key) {
            Some(first) => Err(Fault::of(
                Code::KeyTaken,
                format!("the key {key:?} is also on {first}. Keep one row."),
            )),
            None => {
                self.seen.insert(key.clone(), &record.place);
                Ok(key)
            }
        });
        key.map_err(|fault| {
            let advice = if std::mem::take(&mut self.may_advise) {
                candidates(self.table)
            } else {
                String::new()
            };
            let column = self
                .column
                .map(|_| format!(", column `{}`", clip(self.column_name(), 80)));
            let message = format!(
                "{}{}: {} {advice}",
                record.place,
                column.unwrap_or_default(),
                fault.message
            );
            Fault::new(&fault.code, message.trim_end()).at("key")
        })
    }
}

fn key_in(cell: &Cell) -> Result<String, Fault> {
    match cell {
        _ if !cell.is_filled() => Err(Fault::of(Code::KeyInvalid, "the key is empty. Fill it in.")),
        Cell::Json(_) => Err(Fault::of(
            Code::KeyInvalid,
            "a key must be text or a number.",
        )),
        _ => valid_key(cell.text().trim()),
    }
}

fn candidates(table: &Table) -> String {
    let could_be_key = |index: &usize| {
        let mut seen = HashSet::new();
        table
            .records
            .iter()
            .all(|record| key_in(record.cell(*index)).is_ok_and(|key| seen.insert(key)))
    };
    let names = (0..table.columns.len())
        .filter(could_be_key)
        .take(12)
        .map(|index| clip(&table.columns[index], 80));
    match names.collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => format!(
            "No column has a different key in every row; --key COLUMN lists the rows at fault. The columns are: {}.",
            clip(&table.columns.join(", "), 400)
        ),
        names => format!(
            "Name the key column with --key. These have a different value in every row: {names}."
        ),
    }
}

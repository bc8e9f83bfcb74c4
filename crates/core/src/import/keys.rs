//! Finds each row's key.

use std::collections::{HashMap, HashSet};

use super::names::folded;
use super::table::{Cell, Record, Table};
use super::{Options, codes, columns, markdown};
use crate::Code;
use crate::advice::SHARED_KEYS;
use crate::fault::{Fault, clip};
use crate::item::valid_key;

/// In order of preference.
pub(super) const USUAL_NAMES: [&str; 4] = ["key", "sku", "slug", "id"];
/// Stands between the parts of a key that several columns make.
const JOINT: &str = "-";

pub(super) struct Keys<'a> {
    table: &'a Table,
    /// Empty where the key is a file's path.
    pub columns: Vec<usize>,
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
        let columns = match (&table.grouping, &options.key_column) {
            (Some(grouping), _) => grouping.key.clone(),
            (None, Some(name)) => named(table, name, "--key", "key_column")?,
            (None, None) if table.is_folder => Vec::new(),
            (None, None) => vec![usual_column(table)?],
        };
        Ok(Self {
            table,
            may_advise: !columns.is_empty() && table.grouping.is_none(),
            columns,
            seen: HashMap::new(),
        })
    }

    pub fn column_name(&self) -> String {
        if self.columns.is_empty() {
            return "path".to_owned();
        }
        let names = self
            .columns
            .iter()
            .map(|index| self.table.columns[*index].as_str());
        names.collect::<Vec<_>>().join("+")
    }

    pub fn take(&mut self, record: &'a Record) -> Result<String, Fault> {
        let mut parts = Vec::new();
        for &column in &self.columns {
            match part_in(record.cell(column)) {
                Ok(part) => parts.push(part),
                Err(fault) => return Err(self.placed(fault, record, &self.table.columns[column])),
            }
        }
        if self.columns.is_empty() {
            parts.extend(markdown::key_of(&record.place));
        }
        self.claim(&parts.join(JOINT), record)
            .map_err(|fault| self.placed(fault, record, &self.column_name()))
    }

    fn claim(&mut self, key: &str, record: &'a Record) -> Result<String, Fault> {
        let key = valid_key(key)?;
        if !self.columns.is_empty() && ["-", "–", "—"].contains(&key.as_str()) {
            let message = "the key is a dash, as in a row of units. Remove the row, or fill it in.";
            return Err(Fault::of(Code::KeyInvalid, message));
        }
        if let Some(first) = self.seen.get(&key) {
            let message = format!("the key {key:?} is also on {first}. Each entry needs its own.");
            return Err(Fault::of(Code::KeyTaken, message));
        }
        self.seen.insert(key.clone(), &record.place);
        Ok(key)
    }

    /// The fault, with where in the file it lies.
    fn placed(&mut self, fault: Fault, record: &Record, column: &str) -> Fault {
        let mut place = record.place.clone();
        if !self.columns.is_empty() {
            place += &format!(", column `{}`", clip(column, 80));
        }
        let fault = Fault::new(&fault.code, format!("{place}: {}", fault.message)).at("key");
        if !self.may_advise {
            return fault;
        }
        self.may_advise = false;
        let is_shared = fault.is(Code::KeyTaken) || has_continuing_rows(self.table);
        advised(fault, self.table, is_shared)
    }
}

/// The column that an option names, or the several of `a+b`.
pub(super) fn named(
    table: &Table,
    name: &str,
    flag: &str,
    option: &str,
) -> Result<Vec<usize>, Fault> {
    let find = |name| columns::find(table, name, flag, option);
    let is_one = |column: &String| column.eq_ignore_ascii_case(name.trim());
    if table.columns.iter().any(is_one) {
        return Ok(vec![find(name)?]);
    }
    let mut parts = Vec::new();
    for part in name.split('+') {
        match find(part) {
            Ok(column) if parts.contains(&column) => {}
            Ok(column) => parts.push(column),
            // The sign may belong to one name that is spelled loosely.
            Err(fault) => return find(name).map(|column| vec![column]).or(Err(fault)),
        }
    }
    Ok(parts)
}

fn usual_column(table: &Table) -> Result<usize, Vec<Fault>> {
    let columns = || table.columns.iter();
    for name in USUAL_NAMES {
        let exact = columns().position(|column| column.eq_ignore_ascii_case(name));
        if let Some(index) = exact.or_else(|| columns().position(|column| folded(column) == name)) {
            return Ok(index);
        }
    }
    let message = "No column is named key, sku, slug or id.";
    let fault = Fault::of(Code::ArgumentMissing, message).at("key_column");
    let mut faults = vec![advised(fault, table, has_continuing_rows(table))];
    faults.extend_from_slice(&table.faults);
    Err(faults)
}

/// Whether a row repeats the first cell of the one above, or leaves it empty, as a product's
/// variants do in a shop's export.
fn has_continuing_rows(table: &Table) -> bool {
    table.records.windows(2).any(|pair| {
        let first_cell = pair[1].cell(0);
        !first_cell.is_filled() || first_cell == pair[0].cell(0)
    })
}

/// The text of a key, or of one part of it.
fn part_in(cell: &Cell) -> Result<&str, Fault> {
    let text = cell.text().trim();
    let message = match cell {
        _ if text.is_empty() => "the key is empty. Fill it in.".to_owned(),
        Cell::Json(_) => "a key must be text or a number.".to_owned(),
        Cell::Flawed(flaw) => format!("{:?} {}", clip(text, 60), flaw.problem),
        _ if codes::is_mangled(text) => format!("{:?} {}", clip(text, 60), codes::MANGLED),
        _ => return Ok(text),
    };
    Err(Fault::of(Code::KeyInvalid, message))
}

/// Where rows may belong together, a column that merely differs in each is not the only way on.
fn advised(fault: Fault, table: &Table, may_share_keys: bool) -> Fault {
    if !may_share_keys {
        return fault.advise(&candidates(table, "Name"));
    }
    let candidates = candidates(table, "If each row is an entry, name");
    fault.advise(&candidates).advise(SHARED_KEYS)
}

/// A sentence about the columns that could hold the keys.
fn candidates(table: &Table, opening: &str) -> String {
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
    format!(
        "{opening} the key column with --key. These have a different value in every row: {names}."
    )
}

fn could_be_key(table: &Table, column: usize) -> bool {
    let mut seen = HashSet::new();
    table.records.iter().all(|record| {
        let key = part_in(record.cell(column)).and_then(valid_key);
        key.is_ok_and(|key| seen.insert(key))
    })
}

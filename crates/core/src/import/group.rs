//! Makes one entry of the rows that share a key, with a list that has an item for each.

use std::borrow::Cow;
use std::collections::HashMap;

use super::names::{folded, snake_case};
use super::options::invalid_option;
use super::table::{Record, Table};
use super::{Options, keys};
use crate::fault::{Fault, clip};
use crate::item::normal_key;
use crate::schema::{ContentType, Field, Shape};

pub(super) struct Grouping {
    /// The columns that the rows share.
    pub key: Vec<usize>,
    /// The name of the field that lists them.
    pub list: String,
}

/// The column and the field of `COLUMN=field`. A column's name may hold a `=`, and a field's not.
pub(super) fn column_and_list(text: &str) -> Result<(&str, &str), Fault> {
    let parts = text.rsplit_once('=');
    match parts.map(|(column, list)| (column.trim(), list.trim())) {
        Some((column, list)) if !column.is_empty() && !list.is_empty() => Ok((column, list)),
        _ => Err(invalid_group(
            "To group rows, name the column that they share and the field that lists them, as in \
             Handle=variants."
                .to_owned(),
        )),
    }
}

pub(super) fn invalid_group(message: String) -> Fault {
    invalid_option("group", message)
}

impl Grouping {
    pub fn new(table: &Table, column: &str, list: &str, options: &Options) -> Result<Self, Fault> {
        let key = keys::named(table, column, "Grouping", "group")?;
        if let Some(other) = &options.key_column
            && keys::named(table, other, "--key", "key_column")? != key
        {
            return Err(invalid_group(format!(
                "Rows are grouped by their key, so the key cannot be `{}` while they are grouped \
                 by `{}`. Group them by the column that the rows of one entry share.",
                clip(other, 80),
                clip(column, 80)
            )));
        }
        let list = list.to_owned();
        Ok(Self { key, list })
    }

    /// The rows of each entry, in the order of the file. A row that leaves the key and its first
    /// cell empty continues the entry above it, unless other rows do so by repeating its key.
    pub fn groups<'a>(&self, table: &'a Table) -> Vec<Vec<&'a Record>> {
        let mut groups: Vec<Vec<&Record>> = Vec::new();
        let mut positions = HashMap::new();
        let mut above = None;
        let repeats_keys = table.records.windows(2).any(|pair| {
            let key = self.key_of(&pair[0]);
            key.is_some() && key == self.key_of(&pair[1])
        });
        for record in &table.records {
            let position = if let Some(key) = self.key_of(record) {
                *positions.entry(key).or_insert(groups.len())
            } else if repeats_keys || record.cell(0).is_filled() {
                groups.len()
            } else {
                above.unwrap_or(groups.len())
            };
            if position == groups.len() {
                groups.push(Vec::new());
            }
            groups[position].push(record);
            above = Some(position);
        }
        groups
    }

    fn key_of(&self, record: &Record) -> Option<Vec<String>> {
        let cells = self.key.iter().map(|column| record.cell(*column));
        let key: Vec<String> = cells.map(|cell| normal_key(cell.text().trim())).collect();
        (!key.iter().all(String::is_empty)).then_some(key)
    }

    /// Such as `variants.price`.
    pub fn path_of(&self, member: &str) -> String {
        format!("{}.{member}", self.list)
    }

    /// For a new type, whether each column belongs to the items. It does if it is named after the
    /// list, or if an entry could not hold it as one value.
    pub fn columns_of_items(&self, table: &Table) -> Vec<bool> {
        let mut groups = self.groups(table);
        let first_rows: Vec<&Record> = groups.iter().map(|rows| rows[0]).collect();
        let is_sparse = |column| first_rows.iter().any(|row| !row.cell(column).is_filled());
        groups.retain(|rows| rows.len() > 1);
        let columns = 0..table.columns.len();
        // An entry's own columns come before its items', so the first that shows a habit tells it.
        let mut others = columns.clone().filter(|column| !self.key.contains(column));
        let habit = others.find_map(|column| Habit::of(&groups, column));
        let is_of_items = |column: usize| {
            let mut groups = groups.iter();
            match habit {
                Some(Habit::StatesOnce) => groups.any(|rows| is_on_later(rows, column)),
                Some(Habit::Repeats) if is_sparse(column) => {
                    groups.any(|rows| differs(rows, column))
                }
                _ => groups.any(|rows| is_on_later(rows, column) && differs(rows, column)),
            }
        };
        let mut of_items = Vec::new();
        for column in columns {
            let name = snake_case(&table.columns[column]);
            let is_named_after = name.split('_').next() == Some(&singular(&self.list));
            of_items.push(!self.key.contains(&column) && (is_named_after || is_of_items(column)));
        }
        of_items
    }

    /// The type with the fields of the list's items beside its own, each named by its path.
    fn flattened(&self, content_type: &ContentType) -> Result<ContentType, Fault> {
        let list = content_type.known_field(&self.list)?;
        let members = match &list.shape {
            Shape::List { of, .. } if matches!(of.shape, Shape::Object(_)) => of.children(),
            _ => {
                return Err(invalid_group(format!(
                    "`{}` must be a list of objects, to have an item for each row. Group the rows \
                     into a field that is.",
                    list.name
                )));
            }
        };
        let mut flat = content_type.clone();
        flat.fields.retain(|field| field.name != self.list);
        flat.fields.extend(members.iter().map(|member| Field {
            name: self.path_of(&member.name),
            ..member.clone()
        }));
        Ok(flat)
    }
}

impl Table {
    /// The type, with the fields that a column can feed.
    pub fn fed_type<'a>(
        &self,
        content_type: &'a ContentType,
    ) -> Result<Cow<'a, ContentType>, Fault> {
        match &self.grouping {
            Some(grouping) => grouping.flattened(content_type).map(Cow::Owned),
            None => Ok(Cow::Borrowed(content_type)),
        }
    }
}

/// The list and the member of a path such as `variants.price`.
pub(super) fn split_path(name: &str) -> Option<(&str, &str)> {
    name.split_once('.')
}

/// As a column's name starts with it: `Variant Price` is of `variants`.
pub(super) fn singular(list: &str) -> String {
    let list = folded(list);
    list.strip_suffix('s').unwrap_or(&list).to_owned()
}

/// How a file writes an entry's own values.
#[derive(Clone, Copy)]
enum Habit {
    /// On its first row alone, so what is repeated is not one.
    StatesOnce,
    /// On every row, so what stands on just a few first rows is not one.
    Repeats,
}

impl Habit {
    fn of(groups: &[Vec<&Record>], column: usize) -> Option<Self> {
        if !groups.iter().all(|rows| rows[0].cell(column).is_filled()) {
            return None;
        }
        if !groups.iter().any(|rows| is_on_later(rows, column)) {
            return Some(Self::StatesOnce);
        }
        let is_repeated = !groups.iter().any(|rows| differs(rows, column));
        is_repeated.then_some(Self::Repeats)
    }
}

fn is_on_later(rows: &[&Record], column: usize) -> bool {
    rows[1..].iter().any(|row| row.cell(column).is_filled())
}

fn differs(rows: &[&Record], column: usize) -> bool {
    let first = rows[0].cell(column).text();
    rows.iter().any(|row| row.cell(column).text() != first)
}

//! Turns a table into the values that a client would write.

use serde_json::{Map, Value};

use super::convert::{Reader, Spelling};
use super::group::{self, Grouping, invalid_group};
use super::keys::Keys;
use super::table::{Cell, Record, Table};
use super::{Options, columns};
use crate::Code;
use crate::fault::{Fault, clip, unless_faults};
use crate::schema::ContentType;

#[derive(Debug)]
pub struct Row {
    /// Such as "line 12", or a file's path.
    pub place: String,
    pub key: String,
    /// As a client would write them; null for an empty cell.
    pub values: Map<String, Value>,
}

#[derive(Debug)]
pub struct Rows {
    pub rows: Vec<Row>,
    /// Bad cells and rows, which are left out of `rows`.
    pub faults: Vec<Fault>,
    /// Or several, as `a+b`.
    pub key_column: String,
    /// Each column, and the field that it feeds.
    pub columns: Vec<(String, Option<String>)>,
}

impl Rows {
    /// Whether the column holds the key, or a part of it.
    pub fn is_key(&self, column: &str) -> bool {
        if self
            .columns
            .iter()
            .any(|(name, _)| *name == self.key_column)
        {
            return column == self.key_column;
        }
        self.key_column.split('+').any(|part| part == column)
    }
}

/// Each reader comes with the index of its column.
type Readers<'a> = Vec<(usize, Reader<'a>)>;
type Values = Result<Map<String, Value>, Vec<Fault>>;

impl Table {
    /// An `Err` is a fault of the whole file or of the options.
    pub fn rows(&self, content_type: &ContentType, options: &Options) -> Result<Rows, Vec<Fault>> {
        self.rows_where(content_type, options, &mut |_| true)
    }

    /// The same for the rows whose keys are wanted. A bad cell in another is no fault.
    pub fn rows_where(
        &self,
        content_type: &ContentType,
        options: &Options,
        is_wanted: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Rows, Vec<Fault>> {
        let spelling = Spelling::new(options)?;
        let mut keys = Keys::choose(self, options)?;
        let content_type = self.fed_type(content_type)?;
        let fields = columns::fields_fed(self, &content_type, options)?;
        let mut of_entry = Readers::new();
        let mut of_items = Readers::new();
        for (index, field) in fields.iter().enumerate() {
            let Some(field) = field else { continue };
            let reader = Reader::new(field, self.column(index), &spelling);
            match group::split_path(&field.name) {
                Some(_) => of_items.push((index, reader)),
                None => of_entry.push((index, reader)),
            }
        }
        let groups = match &self.grouping {
            Some(grouping) if of_items.is_empty() && options.only.is_none() => {
                return Err(no_items(grouping).into());
            }
            Some(grouping) => grouping.groups(self),
            None => self.records.iter().map(|record| vec![record]).collect(),
        };

        let mut rows = Vec::new();
        let mut faults = self.faults.clone();
        for records in &groups {
            let values = self.entry_values(records, &of_entry, &of_items);
            match (keys.take(records[0]), values) {
                (Ok(key), _) if !is_wanted(&key) => {}
                (Ok(key), Ok(values)) => rows.push(Row {
                    place: place_of(records),
                    key,
                    values,
                }),
                (Ok(_), Err(bad_cells)) => faults.extend(bad_cells),
                (Err(bad_key), values) => {
                    faults.push(bad_key);
                    faults.extend(values.err().unwrap_or_default());
                }
            }
        }
        let names = fields
            .iter()
            .map(|field| field.map(|field| field.name.clone()));
        Ok(Rows {
            rows,
            faults,
            key_column: keys.column_name(),
            columns: self.columns.iter().cloned().zip(names).collect(),
        })
    }

    fn entry_values(&self, records: &[&Record], of_entry: &Readers, of_items: &Readers) -> Values {
        let mut values = Map::with_capacity(of_entry.len());
        let mut faults = Vec::new();
        for (column, reader) in of_entry {
            if let Some(value) = self.shared_value(records, *column, reader, &mut faults) {
                values.insert(reader.field.name.clone(), value);
            }
        }
        if let Some(grouping) = &self.grouping
            && !of_items.is_empty()
        {
            let items = records
                .iter()
                .map(|record| self.item(record, of_items, &mut faults));
            let items = items.filter(|item| !item.is_empty());
            values.insert(grouping.list.clone(), items.collect());
        }
        unless_faults(values, faults)
    }

    /// The one value that an entry's rows give a column; `None` if none of them mentions it.
    fn shared_value(
        &self,
        records: &[&Record],
        column: usize,
        reader: &Reader,
        faults: &mut Vec<Fault>,
    ) -> Option<Value> {
        let mut first: Option<(Value, &Record)> = None;
        for record in records.iter().filter(|it| it.cell(column).is_filled()) {
            match (reader.read(record.cell(column)), &first) {
                (Ok(value), None) => first = Some((value, record)),
                (Ok(value), Some((shared, _))) if value == *shared => {}
                (Ok(_), Some((_, earlier))) => {
                    let problem = format!(
                        "differs from {}, which is of the same entry. Make them agree, or let the \
                         column feed a field of the list's items.",
                        earlier.place
                    );
                    faults.push(self.bad_cell(record, column, reader, &problem));
                }
                (Err(problem), _) => faults.push(self.bad_cell(record, column, reader, &problem)),
            }
        }
        if let Some((value, _)) = first {
            return Some(value);
        }
        let is_mentioned = records.iter().any(|it| *it.cell(column) != Cell::Absent);
        is_mentioned.then_some(Value::Null)
    }

    fn item(
        &self,
        record: &Record,
        readers: &Readers,
        faults: &mut Vec<Fault>,
    ) -> Map<String, Value> {
        let mut item = Map::new();
        for (column, reader) in readers {
            let (_, member) = group::split_path(&reader.field.name).unwrap_or_default();
            match reader.read(record.cell(*column)) {
                Ok(Value::Null) => {}
                Ok(value) => _ = item.insert(member.to_owned(), value),
                Err(problem) => faults.push(self.bad_cell(record, *column, reader, &problem)),
            }
        }
        item
    }

    fn bad_cell(&self, record: &Record, column: usize, reader: &Reader, problem: &str) -> Fault {
        let text = clip(record.cell(column).text(), 60);
        let column = clip(&self.columns[column], 80);
        let message = format!("{}, column `{column}`: {text:?} {problem}", record.place);
        Fault::of(Code::ValueInvalid, message).at(&reader.field.name)
    }
}

fn place_of(records: &[&Record]) -> String {
    match records {
        [first, _, ..] => format!("{} and the rows grouped with it", first.place),
        _ => records[0].place.clone(),
    }
}

pub(super) fn no_items(grouping: &Grouping) -> Fault {
    let list = clip(&grouping.list, 80);
    invalid_group(format!(
        "No column feeds the items of `{list}`. Map each column that should to a field such as \
         `{list}.price`."
    ))
}

//! Turns a table into the values that a client would write.

use serde_json::{Map, Value};

use super::convert::{Reader, Spelling};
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
    pub key_column: String,
    /// Each column, and the field that it feeds.
    pub columns: Vec<(String, Option<String>)>,
}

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
        let fields = columns::fields_fed(self, content_type, options)?;
        let mut readers = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            if let Some(field) = field {
                readers.push((index, Reader::new(field, self.column(index), &spelling)));
            }
        }

        let mut rows = Vec::new();
        let mut faults = self.faults.clone();
        for record in &self.records {
            match (keys.take(record), self.values(record, &readers)) {
                (Ok(key), _) if !is_wanted(&key) => {}
                (Ok(key), Ok(values)) => rows.push(Row {
                    place: record.place.clone(),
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
            key_column: keys.column_name().to_owned(),
            columns: self.columns.iter().cloned().zip(names).collect(),
        })
    }

    /// Each reader comes with the index of its column.
    fn values(
        &self,
        record: &Record,
        readers: &[(usize, Reader)],
    ) -> Result<Map<String, Value>, Vec<Fault>> {
        let mut values = Map::with_capacity(readers.len());
        let mut faults = Vec::new();
        for (index, reader) in readers {
            let cell = record.cell(*index);
            if *cell == Cell::Absent {
                continue;
            }
            match reader.read(cell) {
                Ok(value) => {
                    values.insert(reader.field.name.clone(), value);
                }
                Err(problem) => {
                    let column = clip(&self.columns[*index], 80);
                    let text = clip(cell.text(), 60);
                    let message =
                        format!("{}, column `{column}`: {text:?} {problem}", record.place);
                    faults.push(Fault::of(Code::ValueInvalid, message).at(&reader.field.name));
                }
            }
        }
        unless_faults(values, faults)
    }
}

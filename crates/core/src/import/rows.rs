//! Turns a table into the values that a client would write.

use serde_json::{Map, Value};

use super::convert::{Reader, Spelling};
use super::keys::Keys;
use super::table::{Cell, Table};
use super::{Options, columns};
use crate::Code;
use crate::fault::{Fault, clip};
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
        let spelling = Spelling::new(options)?;
        let mut keys = Keys::choose(self, options)?;
        let fields = columns::fields_fed(self, content_type, options)?;
        let readers: Vec<_> = (fields.iter().enumerate())
            .filter_map(|(index, field)| {
                Some((index, Reader::new((*field)?, self.column(index), &spelling)))
            })
            .collect();
        let (mut rows, mut faults) = (Vec::new(), self.faults.clone());
        for record in &self.records {
            let faults_before = faults.len();
            let key = keys
                .take(record)
                .map_err(|fault| faults.push(fault))
                .unwrap_or_default();
            let mut values = Map::with_capacity(readers.len());
            for (index, reader) in &readers {
                let cell = record.cell(*index);
                match reader.read(cell) {
                    Ok(_) if matches!(cell, Cell::Absent) => {}
                    Ok(value) => drop(values.insert(reader.field.name.clone(), value)),
                    Err(problem) => {
                        let (column, text) =
                            (clip(&self.columns[*index], 80), clip(cell.text(), 60));
                        let message =
                            format!("{}, column `{column}`: {text:?} {problem}", record.place);
                        faults.push(Fault::of(Code::ValueInvalid, message).at(&reader.field.name));
                    }
                }
            }
            if faults.len() == faults_before {
                rows.push(Row {
                    place: record.place.clone(),
                    key,
                    values,
                });
            }
        }
        let names = fields
            .iter()
            .map(|field| field.map(|field| field.name.clone()));
        let columns = self.columns.iter().cloned().zip(names).collect();
        Ok(Rows {
            rows,
            faults,
            key_column: keys.column_name().to_owned(),
            columns,
        })
    }
}

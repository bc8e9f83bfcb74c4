//! A sort, as keys whose bytes are in its order.

use std::sync::Arc;

use serde_json::{Value, json};

use super::path::Path;
use super::values::Trail;
use crate::entry::Entry;
use crate::schema::ContentType;
use crate::snapshot::Snapshot;
use crate::{Code, Fault, cursor};

const SORTS: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Order(Arc<[Column]>);

#[derive(PartialEq, Eq, Hash)]
struct Column {
    path: Path,
    descending: bool,
}

impl Order {
    /// `sort` is like `-price,name`.
    pub fn read(
        site: &Snapshot,
        content_type: &ContentType,
        sort: &str,
        faults: &mut Vec<Fault>,
    ) -> Self {
        let terms = sort.split(',').map(str::trim);
        let terms: Vec<&str> = terms.filter(|term| !term.is_empty()).collect();
        if terms.len() > SORTS {
            let message = format!("Sort by {SORTS} fields at most.");
            faults.push(Fault::of(Code::LimitExceeded, message).at("sort"));
        }
        let mut columns = Vec::new();
        for term in terms.into_iter().take(SORTS) {
            let path = Path::read(site, content_type, term.trim_start_matches(['-', '+']));
            match path.and_then(Path::sortable) {
                Ok(path) => columns.push(Column {
                    path,
                    descending: term.starts_with('-'),
                }),
                Err(fault) => faults.push(fault.at("sort")),
            }
        }
        Self(columns.into())
    }

    pub fn key_of(&self, site: &Snapshot, entry: &Entry, trail: &mut Trail) -> Vec<u8> {
        self.key(site, &self.values(site, entry, trail), &entry.id.key)
    }

    /// The text of a cursor for the place just after an entry.
    pub fn place_after(&self, site: &Snapshot, entry: &Entry) -> String {
        let values = self.values(site, entry, &mut Trail::unlimited());
        json!([self.name(), values, entry.id.key]).to_string()
    }

    /// The key of the last entry that a cursor has passed, which may be gone by now.
    pub fn key_at(&self, site: &Snapshot, cursor: &str) -> Result<Vec<u8>, Fault> {
        let place: String = cursor::decode(Some(cursor))?.unwrap_or_default();
        let (name, values, entry_key): (String, Vec<Value>, String) =
            serde_json::from_str(&place).map_err(|_| cursor::foreign())?;
        if name != self.name() || values.len() != self.0.len() {
            return Err(cursor::foreign());
        }
        Ok(self.key(site, &values, &entry_key))
    }

    fn values(&self, site: &Snapshot, entry: &Entry, trail: &mut Trail) -> Vec<Value> {
        let columns = self.0.iter();
        columns
            .map(|column| column.path.sort_value(site, entry, trail))
            .collect()
    }

    /// An empty value comes last in either direction, and the entry's key breaks ties.
    fn key(&self, site: &Snapshot, values: &[Value], entry_key: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (index, (column, value)) in self.0.iter().zip(values).enumerate() {
            // A path that is named again changes no order, and would only make the index larger.
            if self.0[..index]
                .iter()
                .any(|earlier| earlier.path == column.path)
            {
                continue;
            }
            let Some(key) = column.path.kind.ordered(site, value) else {
                bytes.push(1);
                continue;
            };
            bytes.push(0);
            let start = bytes.len();
            key.write_delimited(&mut bytes);
            if column.descending {
                for byte in &mut bytes[start..] {
                    *byte = !*byte;
                }
            }
        }
        bytes.extend_from_slice(entry_key.as_bytes());
        bytes
    }

    fn name(&self) -> String {
        let mut name = String::new();
        for column in self.0.iter() {
            if column.descending {
                name.push('-');
            }
            name.push_str(&column.path.name);
            name.push(',');
        }
        name
    }
}

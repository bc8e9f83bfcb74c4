//! A type's entries in one order. An index is built on first use, and then patched for each later
//! snapshot.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::key::Key;
use super::path::Path;
use crate::entry::Entry;
use crate::snapshot::{ByKey, Collection, Snapshot};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Column {
    /// An entry has a row for each of its values here, so that `eq` is a range.
    Sought(Path),
    Order {
        path: Path,
        descending: bool,
    },
}

pub struct Row {
    keys: Box<[Option<Key>]>,
    pub entry: Arc<Entry>,
}

pub struct Index {
    rows: Vec<Arc<Row>>,
    built_from: ByKey,
    site_serial: u64,
    /// The entries whose rows hold other entries' values, and so can move without being changed.
    borrowers: Vec<Arc<Entry>>,
}

/// Where a row stands in an index.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// One for each column.
    pub keys: &'a [Option<Key>],
    pub entry_key: &'a str,
}

/// The entry's key breaks ties.
pub fn compare(columns: &[Column], a: Place, b: Place) -> Ordering {
    for ((column, a_key), b_key) in columns.iter().zip(a.keys).zip(b.keys) {
        let order = column.compare(a_key.as_ref(), b_key.as_ref());
        if order.is_ne() {
            return order;
        }
    }
    a.entry_key.cmp(b.entry_key)
}

impl Column {
    /// An empty value comes last in either direction.
    fn compare(&self, a: Option<&Key>, b: Option<&Key>) -> Ordering {
        let (Some(a), Some(b)) = (a, b) else {
            return a.is_none().cmp(&b.is_none());
        };
        match self {
            Self::Order { descending, .. } if *descending => b.cmp(a),
            _ => a.cmp(b),
        }
    }
}

impl Row {
    pub fn place(&self) -> Place<'_> {
        Place {
            keys: &self.keys,
            entry_key: &self.entry.id.key,
        }
    }
}

impl Index {
    /// Only the rows that may differ from those of `earlier` are made anew.
    pub fn new(
        site: &Snapshot,
        collection: &Collection,
        columns: &[Column],
        earlier: Option<&Index>,
    ) -> Self {
        let nothing = Self {
            rows: Vec::new(),
            built_from: ByKey::new(),
            site_serial: 0,
            borrowers: Vec::new(),
        };
        let earlier = earlier.unwrap_or(&nothing);
        let stale: HashSet<&str> = collection
            .differing(&earlier.built_from)
            .chain(&earlier.borrowers)
            .map(|entry| &*entry.id.key)
            .collect();

        let mut gone = HashSet::new();
        let mut fresh = Vec::new();
        let mut borrowers = Vec::new();
        for key in stale {
            if let Some(old) = earlier.built_from.get(key) {
                gone.insert(Arc::as_ptr(old));
            }
            let Some(entry) = collection
                .by_key()
                .get(key)
                .filter(|entry| site.shows(entry))
            else {
                continue;
            };
            let is_borrowed = add_rows(site, columns, entry, &mut fresh);
            if is_borrowed {
                borrowers.push(entry.clone());
            }
        }
        fresh.sort_unstable_by(|a, b| compare(columns, a.place(), b.place()));
        Self {
            rows: merge(columns, &earlier.rows, &gone, fresh),
            built_from: collection.by_key().clone(),
            site_serial: site.serial(),
            borrowers,
        }
    }

    pub fn holds(&self, site: &Snapshot, collection: &Collection) -> bool {
        self.site_serial == site.serial()
            || (self.borrowers.is_empty() && self.built_from.ptr_eq(collection.by_key()))
    }

    /// How many rows or entries it keeps alive, whichever is more.
    pub fn size(&self) -> usize {
        self.rows.len().max(self.built_from.len())
    }

    pub fn rows_with(&self, sought: Option<&Key>) -> &[Arc<Row>] {
        if sought.is_none() {
            return &self.rows;
        }
        let order = |row: &Arc<Row>| row.keys.first().and_then(Option::as_ref).cmp(&sought);
        let first = self.rows.partition_point(|row| order(row).is_lt());
        let rest = &self.rows[first..];
        &rest[..rest.partition_point(|row| order(row).is_eq())]
    }
}

/// The `old` rows, less those of the entries that are `gone`, with the `fresh` ones in their
/// places.
fn merge(
    columns: &[Column],
    mut old: &[Arc<Row>],
    gone: &HashSet<*const Entry>,
    fresh: Vec<Arc<Row>>,
) -> Vec<Arc<Row>> {
    let stays = |row: &&Arc<Row>| gone.is_empty() || !gone.contains(&Arc::as_ptr(&row.entry));
    let mut rows = Vec::with_capacity(old.len() + fresh.len());
    for row in fresh {
        let place = old.partition_point(|old| compare(columns, old.place(), row.place()).is_lt());
        rows.extend(old[..place].iter().filter(stays).cloned());
        rows.push(row);
        old = &old[place..];
    }
    rows.extend(old.iter().filter(stays).cloned());
    rows
}

/// Says whether other entries had a part in the rows.
fn add_rows(
    site: &Snapshot,
    columns: &[Column],
    entry: &Arc<Entry>,
    rows: &mut Vec<Arc<Row>>,
) -> bool {
    let mut sought = None;
    let mut ordered = Vec::with_capacity(columns.len());
    let mut is_borrowed = false;
    for column in columns {
        match column {
            Column::Sought(path) => {
                let found = path.find(site, entry);
                sought = Some(distinct_keys(path, &found.values));
                is_borrowed |= found.is_borrowed;
            }
            Column::Order { path, .. } => {
                let (value, borrows) = path.sort_value(site, entry);
                ordered.push(path.kind.ordered(site, &value));
                is_borrowed |= borrows;
            }
        }
    }
    let Some(sought) = sought else {
        rows.push(row(entry, ordered));
        return is_borrowed;
    };
    for key in sought {
        let mut keys = Vec::with_capacity(columns.len());
        keys.push(Some(key));
        keys.extend_from_slice(&ordered);
        rows.push(row(entry, keys));
    }
    is_borrowed
}

fn distinct_keys(path: &Path, values: &[Cow<Value>]) -> Vec<Key> {
    let mut keys: Vec<Key> = values
        .iter()
        .filter_map(|value| path.kind.exact(value))
        .filter(Key::is_indexed)
        .collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn row(entry: &Arc<Entry>, keys: Vec<Option<Key>>) -> Arc<Row> {
    Arc::new(Row {
        keys: keys.into(),
        entry: entry.clone(),
    })
}

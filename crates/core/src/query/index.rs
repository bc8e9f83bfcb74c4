//! A type's entries in one order. An index is built on first use, and then patched for each later snapshot.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;

use super::key::{Key, SIGNIFICANT};
use super::path::Path;
use crate::entry::Entry;
use crate::snapshot::{ByKey, Collection, Snapshot};

/// For each type.
const REMEMBERED: usize = 12;

#[derive(Clone, PartialEq)]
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
    columns: Vec<Column>,
    rows: Vec<Arc<Row>>,
    built_from: ByKey,
    site_serial: u64,
    /// The entries whose rows hold other entries' values, and so can move without being changed.
    borrowers: Vec<Arc<Entry>>,
}

/// Shared by a type's collections in all snapshots.
#[derive(Clone, Default)]
pub struct Indexes(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// The most recently used comes first.
    known: Mutex<VecDeque<Arc<Index>>>,
    /// So that many requests for a new index build it once.
    building: Mutex<()>,
}

type Place<'a> = (&'a [Option<Key>], &'a str);

/// An empty value comes last in either direction, and the entry's key breaks ties.
pub fn compare(columns: &[Column], a: Place, b: Place) -> Ordering {
    let mut by_column = columns
        .iter()
        .zip(a.0.iter().zip(b.0))
        .map(|(column, pair)| match (column, pair) {
            (
                Column::Order {
                    descending: true, ..
                },
                (Some(a), Some(b)),
            ) => b.cmp(a),
            (_, (Some(a), Some(b))) => a.cmp(b),
            (_, (a, b)) => a.is_none().cmp(&b.is_none()),
        });
    by_column
        .find(|order| order.is_ne())
        .unwrap_or_else(|| a.1.cmp(b.1))
}

impl Row {
    pub fn place(&self) -> Place<'_> {
        (&self.keys, &self.entry.id.key)
    }
}

impl Indexes {
    pub fn current(
        &self,
        site: &Snapshot,
        collection: &Collection,
        columns: &[Column],
    ) -> Option<Arc<Index>> {
        let mut known = self.0.known.lock();
        let place = known
            .iter()
            .position(|index| index.holds(site, collection) && index.columns == columns)?;
        let index = known.remove(place)?;
        known.push_front(index.clone());
        Some(index)
    }

    pub fn get(&self, site: &Snapshot, collection: &Collection, columns: &[Column]) -> Arc<Index> {
        self.current(site, collection, columns).unwrap_or_else(|| {
            let _building = self.0.building.lock();
            self.current(site, collection, columns)
                .unwrap_or_else(|| self.build(site, collection, columns))
        })
    }

    fn build(&self, site: &Snapshot, collection: &Collection, columns: &[Column]) -> Arc<Index> {
        let earlier = self
            .0
            .known
            .lock()
            .iter()
            .find(|index| index.columns == columns)
            .cloned();
        let index = Arc::new(Index::new(site, collection, columns, earlier.as_deref()));
        let mut known = self.0.known.lock();
        // One earlier version stays, for readers of the revision before or of a preview.
        let older = known.iter().rposition(|each| {
            each.columns == columns
                && earlier
                    .as_ref()
                    .is_some_and(|earlier| !Arc::ptr_eq(each, earlier))
        });
        let _dropped = older
            .or((known.len() >= REMEMBERED).then_some(REMEMBERED - 1))
            .and_then(|place| known.remove(place));
        known.push_front(index.clone());
        drop(known);
        index
    }
}

impl Index {
    fn new(
        site: &Snapshot,
        collection: &Collection,
        columns: &[Column],
        earlier: Option<&Index>,
    ) -> Self {
        let nothing = ByKey::new();
        let differing =
            collection.differing(earlier.map_or(&nothing, |earlier| &earlier.built_from));
        let stale: HashSet<&str> = differing
            .chain(earlier.iter().flat_map(|earlier| &earlier.borrowers))
            .map(|entry| &*entry.id.key)
            .collect();
        let (mut fresh, mut borrowers) = (Vec::new(), Vec::new());
        for entry in stale.iter().filter_map(|key| collection.by_key().get(*key)) {
            if add_rows(site, columns, entry, &mut fresh) {
                borrowers.push(entry.clone());
            }
        }
        fresh.sort_unstable_by(|a, b| compare(columns, a.place(), b.place()));

        let gone: HashSet<*const Entry> = stale
            .iter()
            .filter_map(|key| earlier?.built_from.get(*key))
            .map(Arc::as_ptr)
            .collect();
        let mut kept = earlier.map_or(&[][..], |earlier| &earlier.rows);
        let mut rows = Vec::with_capacity(kept.len() + fresh.len());
        let stays = |row: &&Arc<Row>| gone.is_empty() || !gone.contains(&Arc::as_ptr(&row.entry));
        for row in fresh {
            let before;
            (before, kept) = kept.split_at(
                kept.partition_point(|old| compare(columns, old.place(), row.place()).is_lt()),
            );
            rows.extend(before.iter().filter(stays).cloned());
            rows.push(row);
        }
        rows.extend(kept.iter().filter(stays).cloned());
        Self {
            columns: columns.to_vec(),
            rows,
            built_from: collection.by_key().clone(),
            site_serial: site.serial(),
            borrowers,
        }
    }

    fn holds(&self, site: &Snapshot, collection: &Collection) -> bool {
        self.site_serial == site.serial()
            || (self.borrowers.is_empty() && self.built_from.ptr_eq(collection.by_key()))
    }

    pub fn rows_with(&self, sought: Option<&Key>) -> &[Arc<Row>] {
        if sought.is_none() {
            return &self.rows;
        }
        let order = |row: &Arc<Row>| row.keys.first().and_then(Option::as_ref).cmp(&sought);
        let rest = &self.rows[self.rows.partition_point(|row| order(row).is_lt())..];
        &rest[..rest.partition_point(|row| order(row).is_eq())]
    }
}

/// Says whether other entries had a part in the rows.
fn add_rows(
    site: &Snapshot,
    columns: &[Column],
    entry: &Arc<Entry>,
    rows: &mut Vec<Arc<Row>>,
) -> bool {
    let (mut sought, mut ordered, mut is_borrowed) = (None, Vec::new(), false);
    for column in columns {
        match column {
            Column::Sought(path) => {
                let found = path.find(site, entry);
                let mut keys: Vec<Key> = found
                    .values
                    .iter()
                    .filter_map(|value| path.kind.exact(value))
                    .collect();
                keys.retain(|key| !matches!(key, Key::Bytes(text) if text.len() > SIGNIFICANT));
                keys.sort_unstable();
                keys.dedup();
                (sought, is_borrowed) = (Some(keys), is_borrowed || found.is_borrowed);
            }
            Column::Order { path, .. } => {
                let (value, borrows) = path.sort_value(site, entry);
                ordered.push(path.kind.ordered(&value));
                is_borrowed |= borrows;
            }
        }
    }
    let row = |first: Option<Key>| {
        Arc::new(Row {
            keys: first
                .map(Some)
                .into_iter()
                .chain(ordered.iter().cloned())
                .collect(),
            entry: entry.clone(),
        })
    };
    match sought {
        Some(keys) => rows.extend(keys.into_iter().map(Some).map(row)),
        None => rows.push(row(None)),
    }
    is_borrowed
}

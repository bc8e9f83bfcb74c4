//! The entries of one type in a snapshot.

use std::sync::Arc;

use imbl::ordmap::DiffItem;
use imbl::{OrdMap, OrdSet};

use super::seats::Seats;
use crate::entry::Entry;
use crate::item::Published;
use crate::schema::{ContentType, FieldId};
use crate::settings::TypeSettings;

pub(crate) type ByKey = OrdMap<Arc<str>, Arc<Entry>>;

/// A field, the place of a locale in the settings, a comparable value and a key.
type UniqueRow = (FieldId, usize, String, Arc<str>);

/// A content type with its entries, in the order of their keys.
#[derive(Clone)]
pub struct Collection {
    pub content_type: Arc<ContentType>,
    pub published: Published,
    pub(super) settings: Arc<TypeSettings>,
    pub(super) entries: ByKey,
    pub(crate) seats: Seats,
    /// The same in later snapshots, until its entries are read again under a new type.
    pub(crate) lineage: u64,
    unique_values: OrdSet<UniqueRow>,
}

impl Collection {
    pub(super) fn new(
        content_type: Arc<ContentType>,
        published: Published,
        settings: Arc<TypeSettings>,
    ) -> Self {
        Self {
            content_type,
            published,
            settings,
            entries: OrdMap::new(),
            seats: Seats::default(),
            lineage: crate::next_serial(),
            unique_values: OrdSet::new(),
        }
    }

    pub(super) fn insert(&mut self, entry: Arc<Entry>) {
        let key = entry.id.key.clone();
        for row in unique_rows(&entry) {
            self.unique_values.insert(row);
        }
        self.seats.insert(entry.clone());
        self.entries.insert(key, entry);
    }

    pub(super) fn remove(&mut self, key: &Arc<str>) -> Option<Arc<Entry>> {
        let entry = self.entries.remove(key)?;
        self.seats.remove(key);
        for row in unique_rows(&entry) {
            self.unique_values.remove(&row);
        }
        Some(entry)
    }

    pub fn settings(&self) -> &TypeSettings {
        &self.settings
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values()
    }

    pub(crate) fn by_key(&self) -> &ByKey {
        &self.entries
    }

    /// For each key whose entry is not shared with `other`, the entry on one side.
    pub(crate) fn differing<'a>(
        &'a self,
        other: &'a ByKey,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        other
            .diff(&self.entries)
            .map(|difference| match difference {
                DiffItem::Add(_, entry)
                | DiffItem::Remove(_, entry)
                | DiffItem::Update {
                    new: (_, entry), ..
                } => entry,
            })
    }

    /// The keys of the entries that hold this comparable value in a unique field.
    pub fn holders(&self, field: &FieldId, value: String) -> impl Iterator<Item = &Arc<str>> {
        self.holders_at(field, 0, value)
    }

    /// The same in the locale at this place in the settings.
    pub(crate) fn holders_at(
        &self,
        field: &FieldId,
        locale: usize,
        value: String,
    ) -> impl Iterator<Item = &Arc<str>> {
        let start = (field.clone(), locale, value.clone(), Arc::from(""));
        self.unique_values
            .range(start..)
            .take_while(move |row| (&row.0, row.1, &row.2) == (field, locale, &value))
            .map(|(_, _, _, key)| key)
    }
}

fn unique_rows(entry: &Entry) -> Vec<UniqueRow> {
    let mut rows = Vec::new();
    for (field, value) in entry.unique_values() {
        rows.push((field.id.clone(), 0, value, entry.id.key.clone()));
    }
    for (field, locale, value) in entry.unique_translations() {
        rows.push((
            field.id.clone(),
            locale.index(),
            value,
            entry.id.key.clone(),
        ));
    }
    rows
}

use std::sync::Arc;

use imbl::ordmap::DiffItem;
use imbl::{OrdMap, OrdSet};

use crate::entry::Entry;
use crate::item::Published;
use crate::query::Indexes;
use crate::schema::{ContentType, FieldId};
use crate::settings::TypeSettings;

pub(crate) type ByKey = OrdMap<Arc<str>, Arc<Entry>>;

/// A content type with its entries, in the order of their keys.
#[derive(Clone)]
pub struct Collection {
    pub content_type: Arc<ContentType>,
    pub published: Published,
    pub(super) settings: Arc<TypeSettings>,
    pub(super) entries: ByKey,
    pub(crate) indexes: Indexes,
    /// Field, comparable value, key.
    unique_values: OrdSet<(FieldId, String, Arc<str>)>,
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
            indexes: Indexes::default(),
            unique_values: OrdSet::new(),
        }
    }

    pub(super) fn insert(&mut self, entry: Arc<Entry>) {
        let key = entry.id.key.clone();
        for (field, value) in entry.unique_values() {
            let row = (field.id.clone(), value, key.clone());
            self.unique_values.insert(row);
        }
        self.entries.insert(key, entry);
    }

    pub(super) fn remove(&mut self, key: &Arc<str>) -> Option<Arc<Entry>> {
        let entry = self.entries.remove(key)?;
        for (field, value) in entry.unique_values() {
            let row = (field.id.clone(), value, key.clone());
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
        let start = (field.clone(), value.clone(), Arc::from(""));
        self.unique_values
            .range(start..)
            .take_while(move |(row_field, row_value, _)| row_field == field && *row_value == value)
            .map(|(_, _, key)| key)
    }
}

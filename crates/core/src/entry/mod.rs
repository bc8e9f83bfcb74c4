//! Entries: as stored, keyed by field id, and as read under a schema, keyed by name.

mod codec;
mod fact;
mod inspect;
mod patch;
mod relink;
#[cfg(test)]
mod tests;
mod unread;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::codec::BLOCK_KEY;
pub use self::fact::{Fact, Stamp};
pub use self::patch::Patch;
use crate::fault::Fault;
use crate::item::{EntryId, Published, normal_key};
use crate::links::{self, Link};
use crate::schema::{ContentType, Field, FieldId};
use crate::settings::TypeSettings;

/// One stored version of an entry. It keeps the values of removed fields, so that a revert finds
/// them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntryDoc {
    /// A null marks a field as empty where it would otherwise read its backfill.
    pub values: BTreeMap<FieldId, Value>,
    /// A value and its record are one unit: they change, merge and revert together.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<FieldId, Fact>,
}

impl EntryDoc {
    /// The fields that differ between two versions.
    pub fn changed_fields(&self, other: &Self) -> BTreeSet<FieldId> {
        let ids = self.field_ids().chain(other.field_ids());
        ids.filter(|id| !self.agrees_on(other, id))
            .cloned()
            .collect()
    }

    /// The fields for which it stores a value or a fact, perhaps twice.
    fn field_ids(&self) -> impl Iterator<Item = &FieldId> {
        self.values.keys().chain(self.facts.keys())
    }

    fn agrees_on(&self, other: &Self, id: &str) -> bool {
        self.values.get(id) == other.values.get(id) && self.facts.get(id) == other.facts.get(id)
    }

    /// Two writers who made the same change have no conflict, though each stamped it with their own
    /// time.
    fn says_the_same(&self, other: &Self, id: &str) -> bool {
        let record = |doc: &Self| Fact {
            verified_at: None,
            ..doc.facts.get(id).cloned().unwrap_or_default()
        };
        self.values.get(id) == other.values.get(id) && record(self) == record(other)
    }

    /// Makes one field as it is in `source`.
    pub fn take_field(&mut self, source: &Self, id: &FieldId) {
        match source.values.get(id) {
            Some(value) => self.values.insert(id.clone(), value.clone()),
            None => self.values.remove(id),
        };
        match source.facts.get(id) {
            Some(fact) => self.facts.insert(id.clone(), fact.clone()),
            None => self.facts.remove(id),
        };
    }

    /// Lays what `self` changed since `base` over `current`. Also gives the fields that both
    /// changed, differently; there `self` wins.
    pub fn merged(&self, base: &Self, current: &Self) -> (Self, Vec<FieldId>) {
        let mut merged = current.clone();
        let mut conflicts = Vec::new();
        for id in self.changed_fields(base) {
            merged.take_field(self, &id);
            if !current.agrees_on(base, &id) && !current.says_the_same(self, &id) {
                conflicts.push(id);
            }
        }
        (merged, conflicts)
    }

    /// One field's value as it reads, or `None` if it is empty or does not convert.
    pub fn value(&self, field: &Field) -> Option<Value> {
        field.load_member(self.values.get(&field.id), "", &mut Vec::new())
    }

    /// Its values by name, and a fault for each that does not convert to its field's type.
    pub fn read(&self, content_type: &ContentType) -> (Map<String, Value>, Vec<Fault>) {
        let mut faults = Vec::new();
        let stored = |id: &str| self.values.get(id);
        let values = codec::load_members(&content_type.fields, &stored, "", &mut faults);
        (values, faults)
    }
}

/// An entry as one snapshot holds it.
pub struct Entry {
    pub id: EntryId,
    pub content_type: Arc<ContentType>,
    pub published: Published,
    /// By field name, without the empty ones.
    pub values: Map<String, Value>,
    pub links: Vec<Link>,
    url: Option<Box<str>>,
    pub(crate) settings: Arc<TypeSettings>,
    unconverted: Vec<Fault>,
    pub(crate) serial: u64,
    pub(crate) rendered: links::Memo,
}

/// Identity, not content: two snapshots hold equal entries only where they share them.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Entry {
    pub fn new(key: Arc<str>, content_type: Arc<ContentType>, published: Published) -> Self {
        Self::read(key, content_type, published, "")
    }

    /// With `public_url`, by which a file's whole address in Markdown is known for the site's own.
    pub(crate) fn read(
        key: Arc<str>,
        content_type: Arc<ContentType>,
        published: Published,
        public_url: &str,
    ) -> Self {
        let (values, unconverted) = published
            .version
            .entry()
            .map(|doc| doc.read(&content_type))
            .unwrap_or_default();
        let id = EntryId {
            content_type: content_type.slug.clone(),
            key,
        };
        let links = links::find(&content_type, &values, public_url);
        Self {
            id,
            content_type,
            published,
            values,
            links,
            url: None,
            settings: TypeSettings::unset().clone(),
            unconverted,
            serial: crate::next_serial(),
            rendered: links::Memo::default(),
        }
    }

    /// The entry with the path and the title that its type's settings give it.
    pub fn under(self, settings: &Arc<TypeSettings>) -> Self {
        let pattern = settings.url.as_ref();
        let url = pattern.and_then(|url| url.fill(&self.content_type, &self.id.key, &self.values));
        Self {
            url: url.map(Box::from),
            settings: settings.clone(),
            ..self
        }
    }

    /// Its path in the site, percent-encoded.
    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }

    /// Its `url` as paths are compared: with no slash at the end.
    pub(crate) fn path(&self) -> Option<&str> {
        let url = self.url()?;
        let path = url.strip_suffix('/').filter(|path| !path.is_empty());
        Some(path.unwrap_or(url))
    }

    /// Whether it belongs in search, the sitemap and `llms.txt`.
    pub fn is_listed(&self) -> bool {
        self.id.is_content() && self.settings.listed
    }

    /// The record behind a field's value. Only entities have them.
    pub fn fact(&self, field: &Field) -> Option<&Fact> {
        if !self.content_type.entity {
            return None;
        }
        self.published.version.entry()?.facts.get(&field.id)
    }

    pub fn version(&self) -> i64 {
        self.published.version.number
    }

    /// Everything that the entry alone shows to be wrong with it.
    pub fn faults(&self) -> Vec<Fault> {
        inspect::validate(
            &self.content_type.fields,
            &self.values,
            self.unconverted.clone(),
        )
    }

    /// Its unique fields that have a value, each with a text that equal values share.
    pub fn unique_values(&self) -> impl Iterator<Item = (&Field, String)> {
        let unique = self.content_type.fields.iter().filter(|field| field.unique);
        unique.filter_map(|field| {
            let value = self.values.get(&field.name)?;
            // Composed, since nobody can tell the two spellings of `é` apart.
            Some((field, normal_key(&field.comparable(value).to_string())))
        })
    }
}

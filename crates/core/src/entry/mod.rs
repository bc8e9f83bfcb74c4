//! Entries: as stored, keyed by field id, and as read under a schema, keyed by name.

mod codec;
mod fact;
mod inspect;
mod localized;
mod patch;
mod relink;
mod slots;
#[cfg(test)]
mod tests;
mod translate;
mod unread;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

pub use self::codec::BLOCK_KEY;
pub use self::fact::{Fact, Stamp};
use self::localized::Localization;
pub use self::localized::{Fallback, TranslationStatus};
pub use self::patch::Patch;
pub(crate) use self::translate::Footing;
pub use self::translate::Writing;
use crate::fault::Fault;
use crate::item::{EntryId, Published, normal_key};
use crate::links::{self, Link};
use crate::locale::Locale;
use crate::names::{self, Name};
use crate::schema::{ContentType, Field, FieldId};
use crate::settings::TypeSettings;

/// One stored version of an entry. It keeps the values of removed fields, so that a revert finds
/// them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntryDoc {
    /// By [`Slot`](crate::locale::Slot). A null marks a field as empty where it would otherwise
    /// read its backfill.
    #[serde(deserialize_with = "without_spare_room")]
    pub values: BTreeMap<FieldId, Value>,
    /// A value and its record are one unit: they change, merge and revert together.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<FieldId, Fact>,
}

/// A parsed list has room for four. Every live translation is a list of two, and stays in memory.
fn without_spare_room<'de, D: Deserializer<'de>>(
    stored: D,
) -> Result<BTreeMap<FieldId, Value>, D::Error> {
    let mut values = BTreeMap::new();
    for (Name(id), mut value) in BTreeMap::<Name, Value>::deserialize(stored)? {
        if let Some(list) = value.as_array_mut() {
            list.shrink_to_fit();
        }
        values.insert(id, value);
    }
    Ok(values)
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
    /// Those of every locale.
    pub links: Vec<Link>,
    url: Option<Arc<str>>,
    pub(crate) settings: Arc<TypeSettings>,
    unconverted: Vec<Fault>,
    localization: Localization,
    pub(crate) serial: u64,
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
        mut published: Published,
        public_url: &str,
    ) -> Self {
        published.version.change_set = names::shared(&published.version.change_set);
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
            localization: Localization::default(),
            serial: crate::next_serial(),
        }
    }

    /// The entry with the paths, the title and the locales that its type's settings give it.
    pub fn under(self, settings: &Arc<TypeSettings>) -> Self {
        self.under_at(settings, "")
    }

    pub(crate) fn under_at(mut self, settings: &Arc<TypeSettings>, public_url: &str) -> Self {
        let pattern = settings.url.as_ref();
        let url = pattern.and_then(|url| url.fill(&self.content_type, &self.id.key, &self.values));
        self.url = url.map(Arc::from);
        self.settings = settings.clone();
        if !settings.locales.is_empty() {
            self.localize(public_url);
        }
        self
    }

    pub fn settings(&self) -> &Arc<TypeSettings> {
        &self.settings
    }

    /// Its path in the site, percent-encoded.
    pub fn url(&self) -> Option<&str> {
        self.shown_url()
    }

    /// Its `url` in a locale as paths are compared: with no slash at the end.
    pub(crate) fn path(&self, locale: Option<&Locale>) -> Option<Arc<str>> {
        let url = match locale {
            Some(locale) => self.shared_url_in(locale)?,
            None => self.url.as_ref()?,
        };
        let path = url.strip_suffix('/').filter(|path| !path.is_empty());
        Some(path.map_or_else(|| url.clone(), Arc::from))
    }

    /// Whether it belongs in search, the sitemap and `llms.txt`.
    pub fn is_listed(&self) -> bool {
        self.id.is_content() && self.settings.listed
    }

    /// The record behind a field's value. Only entities have them, and a translation has none.
    pub fn fact(&self, field: &Field) -> Option<&Fact> {
        if !self.content_type.entity || self.is_translated(field) {
            return None;
        }
        self.published.version.entry()?.facts.get(&field.id)
    }

    /// Whether `values` holds the field in another locale than the base.
    pub fn is_translated(&self, field: &Field) -> bool {
        field.is_localized() && self.tag().is_some()
    }

    /// Entries with the same serial hold the same content.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn version(&self) -> i64 {
        self.published.version.number
    }

    /// Everything that the entry alone shows to be wrong with it.
    pub fn faults(&self) -> Vec<Fault> {
        let content_type = &self.content_type;
        let unconverted = self.unconverted.clone();
        let mut faults = inspect::validate(&content_type.fields, &self.values, unconverted);
        let Some(doc) = self.doc() else {
            return faults;
        };
        if doc.is_whole_somewhere(content_type, self.locales()) {
            faults.retain(|fault| slots::lacking_field(content_type, fault).is_none());
        }
        for locale in self.locales().others() {
            for fault in doc.translation_faults(content_type, locale) {
                faults.push(fault.in_locale(locale.tag()));
            }
        }
        faults
    }

    /// Its unique fields that have a value, each with a text that equal values share.
    pub fn unique_values(&self) -> impl Iterator<Item = (&Field, String)> {
        let unique = self.content_type.fields.iter().filter(|field| field.unique);
        unique.filter_map(|field| Some((field, unique_text(field, self.values.get(&field.name)?))))
    }

    /// The same for the localised ones, as a reader of another locale than the base gets them.
    pub(crate) fn unique_translations(&self) -> Vec<(&Field, &Locale, String)> {
        let mut found = Vec::new();
        for field in self
            .content_type
            .localized_fields()
            .filter(|field| field.unique)
        {
            for locale in self.locales().others() {
                if let Some(value) = self.value_in(field, locale, Fallback::Used) {
                    found.push((field, locale, unique_text(field, &value)));
                }
            }
        }
        found
    }
}

/// Composed, since nobody can tell the two spellings of `é` apart.
fn unique_text(field: &Field, value: &Value) -> String {
    normal_key(&field.comparable(value).to_string())
}

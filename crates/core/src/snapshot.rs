//! Everything published at one revision, as an immutable value that shares structure with its
//! successors.

mod collection;
mod lens;
mod paged;
mod seats;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use imbl::OrdMap;

pub(crate) use self::collection::ByKey;
pub use self::collection::Collection;
use self::lens::Lenses;
pub use self::lens::{Lens, Purpose};
pub(crate) use self::seats::{Seat, Seating};
use crate::Code;
use crate::address::Addresses;
use crate::entry::Entry;
use crate::fault::{Fault, clip, suggest};
use crate::hidden::{self, Class};
use crate::interrupt::checkpoint;
use crate::item::{Doc, EntryId, ItemId, Published, normal_key};
use crate::links::Uses;
use crate::query::Indexes;
use crate::rules::Rule;
use crate::schema::ContentType;
use crate::settings::{self, SiteSettings};

/// An item's new state; `None` removes it.
pub type Update = (ItemId, Option<Published>);

/// By the entry used and then the entry that uses it.
type Referrers = OrdMap<(EntryId, EntryId), Uses>;

#[derive(Clone)]
pub struct Snapshot {
    pub revision: i64,
    serial: u64,
    public_url: Arc<str>,
    collections: OrdMap<Arc<str>, Collection>,
    rules: OrdMap<Arc<str>, Published>,
    referrers: Referrers,
    settings: Arc<SiteSettings>,
    pub(crate) addresses: Addresses,
    pub(crate) indexes: Indexes,
    lens: Lens,
    lenses: Lenses,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self::empty("")
    }
}

impl Snapshot {
    /// A site with nothing published. Media's addresses start with `public_url`.
    pub fn empty(public_url: &str) -> Self {
        let mut site = Self {
            revision: 0,
            serial: crate::next_serial(),
            public_url: public_url.into(),
            collections: OrdMap::new(),
            rules: OrdMap::new(),
            referrers: Referrers::new(),
            settings: Arc::default(),
            addresses: Addresses::default(),
            indexes: Indexes::default(),
            lens: Lens::default(),
            lenses: Lenses::default(),
        };
        for content_type in hidden::content_types() {
            let published = Published::draft(Doc::Schema(content_type.clone()));
            site.put_type(content_type.slug.clone(), Some(published));
        }
        site
    }

    /// Snapshots with the same serial hold the same content.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn public_url(&self) -> &str {
        &self.public_url
    }

    pub fn settings(&self) -> &SiteSettings {
        &self.settings
    }

    pub fn shared_settings(&self) -> Arc<SiteSettings> {
        self.settings.clone()
    }

    pub(crate) fn renewed(mut self) -> Self {
        self.serial = crate::next_serial();
        self.lenses = Lenses::default();
        self
    }

    pub(crate) fn slugs(&self) -> impl Iterator<Item = &Arc<str>> {
        self.collections.keys()
    }

    /// This site with `updates` laid over it. An entry whose type is absent is left out.
    pub fn with(&self, revision: i64, updates: Vec<Update>) -> Self {
        let mut next = Self {
            revision,
            serial: crate::next_serial(),
            ..self.clone()
        };
        next.take_settings(&updates);
        let (schemas, others): (Vec<_>, Vec<_>) = updates
            .into_iter()
            .partition(|(item, _)| matches!(item, ItemId::Schema(_)));
        for (item, published) in schemas.into_iter().chain(others) {
            match item {
                ItemId::Schema(slug) => next.put_type(slug, published),
                ItemId::Entry(id) => next.put_entry(&id, published),
                ItemId::Rule(key) => next.put_rule(key, published),
            }
        }
        next
    }

    /// Entries are read again under new settings, as under a new schema, but not twice.
    fn take_settings(&mut self, updates: &[Update]) {
        let item = settings::item();
        let Some((_, published)) = updates.iter().find(|(updated, _)| *updated == item) else {
            return;
        };
        let new = SiteSettings::of(published.as_ref().map(|published| &published.version));
        let mut concerned = new.differing_types(&self.settings);
        if new.locales() != self.locales() {
            concerned.extend(self.slugs().cloned());
        }
        self.settings = Arc::new(new);
        for (item, _) in updates {
            if let ItemId::Schema(slug) = item {
                concerned.remove(slug);
            }
        }
        for slug in concerned {
            let published = self.collection(&slug).map(|own| own.published.clone());
            self.put_type(slug, published);
        }
    }

    fn put_rule(&mut self, key: Arc<str>, published: Option<Published>) {
        match published {
            Some(published) => self.rules.insert(key, published),
            None => self.rules.remove(&key),
        };
    }

    fn put_type(&mut self, slug: Arc<str>, published: Option<Published>) {
        // A publish brings the type under which its proposal has read the entries already.
        if let Some(new) = &published
            && let Some(content_type) = new.version.schema()
            && let Some(own) = self.collections.get_mut(&slug)
            && Arc::ptr_eq(content_type, &own.content_type)
            && Arc::ptr_eq(&own.settings, self.settings.of_type(&slug))
        {
            own.published = new.clone();
            return;
        }
        let old_entries = match self.collections.remove(&slug) {
            Some(old) => old.entries,
            None => ByKey::new(),
        };
        for entry in old_entries.values() {
            unlink(&mut self.referrers, entry);
            self.addresses.remove(entry);
        }
        if let Some(published) = published
            && let Some(content_type) = published.version.schema().cloned()
        {
            let settings = self.settings.of_type(&slug).clone();
            let empty = Collection::new(content_type, published, settings);
            self.collections.insert(slug, empty);
        }
        // The stored versions stay as they are, and are read again under the new schema.
        for entry in old_entries.values() {
            checkpoint();
            self.put_entry(&entry.id, Some(entry.published.clone()));
        }
    }

    fn put_entry(&mut self, id: &EntryId, published: Option<Published>) {
        let entry = published.and_then(|published| self.read(id, published));
        self.replace_entry(id, entry.map(Arc::new));
    }

    /// Any version of an entry, as this site would hold it. `None` if the site lacks its type.
    pub fn read(&self, id: &EntryId, published: Published) -> Option<Entry> {
        let collection = self.collection(&id.content_type)?;
        let content_type = collection.content_type.clone();
        let entry = Entry::read(id.key.clone(), content_type, published, &self.public_url);
        Some(entry.under_at(&collection.settings, &self.public_url))
    }

    fn replace_entry(&mut self, id: &EntryId, entry: Option<Arc<Entry>>) {
        let Some(collection) = self.collections.get_mut(&id.content_type) else {
            return;
        };
        if let Some(old) = collection.remove(&id.key) {
            unlink(&mut self.referrers, &old);
            self.addresses.remove(&old);
        }
        if let Some(entry) = entry {
            link(&mut self.referrers, &entry);
            self.addresses.add(&entry);
            collection.insert(entry);
        }
    }

    /// The slugs of the types that are new, gone or revised.
    pub(crate) fn types_changed_since(&self, earlier: &Self) -> BTreeSet<Arc<str>> {
        let mut changed = BTreeSet::new();
        for slug in self.slugs().chain(earlier.slugs()) {
            let new = self.content_type(slug).map(Arc::as_ptr);
            let old = earlier.content_type(slug).map(Arc::as_ptr);
            if new != old {
                changed.insert(slug.clone());
            }
        }
        changed
    }

    /// For a mask of `earlier` that has its new types already: makes the same changes to its
    /// entries as lead from `earlier` to `whole`.
    pub(crate) fn follow_entries(&mut self, earlier: &Self, whole: &Self) {
        self.addresses.former = whole.addresses.former.clone();
        let nothing = ByKey::new();
        for (slug, collection) in &whole.collections {
            // The mask has its own versions of these.
            if Class::of(slug).is_structure() {
                continue;
            }
            let Some(own_type) = self.content_type(slug) else {
                continue;
            };
            let is_unmasked = Arc::ptr_eq(own_type, &collection.content_type);
            let old_entries = earlier
                .collection(slug)
                .map_or(&nothing, Collection::by_key);
            for changed in collection.differing(old_entries) {
                let entry = whole.entry(&changed.id);
                if is_unmasked {
                    self.replace_entry(&changed.id, entry.cloned());
                } else {
                    self.put_entry(&changed.id, entry.map(|entry| entry.published.clone()));
                }
            }
            // The entries are the same now, and sharing their map shares its indexes too.
            if is_unmasked {
                self.collections.insert(slug.clone(), collection.clone());
            }
        }
    }

    /// Those of users' types, so of no hidden one.
    pub fn collections(&self) -> impl Iterator<Item = &Collection> {
        self.collections
            .values()
            .filter(|collection| Class::of(&collection.content_type.slug) == Class::Content)
    }

    pub fn collection(&self, slug: &str) -> Option<&Collection> {
        self.collections.get(slug)
    }

    pub fn content_type(&self, slug: &str) -> Option<&Arc<ContentType>> {
        self.collection(slug)
            .map(|collection| &collection.content_type)
    }

    pub fn entry(&self, id: &EntryId) -> Option<&Arc<Entry>> {
        self.stored_entry(id).filter(|entry| self.shows(entry))
    }

    pub(crate) fn seat_of(&self, id: &EntryId) -> Option<Seat> {
        self.collection(&id.content_type)?.seats.of(&id.key)
    }

    /// Its entries times its locales, in proportion to which caches are sized.
    pub fn localized_entry_count(&self) -> usize {
        let entries: usize = self.collections.values().map(Collection::entry_count).sum();
        entries * self.locales().all().len().max(1)
    }

    /// The entries that use this one, each with whether it quotes a value, as against only
    /// embedding the entry.
    pub fn referrers(&self, used: &EntryId) -> impl Iterator<Item = (&EntryId, bool)> + use<'_> {
        self.uses_of(used)
            .map(|(holder, uses)| (holder, uses.quotes))
    }

    pub(crate) fn uses_of(
        &self,
        used: &EntryId,
    ) -> impl Iterator<Item = (&EntryId, Uses)> + use<'_> {
        let used = used.clone();
        let rows = self.referrers.range((used.clone(), EntryId::new("", ""))..);
        rows.take_while(move |((target, _), _)| *target == used)
            .map(|((_, holder), uses)| (holder, *uses))
    }

    /// The rules in force, each with its version.
    pub fn rules(&self) -> impl Iterator<Item = (&Rule, i64)> {
        self.all_rules()
            .filter(|(rule, _)| !rule.definition.retired)
    }

    /// Retired ones too.
    pub fn all_rules(&self) -> impl Iterator<Item = (&Rule, i64)> {
        self.rules
            .values()
            .filter_map(|published| Some((&**published.version.rule()?, published.version.number)))
    }

    pub fn item(&self, item: &ItemId) -> Option<&Published> {
        match item {
            ItemId::Schema(slug) => self
                .collection(slug)
                .map(|collection| &collection.published),
            ItemId::Entry(id) => self.stored_entry(id).map(|entry| &entry.published),
            ItemId::Rule(key) => self.rules.get(key),
        }
    }

    pub fn known_collection(&self, slug: &str) -> Result<&Collection, Fault> {
        if let Some(collection) = self.collection(slug)
            && !Class::of(slug).is_structure()
        {
            return Ok(collection);
        }
        let slugs = self
            .collections()
            .map(|collection| &*collection.content_type.slug);
        let advice = suggest(slug, slugs);
        let slug = clip(slug, 80);
        let message = format!("There is no published content type `{slug}`. {advice}");
        Err(Fault::of(Code::ContentTypeNotFound, message))
    }

    pub fn known_entry(&self, slug: &str, key: &str) -> Result<&Arc<Entry>, Fault> {
        let collection = self.known_collection(slug)?;
        let found = collection.entries.get(normal_key(key).as_str());
        if let Some(entry) = found.filter(|entry| self.shows(entry)) {
            return Ok(entry);
        }
        let place = match found.and(self.locale()) {
            Some(locale) => format!(" in the locale {}", locale.code()),
            None => String::new(),
        };
        let key = clip(key, 200);
        let message = format!("There is no `{slug}` with the key `{key}`{place}.");
        Err(Fault::of(Code::EntryNotFound, message))
    }
}

fn link(referrers: &mut Referrers, entry: &Entry) {
    for link in &entry.links {
        let pair = (link.target.clone(), entry.id.clone());
        referrers.entry(pair).or_default().add(link);
    }
}

fn unlink(referrers: &mut Referrers, entry: &Entry) {
    for link in &entry.links {
        referrers.remove(&(link.target.clone(), entry.id.clone()));
    }
}

//! One snapshot holds every locale. A lens is the same snapshot, as one kind of reader gets it.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

use super::{Collection, Snapshot};
use crate::entry::{Entry, Fallback};
use crate::item::EntryId;
use crate::locale::{Locale, Locales};
use crate::schema::Field;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// Every entry, with the locale's own values.
    #[default]
    Editing,
    /// The entries that exist in the locale, with fallbacks. Each says which locale it is in.
    Delivery,
    /// The same without fallbacks.
    StrictDelivery,
    /// Delivery for a reader who names no locale: the base's, with no word of locales.
    PlainDelivery,
    /// The same for one who wants no fallbacks in the paths of other locales.
    PlainStrictDelivery,
}

const PURPOSES: usize = 5;

/// A reader's locale and purpose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lens {
    locale: u8,
    purpose: Purpose,
}

/// Each is made once, so that it keeps its serial, by which caches know it.
#[derive(Default)]
pub(super) struct Lenses(OnceLock<Box<[OnceLock<Arc<Snapshot>>]>>);

/// A copy of a snapshot is about to be changed, so the lenses would not be its own.
impl Clone for Lenses {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Snapshot {
    pub fn locales(&self) -> &Arc<Locales> {
        self.settings.locales()
    }

    /// The locale in which it is read; `None` on a site that has none.
    pub fn locale(&self) -> Option<&Locale> {
        self.locales().all().get(usize::from(self.lens.locale))
    }

    /// The same, if its reader has asked for it.
    pub fn named_locale(&self) -> Option<&Locale> {
        match self.lens.purpose {
            Purpose::Delivery | Purpose::StrictDelivery => self.locale(),
            Purpose::Editing => self.locale().filter(|locale| !locale.is_base()),
            Purpose::PlainDelivery | Purpose::PlainStrictDelivery => None,
        }
    }

    pub fn purpose(&self) -> Purpose {
        self.lens.purpose
    }

    pub fn lens(&self) -> Lens {
        self.lens
    }

    /// This site in a locale, or else in its base. The locale may be another revision's.
    pub fn seen_in(self: &Arc<Self>, locale: Option<&Locale>, purpose: Purpose) -> Arc<Self> {
        self.through(locale, purpose).unwrap_or(self).clone()
    }

    /// The same, as delivery gives it.
    pub fn delivered_in(&self, locale: Option<&Locale>) -> &Self {
        self.through(locale, Purpose::Delivery)
            .map_or(self, Arc::as_ref)
    }

    /// `None` if that is how it is read already.
    fn through(&self, locale: Option<&Locale>, purpose: Purpose) -> Option<&Arc<Self>> {
        let locales = self.locales();
        let own = locale.and_then(|locale| locales.find(locale.code()));
        let index = own.or(locales.base())?.index();
        let lens = Lens {
            locale: index as u8,
            purpose,
        };
        if lens == self.lens {
            return None;
        }
        let count = locales.all().len() * PURPOSES;
        let lenses = self
            .lenses
            .0
            .get_or_init(|| (0..count).map(|_| OnceLock::new()).collect());
        let made = lenses
            .get(index * PURPOSES + purpose as usize)?
            .get_or_init(|| {
                Arc::new(Self {
                    lens,
                    serial: crate::next_serial(),
                    ..self.clone()
                })
            });
        Some(made)
    }

    pub fn fallback(&self) -> Fallback {
        match self.lens.purpose {
            Purpose::Editing | Purpose::StrictDelivery | Purpose::PlainStrictDelivery => {
                Fallback::None
            }
            Purpose::Delivery | Purpose::PlainDelivery => Fallback::Used,
        }
    }

    /// Whether its reader gets this entry of its own.
    pub fn shows(&self, entry: &Entry) -> bool {
        self.lens.purpose == Purpose::Editing
            || entry.exists_at(self.lens.locale.into(), self.fallback())
    }

    pub fn entries_of<'a>(
        &'a self,
        collection: &'a Collection,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        collection.entries().filter(|entry| self.shows(entry))
    }

    /// Whether or not it exists in the locale.
    pub fn stored_entry(&self, id: &EntryId) -> Option<&Arc<Entry>> {
        self.collection(&id.content_type)?.entries.get(&id.key)
    }

    /// A top-level field's value for its reader, with its tokens.
    pub fn value<'a>(&self, entry: &'a Entry, field: &Field) -> Option<Cow<'a, Value>> {
        self.value_with(entry, field, self.fallback())
    }

    pub(crate) fn value_with<'a>(
        &self,
        entry: &'a Entry,
        field: &Field,
        fallback: Fallback,
    ) -> Option<Cow<'a, Value>> {
        match self.locale() {
            Some(locale) => entry.value_in(field, locale, fallback),
            None => entry.values.get(&field.name).map(Cow::Borrowed),
        }
    }

    /// An entry's path for its reader.
    pub fn url<'a>(&self, entry: &'a Entry) -> Option<&'a str> {
        match self.locale() {
            Some(locale) => entry.url_in(locale),
            None => entry.url(),
        }
    }

    /// By code, an entry's path in each locale in which such a reader would find it.
    pub fn alternates(&self, entry: &Entry) -> Map<String, Value> {
        let mut alternates = Map::new();
        for locale in entry.locales().all() {
            if let Some(url) = entry.url_in(locale)
                && entry.exists_at(locale.index(), self.fallback())
            {
                alternates.insert(locale.code().to_owned(), url.into());
            }
        }
        alternates
    }

    /// The entry with its reader's values in `values`.
    pub fn as_read(&self, entry: &Arc<Entry>) -> Arc<Entry> {
        match self.locale() {
            Some(locale) if !locale.is_base() => Arc::new(entry.in_locale(locale, self.fallback())),
            _ => entry.clone(),
        }
    }
}

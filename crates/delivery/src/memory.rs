//! What delivery remembers, within one budget of bytes: entries as they are delivered, and whole
//! replies. A reader is admitted before anything is looked up, and every key names its audience.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};

use fluentcms_core::entry::Entry;
use fluentcms_core::links::Lookups;
use fluentcms_core::snapshot::{Lens, Snapshot};
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use crate::body::Body;
use crate::extent::Extent;
use crate::gzip::Encoding;
use crate::sightings::Sightings;

const BASE_BYTES: u64 = 16 << 20;
/// For each entry in each locale: about a page of text, compressed.
const ENTRY_BYTES: u64 = 1_400;
/// What an item takes besides its body, its name and its lookups.
const ITEM_BYTES: usize = 250;
/// Few, since no item larger than one shard's share of the budget is kept.
const SHARDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    Public,
    /// Is also told who reviewed an entry.
    TokenHolder,
    /// Also reads what is not published.
    Previewer,
}

/// All that bears on a body besides the site and what is asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reader {
    pub audience: Audience,
    pub lens: Lens,
    pub encoding: Encoding,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// By its serial.
    Entry(Reader, u64, Extent),
    /// By its address. The site is not in the key, so a newer reply takes an older one's place.
    Reply(Reader, Arc<str>),
    /// The same for GraphQL, by a digest of the request.
    Operation(Reader, [u8; 32]),
}

impl Key {
    pub fn of_entry(reader: Reader, entry: &Entry, extent: &Extent) -> Self {
        Self::Entry(reader, entry.serial(), extent.clone())
    }

    pub fn reader(&self) -> Reader {
        let (Self::Entry(reader, ..) | Self::Reply(reader, _) | Self::Operation(reader, _)) = self;
        *reader
    }
}

pub struct Remembered {
    pub body: Body,
    pub validity: Validity,
}

pub enum Validity {
    /// In the snapshot with this serial.
    In(u64),
    While(Lookups),
}

impl Remembered {
    pub fn holds_in(&self, site: &Snapshot) -> bool {
        match &self.validity {
            Validity::In(serial) => *serial == site.serial(),
            Validity::While(lookups) => lookups.hold_in(site),
        }
    }
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Arc<Remembered>> for ByBytes {
    fn weight(&self, key: &Key, remembered: &Arc<Remembered>) -> u64 {
        let name = match key {
            Key::Entry(_, _, extent) => extent.bytes(),
            Key::Reply(_, address) => address.len(),
            Key::Operation(..) => 0,
        };
        let lookups = match &remembered.validity {
            Validity::In(_) => 0,
            Validity::While(lookups) => lookups.bytes(),
        };
        (ITEM_BYTES + name + lookups + remembered.body.bytes.len()) as u64
    }
}

pub struct Memory {
    cache: Cache<Key, Arc<Remembered>, ByBytes>,
    /// Otherwise the budget follows the site's size.
    is_fixed: bool,
    fitted_to_revision: AtomicI64,
    stores: AtomicU64,
    sightings: Sightings,
}

impl Memory {
    pub fn new(fixed_bytes: Option<u64>) -> Self {
        let bytes = fixed_bytes.unwrap_or(BASE_BYTES);
        let items = (bytes.min(BASE_BYTES) / ENTRY_BYTES) as usize;
        let options = OptionsBuilder::new()
            .shards(SHARDS)
            .estimated_items_capacity(items)
            .weight_capacity(bytes)
            .build();
        let cache = match options {
            Ok(options) => {
                let hasher = DefaultHashBuilder::default();
                Cache::with_options(options, ByBytes, hasher, DefaultLifecycle::default())
            }
            Err(_) => Cache::with_weighter(items, bytes, ByBytes),
        };
        Self {
            cache,
            is_fixed: fixed_bytes.is_some(),
            fitted_to_revision: AtomicI64::new(-1),
            stores: AtomicU64::new(0),
            sightings: Sightings::default(),
        }
    }

    /// It may be from another site.
    pub(crate) fn last(&self, key: &Key) -> Option<Arc<Remembered>> {
        self.cache.get(key)
    }

    pub(crate) fn get(&self, key: &Key, site: &Snapshot) -> Option<Body> {
        let remembered = self.last(key)?;
        remembered.holds_in(site).then(|| remembered.body.clone())
    }

    pub(crate) fn keep(&self, key: Key, site: &Snapshot, body: Body, validity: Validity) {
        if !self.is_fixed && key.reader().audience != Audience::Previewer {
            self.fit_to(site);
        }
        self.stores.fetch_add(1, Ordering::Relaxed);
        self.cache
            .insert(key, Arc::new(Remembered { body, validity }));
    }

    /// Whether it was asked for lately. It has been now.
    pub(crate) fn is_repeat(&self, key: &Key) -> bool {
        self.sightings.is_repeat(key)
    }

    /// What it takes, and its budget.
    pub fn bytes(&self) -> (u64, u64) {
        (self.cache.weight(), self.cache.capacity())
    }

    /// How many entries and replies it lacked, and was then given.
    pub fn stores(&self) -> u64 {
        self.stores.load(Ordering::Relaxed)
    }

    fn fit_to(&self, site: &Snapshot) {
        let fitted = &self.fitted_to_revision;
        if fitted.load(Ordering::Relaxed) < site.revision {
            fitted.store(site.revision, Ordering::Relaxed);
            let entries = site.localized_entry_count() as u64;
            // In whole megabytes, so that most publishes leave it as it is.
            let budget = (BASE_BYTES + ENTRY_BYTES * entries).next_multiple_of(1 << 20);
            if budget != self.cache.capacity() {
                self.cache.set_capacity(budget);
            }
        }
    }
}

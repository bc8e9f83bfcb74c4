//! The indexes of a site, within one budget of bytes. All of its snapshots share them.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::index::{Effort, Index, Subject};
use crate::snapshot::{Collection, Lens, Snapshot};

const BASE_BYTES: usize = 8 << 20;
/// For each entry in each locale: about a dozen indexes.
const ENTRY_BYTES: usize = 600;
/// Stands for the key, which may hold a filter's text.
const SHELF_BYTES: usize = 4 << 10;
/// So few that the cache has one shard, with all of the capacity.
const EXPECTED_INDEXES: usize = 48;

#[derive(Clone, Default)]
pub struct Indexes(Arc<OnceLock<Cache<Key, Weighed, ByBytes>>>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    lineage: u64,
    lens: Lens,
    subject: Subject,
}

#[derive(Clone)]
struct Weighed {
    shelf: Arc<Shelf>,
    bytes: usize,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Weighed> for ByBytes {
    fn weight(&self, _: &Key, weighed: &Weighed) -> u64 {
        (SHELF_BYTES + weighed.bytes) as u64
    }
}

/// The states of one index.
#[derive(Default)]
struct Shelf {
    states: RwLock<States>,
    /// So that many requests for a new index build it once.
    building: Mutex<()>,
}

#[derive(Default)]
struct States {
    newest: Arc<Index>,
    /// The one that it was patched from, for readers of another revision or of a preview.
    earlier: Arc<Index>,
    earlier_was_read_last: AtomicBool,
}

impl States {
    fn read(&self, site: &Snapshot, collection: &Collection) -> Option<Arc<Index>> {
        for (index, is_earlier) in [(&self.newest, false), (&self.earlier, true)] {
            if index.holds(site, collection) {
                self.earlier_was_read_last
                    .store(is_earlier, Ordering::Relaxed);
                return Some(index.clone());
            }
        }
        None
    }

    /// The one that stays when another is made.
    fn read_last(&self) -> Arc<Index> {
        if self.earlier_was_read_last.load(Ordering::Relaxed) {
            self.earlier.clone()
        } else {
            self.newest.clone()
        }
    }

    fn bytes(&self) -> usize {
        self.newest.bytes_beside(&Index::default())
            + self.newest.seating_bytes()
            + self.earlier.bytes_beside(&self.newest)
    }
}

impl Indexes {
    /// `None` if it would take more than `effort`.
    pub fn get(
        &self,
        site: &Snapshot,
        collection: &Collection,
        subject: Subject,
        effort: Effort,
    ) -> Option<Arc<Index>> {
        let key = Key {
            lineage: collection.lineage,
            lens: site.lens(),
            subject,
        };
        let shelf = self.shelf(&key);
        if let Some(index) = shelf.states.read().read(site, collection) {
            return Some(index);
        }
        // A quick patch is made twice rather than waited for.
        let _building = (effort == Effort::Any).then(|| shelf.building.lock());
        let earlier = {
            let states = shelf.states.read();
            if let Some(index) = states.read(site, collection) {
                return Some(index);
            }
            states.read_last()
        };
        let most_bytes = self.fit_to(site) / 2;
        let index = earlier.patched(site, collection, &key.subject, effort, most_bytes)?;
        let index = Arc::new(index);
        let states = States {
            newest: index.clone(),
            earlier,
            earlier_was_read_last: AtomicBool::new(false),
        };
        let bytes = states.bytes();
        *shelf.states.write() = states;
        let shelf = shelf.clone();
        self.keep(&key, Weighed { shelf, bytes });
        Some(index)
    }

    fn cache(&self) -> &Cache<Key, Weighed, ByBytes> {
        self.0
            .get_or_init(|| Cache::with_weighter(EXPECTED_INDEXES, BASE_BYTES as u64, ByBytes))
    }

    fn shelf(&self, key: &Key) -> Arc<Shelf> {
        let Ok(weighed) = self.cache().get_or_insert_with(key, || {
            let shelf = Arc::default();
            Ok::<_, Infallible>(Weighed { shelf, bytes: 0 })
        });
        weighed.shelf
    }

    /// Gives the budget. It never shrinks, since a mask or an earlier revision has fewer entries.
    fn fit_to(&self, site: &Snapshot) -> usize {
        let cache = self.cache();
        let wanted = (BASE_BYTES + ENTRY_BYTES * site.localized_entry_count()) as u64;
        if wanted > cache.capacity() {
            cache.set_capacity(wanted);
        }
        cache.capacity() as usize
    }

    fn keep(&self, key: &Key, weighed: Weighed) {
        let cache = self.cache();
        cache.insert(key.clone(), weighed.clone());
        // For a key that it has seen, the cache makes room afterwards, and may evict that very item.
        // For a new key it makes room first.
        if !cache.contains_key(key) {
            cache.insert(key.clone(), weighed);
        }
    }

    /// What they take, and their budget.
    #[cfg(test)]
    pub(super) fn bytes(&self) -> (u64, u64) {
        assert_eq!(self.cache().num_shards(), 1);
        (self.cache().weight(), self.cache().capacity())
    }
}

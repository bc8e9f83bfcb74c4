//! The indexes that a type keeps, by their columns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::index::{Column, Index};
use crate::snapshot::{Collection, Snapshot};

/// An index weighs as many as its rows, but no more than this, so that none is too heavy to keep.
const HEAVIEST: u64 = 100_000;
/// Nor less than this, since even a small one keeps replaced entries alive.
const LIGHTEST: u64 = HEAVIEST / 4;
const CAPACITY: u64 = 12 * HEAVIEST;
/// So few that the cache has one shard, with all of the capacity.
const MOST_INDEXES: usize = (CAPACITY / LIGHTEST) as usize;

/// Shared by a type's collections in all snapshots.
#[derive(Clone, Default)]
pub struct Indexes(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Made with the first index, since many types are never listed.
    cache: OnceLock<IndexCache>,
    /// So that many requests for a new index build it once.
    building: Mutex<()>,
}

type IndexCache = Cache<Vec<Column>, Arc<Generations>, ByRows>;

/// The indexes that have the same columns.
struct Generations {
    newest: Arc<Index>,
    /// The one that it was patched from, for readers of another revision or of a preview.
    earlier: Option<Arc<Index>>,
    earlier_was_read_last: AtomicBool,
}

#[derive(Clone)]
struct ByRows;

impl Weighter<Vec<Column>, Arc<Generations>> for ByRows {
    fn weight(&self, _: &Vec<Column>, generations: &Arc<Generations>) -> u64 {
        weight(&generations.newest) + generations.earlier.as_deref().map_or(0, weight)
    }
}

fn weight(index: &Index) -> u64 {
    (index.size() as u64).clamp(LIGHTEST, HEAVIEST)
}

impl Indexes {
    /// The index, if it is built already.
    pub fn current(
        &self,
        site: &Snapshot,
        collection: &Collection,
        columns: &[Column],
    ) -> Option<Arc<Index>> {
        let generations = self.0.cache.get()?.get(columns)?;
        generations.read(site, collection).cloned()
    }

    pub fn get(&self, site: &Snapshot, collection: &Collection, columns: &[Column]) -> Arc<Index> {
        if let Some(index) = self.current(site, collection, columns) {
            return index;
        }
        let _building = self.0.building.lock();
        if let Some(index) = self.current(site, collection, columns) {
            return index;
        }
        let cache = self.0.cache.get_or_init(new_cache);
        let earlier = cache.peek(columns).map(|known| known.read_last().clone());
        let index = Arc::new(Index::new(site, collection, columns, earlier.as_deref()));
        let generations = Generations {
            newest: index.clone(),
            earlier,
            earlier_was_read_last: AtomicBool::new(false),
        };
        keep(cache, columns, Arc::new(generations));
        index
    }
}

fn new_cache() -> IndexCache {
    Cache::with_weighter(MOST_INDEXES, CAPACITY, ByRows)
}

fn keep(cache: &IndexCache, columns: &[Column], generations: Arc<Generations>) {
    cache.insert(columns.to_vec(), generations.clone());
    // For a key that it has seen, the cache makes room afterwards, and may evict that very item.
    // For a new key it makes room first.
    if !cache.contains_key(columns) {
        cache.insert(columns.to_vec(), generations);
    }
}

impl Generations {
    fn read(&self, site: &Snapshot, collection: &Collection) -> Option<&Arc<Index>> {
        if self.newest.holds(site, collection) {
            self.earlier_was_read_last.store(false, Ordering::Relaxed);
            return Some(&self.newest);
        }
        let earlier = self.earlier.as_ref()?;
        if !earlier.holds(site, collection) {
            return None;
        }
        self.earlier_was_read_last.store(true, Ordering::Relaxed);
        Some(earlier)
    }

    /// The one that stays when another is built.
    fn read_last(&self) -> &Arc<Index> {
        match &self.earlier {
            Some(earlier) if self.earlier_was_read_last.load(Ordering::Relaxed) => earlier,
            _ => &self.newest,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heaviest_indexes_fit_the_share_that_the_cache_admits() {
        let cache = new_cache();
        assert_eq!(cache.num_shards(), 1);
        assert!(2 * HEAVIEST < cache.shard_capacity() / 2);
    }
}

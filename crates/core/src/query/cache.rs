//! The indexes that a type keeps, by their locale and their columns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use quick_cache::{Equivalent, Weighter};

use super::index::{Column, Index};
use crate::snapshot::{Collection, Lens, Snapshot};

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

type IndexCache = Cache<(Lens, Vec<Column>), Arc<Generations>, ByRows>;

/// A key of the cache that borrows its columns.
#[derive(Hash)]
struct Sought<'a>(Lens, &'a [Column]);

impl Equivalent<(Lens, Vec<Column>)> for Sought<'_> {
    fn equivalent(&self, (lens, columns): &(Lens, Vec<Column>)) -> bool {
        self.0 == *lens && self.1 == columns
    }
}

/// The indexes that have the same columns.
struct Generations {
    newest: Arc<Index>,
    /// The one that it was patched from, for readers of another revision or of a preview.
    earlier: Option<Arc<Index>>,
    earlier_was_read_last: AtomicBool,
}

#[derive(Clone)]
struct ByRows;

impl Weighter<(Lens, Vec<Column>), Arc<Generations>> for ByRows {
    fn weight(&self, _: &(Lens, Vec<Column>), generations: &Arc<Generations>) -> u64 {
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
        let generations = self.0.cache.get()?.get(&Sought(site.lens(), columns))?;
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
        let sought = Sought(site.lens(), columns);
        let earlier = cache.peek(&sought).map(|known| known.read_last().clone());
        let index = Arc::new(Index::new(site, collection, columns, earlier.as_deref()));
        let generations = Generations {
            newest: index.clone(),
            earlier,
            earlier_was_read_last: AtomicBool::new(false),
        };
        keep(cache, &sought, Arc::new(generations));
        index
    }
}

fn new_cache() -> IndexCache {
    Cache::with_weighter(MOST_INDEXES, CAPACITY, ByRows)
}

fn keep(cache: &IndexCache, sought: &Sought, generations: Arc<Generations>) {
    let key = (sought.0, sought.1.to_vec());
    cache.insert(key.clone(), generations.clone());
    // For a key that it has seen, the cache makes room afterwards, and may evict that very item.
    // For a new key it makes room first.
    if !cache.contains_key(sought) {
        cache.insert(key, generations);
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

//! Caches of a few large values, which are weighed in entries.

use std::hash::Hash;

use quick_cache::Weighter;

/// As many entries as the largest set has, twice.
const CAPACITY: usize = 200_000;
/// Each value also keeps a snapshot alive, so even an empty one takes a place.
const PLACES: usize = 16;

pub(crate) type Cache<Key, Value> = quick_cache::sync::Cache<Key, Weighed<Value>, ByEntries>;

#[derive(Clone)]
pub(crate) struct Weighed<Value> {
    pub value: Value,
    /// How many entries it holds that nothing else does.
    pub entries: usize,
}

#[derive(Clone)]
pub(crate) struct ByEntries;

impl<Key, Value> Weighter<Key, Weighed<Value>> for ByEntries {
    /// The cache would refuse a value that nearly fills it, and the largest cost most to make
    /// again.
    fn weight(&self, _: &Key, weighed: &Weighed<Value>) -> u64 {
        weighed.entries.clamp(CAPACITY / PLACES, CAPACITY / 4) as u64
    }
}

pub(crate) fn new<Key: Eq + Hash, Value: Clone>() -> Cache<Key, Value> {
    Cache::with_weighter(PLACES, CAPACITY as u64, ByEntries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_of_the_largest_are_kept_and_no_more() {
        let cache = new();
        for key in 0..10 {
            cache.insert(
                key,
                Weighed {
                    value: (),
                    entries: usize::MAX,
                },
            );
            assert!(cache.get(&key).is_some());
        }
        assert!((3..=4).contains(&cache.len()), "{}", cache.len());
    }
}

//! Which requests have been seen lately, in a fixed space.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};

const PLACES: usize = 16_384;

/// Each hash has two places, so two requests that come in turn do not keep erasing one another.
pub struct Sightings {
    places: Vec<[AtomicU64; 2]>,
    hasher: RandomState,
}

impl Default for Sightings {
    fn default() -> Self {
        Self {
            places: (0..PLACES).map(|_| Default::default()).collect(),
            hasher: RandomState::new(),
        }
    }
}

impl Sightings {
    /// Notes it, and says whether it was seen before. One of long ago may be forgotten.
    pub fn is_repeat(&self, request: &impl Hash) -> bool {
        let hash = self.hasher.hash_one(request);
        let [newer, older] = &self.places[hash as usize % PLACES];
        if newer.load(Ordering::Relaxed) == hash {
            return true;
        }
        let moved = newer.swap(hash, Ordering::Relaxed);
        older.swap(moved, Ordering::Relaxed) == hash
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_first_request_is_a_repeat_and_nearly_every_second_one_is() {
        let sightings = Sightings::default();
        let repeats = || (0..1_000).filter(|it| sightings.is_repeat(it)).count();
        assert_eq!(repeats(), 0);
        assert!(repeats() >= 970);
    }
}

//! Which of a set's items a person reads.

use std::collections::HashSet;

use fluentcms_core::item::ItemId;
use sha2::{Digest, Sha256};

use crate::ChangeSet;

/// What the set's approvals say was read.
pub(crate) enum Reviewed {
    Everything,
    /// Nothing, if no person approved.
    Only(HashSet<ItemId>),
}

impl Reviewed {
    pub fn covers(&self, item: &ItemId) -> bool {
        match self {
            Self::Everything => true,
            Self::Only(items) => items.contains(item),
        }
    }
}

impl ChangeSet {
    /// Those of its `items` that a reviewer must read, where its routing asks only for a sample.
    /// The seed never leaves the server.
    pub(crate) fn sample<'a>(
        &self,
        items: impl Iterator<Item = &'a ItemId>,
    ) -> Option<HashSet<ItemId>> {
        let percent = self.routing.as_ref()?.sample_percent?;
        let mut items: Vec<&ItemId> = items.collect();
        let size = (items.len() * percent as usize).div_ceil(100);
        items.sort_by_cached_key(|item| {
            <[u8; 32]>::from(Sha256::digest(format!("{} {item}", self.sample_seed)))
        });
        Some(items.into_iter().take(size).cloned().collect())
    }

    pub(crate) fn percent_to_read(&self) -> u32 {
        self.routing
            .as_ref()
            .and_then(|routing| routing.sample_percent)
            .unwrap_or(100)
    }

    /// A campaign's end brings back only what was live before, with the provenance that it had.
    pub(crate) fn is_reviewed_in_full(&self) -> bool {
        let approvals = self.approvals();
        self.is_ending
            || approvals
                .iter()
                .any(|approval| approval.sample_percent.is_none())
    }

    pub(crate) fn reviewed<'a>(&self, items: impl Iterator<Item = &'a ItemId>) -> Reviewed {
        if self.is_reviewed_in_full() {
            return Reviewed::Everything;
        }
        if self.approvals().is_empty() {
            return Reviewed::Only(HashSet::new());
        }
        match self.sample(items) {
            Some(sample) => Reviewed::Only(sample),
            None => Reviewed::Everything,
        }
    }
}

//! Which of a set's items a person reads.

use std::collections::HashSet;

use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Proposal;
use fluentcms_core::scope::{Area, Plots};
use sha2::{Digest, Sha256};

use crate::{ChangeSet, Decision};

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
        let items = self.shuffled(items);
        let size = (items.len() * percent as usize).div_ceil(100);
        Some(items.into_iter().take(size).cloned().collect())
    }

    /// The sample, with an item of each of the area's plots that it has missed, so that nobody
    /// approves a part of which they have read nothing.
    pub(crate) fn sample_for(&self, area: &Area, proposal: &Proposal) -> Option<HashSet<ItemId>> {
        let items = proposal.effects.iter().map(|effect| &effect.item);
        let mut sample = self.sample(items.clone())?;
        if area.is_everywhere() {
            return Some(sample);
        }
        let mut read: Plots = sample
            .iter()
            .flat_map(|item| proposal.plots_of(item))
            .collect();
        for item in self.shuffled(items) {
            let plots = proposal.plots_of(item);
            if plots.difference(&read).any(|plot| area.holds(plot)) {
                read.extend(plots);
                sample.insert(item.clone());
            }
        }
        Some(sample)
    }

    fn shuffled<'a>(&self, items: impl Iterator<Item = &'a ItemId>) -> Vec<&'a ItemId> {
        let mut items: Vec<&ItemId> = items.collect();
        items.sort_by_cached_key(|item| {
            <[u8; 32]>::from(Sha256::digest(format!("{} {item}", self.sample_seed)))
        });
        items
    }

    pub(crate) fn percent_to_read(&self) -> u32 {
        self.routing
            .as_ref()
            .and_then(|routing| routing.sample_percent)
            .unwrap_or(100)
    }

    /// A campaign's end brings back only what was live before, with the provenance that it had.
    pub(crate) fn is_reviewed_in_full(&self) -> bool {
        let is_full = |approval: &&Decision| approval.sample_percent.is_none();
        let mut by_plot = self.approvals_by_plot().into_iter();
        self.is_ending || by_plot.all(|(_, approvals)| approvals.iter().any(is_full))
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

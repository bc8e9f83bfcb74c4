//! Which entries differ between two snapshots. The work grows with the difference, not with the
//! site.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::item::EntryId;
use crate::proposal::reads_differently;
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changed {
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    /// `created`, `updated`, `deleted`, or `affected` for one that only reads differently.
    pub change: &'static str,
}

impl Snapshot {
    /// These entries, and every one that uses one of them, however indirectly.
    pub(crate) fn with_users(&self, mut reach: BTreeSet<EntryId>) -> BTreeSet<EntryId> {
        let mut pending: Vec<(EntryId, bool)> = reach.iter().map(|id| (id.clone(), true)).collect();
        let mut followed: HashSet<EntryId> = reach.iter().cloned().collect();
        while let Some((used, is_rewritten)) = pending.pop() {
            for (holder, uses) in self.uses_of(&used) {
                // An address follows from its entry's own values alone.
                let takes_address = uses.links && is_rewritten;
                if !takes_address && !uses.quotes && !uses.embeds {
                    continue;
                }
                reach.insert(holder.clone());
                // A quoted value or an address becomes part of the holder's own; an embedded entry
                // goes no further.
                let goes_on = uses.quotes || takes_address || used.is_media();
                if goes_on && followed.insert(holder.clone()) {
                    pending.push((holder.clone(), false));
                }
            }
        }
        reach
    }

    /// Every entry that may read differently here than in `old`.
    pub fn touched_since(&self, old: &Snapshot) -> BTreeSet<EntryId> {
        let slugs: BTreeSet<_> = old.slugs().chain(self.slugs()).collect();
        let mut touched = BTreeSet::new();
        for slug in slugs {
            match (old.collection(slug), self.collection(slug)) {
                (Some(old), Some(new)) => {
                    touched.extend(new.differing(old.by_key()).map(|entry| entry.id.clone()));
                }
                (Some(only), None) | (None, Some(only)) => {
                    touched.extend(only.entries().map(|entry| entry.id.clone()));
                }
                (None, None) => {}
            }
        }
        self.with_users(touched)
    }

    /// What a front end that was built from `old` must build again.
    pub fn changes_since(&self, old: &Snapshot) -> Vec<Changed> {
        let mut changes = Vec::new();
        for id in self.touched_since(old) {
            if id.is_content()
                && let Some(change) = self.change_since(old, &id)
            {
                changes.push(Changed {
                    content_type: id.content_type.to_string(),
                    key: id.key.to_string(),
                    change,
                });
            }
        }
        changes
    }

    fn change_since(&self, old: &Snapshot, id: &EntryId) -> Option<&'static str> {
        match (old.entry(id), self.entry(id)) {
            (None, None) => None,
            (None, Some(_)) => Some("created"),
            (Some(_), None) => Some("deleted"),
            (Some(before), Some(after)) if before.version() != after.version() => Some("updated"),
            (Some(_), Some(_)) => reads_differently(old, self, id).then_some("affected"),
        }
    }
}

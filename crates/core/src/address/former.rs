//! The paths that entries no longer have. Each leads to an entry, not to another path, so there is
//! never a chain to follow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::item::EntryId;
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FormerPath {
    pub path: Arc<str>,
    /// The last entry that had it, under its present key.
    pub owner: EntryId,
    /// The entry that replaced the owner. It answers only while the owner is gone, so that a revert
    /// or a restore gives the path back.
    pub heir: Option<EntryId>,
}

impl FormerPath {
    pub fn new(path: &str, owner: EntryId, heir: Option<EntryId>) -> Self {
        Self {
            path: path.into(),
            owner,
            heir,
        }
    }
}

/// What becomes of the entries that a set takes from their keys.
#[derive(Default)]
pub(crate) struct Succession {
    /// The new id, by the old one.
    pub moves: BTreeMap<EntryId, EntryId>,
    /// Each with its replacement, if it has one.
    pub deletes: BTreeMap<EntryId, Option<EntryId>>,
}

impl Succession {
    /// What stands for a deleted entry once the set is live. A replacement may itself be moved or
    /// replaced in the same set.
    pub fn replacement(&self, deleted: &EntryId) -> Option<&EntryId> {
        let mut heir = self.deletes.get(deleted)?.as_ref()?;
        for _ in 0..super::HOPS {
            if let Some(moved) = self.moves.get(heir) {
                return Some(moved);
            }
            match self.deletes.get(heir) {
                Some(Some(next)) => heir = next,
                _ => break,
            }
        }
        Some(heir)
    }

    fn passed_on(&self, former: &FormerPath) -> FormerPath {
        let mut next = former.clone();
        if let Some(moved) = self.moves.get(&former.owner) {
            next.owner = moved.clone();
        }
        if self.deletes.contains_key(&former.owner) {
            next.heir = self.replacement(&former.owner).cloned();
        } else if let Some(heir) = &former.heir
            && let Some(later) = self.moves.get(heir).or(self.replacement(heir))
        {
            next.heir = Some(later.clone());
        }
        next
    }

    /// The paths that `rewritten` entries lose, and the former ones that lead somewhere new.
    pub fn retired(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        rewritten: &BTreeSet<EntryId>,
    ) -> Vec<FormerPath> {
        let mut retired = BTreeMap::new();
        if !self.moves.is_empty() || !self.deletes.is_empty() {
            for former in before.addresses.former.values() {
                let next = self.passed_on(former);
                if next != *former {
                    retired.insert(next.path.clone(), next);
                }
            }
        }
        for id in rewritten {
            let Some(path) = before.entry(id).and_then(|entry| entry.path()) else {
                continue;
            };
            let former = self.passed_on(&FormerPath::new(path, id.clone(), None));
            if after.entry(&former.owner).and_then(|entry| entry.path()) != Some(path) {
                retired.insert(former.path.clone(), former);
            }
        }
        retired.into_values().collect()
    }
}

impl Snapshot {
    /// This site, in which these paths now lead where they say.
    pub fn with_former_paths(mut self, paths: impl IntoIterator<Item = FormerPath>) -> Self {
        for former in paths {
            self.addresses.former.insert(former.path.clone(), former);
        }
        self.renewed()
    }

    /// This site, as if nothing had ever had these paths.
    pub fn without_former_paths(mut self, paths: &[String]) -> Self {
        for path in paths {
            self.addresses.former.remove(path.as_str());
        }
        self.renewed()
    }
}

//! The paths that entries no longer have. Each leads to an entry, not to another path, so there is
//! never a chain to follow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::entry::Entry;
use crate::item::EntryId;
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FormerPath {
    pub path: Arc<str>,
    /// The last entry that had it, and then each that replaced the one before, under their present
    /// keys. The first that is live answers, so a revert or a restore gives the path back.
    pub holders: Vec<EntryId>,
}

impl FormerPath {
    pub fn new(path: &str, holders: Vec<EntryId>) -> Self {
        Self {
            path: path.into(),
            holders,
        }
    }

    pub(crate) fn holder_in<'a>(&self, site: &'a Snapshot) -> Option<&'a Arc<Entry>> {
        self.holders.iter().find_map(|id| site.entry(id))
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
        let mut holders = Vec::new();
        for holder in &former.holders {
            holders.push(self.moves.get(holder).unwrap_or(holder).clone());
            if self.deletes.contains_key(holder) {
                let heir = self
                    .replacement(holder)
                    .filter(|heir| !holders.contains(heir));
                holders.extend(heir.cloned());
                break;
            }
        }
        FormerPath::new(&former.path, holders)
    }

    /// The paths that `rewritten` entries lose, and the former ones that lead somewhere new.
    pub fn retired(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        rewritten: &BTreeSet<EntryId>,
        is_revert: bool,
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
            let former = self.passed_on(&FormerPath::new(path, vec![id.clone()]));
            let holder = former.holder_in(after);
            // A page that a revert takes away leaves the path to whatever it had led to.
            let gives_back =
                is_revert && holder.is_none() && before.addresses.former.contains_key(path);
            let stays = holder.is_some_and(|holder| holder.path() == Some(path));
            if !gives_back && (!stays || former.holders.len() > 1) {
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

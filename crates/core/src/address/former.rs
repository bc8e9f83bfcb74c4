//! The paths that entries no longer have. Each leads to an entry, not to another path, so there is
//! never a chain to follow.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::entry::Entry;
use crate::item::EntryId;
use crate::locale::Locale;
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FormerPath {
    /// In another locale than the base it ends with `#` and the code, as in `/a#fr`. That sorts
    /// before any longer path.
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

    /// The path, and its locale's code unless that is the base.
    pub(crate) fn place(&self) -> (&str, Option<&str>) {
        match self.path.split_once('#') {
            Some((path, code)) => (path, Some(code)),
            None => (&self.path, None),
        }
    }

    pub(crate) fn holder_in<'a>(&self, site: &'a Snapshot) -> Option<&'a Arc<Entry>> {
        self.holders.iter().find_map(|id| site.stored_entry(id))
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
        for entry in rewritten.iter().filter_map(|id| before.entry(id)) {
            for locale in before.locales().each() {
                let Some(path) = entry.path(locale) else {
                    continue;
                };
                let key = match locale.and_then(Locale::tag) {
                    Some(code) => format!("{path}#{code}"),
                    None => path.to_string(),
                };
                let former = self.passed_on(&FormerPath::new(&key, vec![entry.id.clone()]));
                let holder = former.holder_in(after);
                // A page that a revert takes away leaves the path to whatever it had led to.
                let gives_back = is_revert
                    && holder.is_none_or(|holder| locale.is_some_and(|it| !holder.exists_in(it)))
                    && before.addresses.former.contains_key(key.as_str());
                let stays = holder.is_some_and(|holder| holder.path(locale) == Some(path));
                if !gives_back && (!stays || former.holders.len() > 1) {
                    retired.insert(former.path.clone(), former);
                }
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

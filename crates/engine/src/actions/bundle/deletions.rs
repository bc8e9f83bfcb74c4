//! A bundle's deletions, which take with them the links and redirects that lead to their entries.

use std::collections::{BTreeSet, HashSet};

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::scope::Power;

use super::Bundled;
use crate::Result;
use crate::actions::draft::{Draft, Wanted};

impl Draft {
    /// An entry that only the set has is taken out of it.
    pub(super) async fn put_deletions(
        self,
        ids: &[EntryId],
        bundled: &mut Bundled,
    ) -> Result<Self> {
        if ids.is_empty() || !bundled.refused.is_empty() {
            return Ok(self);
        }
        self.actor.scope().allows(Power::Delete)?;
        let mut draft = self.write_and_go_on().await?;
        let (view, _) = draft.view_and_operations().await?;
        let site = view.site();
        let mut doomed: HashSet<&EntryId> = HashSet::new();
        let mut changes = Vec::new();
        for id in ids.iter().filter(|id| site.entry(id).is_some()) {
            doomed.insert(id);
            doomed.extend(site.redirects_to(id).into_iter().map(|entry| &entry.id));
            changes.push((id, None));
            bundled.deleted.push(ItemId::Entry(id.clone()));
        }
        let in_order: BTreeSet<&EntryId> = doomed.iter().copied().collect();
        let items: Vec<ItemId> = in_order.into_iter().cloned().map(ItemId::Entry).collect();
        let pending = draft.pending_on_all(&items).await?;
        for item in items {
            let wanted = Wanted::new(draft.published(&item), None);
            draft.restage(item.clone(), pending.get(&item), wanted);
        }
        draft.relink_all(site, &changes, &doomed).await?;
        Ok(draft)
    }
}

//! What the rules say of entries as they are written, so that an agent learns it before it
//! submits.

use std::collections::BTreeSet;
use std::sync::Arc;

use fluentcms_core::check_types::Rulings;
use fluentcms_core::entry::Entry;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
use fluentcms_core::rules::{NOT_JUDGED, Outcome};
use fluentcms_core::schema::ContentType;

use super::draft::Draft;
use crate::Result;
use crate::examine::on_bench;

impl Draft {
    /// It reads only the entries that these link to, never the whole set, so that filling a set
    /// stays linear.
    pub(super) async fn warnings(
        &mut self,
        content_type: &Arc<ContentType>,
        docs: Vec<(EntryId, Doc)>,
    ) -> Result<Vec<Finding>> {
        let is_checked = self
            .site
            .rules()
            .any(|(rule, _)| rule.check().is_some() && rule.covers(&content_type.slug));
        if !is_checked {
            return Ok(Vec::new());
        }
        let engine = &self.writer.engine;
        let published = engine.visible_site(&self.actor, self.site.clone()).await?;
        let content_type = self.actor.scope().visible_type(content_type);
        let entries: Vec<Entry> = docs
            .into_iter()
            .map(|(id, doc)| self.read(&id.key, &content_type, doc))
            .collect();
        let linked = self.linked_items(&entries);
        let mut updates = Vec::new();
        for (item, pending) in self.pending_on_all(&linked).await? {
            let scope = self.actor.scope();
            let proposed = pending.operation.proposed;
            let masked = proposed.and_then(|version| scope.mask_version(&item, &version, &[]));
            updates.push((item, masked.map(|version| Published::draft(version.doc))));
        }
        let site = published.with(published.revision, updates);
        let mut outcome = Outcome::default();
        let by = self.set.initiator_in_full();
        on_bench(&published, &by, &Rulings::new(), |bench| {
            for entry in &entries {
                bench.check_entry(entry, &site, &mut outcome);
            }
        });
        outcome
            .findings
            .retain(|finding| finding.code != NOT_JUDGED);
        Ok(outcome.findings)
    }

    /// The entries that these link to, and those of their types that are not published.
    fn linked_items(&self, entries: &[Entry]) -> Vec<ItemId> {
        let mut items = BTreeSet::new();
        for link in entries.iter().flat_map(|entry| &entry.links) {
            let slug = &link.target.content_type;
            if self.site.collection(slug).is_none() {
                items.insert(ItemId::Schema(slug.clone()));
            }
            items.insert(ItemId::Entry(link.target.clone()));
        }
        items.into_iter().collect()
    }
}

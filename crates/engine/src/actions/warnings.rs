//! What the rules say of entries as they are written, so that an agent learns it before it submits.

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
    /// It reads only the entries that these link to, never the whole set, so that filling a set stays linear.
    pub(super) async fn warnings(
        &mut self,
        content_type: &Arc<ContentType>,
        docs: Vec<(EntryId, Doc)>,
    ) -> Result<Vec<Finding>> {
        if self
            .site
            .rules()
            .all(|(rule, _)| rule.check().is_none() || !rule.covers(&content_type.slug))
        {
            return Ok(Vec::new());
        }
        let published = self
            .writer
            .engine
            .visible_site(&self.actor, self.site.clone())
            .await?;
        let content_type = self.actor.scope().visible_type(content_type);
        let entries: Vec<Entry> = docs
            .into_iter()
            .map(|(id, doc)| Entry::new(id.key, content_type.clone(), Published::draft(doc)))
            .collect();
        let targets = || {
            entries
                .iter()
                .flat_map(|entry| &entry.links)
                .map(|link| &link.target)
        };
        let new_types = targets()
            .filter(|id| self.site.collection(&id.content_type).is_none())
            .map(|id| ItemId::Schema(id.content_type.clone()));
        let named: std::collections::BTreeSet<ItemId> = new_types
            .chain(targets().cloned().map(ItemId::Entry))
            .collect();
        let pending = self
            .pending_on_all(&named.into_iter().collect::<Vec<_>>())
            .await?;
        let scope = self.actor.scope();
        let updates = pending.into_iter().map(|(item, pending)| {
            let version = pending
                .operation
                .proposed
                .and_then(|version| scope.mask_version(&item, &version, &[]));
            (item, version.map(|version| Published::draft(version.doc)))
        });
        let (site, mut outcome) = (
            published.with(published.revision, updates.collect()),
            Outcome::default(),
        );
        on_bench(&published, &self.set.initiator, &Rulings::new(), |bench| {
            entries
                .iter()
                .for_each(|entry| bench.check_entry(entry, &site, &mut outcome));
        });
        outcome
            .findings
            .retain(|finding| finding.code != NOT_JUDGED);
        Ok(outcome.findings)
    }
}

//! Deleting a content type, and with it its entries, each as an operation that the reviewer sees.

use fluentcms_core::item::ItemId;
use fluentcms_core::scope::Power;

use super::draft::Draft;
use super::write_entry::number;
use crate::{Actor, ChangeSet, Engine, Result, Target};

impl Engine {
    pub async fn delete_content_type(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        base_version: i64,
    ) -> Result<ChangeSet> {
        let mut draft = self.draft(actor, target).await?;
        draft.actor.scope().allows(Power::Delete)?;
        draft.actor.scope().allows_revising(slug)?;
        let item = ItemId::Schema(slug.into());
        let pending = draft.pending_on(&item).await?;
        if pending.is_none()
            && draft.site.collection(slug).is_none()
            && draft.has_removed(&item).await?
        {
            return Ok(draft.commit().await?.set);
        }
        let base = draft
            .type_base(slug, pending.as_ref(), base_version)
            .await?;
        if !pending
            .as_ref()
            .is_some_and(|pending| pending.deletes(number(&base)))
        {
            draft.stage(item, pending.as_ref(), base.as_ref(), None);
        }
        let mut pending = draft.pending_on_entries(slug).await?;
        for entry in draft
            .site
            .clone()
            .collection(slug)
            .iter()
            .flat_map(|collection| collection.entries())
        {
            let item = ItemId::Entry(entry.id.clone());
            let pending = pending.remove(&item);
            if !pending
                .as_ref()
                .is_some_and(|pending| pending.deletes(Some(entry.version())))
            {
                draft.stage(item, pending.as_ref(), Some(&entry.published.version), None);
            }
        }
        pending
            .into_iter()
            .for_each(|(item, pending)| draft.stage(item, Some(&pending), None, None));
        Ok(draft.commit().await?.set)
    }
}

impl Draft {
    /// Takes back the deletes of a type's entries, for when the type is to stay after all.
    pub(super) async fn spare_entries(&mut self, slug: &str) -> Result<()> {
        let deletes = self
            .pending_on_entries(slug)
            .await?
            .into_iter()
            .filter(|(_, pending)| pending.operation.proposed.is_none());
        deletes.for_each(|(item, pending)| self.stage(item, Some(&pending), None, None));
        Ok(())
    }
}

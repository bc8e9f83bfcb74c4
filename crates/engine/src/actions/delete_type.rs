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
        let held = draft.held_one(&item).await?;
        if held.is_none()
            && draft.site.collection(slug).is_none()
            && draft.has_removed(&item).await?
        {
            return Ok(draft.commit().await?.set);
        }
        let base = draft.type_base(slug, held.as_ref(), base_version).await?;
        if !held
            .as_ref()
            .is_some_and(|held| held.deletes(number(&base)))
        {
            draft.stage(item, held.as_ref(), base.as_ref(), None);
        }
        let mut held = draft.held_entries(slug).await?;
        for entry in draft
            .site
            .clone()
            .collection(slug)
            .iter()
            .flat_map(|collection| collection.entries())
        {
            let item = ItemId::Entry(entry.id.clone());
            let held = held.remove(&item);
            if !held
                .as_ref()
                .is_some_and(|held| held.deletes(Some(entry.version())))
            {
                draft.stage(item, held.as_ref(), Some(&entry.published.version), None);
            }
        }
        held.into_iter()
            .for_each(|(item, held)| draft.stage(item, Some(&held), None, None));
        Ok(draft.commit().await?.set)
    }
}

impl Draft {
    /// Takes back the deletes of a type's entries, for when the type is to stay after all.
    pub(super) async fn spare_entries(&mut self, slug: &str) -> Result<()> {
        let deletes = self
            .held_entries(slug)
            .await?
            .into_iter()
            .filter(|(_, held)| held.operation.proposed.is_none());
        deletes.for_each(|(item, held)| self.stage(item, Some(&held), None, None));
        Ok(())
    }
}

//! Deleting a content type, and with it its entries, each as an operation that the reviewer sees.

use std::sync::Arc;

use fluentcms_core::item::{Doc, ItemId, Version};
use fluentcms_core::proposal::Operation;
use fluentcms_core::scope::Power;
use fluentcms_core::settings::{self, SiteSettings};

use super::draft::{Draft, Wanted};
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
        let pending = pending.as_ref();
        let base = draft.type_base(slug, pending, base_version).await?;
        if !pending.is_some_and(|pending| pending.deletes(number(&base))) {
            draft.stage(item, pending, base.as_ref(), None);
        }
        draft.delete_entries(slug).await?;
        Ok(draft.commit().await?.set)
    }
}

impl Draft {
    /// Deletes a type's published entries, and takes out the set's operations on any others.
    async fn delete_entries(&mut self, slug: &str) -> Result<()> {
        let mut operations = self.pending_on_entries(slug).await?;
        let site = self.site.clone();
        if let Some(collection) = site.collection(slug) {
            for entry in collection.entries() {
                let item = ItemId::Entry(entry.id.clone());
                let pending = operations.remove(&item);
                let pending = pending.as_ref();
                if !pending.is_some_and(|pending| pending.deletes(Some(entry.version()))) {
                    self.stage(item, pending, Some(&entry.published.version), None);
                }
            }
        }
        for (item, pending) in operations {
            self.stage(item, Some(&pending), None, None);
        }
        Ok(())
    }

    /// Takes back the deletes of a type's entries, for when the type is to stay after all.
    pub(super) async fn spare_entries(&mut self, slug: &str) -> Result<()> {
        for (item, pending) in self.pending_on_entries(slug).await? {
            if pending.operation.proposed.is_none() {
                self.stage(item, Some(&pending), None, None);
            }
        }
        Ok(())
    }

    /// A type's settings had to go with it, and so stay with it.
    pub(super) async fn spare_settings(&mut self, slug: &str) -> Result<()> {
        let item = settings::item();
        let Some(pending) = self.pending_on(&item).await? else {
            return Ok(());
        };
        let Operation { base, proposed, .. } = &pending.operation;
        if let Some(old) = base.as_ref().and_then(Version::entry)
            && let Some(new) = proposed.as_ref().and_then(Version::entry)
            && !SiteSettings::read(new).names_type(slug)
        {
            let doc = Doc::Entry(Arc::new(settings::with_type_from(new, old, slug)));
            self.restage(item, Some(&pending), Wanted::new(base.clone(), Some(doc)));
        }
        Ok(())
    }
}

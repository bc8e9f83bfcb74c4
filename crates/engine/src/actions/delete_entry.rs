//! Deleting an entry, and seeing to what links to it.

use std::sync::Arc;

use fluentcms_core::fault::clip;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::scope::Power;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};

use super::draft::{Draft, Wanted};
use super::write_entry::entry_not_found;
use crate::stored::StoredNote;
use crate::{Actor, ChangeSet, Engine, Result, Target};

/// What becomes of the links to an entry that is deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Links {
    /// They stay, and fail the set's checks.
    Keep,
    /// They lead to the entry with this key, and so do the deleted one's paths.
    ReplaceWith(String),
    Remove,
}

#[non_exhaustive]
pub struct DeletedEntry {
    pub change_set: ChangeSet,
    /// How many other entries were changed for it.
    pub rewritten: usize,
}

impl Engine {
    pub async fn delete_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        key: &str,
        base_version: i64,
    ) -> Result<ChangeSet> {
        let id = EntryId::new(slug, key);
        let deleted = self.delete_entry_and_links(actor, target, &id, base_version, Links::Keep);
        Ok(deleted.await?.change_set)
    }

    pub async fn delete_entry_and_links(
        &self,
        actor: &Actor,
        target: &Target,
        id: &EntryId,
        base_version: i64,
        links: Links,
    ) -> Result<DeletedEntry> {
        let mut draft = self.draft(actor, target).await?;
        draft.actor.scope().allows(Power::Delete)?;
        let content_type = draft.type_or_media(&id.content_type).await?;
        let id = EntryId::new(&id.content_type, &normal_key(&id.key));
        let item = ItemId::Entry(id.clone());
        let pending = draft.pending_on(&item).await?;
        let pending = pending.as_ref();

        if pending.is_some() || draft.site.entry(&id).is_some() {
            let seen = draft
                .seen(&content_type, &id, pending, Some(base_version))
                .await?;
            let base = draft
                .planner(&content_type, &id, pending)
                .delete(&seen)?
                .cloned();
            let note = match &links {
                Links::ReplaceWith(key) => Some(StoredNote::ReplacedBy(normal_key(key))),
                Links::Keep => pending
                    .and_then(|own| own.note.clone())
                    .filter(StoredNote::is_for_delete),
                Links::Remove => None,
            };
            if let Some(origin) = pending.and_then(|own| own.note.as_ref()?.moved_from()) {
                draft
                    .note_on_delete(&EntryId::new(&id.content_type, origin), note.clone())
                    .await?;
            }
            draft.restage(item, pending, Wanted::new(base, None).noting(note));
        } else if !draft.has_removed(&item).await? {
            return Err(entry_not_found(&id).into());
        }

        let rewritten = match links {
            Links::Keep => 0,
            Links::ReplaceWith(key) => draft.replace_links(&id, &normal_key(&key)).await?,
            Links::Remove => draft.remove_links(&id).await?,
        };
        Ok(DeletedEntry {
            change_set: draft.commit().await?.set,
            rewritten,
        })
    }
}

impl Draft {
    /// An entry that the set has moved is still published under its old key, and is deleted there.
    async fn note_on_delete(&mut self, id: &EntryId, note: Option<StoredNote>) -> Result<()> {
        let item = ItemId::Entry(id.clone());
        if let Some(pending) = self.pending_on(&item).await?
            && pending.operation.proposed.is_none()
        {
            let wanted = Wanted::new(pending.operation.base.clone(), None);
            self.restage(item, Some(&pending), wanted.noting(note));
        }
        Ok(())
    }

    async fn replace_links(&mut self, id: &EntryId, key: &str) -> Result<usize> {
        let site = self.visible_site().await?;
        let replacement = EntryId::new(&id.content_type, key);
        if replacement == *id {
            let message = "An entry cannot replace itself. Name another's key.";
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("replace_with")
                .into());
        }
        if site.entry(&replacement).is_none() {
            let message = format!(
                "There is no `{}` with the key `{}` to replace it.",
                id.content_type,
                clip(key, 200)
            );
            return Err(Fault::of(Code::EntryNotFound, message)
                .at("replace_with")
                .into());
        }
        self.relink(&site, id, Some(key), &[id]).await
    }

    /// A redirect to the entry is nothing but a link, and so goes whole.
    async fn remove_links(&mut self, id: &EntryId) -> Result<usize> {
        let site = self.site_with(id).await?;
        let redirects = site.redirects_to(id).into_iter();
        let redirects: Vec<ItemId> = redirects
            .map(|entry| ItemId::Entry(entry.id.clone()))
            .collect();
        let pending = self.pending_on_all(&redirects).await?;
        for item in &redirects {
            let wanted = Wanted::new(self.published(item), None);
            self.restage(item.clone(), pending.get(item), wanted);
        }
        Ok(redirects.len() + self.relink(&site, id, None, &[id]).await?)
    }

    /// The visible site with the entry in it, though an earlier write of the set has deleted it.
    async fn site_with(&mut self, id: &EntryId) -> Result<Arc<Snapshot>> {
        let site = self.visible_site().await?;
        if site.entry(id).is_some() {
            return Ok(site);
        }
        let item = ItemId::Entry(id.clone());
        let published = self.site.item(&item).cloned();
        Ok(Arc::new(site.with(site.revision, vec![(item, published)])))
    }
}

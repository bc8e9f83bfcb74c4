//! Giving an entry another key: a create and a delete that are tied by a note, and its links
//! repointed.

use std::sync::Arc;

use fluentcms_core::entry::EntryDoc;
use fluentcms_core::item::{Doc, EntryId, ItemId, Version, normal_key, valid_key};
use fluentcms_core::links::Relink;
use fluentcms_core::schema::ContentType;
use fluentcms_core::scope::Power;
use fluentcms_core::{Code, Fault};

use super::draft::{Draft, Pending, Wanted};
use super::write_entry::{StagedEntry, entry_not_found};
use crate::stored::StoredNote;
use crate::{Actor, Engine, Result, Target, WrittenEntry};

#[non_exhaustive]
pub struct MovedEntry {
    pub written: WrittenEntry,
    /// How many other entries now link to the new key.
    pub repointed: usize,
}

/// One of the two keys, with the set's operation on it.
struct Place {
    id: EntryId,
    pending: Option<Pending>,
}

/// What is moved.
struct Cargo {
    doc: Arc<EntryDoc>,
    /// The version that the old key's delete builds on; none if only the set has the entry there.
    leaves: Option<Version>,
    /// The key under which it is published, if it is.
    origin: Option<String>,
}

impl Engine {
    pub async fn move_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        key: &str,
        new_key: &str,
    ) -> Result<MovedEntry> {
        let mut draft = self.draft(actor, target).await?;
        draft.actor.scope().allows(Power::Delete)?;
        let content_type = draft.type_or_media(slug).await?;
        let new_key = valid_key(new_key).map_err(|fault| fault.at("new_key"))?;
        let from = draft.place(slug, &normal_key(key)).await?;
        let to = draft.place(slug, &new_key).await?;

        let cargo = match draft.moved_already(&from, &to) {
            Some(cargo) => cargo,
            None => draft.cargo(&content_type, &from, &to)?,
        };
        let site = draft.visible_site().await?;
        let visible_type = draft.actor.scope().visible_type(&content_type);
        let relink = Relink::new(&site, &from.id, Some(&new_key));
        let doc = Doc::Entry(Arc::new(cargo.doc.relinked(&visible_type, &relink)));

        let is_back = cargo.origin.as_ref() == Some(&new_key);
        let wanted = if is_back {
            let base = to
                .pending
                .as_ref()
                .and_then(|own| own.operation.base.clone());
            Wanted::new(base, Some(doc.clone()))
        } else {
            Wanted::new(None, Some(doc.clone())).noting(cargo.origin.map(StoredNote::MovedFrom))
        };
        let in_set = wanted.base.as_ref().is_none_or(|base| base.doc != doc);
        let kept = draft.restage(ItemId::Entry(to.id.clone()), to.pending.as_ref(), wanted);
        let left = Wanted::new(cargo.leaves, None);
        draft.restage(ItemId::Entry(from.id.clone()), from.pending.as_ref(), left);
        let repointed = draft
            .relink(&site, &from.id, Some(&new_key), &[&from.id, &to.id])
            .await?;

        let staged = StagedEntry {
            id: to.id,
            doc,
            in_set,
            kept,
        };
        let written = draft.commit_entry(content_type, staged).await?;
        Ok(MovedEntry { written, repointed })
    }
}

impl Place {
    fn moved_from(&self) -> Option<&str> {
        self.pending.as_ref()?.note.as_ref()?.moved_from()
    }

    fn deleted_version(&self) -> Option<&Version> {
        let operation = &self.pending.as_ref()?.operation;
        operation
            .base
            .as_ref()
            .filter(|_| operation.proposed.is_none())
    }
}

impl Draft {
    async fn place(&mut self, slug: &str, key: &str) -> Result<Place> {
        let id = EntryId::new(slug, key);
        let pending = self.pending_on(&ItemId::Entry(id.clone())).await?;
        Ok(Place { id, pending })
    }

    fn cargo(&self, content_type: &Arc<ContentType>, from: &Place, to: &Place) -> Result<Cargo> {
        let planner = self.planner(content_type, &from.id, from.pending.as_ref());
        let Some(start) = planner.caught_up() else {
            return Err(entry_not_found(&from.id).into());
        };
        if let Some(StoredNote::Returns(_)) =
            from.pending.as_ref().and_then(|own| own.note.as_ref())
        {
            let message = "This set restores the entry. Publish that first, and then move it, so \
                           that its history and its paths go with it.";
            return Err(Fault::of(Code::ItemDuplicate, message).at("key").into());
        }
        let is_back = from.moved_from() == Some(&to.id.key) && to.deleted_version().is_some();
        if !is_back && (to.pending.is_some() || self.site.entry(&to.id).is_some()) {
            let message = format!(
                "`{}` exists, on the site or in this set, and its key is free only once its \
                 delete is published. Choose another key.",
                to.id
            );
            return Err(Fault::of(Code::KeyTaken, message).at("new_key").into());
        }
        let published_key = start.base.as_ref().map(|_| &*from.id.key);
        Ok(Cargo {
            origin: from.moved_from().or(published_key).map(str::to_owned),
            doc: start.doc,
            leaves: start.base,
        })
    }

    /// A repeat of the set's own move. It takes along what has been published of the entry since,
    /// unless the set changes the same fields.
    fn moved_already(&self, from: &Place, to: &Place) -> Option<Cargo> {
        if to.moved_from() != Some(&from.id.key) {
            return None;
        }
        let ours = to.pending.as_ref()?.operation.proposed.as_ref()?.entry()?;
        let base = from.deleted_version()?;
        let published = self
            .site
            .entry(&from.id)
            .map_or(base, |entry| &entry.published.version);
        let (merged, contested) = ours.merged(base.entry()?, published.entry()?);
        let (doc, leaves) = if contested.is_empty() {
            (Arc::new(merged), published)
        } else {
            (ours.clone(), base)
        };
        Some(Cargo {
            doc,
            leaves: Some(leaves.clone()),
            origin: Some(from.id.key.to_string()),
        })
    }
}

use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::media::{self, MEDIA};
use fluentcms_core::scope::Power;

use super::write_entry::{entry_not_found, number};
use crate::{Actor, ChangeSet, Engine, Result, Target};

impl Engine {
    pub async fn delete_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        key: &str,
        base_version: i64,
    ) -> Result<ChangeSet> {
        let mut draft = self.draft(actor, target).await?;
        draft.actor.scope().allows(Power::Delete)?;
        let content_type = if slug == MEDIA {
            draft.actor.scope().allows_changing_media()?;
            media::content_type()
        } else {
            draft.content_type(slug).await?
        };
        let id = EntryId::new(slug, &normal_key(key));
        let item = ItemId::Entry(id.clone());
        let pending = draft.pending_on(&item).await?;
        let pending = pending.as_ref();
        if pending.is_none() && draft.site.entry(&id).is_none() {
            if !draft.has_removed(&item).await? {
                return Err(entry_not_found(&id).into());
            }
            return Ok(draft.commit().await?.set);
        }
        let seen = draft
            .seen(&content_type, &id, pending, Some(base_version))
            .await?;
        let planner = draft.planner(&content_type, &id, pending);
        let base = planner.delete(&seen)?.cloned();
        if !pending.is_some_and(|pending| pending.deletes(number(&base))) {
            draft.stage(item, pending, base.as_ref(), None);
        }
        Ok(draft.commit().await?.set)
    }
}

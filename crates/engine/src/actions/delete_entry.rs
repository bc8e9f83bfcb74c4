use fluentcms_core::Code;
use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::media::{self, MEDIA};
use fluentcms_core::proposal::describe_conflict;
use fluentcms_core::scope::Power;

use super::write_entry::{entry_doc, entry_not_found, number};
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
        let content_type = match slug {
            MEDIA => draft
                .actor
                .scope()
                .allows_changing_media()
                .map(|()| media::content_type())?,
            _ => draft.content_type(slug).await?,
        };
        let content_type = draft.actor.scope().visible_type(&content_type);
        let id = EntryId::new(slug, &normal_key(key));
        let item = ItemId::Entry(id.clone());
        let (held, published) = (draft.held_one(&item).await?, draft.published(&id));
        if held.is_none() && published.is_none() {
            if !draft.has_removed(&item).await? {
                return Err(entry_not_found(&id).into());
            }
            return Ok(draft.commit().await?.set);
        }
        let seen = match &published {
            Some(current) if current.number == base_version => published.clone(),
            _ => draft.version_seen(&id, held.as_ref(), base_version).await?,
        };
        if let (Some(seen), Some(now), Some(version)) =
            (entry_doc(&seen), entry_doc(&published), number(&published))
        {
            let conflict = |field: &_| {
                describe_conflict(
                    Code::VersionConflict.name(),
                    &content_type,
                    field,
                    (version, now),
                    seen,
                    None,
                )
            };
            unless_faults(
                (),
                seen.changed_fields(now)
                    .iter()
                    .map(|field| conflict(&**field))
                    .collect(),
            )?;
        }
        // Deleting what this set creates only removes that operation.
        let base = published.filter(|_| seen.is_some());
        if !held
            .as_ref()
            .is_some_and(|held| held.deletes(number(&base)))
        {
            draft.stage(item, held.as_ref(), base.as_ref(), None);
        }
        Ok(draft.commit().await?.set)
    }
}

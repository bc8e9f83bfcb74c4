//! Reading types, live or proposed.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::fault::{clip, suggest};
use fluentcms_core::item::ItemId;
use fluentcms_core::{Code, Fault};

use crate::{Actor, ChangeSet, CurrentType, Engine, Result};

impl Engine {
    /// Every type's current version, proposed ones included, by slug.
    pub async fn content_types(&self, actor: &Actor) -> Result<BTreeMap<Arc<str>, CurrentType>> {
        let mut db = self.0.store.read().await?;
        let site = self.catch_up(&mut db).await?;
        let mut visible = BTreeMap::new();
        for (slug, current) in self.current_types(&mut db, &site, None).await? {
            let item = ItemId::Schema(slug.clone());
            if let Some(version) = actor.scope().mask_version(&item, &current.version, &[]) {
                visible.insert(slug, CurrentType { version, ..current });
            }
        }
        Ok(visible)
    }

    pub async fn content_type(
        &self,
        actor: &Actor,
        slug: &str,
        version: Option<i64>,
    ) -> Result<CurrentType> {
        actor.scope().allows_type(slug)?;
        let types = self.content_types(actor).await?;
        let Some(current) = types.get(slug).cloned() else {
            return Err(type_not_found(slug, &types).into());
        };
        let Some(number) = version.filter(|number| *number != current.version.number) else {
            return Ok(current);
        };
        let mut db = self.0.store.read().await?;
        let item = ItemId::Schema(slug.into());
        let stored = self.stored_version(&mut db, &item, number).await?;
        let visible = stored.and_then(|version| actor.scope().mask_version(&item, &version, &[]));
        let Some(version) = visible else {
            let message = format!(
                "`{slug}` has no version {number}. Leave out `version` to read the current one, \
                 which is {}.",
                current.version.number
            );
            return Err(Fault::of(Code::VersionNotFound, message)
                .at("version")
                .into());
        };
        let set = ChangeSet::load(&mut db, &version.change_set).await?;
        Ok(CurrentType {
            version,
            proposed_in: set.state.is_undecided().then_some(set.id),
            ..current
        })
    }
}

pub(crate) fn type_not_found(slug: &str, types: &BTreeMap<Arc<str>, CurrentType>) -> Fault {
    let advice = suggest(slug, types.keys().map(|slug| &**slug));
    let message = format!("There is no content type `{}`. {advice}", clip(slug, 80));
    Fault::of(Code::ContentTypeNotFound, message).at("slug")
}

//! Creating a content type, and what a revision shares with that.

use std::sync::Arc;

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{Doc, ItemId, Version};
use fluentcms_core::proposal::Operation;
use fluentcms_core::schema::{ContentType, Lineage, same_slug};
use fluentcms_core::{Code, Fault};
use serde_json::Value;

use super::draft::{Draft, Pending};
use super::write_entry::number;
use crate::reads::type_not_found;
use crate::type_chain::{CurrentType, CurrentTypes};
use crate::{Actor, ChangeSet, Engine, Result, Target};

pub struct WrittenType {
    pub change_set: ChangeSet,
    pub current: CurrentType,
}

impl Engine {
    pub async fn create_content_type(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        name: &str,
        definition: Value,
    ) -> Result<WrittenType> {
        let mut draft = self.draft(actor, target).await?;
        let pending = draft.pending_on(&ItemId::Schema(slug.into())).await?;
        let proposed = draft
            .new_type(slug, name, definition, pending.as_ref())
            .await?;
        let staged = draft.stage_definition(pending.as_ref(), None, Arc::new(proposed))?;
        draft.commit_type(staged).await
    }
}

/// A type as its set will have it.
pub(super) struct StagedType {
    item: ItemId,
    /// Its number is 0 until it is stored, if it is new.
    version: Version,
}

impl Draft {
    async fn other_sets_types(&mut self) -> Result<CurrentTypes> {
        let engine = &self.writer.engine;
        let mut types = engine
            .current_types(&mut self.writer.tx, &self.site, Some(&self.set.id))
            .await?;
        types.retain(|slug, _| self.actor.scope().sees_type(slug));
        Ok(types)
    }

    /// Reads a type that this set would create, or has created just so.
    pub(super) async fn new_type(
        &mut self,
        slug: &str,
        name: &str,
        definition: Value,
        pending: Option<&Pending>,
    ) -> Result<ContentType> {
        self.actor.scope().allows_revising(slug)?;
        let engine = self.writer.engine.clone();
        let components = self.components().await?;
        let lineage = Lineage {
            change_set: &self.set.id,
            ..Lineage::default()
        };
        let field_types = &engine.settings().field_types;
        let proposed =
            ContentType::propose_using(slug, name, definition, &lineage, field_types, &components);
        let mut faults = Vec::new();
        if let Some(own) = pending.map(|pending| &pending.operation) {
            let is_repeat = own.base.is_none()
                && proposed
                    .as_ref()
                    .is_ok_and(|proposed| defines(&own.proposed, proposed));
            if !is_repeat {
                faults.push(duplicate(slug, own));
            }
        } else {
            let types = engine
                .current_types(&mut self.writer.tx, &self.site, None)
                .await?;
            if let Some((taken, current)) = types.iter().find(|(other, _)| same_slug(other, slug)) {
                faults.push(slug_taken(taken, current));
            }
        }
        match proposed {
            Ok(proposed) => Ok(unless_faults(proposed, faults)?),
            Err(found) => {
                faults.extend(found);
                Err(faults.into())
            }
        }
    }

    /// The version that an operation builds on when its caller names `named`.
    pub(super) async fn type_base(
        &mut self,
        slug: &str,
        pending: Option<&Pending>,
        named: i64,
    ) -> Result<Option<Version>> {
        if let Some(own) = pending.map(|pending| &pending.operation) {
            let stored = self.writer.tx.version(&own.item.to_string(), named).await?;
            if number(&own.base) == Some(named)
                || stored.is_some_and(|row| row.change_set_id == self.set.id)
            {
                return Ok(own.base.clone());
            }
        }
        let types = self.other_sets_types().await?;
        let Some(current) = types.get(slug) else {
            let Some(own) = pending.and_then(|pending| number(&pending.operation.proposed)) else {
                return Err(type_not_found(slug, &types).into());
            };
            let message =
                format!("This set proposes version {own} of `{slug}`. Use base_version: {own}.");
            return Err(conflict(message).into());
        };
        if let Some(set) = &current.deleted_in {
            let message = format!(
                "Change set {set} proposes to delete `{slug}`. Wait until that is decided."
            );
            return Err(conflict(message).into());
        }
        if current.version.number != named {
            return Err(not_current(slug, current, named).into());
        }
        Ok(Some(current.version.clone()))
    }

    pub(super) fn stage_definition(
        &mut self,
        pending: Option<&Pending>,
        base: Option<Version>,
        proposed: Arc<ContentType>,
    ) -> Result<StagedType> {
        let scope = self.actor.scope();
        scope.allows_new_references(&self.site, &proposed, schema(&base))?;
        let item = ItemId::Schema(proposed.slug.clone());
        let version = if defines(&base, &proposed)
            && let Some(unchanged) = &base
        {
            self.stage(item.clone(), pending, None, None);
            unchanged.clone()
        } else if let Some(Pending { operation, .. }) = pending
            && number(&operation.base) == number(&base)
            && defines(&operation.proposed, &proposed)
            && let Some(repeated) = &operation.proposed
        {
            repeated.clone()
        } else {
            let doc = Doc::Schema(proposed);
            self.stage(item.clone(), pending, base.as_ref(), Some(doc.clone()));
            Version {
                number: 0,
                change_set: self.set.id.as_str().into(),
                doc,
            }
        };
        Ok(StagedType { item, version })
    }

    pub(super) async fn commit_type(self, staged: StagedType) -> Result<WrittenType> {
        let StagedType { item, mut version } = staged;
        let published_version = number(&self.published(&item));
        let committed = self.commit().await?;
        if let Some(stored) = committed.version_of(&item) {
            version.number = stored;
        }
        let proposed_in = if published_version == Some(version.number) {
            None
        } else {
            Some(version.change_set.to_string())
        };
        Ok(WrittenType {
            change_set: committed.set,
            current: CurrentType {
                version,
                published_version,
                proposed_in,
                deleted_in: None,
            },
        })
    }
}

pub(super) fn schema(version: &Option<Version>) -> Option<&ContentType> {
    version.as_ref()?.schema().map(Arc::as_ref)
}

/// Whether the version is of exactly this type.
pub(super) fn defines(version: &Option<Version>, content_type: &ContentType) -> bool {
    schema(version).is_some_and(|defined| defined.to_stored() == content_type.to_stored())
}

fn conflict(message: String) -> Fault {
    Fault::of(Code::VersionConflict, message).at("base_version")
}

fn not_current(slug: &str, current: &CurrentType, named: i64) -> Fault {
    let version = current.version.number;
    let place = match &current.proposed_in {
        Some(set) => format!(", proposed in change set {set}"),
        None => String::new(),
    };
    conflict(format!(
        "The current version of `{slug}` is {version}{place}, not {named}. Read it, make your \
         change to that definition, and use base_version: {version}."
    ))
}

pub(super) fn duplicate(slug: &str, own: &Operation) -> Fault {
    let version = number(&own.proposed).or(number(&own.base));
    let message = format!(
        "This set already has an operation on `{slug}`. To replace it, revise it with amend: true \
         and base_version: {}.",
        version.unwrap_or_default()
    );
    Fault::of(Code::ItemDuplicate, message).at("slug")
}

fn slug_taken(slug: &str, current: &CurrentType) -> Fault {
    let place = match &current.proposed_in {
        Some(set) if current.published_version.is_none() => {
            format!(", proposed in change set {set}")
        }
        _ => String::new(),
    };
    let message = format!(
        "There is a type `{slug}`{place}, and slugs must differ in more than hyphens. Choose \
         another slug, or revise that type."
    );
    Fault::of(Code::SlugTaken, message).at("slug")
}

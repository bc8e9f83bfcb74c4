//! Creating and revising content types.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::fault::unless_faults;
use fluentcms_core::item::{Doc, ItemId, Version};
use fluentcms_core::schema::{ContentType, Lineage, same_slug};
use fluentcms_core::{Code, Fault};
use serde_json::Value;

use super::draft::{Draft, Pending};
use super::write_entry::number;
use crate::reads::type_not_found;
use crate::type_chain::CurrentType;
use crate::{Actor, ChangeSet, Engine, Result, Target};

pub struct TypeRevision {
    pub base_version: i64,
    pub definition: Value,
    pub name: Option<String>,
    /// Replace what this set already proposes for the type.
    pub amend: bool,
}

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
        commit(draft, pending, None, proposed).await
    }

    pub async fn revise_content_type(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        revision: TypeRevision,
    ) -> Result<WrittenType> {
        let TypeRevision {
            base_version,
            definition,
            name,
            amend,
        } = revision;
        let mut draft = self.draft(actor, target).await?;
        let pending = draft.pending_on(&ItemId::Schema(slug.into())).await?;
        draft.actor.scope().allows_revising(slug)?;
        let own = pending.as_ref().map(|pending| &pending.operation);
        if own.is_some_and(|own| !amend && number(&own.base) != Some(base_version)) {
            return Err(duplicate(slug, &pending).into());
        }
        let base = draft
            .type_base(slug, pending.as_ref(), base_version)
            .await?;
        let amended = own.and_then(|own| schema(&own.proposed));
        let edits_amended = number(&base) != Some(base_version);
        let lineage = Lineage {
            change_set: &draft.set.id,
            base: schema(&base),
            amended,
            edits_amended,
        };
        let name = name
            .or_else(|| amended.or(lineage.base).map(|earlier| earlier.name.clone()))
            .unwrap_or_default();
        let proposed = ContentType::propose(
            slug,
            &name,
            definition,
            &lineage,
            &self.settings().field_types,
        )?;
        if own.is_some() && !amend && !amended.is_some_and(|amended| is_same(amended, &proposed)) {
            return Err(duplicate(slug, &pending).into());
        }
        commit(draft, pending, base, proposed).await
    }
}

impl Draft {
    async fn other_sets_types(&mut self) -> Result<BTreeMap<Arc<str>, CurrentType>> {
        let mut types = self
            .writer
            .engine
            .clone()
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
        let lineage = Lineage {
            change_set: &self.set.id,
            ..Lineage::default()
        };
        let proposed = ContentType::propose(
            slug,
            name,
            definition,
            &lineage,
            &engine.settings().field_types,
        );
        let mut faults = Vec::new();
        if let Some(own) = pending.map(|pending| &pending.operation) {
            let is_repeat = own.base.is_none()
                && schema(&own.proposed)
                    .zip(proposed.as_ref().ok())
                    .is_some_and(|(a, b)| is_same(a, b));
            faults.extend((!is_repeat).then(|| duplicate(slug, &pending.cloned())));
        } else {
            let types = engine
                .current_types(&mut self.writer.tx, &self.site, None)
                .await?;
            faults.extend(
                types
                    .iter()
                    .find(|(other, _)| same_slug(other, slug))
                    .map(slug_taken),
            );
        }
        match proposed {
            Ok(proposed) => Ok(unless_faults(proposed, faults)?),
            Err(found) => Err(faults.into_iter().chain(found).collect::<Vec<_>>().into()),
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
        let message = match (
            types.get(slug),
            pending.and_then(|pending| number(&pending.operation.proposed)),
        ) {
            (None, None) => return Err(type_not_found(slug, &types).into()),
            (None, Some(own)) => {
                format!("This set proposes version {own} of `{slug}`. Use base_version: {own}.")
            }
            (
                Some(CurrentType {
                    deleted_in: Some(set),
                    ..
                }),
                _,
            ) => {
                format!("Change set {set} proposes to delete `{slug}`. Wait until that is decided.")
            }
            (Some(current), _) if current.version.number == named => {
                return Ok(Some(current.version.clone()));
            }
            (
                Some(CurrentType {
                    version,
                    proposed_in,
                    ..
                }),
                _,
            ) => format!(
                "The current version of `{slug}` is {0}{1}, not {named}. Read it, make your \
                 change to that definition, and use base_version: {0}.",
                version.number,
                proposed_in
                    .as_ref()
                    .map(|set| format!(", proposed in change set {set}"))
                    .unwrap_or_default()
            ),
        };
        Err(Fault::of(Code::VersionConflict, message)
            .at("base_version")
            .into())
    }
}

async fn commit(
    mut draft: Draft,
    pending: Option<Pending>,
    base: Option<Version>,
    proposed: ContentType,
) -> Result<WrittenType> {
    draft
        .actor
        .scope()
        .allows_new_references(&draft.site, &proposed, schema(&base))?;
    let item = ItemId::Schema(proposed.slug.clone());
    let published_version = draft
        .site
        .item(&item)
        .map(|published| published.version.number);
    let own = pending
        .as_ref()
        .map(|pending| &pending.operation)
        .filter(|own| number(&own.base) == number(&base));
    let is_unchanged =
        |version: &Option<Version>| schema(version).is_some_and(|each| is_same(each, &proposed));
    let mut version = Version {
        number: 0,
        change_set: draft.set.id.as_str().into(),
        doc: Doc::Schema(Arc::new(proposed.clone())),
    };
    if let Some(unchanged) = base.clone().filter(|_| is_unchanged(&base)) {
        draft.stage(item.clone(), pending.as_ref(), None, None);
        version = unchanged;
    } else if let Some(repeated) = own
        .filter(|own| is_unchanged(&own.proposed))
        .and_then(|own| own.proposed.clone())
    {
        version = repeated;
    } else {
        draft.stage(
            item.clone(),
            pending.as_ref(),
            base.as_ref(),
            Some(version.doc.clone()),
        );
    }
    let committed = draft.commit().await?;
    version.number = committed
        .versions
        .get(&item)
        .copied()
        .unwrap_or(version.number);
    let proposed_in =
        (Some(version.number) != published_version).then(|| version.change_set.to_string());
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

fn schema(version: &Option<Version>) -> Option<&ContentType> {
    version
        .as_ref()
        .and_then(Version::schema)
        .map(|content_type| &**content_type)
}

fn is_same(a: &ContentType, b: &ContentType) -> bool {
    a.to_stored() == b.to_stored()
}

fn duplicate(slug: &str, pending: &Option<Pending>) -> Fault {
    let own = pending.as_ref().and_then(|pending| {
        number(&pending.operation.proposed).or(number(&pending.operation.base))
    });
    let message = format!(
        "This set already has an operation on `{slug}`. To replace it, revise it with amend: true and \
         base_version: {}.",
        own.unwrap_or_default()
    );
    Fault::of(Code::ItemDuplicate, message).at("slug")
}

fn slug_taken((slug, current): (&Arc<str>, &CurrentType)) -> Fault {
    let proposed_in = current
        .proposed_in
        .as_ref()
        .filter(|_| current.published_version.is_none());
    let place = proposed_in
        .map(|set| format!(", proposed in change set {set}"))
        .unwrap_or_default();
    let message = format!(
        "There is a type `{slug}`{place}, and slugs must differ in more than hyphens. Choose another slug, or \
         revise that type."
    );
    Fault::of(Code::SlugTaken, message).at("slug")
}

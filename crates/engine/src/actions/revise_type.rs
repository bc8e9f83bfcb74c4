//! Revising a content type, with what follows for its entries and for whatever names its fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::component::Components;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{ItemId, Version};
use fluentcms_core::proposal::Operation;
use fluentcms_core::renames::{Renames, follow_own_renames, only_follows_renames};
use fluentcms_core::schema::{ContentType, Lineage};
use serde_json::Value;

use super::draft::{Draft, Pending};
use super::rewrite::Planned;
use super::write_entry::number;
use super::write_type::{defines, duplicate, schema};
use crate::{Actor, Engine, Error, Mode, Result, Rewritten, Target, WrittenType};

pub struct TypeRevision {
    pub base_version: i64,
    pub definition: Value,
    pub name: Option<String>,
    /// Replace what this set already proposes for the type.
    pub amend: bool,
}

#[non_exhaustive]
pub struct RevisedType {
    /// Absent for a dry run.
    pub written: Option<WrittenType>,
    /// The entries that were converted or carried. For a dry run, `warnings` has all that the checks would
    /// find.
    pub rewritten: Rewritten,
    /// The items that were rewritten because they name a renamed field.
    pub carried: Vec<ItemId>,
}

impl Engine {
    pub async fn revise_content_type(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        revision: TypeRevision,
    ) -> Result<WrittenType> {
        let convert = BTreeMap::new();
        let revising =
            self.revise_and_convert(actor, target, slug, revision, &convert, Mode::Store);
        let written = revising.await?.written;
        written.ok_or_else(|| Error::Internal("a revision was not stored".to_owned()))
    }

    /// `convert` has, by field name, a CEL expression for its value in the existing entries.
    pub async fn revise_and_convert(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        revision: TypeRevision,
        convert: &BTreeMap<String, String>,
        mode: Mode,
    ) -> Result<RevisedType> {
        let mut draft = self.draft(actor, target).await?;
        let pending = draft.pending_on(&ItemId::Schema(slug.into())).await?;
        let (base, proposed) = draft
            .read_revision(slug, revision, pending.as_ref())
            .await?;
        let staged = draft.stage_definition(pending.as_ref(), base.clone(), proposed.clone())?;

        let base = base.as_ref().and_then(Version::schema);
        let amended = pending
            .as_ref()
            .and_then(|own| own.operation.proposed.as_ref()?.schema());
        if let Some(base) = base {
            draft.note_retyped(base, amended.map(Arc::as_ref), &proposed);
        }
        let mut planned = Planned::default();
        if !convert.is_empty()
            && let Some(old) = base.or(amended)
        {
            let amended = amended.map(Arc::as_ref);
            planned = draft.convert(convert, old, amended, &proposed).await?;
        }
        let standing = amended.or(base).unwrap_or(&proposed);
        let carried = draft
            .carry_renames(standing, &proposed, &mut planned)
            .await?;

        let mut rewritten = planned.rewritten;
        let mut written = None;
        if mode == Mode::DryRun {
            rewritten.warnings = draft.rehearse_checks().await?;
        } else {
            written = Some(draft.commit_type(staged).await?);
        }
        Ok(RevisedType {
            written,
            rewritten,
            carried,
        })
    }
}

impl Draft {
    /// Gives the version that it builds on, and the type.
    pub(super) async fn read_revision(
        &mut self,
        slug: &str,
        mut revision: TypeRevision,
        pending: Option<&Pending>,
    ) -> Result<(Option<Version>, Arc<ContentType>)> {
        self.actor.scope().allows_revising(slug)?;
        let own = pending.map(|pending| &pending.operation);
        let protected = own.filter(|own| !revision.amend && !is_carried(own));
        if let Some(own) = protected
            && number(&own.base) != Some(revision.base_version)
        {
            return Err(duplicate(slug, own).into());
        }
        let base = self.type_base(slug, pending, revision.base_version).await?;
        let amended = own.and_then(|own| own.proposed.as_ref()?.schema());
        let standing = amended.or(base.as_ref().and_then(Version::schema));
        let name = revision
            .name
            .or_else(|| standing.map(|earlier| earlier.name.clone()));
        if let Some(fields) = revision.definition.get_mut("fields") {
            follow_own_renames(Some(slug), fields);
        }
        let engine = self.writer.engine.clone();
        let set_id = self.set.id.clone();
        let propose = |components: &Components| {
            let lineage = Lineage {
                change_set: &set_id,
                base: schema(&base),
                amended: amended.map(Arc::as_ref),
                edits_amended: number(&base) != Some(revision.base_version),
            };
            let name = name.as_deref().unwrap_or_default();
            let definition = revision.definition.clone();
            let field_types = &engine.settings().field_types;
            ContentType::propose_using(slug, name, definition, &lineage, field_types, components)
        };
        let mut proposed = Arc::new(propose(&self.components().await?)?);
        // One of its own components may refer to a field that it renames.
        let renames = Renames::of(standing.unwrap_or(&proposed), &proposed);
        if renames.are_referred_to_in(&proposed.fields) {
            let (components, _) = self.components_following(&renames).await?;
            proposed = Arc::new(propose(&components)?);
        }
        if let Some(own) = protected
            && !defines(&own.proposed, &proposed)
        {
            return Err(duplicate(slug, own).into());
        }
        Ok((base, proposed))
    }

    /// What the checks would find with what is staged, which is then rolled back.
    async fn rehearse_checks(self) -> Result<Vec<Finding>> {
        let actor = self.actor.clone();
        let site = self.site.clone();
        let (mut writer, committed) = self.write().await?;
        let engine = writer.engine.clone();
        let set = &committed.set;
        let rows = writer.tx.operations(&set.id).await?;
        // The versions that these name are published ones, so the rest needs no lock.
        drop(writer);
        let db = &mut engine.0.store.read().await?;
        let proposal = engine.lay(db, set, rows, site).await?;
        let report = engine.judge(db, set, proposal.clone()).await?.report;
        let visible = engine.visible_report_on(db, &actor, set, proposal, report);
        Ok(visible.await?.findings)
    }
}

/// A rename put it into the set. Its writer may not know that, and may revise the type unwarned.
fn is_carried(own: &Operation) -> bool {
    match (schema(&own.base), schema(&own.proposed)) {
        (Some(base), Some(proposed)) => only_follows_renames(base, proposed),
        _ => false,
    }
}

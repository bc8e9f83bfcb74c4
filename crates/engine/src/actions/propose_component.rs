//! Proposing a component, and with it a revision of each type that holds a copy.

use std::collections::BTreeSet;
use std::sync::Arc;

use fluentcms_core::component::{self, Component, Components};
use fluentcms_core::item::{Doc, ItemId, Version};
use fluentcms_core::renames::{Renames, follow_own_renames};
use fluentcms_core::schema::{ContentType, Lineage};
use fluentcms_core::scope::Power;
use fluentcms_core::{Code, Fault};
use serde_json::Value;

use super::draft::{Draft, Pending, Wanted, named_base};
use super::write_entry::number;
use super::write_type::schema;
use crate::{Actor, ChangeSet, Engine, Error, Result, Target};

#[derive(Default)]
#[non_exhaustive]
pub struct ComponentWrite {
    /// As in a type's definition. Without them, it keeps those that it has.
    pub fields: Option<Value>,
    pub base_version: Option<i64>,
    pub retired: bool,
}

#[non_exhaustive]
pub struct WrittenComponent {
    pub change_set: ChangeSet,
    pub component: Component,
    /// The slugs of the types that hold a copy, as far as the writer may see them.
    pub users: Vec<Arc<str>>,
}

/// How types' copies are to change.
struct Update {
    /// In its normal form.
    component: Component,
    /// With the component as it was written, `renamed_from` and all.
    components: Components,
    /// `renamed_from` means the names in the set's earlier proposal first.
    edits_amended: bool,
    /// The set proposes it so already. A rename must then not be made a second time.
    is_repeat: bool,
}

impl Engine {
    pub async fn propose_component(
        &self,
        actor: &Actor,
        target: &Target,
        name: &str,
        write: ComponentWrite,
    ) -> Result<WrittenComponent> {
        let mut draft = self.draft(actor, target).await?;
        let staged = draft.stage_component(name, write).await?;
        let committed = draft.commit().await?;
        let stored = committed.version_of(&component::item(name));
        let mut component = staged.component;
        component.version = stored.or(staged.kept).unwrap_or_default();
        Ok(WrittenComponent {
            change_set: committed.set,
            component,
            users: staged.users,
        })
    }
}

pub(super) struct StagedComponent {
    component: Component,
    /// The version that stands, where no new one is needed.
    kept: Option<i64>,
    users: Vec<Arc<str>>,
}

impl Draft {
    pub(super) async fn stage_component(
        &mut self,
        name: &str,
        write: ComponentWrite,
    ) -> Result<StagedComponent> {
        self.actor.scope().allows(Power::Schema)?;
        let item = component::item(name);
        let published = self.published(&item);
        if let Some(existing) = component_of(name, &published) {
            self.actor.scope().allows_component(&existing, &self.site)?;
        }
        let pending = self.pending_on(&item).await?;
        let Some(base) = named_base(&published, pending.as_ref(), write.base_version) else {
            return Err(conflict(name, number(&published)).into());
        };
        let amended = pending
            .as_ref()
            .and_then(|own| component_of(name, &own.operation.proposed));
        let earlier = [component_of(name, &base), amended];
        let edits_amended = write.base_version != number(&base) || base.is_none();
        let update = self
            .read_component(name, write, earlier, edits_amended)
            .await?;

        let doc = Doc::Entry(Arc::new(update.component.to_doc()));
        let kept = self.restage(item, pending.as_ref(), Wanted::new(base, Some(doc)));
        let users = self.update_copies(&update).await?;
        Ok(StagedComponent {
            component: update.component,
            kept,
            users,
        })
    }

    async fn read_component(
        &mut self,
        name: &str,
        write: ComponentWrite,
        [base, amended]: [Option<Component>; 2],
        edits_amended: bool,
    ) -> Result<Update> {
        let standing = amended.as_ref().or(base.as_ref());
        let only_retires = write.retired && write.fields.is_none();
        let Some(mut fields) = write
            .fields
            .or(standing.map(|standing| standing.fields.clone()))
        else {
            let message = "A new component needs `fields`.";
            return Err(Fault::of(Code::ArgumentMissing, message)
                .at("fields")
                .into());
        };
        follow_own_renames(None, &mut fields);
        let written = Component::new(name, fields, write.retired);
        let mut components = self.components().await?;
        let field_types = &self.writer.engine.settings().field_types;
        let base_type = base.map(|base| base.as_type(field_types));
        let amended_type = amended.as_ref().map(|amended| amended.as_type(field_types));
        let lineage = Lineage {
            change_set: &self.set.id,
            base: base_type.as_ref(),
            amended: amended_type.as_ref(),
            edits_amended,
        };
        // It can go even after a component inside it has.
        let component = if only_retires {
            written.clone()
        } else {
            written.checked(&components, &lineage, field_types)?
        };
        self.actor
            .scope()
            .allows_component(&component, &self.site)?;
        components.put(written);
        Ok(Update {
            is_repeat: amended.is_some_and(|amended| amended.fields == component.fields),
            component,
            components,
            edits_amended,
        })
    }

    /// For when the set's operation on a component is taken out: its users go back with it.
    pub(super) async fn return_to_published_component(&mut self, name: &str) -> Result<()> {
        let Some(component) = component_of(name, &self.published(&component::item(name))) else {
            return Ok(());
        };
        let mut components = self.components().await?;
        components.put(component.clone());
        let update = Update {
            component,
            components,
            edits_amended: false,
            is_repeat: true,
        };
        // A type that cannot go back stays, and the checks say what it needs.
        match self.update_copies(&update).await {
            Ok(_) | Err(Error::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Gives the slugs of the types that hold one.
    async fn update_copies(&mut self, update: &Update) -> Result<Vec<Arc<str>>> {
        let pending = self.pending_on_structure().await?;
        let published = self
            .site
            .collections()
            .map(|collection| &collection.content_type.slug);
        let mut slugs: BTreeSet<Arc<str>> = published.cloned().collect();
        for item in pending.keys() {
            if let ItemId::Schema(slug) = item {
                slugs.insert(slug.clone());
            }
        }
        let mut renamed_already = update.components.clone();
        renamed_already.put(update.component.clone());
        let mut users = Vec::new();
        let mut renames = Renames::default();
        for slug in slugs {
            let item = ItemId::Schema(slug.clone());
            let pending = pending.get(&item);
            let start = TypeStart::of(pending, self.published(&item));
            let Some(standing) = start.standing.as_ref().and_then(Version::schema) else {
                continue;
            };
            if !self.sees_use(&start, &update.component.name) {
                continue;
            }
            users.push(slug.clone());
            if update.component.retired {
                continue;
            }
            self.actor.scope().allows_revising(&slug)?;
            let components = if update.is_repeat && is_up_to_date(standing, &update.component) {
                &renamed_already
            } else {
                &update.components
            };
            let definition = standing.definition();
            let revised = self.redefined(
                standing,
                definition,
                &start,
                components,
                update.edits_amended,
            )?;
            let revised = Arc::new(revised);
            renames.add(standing, &revised);
            let wanted = Wanted::new(start.base.clone(), Some(Doc::Schema(revised)));
            self.restage(item, pending, wanted);
        }
        // Of all that names a field, only a rule reaches inside another.
        if !renames.is_empty() {
            let (view, _) = self.view_and_operations().await?;
            self.carry_into_rules(&renames, &view).await?;
        }
        Ok(users)
    }

    fn sees_use(&self, start: &TypeStart, name: &str) -> bool {
        let scope = self.actor.scope();
        let standing = start.standing.as_ref().and_then(Version::schema);
        standing.is_some_and(|standing| {
            scope.sees_type(&standing.slug) && scope.visible_type(standing).uses_component(name)
        })
    }

    /// The type with this definition, and with new copies of its components.
    pub(super) fn redefined(
        &self,
        standing: &ContentType,
        definition: Value,
        start: &TypeStart,
        components: &Components,
        edits_amended: bool,
    ) -> Result<ContentType> {
        let lineage = Lineage {
            change_set: &self.set.id,
            base: schema(&start.base),
            amended: start.is_amended.then_some(standing),
            edits_amended: edits_amended && start.is_amended,
        };
        let slug = &standing.slug;
        let revised = ContentType::propose_using(
            slug,
            &standing.name,
            definition,
            &lineage,
            &self.writer.engine.settings().field_types,
            components,
        );
        let mut revised = revised.map_err(|faults| in_type(slug, faults))?;
        revised.id = standing.id.clone();
        let scope = self.actor.scope();
        scope.allows_new_references(&self.site, &revised, lineage.base)?;
        Ok(revised)
    }
}

/// What a type's revision starts from.
pub(super) struct TypeStart {
    pub base: Option<Version>,
    pub standing: Option<Version>,
    is_amended: bool,
}

impl TypeStart {
    /// Never another set's proposal, which nobody chose to wait for. An operation that only follows
    /// components is made anew when its base has been overtaken.
    fn of(pending: Option<&Pending>, current: Option<Version>) -> Self {
        let stands = |own: &&Pending| {
            number(&own.operation.base) == number(&current) || has_own_changes(pending)
        };
        Self::as_it_stands(pending.filter(stands), current)
    }

    pub fn as_it_stands(pending: Option<&Pending>, current: Option<Version>) -> Self {
        match pending {
            Some(Pending { operation, .. }) => Self {
                base: operation.base.clone(),
                standing: operation.proposed.clone(),
                is_amended: true,
            },
            None => Self {
                base: current.clone(),
                standing: current,
                is_amended: false,
            },
        }
    }
}

fn has_own_changes(pending: Option<&Pending>) -> bool {
    let own = |version| schema(version).map(|own| (own.name.clone(), own.definition()));
    pending.is_some_and(|pending| own(&pending.operation.base) != own(&pending.operation.proposed))
}

fn is_up_to_date(content_type: &ContentType, component: &Component) -> bool {
    let mut copies = content_type.copies().into_iter();
    copies.all(|copy| *copy.component != *component.name || component.is_copied_in(copy.field))
}

fn component_of(name: &str, version: &Option<Version>) -> Option<Component> {
    Component::of(name, version.as_ref()?)
}

fn in_type(slug: &str, mut faults: Vec<Fault>) -> Vec<Fault> {
    for fault in &mut faults {
        fault.message = format!("In the type `{slug}`, which uses it: {}", fault.message);
    }
    faults
}

fn conflict(name: &str, published: Option<i64>) -> Fault {
    let name = fluentcms_core::fault::clip(name, 80);
    let message = match published {
        Some(version) => format!(
            "The component `{name}` is at version {version}. Read it, and use base_version: {version}."
        ),
        None => format!(
            "There is no published component `{name}`. Leave out `base_version` to create it."
        ),
    };
    Fault::of(Code::VersionConflict, message).at("base_version")
}

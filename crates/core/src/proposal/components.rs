//! What a set does to components, and whether every type's copies keep up.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::block;
use super::type_diff::{Depth, diff_fields, diff_type};
use super::{Change, Proposal};
use crate::component::{self, Component, Components};
use crate::field_types::FieldTypes;
use crate::finding::Finding;
use crate::item::ItemId;
use crate::schema::{ContentType, Field, copies_in};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

/// One copy of a component, before and after the set.
struct Revision<'a> {
    component: &'a str,
    before: &'a Field,
    after: &'a Field,
}

impl Revision<'_> {
    fn changes(&self) -> Vec<Change> {
        field_changes(self.before.children(), self.after.children())
    }
}

impl Proposal {
    pub(super) fn check_components(&self, findings: &mut Vec<Finding>) {
        let components = self.after.components();
        let is_revised = |name: &str| self.effect_on(&component::item(name)).is_some();
        for collection in self.after.collections() {
            let content_type = &collection.content_type;
            let item = ItemId::Schema(content_type.slug.clone());
            block(
                &item,
                outdated_copies(content_type, &components, &is_revised),
                findings,
            );
        }
        // Two sets may each be sound, and together make a circle or take one name.
        for component in components.in_use() {
            let item = component::item(&component.name);
            let mut faults = Vec::new();
            if let Err(fault) = check_parts(component, &components) {
                faults.push(fault);
            }
            if self.effect_on(&item).is_some()
                && let Err(fault) = components.check_name(&component.name)
            {
                faults.push(fault);
            }
            block(&item, faults, findings);
        }
    }

    pub(super) fn component_changes(&self, name: &str) -> Vec<Change> {
        let before = component_in(&self.before, name);
        let after = component_in(&self.after, name);
        let mut changes = match self.faithful_revision(before.as_ref(), after.as_ref()) {
            Some(revision) => revision.changes(),
            None => field_changes(&fields_of(before.as_ref()), &fields_of(after.as_ref())),
        };
        let was_retired = before.is_some_and(|component| component.retired);
        let is_retired = after.is_some_and(|component| component.retired);
        if was_retired != is_retired {
            changes.push(Change::new(
                "retired",
                was_retired.into(),
                is_retired.into(),
            ));
        }
        changes
    }

    /// A copy that goes from the one to the other. Only a copy has ids, by which a renamed field is
    /// told from a new one.
    fn faithful_revision(
        &self,
        before: Option<&Component>,
        after: Option<&Component>,
    ) -> Option<Revision<'_>> {
        let before = before?;
        let after = after?;
        for collection in self.after.collections() {
            let mut revisions = self.revisions(&collection.content_type.slug).into_iter();
            let found = revisions.find(|revision| {
                *revision.component == *after.name
                    && before.is_copied_in(revision.before)
                    && after.is_copied_in(revision.after)
            });
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn revisions(&self, slug: &str) -> Vec<Revision<'_>> {
        let mut revisions = Vec::new();
        if let Some(before) = self.before.content_type(slug)
            && let Some(after) = self.after.content_type(slug)
        {
            add_revisions(&before.fields, &after.fields, &mut revisions);
        }
        revisions
    }

    /// The components whose own diffs tell all that happens to the type. None if it has more.
    pub(super) fn followed_components(&self, slug: &str) -> Vec<ItemId> {
        let before = self.before.content_type(slug).map(AsRef::as_ref);
        let after = self.after.content_type(slug).map(AsRef::as_ref);
        if !diff_type(before, after, Depth::OwnFields).is_empty() {
            return Vec::new();
        }
        let mut followed = BTreeSet::new();
        let mut told = BTreeMap::new();
        for revision in self.revisions(slug) {
            let changes = revision.changes();
            if changes.is_empty() {
                continue;
            }
            let item = component::item(revision.component);
            let expected = told
                .entry(revision.component)
                .or_insert_with(|| self.component_changes(revision.component));
            if self.effect_on(&item).is_none() || changes != *expected {
                return Vec::new();
            }
            followed.insert(item);
        }
        followed.into_iter().collect()
    }
}

fn add_revisions<'a>(before: &'a [Field], after: &'a [Field], found: &mut Vec<Revision<'a>>) {
    for new in after {
        let Some(old) = before.iter().find(|old| old.id == new.id) else {
            continue;
        };
        if let Some(component) = new.innermost().component()
            && old.innermost().component() == Some(component)
        {
            found.push(Revision {
                component,
                before: old.innermost(),
                after: new.innermost(),
            });
        }
        add_revisions(old.children(), new.children(), found);
    }
}

fn field_changes(before: &[Field], after: &[Field]) -> Vec<Change> {
    diff_fields(before, after, Depth::OwnFields)
}

fn component_in(site: &Snapshot, name: &str) -> Option<Component> {
    Component::of(name, &site.item(&component::item(name))?.version)
}

/// A plugin's field type is read as plain JSON here, which keeps all of its settings.
fn fields_of(component: Option<&Component>) -> Vec<Field> {
    component.map_or_else(Vec::new, |component| {
        component.as_type(&FieldTypes::default()).fields
    })
}

fn outdated_copies(
    content_type: &ContentType,
    components: &Components,
    is_revised: &dyn Fn(&str) -> bool,
) -> Vec<Fault> {
    let mut faults = Vec::new();
    for copy in content_type.copies() {
        let name = copy.component;
        let cause = match components.usable(name) {
            Ok(component) if component.is_copied_in(copy.field) => continue,
            // Only that way carries a renamed field's values into the copy.
            Ok(_) if is_revised(name) => {
                "as it was before this set. Propose the component again, with any `renamed_from`"
            }
            Ok(_) => "as it no longer is. Propose this type again, as it stands",
            Err(_) => "which would be retired or gone. Keep it, or take it out of this type",
        };
        let message = format!("`{}` holds the component `{name}`, {cause}.", copy.path);
        faults
            .push(Fault::of(Code::ComponentOutdated, message).at(format!("fields.{}", copy.path)));
    }
    faults
}

/// Follows the components inside one, which must all exist and never lead back to it.
fn check_parts(outermost: &Component, components: &Components) -> Result<(), Fault> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![outermost];
    while let Some(component) = pending.pop() {
        for copy in copies_in(&fields_of(Some(component))) {
            let name = copy.component;
            if *name == *outermost.name {
                let through = &component.name;
                let message =
                    format!("It would hold itself, through `{through}`. Break the circle.");
                return Err(Fault::of(Code::ComponentCycle, message));
            }
            let Ok(part) = components.usable(name) else {
                let message = format!(
                    "It holds the component `{name}`, which would be retired or gone. Keep that, \
                     or take it out."
                );
                return Err(Fault::of(Code::ComponentOutdated, message));
            };
            if seen.insert(&part.name) {
                pending.push(part);
            }
        }
    }
    Ok(())
}

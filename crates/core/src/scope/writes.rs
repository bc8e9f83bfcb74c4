//! Holds writes to a scope: as they are made, and again as the operations of a set.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Power, Scope, denied};
use crate::Fault;
use crate::component::Component;
use crate::entry::{Entry, EntryDoc, Patch, Stamp};
use crate::fault::unless_faults;
use crate::finding::Finding;
use crate::hidden::Class;
use crate::item::{Doc, EntryId, ItemId, Published, Version};
use crate::locale::Slot;
use crate::proposal::{Effect, Operation, Proposal};
use crate::rules::Rule;
use crate::schema::{ContentType, Field, FieldId};
use crate::snapshot::Snapshot;

impl Scope {
    /// Refuses a patch that names a denied field. An unknown name is answered from the visible
    /// fields alone.
    pub fn allows_patch(
        &self,
        content_type: &ContentType,
        patch: &Patch,
    ) -> Result<(), Vec<Fault>> {
        self.allows_names(content_type, &mut patch.names())
    }

    pub(crate) fn allows_names(
        &self,
        content_type: &ContentType,
        names: &mut dyn Iterator<Item = &String>,
    ) -> Result<(), Vec<Fault>> {
        let Some(visible) = self.mask_type(content_type) else {
            return Ok(());
        };
        let mut unknown = Vec::new();
        for name in names {
            self.allows_field(content_type, name)?;
            if let Err(fault) = visible.known_field(name) {
                unknown.push(fault);
            }
        }
        unless_faults((), unknown)
    }

    /// Refuses the links that `entry` has and `earlier` had not, if they lead out of the scope.
    pub fn allows_new_links(
        &self,
        site: &Snapshot,
        entry: &Entry,
        earlier: &Entry,
    ) -> Result<(), Fault> {
        let old: HashSet<_> = earlier
            .links
            .iter()
            .map(|link| (&link.target, &link.field, &link.holder))
            .collect();
        for link in &entry.links {
            // What a hidden field holds is not this writer's doing.
            let is_hidden = self
                .hidden_fields(&entry.content_type)
                .any(|field| field.id == link.holder);
            if !is_hidden && !old.contains(&(&link.target, &link.field, &link.holder)) {
                self.allows_link(site, &link.target.content_type, link.field.as_deref())
                    .map_err(|fault| fault.at(&link.path))?;
            }
        }
        Ok(())
    }

    /// Refuses the `reference` fields that a type gains, if they lead out of the scope.
    pub fn allows_new_references(
        &self,
        site: &Snapshot,
        proposed: &ContentType,
        base: Option<&ContentType>,
    ) -> Result<(), Fault> {
        let old = base
            .map(|base| references(&base.fields))
            .unwrap_or_default();
        for reference in references(&proposed.fields) {
            if !old.contains(&reference) {
                self.allows_link(site, reference.slug, reference.field)?;
            }
        }
        Ok(())
    }

    /// Refuses a rule that reaches beyond the scope. `site` gives the fields' present names.
    pub fn allows_rule(&self, rule: &Rule, site: &Snapshot) -> Result<(), Fault> {
        for slug in rule.types() {
            self.allows_type(slug)?;
        }
        if self.types.is_some() && rule.types().is_empty() {
            return Err(denied(
                "write a rule for every type; name its own in `scope.types`",
            ));
        }
        if !self.sees_rule(rule, &[site]) {
            return Err(denied("write a rule about a denied field"));
        }
        Ok(())
    }

    /// A finding for each operation that an agent with this scope could not write now.
    pub fn findings(&self, proposal: &Proposal) -> Vec<Finding> {
        let mut findings = Vec::new();
        for operation in proposal.operations() {
            if operation.ai_involved
                && let Err(mut fault) = self.allows_operation(proposal, operation)
            {
                fault.message = format!(
                    "The key's scopes have changed since this was written. {}",
                    fault.message
                );
                findings.push(Finding::blocking(&operation.item, fault));
            }
        }
        findings
    }

    fn allows_operation(&self, proposal: &Proposal, operation: &Operation) -> Result<(), Fault> {
        self.allows(Power::Write)?;
        if operation.proposed.is_none() {
            self.allows(Power::Delete)?;
        }
        match &operation.item {
            ItemId::Entry(id) => self.allows_entry_operation(proposal, id, operation)?,
            ItemId::Schema(slug) => {
                self.allows_revising(slug)?;
                if let Some(proposed) = operation.proposed.as_ref().and_then(Version::schema) {
                    let base = operation.base.as_ref().and_then(Version::schema);
                    self.allows_new_references(&proposal.before, proposed, base.map(Arc::as_ref))?;
                }
            }
            ItemId::Rule(_) => {
                let versions = operation.base.iter().chain(&operation.proposed);
                for rule in versions.filter_map(Version::rule) {
                    self.allows_rule(rule, &proposal.after)?;
                }
            }
        }
        Ok(())
    }

    fn allows_entry_operation(
        &self,
        proposal: &Proposal,
        id: &EntryId,
        operation: &Operation,
    ) -> Result<(), Fault> {
        let versions = operation.base.iter().chain(&operation.proposed);
        match id.class() {
            Class::Media => return self.allows_changing_media(),
            Class::Settings => {
                let effect = proposal.effect_on(&operation.item);
                let changed = effect.map(Effect::changed_fields).unwrap_or_default();
                return changed
                    .iter()
                    .try_for_each(|path| self.allows_setting(path));
            }
            Class::Component => {
                return versions
                    .filter_map(|version| Component::of(&id.key, version))
                    .try_for_each(|component| self.allows_component(&component, &proposal.before));
            }
            Class::Content | Class::Redirect => {}
        }
        self.allows_type(&id.content_type)?;
        if !self.hides_content() {
            return Ok(());
        }
        let [before, after] = proposal.sides(id);
        let Some(after) = after else {
            return Ok(());
        };
        let carried_over = proposal.carried_over(id);
        if let Some(proposed) = operation.proposed.as_ref().and_then(Version::entry) {
            let base = carried_over
                .or(operation.base.as_ref())
                .and_then(Version::entry);
            let content_type = &after.content_type;
            for field in self.hidden_fields(content_type) {
                if is_written(content_type, field, base.map(Arc::as_ref), proposed) {
                    self.allows_field(content_type, &field.name)?;
                }
            }
        }
        // A new entry is compared with an empty one, which reads its type's defaults.
        let start = carried_over.map_or(Doc::Entry(Arc::default()), |version| version.doc.clone());
        let start = Entry::new(
            id.key.clone(),
            after.content_type.clone(),
            Published::draft(start),
        )
        .under(after.settings());
        self.allows_new_links(&proposal.before, after, before.unwrap_or(&start))
    }
}

fn is_written(
    content_type: &ContentType,
    field: &Field,
    base: Option<&EntryDoc>,
    proposed: &EntryDoc,
) -> bool {
    let empty = EntryDoc::default();
    let earlier = base.unwrap_or(&empty);
    // An empty slug is filled for whoever writes its source.
    let is_filled = field
        .leaf()
        .is_some_and(|leaf| leaf.slug_source().is_some());
    for key in earlier.changed_fields(proposed) {
        let slot = Slot::parse(&key);
        let is_default = base.is_none() && slot.tag.is_none();
        let was_empty = base.is_none() || earlier.value_in_slot(field, &key).is_none();
        if slot.field == &*field.id && !is_default && !(is_filled && was_empty) {
            return true;
        }
    }
    if base.is_some() || is_filled {
        return false;
    }
    // A new entry takes its defaults, whoever writes it: today's, or those that the field began with.
    let (defaults, _) = Patch::default().attempt(content_type, None, None, &Stamp::default());
    let value = proposed.value(field);
    value != defaults.value(field) && value != EntryDoc::default().value(field)
}

#[derive(PartialEq)]
struct ReferenceField<'a> {
    id: &'a FieldId,
    slug: &'a str,
    field: Option<&'a str>,
}

fn references(fields: &[Field]) -> Vec<ReferenceField<'_>> {
    let mut found = Vec::new();
    for field in fields {
        let item = field.innermost();
        for slug in item.targets() {
            found.push(ReferenceField {
                id: &field.id,
                slug,
                field: item
                    .reference()
                    .and_then(|reference| reference.field.as_deref()),
            });
        }
        found.extend(references(field.children()));
    }
    found
}

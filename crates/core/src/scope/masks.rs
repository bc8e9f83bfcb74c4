//! Types, rules and whole sites without what a scope hides.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Scope;
use crate::Fault;
use crate::fault::top_field;
use crate::hidden::{COMPONENT, REDIRECT};
use crate::item::{Doc, ItemId, Published, Version};
use crate::rules::Rule;
use crate::schema::ContentType;
use crate::settings;
use crate::snapshot::{Snapshot, Update};

impl Scope {
    /// A fault in a denied field would quote its value.
    pub fn mask_fault(&self, content_type: &ContentType, fault: Fault) -> Fault {
        let field = top_field(fault.path.as_deref().unwrap_or_default());
        if self.allows_field(content_type, field).is_ok() {
            return fault;
        }
        let message =
            "A field outside this key's scope stands in the way. Ask a person to make this change.";
        Fault::new(&fault.code, message)
    }

    fn hides_part_of(&self, content_type: &ContentType) -> bool {
        self.hidden_fields(content_type).next().is_some()
    }

    /// The type without its denied fields; `None` if it has none.
    pub(super) fn mask_type(&self, content_type: &ContentType) -> Option<ContentType> {
        if !self.hides_part_of(content_type) {
            return None;
        }
        let mut masked = content_type.clone();
        masked
            .fields
            .retain(|field| !self.hides(content_type, field));
        Some(masked)
    }

    pub fn visible_type(&self, content_type: &Arc<ContentType>) -> Arc<ContentType> {
        match self.mask_type(content_type) {
            Some(masked) => Arc::new(masked),
            None => content_type.clone(),
        }
    }

    /// Routing rules and rules about denied fields can tell what those hold. `sites` give the
    /// fields' present names.
    pub fn sees_rule(&self, rule: &Rule, sites: &[&Snapshot]) -> bool {
        if !self.hides_content() {
            return true;
        }
        let has_type =
            rule.types().is_empty() || rule.types().iter().any(|slug| self.sees_type(slug));
        has_type && !rule.is_routing() && !self.is_about_denied_field(rule, sites)
    }

    fn is_about_denied_field(&self, rule: &Rule, sites: &[&Snapshot]) -> bool {
        let mut names = rule.names();
        names.extend(rule.fields().iter().cloned());
        for denial in &self.deny_fields {
            if !rule.covers(&denial.slug) {
                continue;
            }
            let types = sites
                .iter()
                .filter_map(|site| site.content_type(&denial.slug));
            let mut hidden = types.flat_map(|content_type| self.hidden_fields(content_type));
            if names.contains(&denial.name) || hidden.any(|field| names.contains(&field.name)) {
                return true;
            }
        }
        false
    }

    /// The version as the agent may see it, if at all. An entry keeps its values: a masked type
    /// does not read them.
    pub fn mask_version(
        &self,
        item: &ItemId,
        version: &Version,
        sites: &[&Snapshot],
    ) -> Option<Version> {
        let doc = match &version.doc {
            Doc::Entry(_) if item.is_structure() => {
                self.mask_structure(item.entry()?, version, sites)?
            }
            Doc::Entry(_) if self.sees_type(&item.entry()?.content_type) => version.doc.clone(),
            Doc::Schema(content_type) if self.sees_type(&content_type.slug) => {
                Doc::Schema(self.visible_type(content_type))
            }
            Doc::Rule(rule) if self.sees_rule(rule, sites) => {
                let mut rule = Rule::clone(rule);
                if self.hides_content() {
                    rule.definition.examples.clear();
                }
                Doc::Rule(Arc::new(rule))
            }
            _ => return None,
        };
        Some(Version {
            doc,
            ..version.clone()
        })
    }

    /// It takes time in proportion to the entries of the types that it hides, or hides a part of.
    pub fn mask(&self, site: &Snapshot) -> Snapshot {
        let mut updates = self.masked_rules(site, site);
        updates.extend(self.masked_structure(site, site));
        if !self.sees_type(REDIRECT) {
            updates.push((ItemId::Schema(REDIRECT.into()), None));
        }
        for collection in site.collections() {
            let content_type = &collection.content_type;
            if !self.sees_type(&content_type.slug) || self.hides_part_of(content_type) {
                updates.push(self.masked_item(site, ItemId::Schema(content_type.slug.clone())));
            }
        }
        site.with(site.revision, updates)
    }

    /// The same as `mask`, from the mask of `earlier`, in time that grows with their difference.
    pub fn mask_again(
        &self,
        site: &Snapshot,
        earlier: &Snapshot,
        earlier_masked: &Snapshot,
    ) -> Snapshot {
        let mut updates = self.masked_rules(site, earlier);
        updates.extend(self.masked_structure(site, earlier));
        for slug in site.types_changed_since(earlier) {
            updates.push(self.masked_item(site, ItemId::Schema(slug)));
        }
        let mut masked = earlier_masked.with(site.revision, updates);
        masked.follow_entries(earlier, site);
        masked
    }

    /// Every rule of either site, since a renamed field can change which are seen.
    fn masked_rules(&self, site: &Snapshot, earlier: &Snapshot) -> Vec<Update> {
        let mut updates = Vec::new();
        for (rule, _) in site.all_rules() {
            updates.push(self.masked_item(site, ItemId::Rule(rule.key.clone())));
        }
        for (rule, _) in earlier.all_rules() {
            let item = ItemId::Rule(rule.key.clone());
            if site.item(&item).is_none() {
                updates.push((item, None));
            }
        }
        updates
    }

    /// The settings and every component of either site, since a type can change what they show.
    fn masked_structure(&self, site: &Snapshot, earlier: &Snapshot) -> Vec<Update> {
        let mut items = BTreeSet::from([settings::item()]);
        for components in [site.collection(COMPONENT), earlier.collection(COMPONENT)] {
            for entry in components.iter().flat_map(|all| all.entries()) {
                items.insert(ItemId::Entry(entry.id.clone()));
            }
        }
        items
            .into_iter()
            .map(|item| self.masked_item(site, item))
            .collect()
    }

    fn masked_item(&self, site: &Snapshot, item: ItemId) -> Update {
        if let Some(published) = site.item(&item)
            && let Some(version) = self.mask_version(&item, &published.version, &[site])
        {
            let provenance = published.provenance.clone();
            return (
                item,
                Some(Published {
                    version,
                    provenance,
                }),
            );
        }
        (item, None)
    }
}

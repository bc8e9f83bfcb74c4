//! The settings and the components under a scope. Both speak of types and fields, some of which a
//! key may not know.

use std::sync::Arc;

use super::{Power, Scope, denied};
use crate::Fault;
use crate::component::Component;
use crate::entry::EntryDoc;
use crate::field_types::FieldTypes;
use crate::hidden::Class;
use crate::item::{Doc, EntryId, Version};
use crate::schema::{Field, Shape, fields_to_json};
use crate::settings::{LOCALES, SiteSettings, type_setting};
use crate::snapshot::Snapshot;

impl Scope {
    pub(super) fn mask_structure(
        &self,
        id: &EntryId,
        version: &Version,
        sites: &[&Snapshot],
    ) -> Option<Doc> {
        if !self.hides_content() {
            return Some(version.doc.clone());
        }
        let masked = if id.class() == Class::Settings {
            self.mask_settings(version.entry()?, sites)
        } else {
            self.mask_component(&Component::of(&id.key, version)?, sites)?
                .to_doc()
        };
        Some(Doc::Entry(Arc::new(masked)))
    }

    fn sees_field(&self, slug: &str, name: &str, sites: &[&Snapshot]) -> bool {
        let mut denials = self.deny_fields.iter();
        let is_denied = denials.any(|denied| denied.slug == slug && denied.name == name);
        let mut types = sites.iter().filter_map(|site| site.content_type(slug));
        !is_denied && types.all(|content_type| self.allows_field(content_type, name).is_ok())
    }

    fn mask_settings(&self, doc: &EntryDoc, sites: &[&Snapshot]) -> EntryDoc {
        let settings = SiteSettings::read(doc);
        let mut masked = doc.clone();
        masked.values.retain(|path, _| {
            let Some((slug, setting)) = type_setting(path) else {
                return true;
            };
            let mut named = settings.of_type(slug).named_fields().into_iter();
            self.sees_type(slug)
                && named.all(|(by, name)| by != setting || self.sees_field(slug, name, sites))
        });
        masked
    }

    /// A patch must leave alone what the key could not revise, even where it would change nothing:
    /// otherwise the answer would tell what is hidden.
    pub fn allows_settings_patch(&self, patch: &serde_json::Value) -> Result<(), Fault> {
        self.allows(Power::Schema)?;
        for path in ["site_url", LOCALES] {
            if patch.get(path).is_some() {
                self.allows_setting(path)?;
            }
        }
        match patch.get("types") {
            Some(serde_json::Value::Object(types)) => {
                types.keys().try_for_each(|slug| self.allows_revising(slug))
            }
            Some(_) if self.hides_content() => Err(denied("change the settings of every type")),
            _ => Ok(()),
        }
    }

    pub(super) fn allows_setting(&self, path: &str) -> Result<(), Fault> {
        match type_setting(path) {
            Some((slug, _)) => self.allows_revising(slug),
            // They revise every type.
            None if path == LOCALES && self.hides_content() => Err(denied("change the locales")),
            None if self.types.is_some() => Err(denied("change a setting of the whole site")),
            None => self.allows(Power::Schema),
        }
    }

    /// `None` if only what is hidden uses it.
    fn mask_component(&self, component: &Component, sites: &[&Snapshot]) -> Option<Component> {
        if self.hides_every_use(&component.name, sites) {
            return None;
        }
        let mut fields = component.as_type(&FieldTypes::default()).fields;
        let mut masked = component.clone();
        if self.drop_hidden_references(&mut fields, sites) {
            masked.fields = fields_to_json(&fields, false);
        }
        Some(masked)
    }

    fn hides_every_use(&self, name: &str, sites: &[&Snapshot]) -> bool {
        let mut is_used = false;
        for collection in sites.iter().flat_map(|site| site.collections()) {
            let content_type = &collection.content_type;
            for field in &content_type.fields {
                if !field.uses_component(name) {
                    continue;
                }
                if self.sees_type(&content_type.slug) && !self.hides(content_type, field) {
                    return false;
                }
                is_used = true;
            }
        }
        is_used
    }

    /// Says whether there were any.
    fn drop_hidden_references(&self, fields: &mut Vec<Field>, sites: &[&Snapshot]) -> bool {
        let count = fields.len();
        fields.retain(|field| self.sees_targets(field.innermost(), sites));
        let mut has_dropped = fields.len() < count;
        for field in fields {
            if let Some(members) = members_mut(field) {
                has_dropped |= self.drop_hidden_references(members, sites);
            }
        }
        has_dropped
    }

    fn sees_targets(&self, field: &Field, sites: &[&Snapshot]) -> bool {
        let quoted = field
            .reference()
            .and_then(|reference| reference.field.as_ref());
        field.targets().iter().all(|slug| {
            self.sees_type(slug) && quoted.is_none_or(|name| self.sees_field(slug, name, sites))
        })
    }

    /// A component is replaced whole, so one who cannot see all of it cannot change it.
    pub fn allows_component(&self, component: &Component, site: &Snapshot) -> Result<(), Fault> {
        self.allows(Power::Schema)?;
        if self.hides_content()
            && self.mask_component(component, &[site]).as_ref() != Some(component)
        {
            let name = &component.name;
            return Err(denied(format!(
                "change the component `{name}`, which reaches beyond its scope"
            )));
        }
        Ok(())
    }
}

fn members_mut(field: &mut Field) -> Option<&mut Vec<Field>> {
    match &mut field.shape {
        Shape::Leaf(_) => None,
        Shape::List { of, .. } => members_mut(of),
        Shape::Object(fields) | Shape::Blocks(fields) => Some(fields),
    }
}

//! What an agent may see and do.
//!
//! Reads are scoped by giving the agent a snapshot from which everything else has been taken out. Whatever is computed
//! from it (references, diffs, blast radius, findings) then cannot show more.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Code;
use crate::entry::{Entry, Patch};
use crate::fault::{Fault, clip, top_field};
use crate::item::{Doc, ItemId, Published, Version};
use crate::rules::Rule;
use crate::schema::{ContentType, Field, FieldId};
use crate::snapshot::Snapshot;

pub const DENIED: &str = Code::AgentScopeDenied.name();

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub read_only: bool,
    /// Absent for every type.
    pub types: Option<Vec<String>>,
    pub deny_fields: Vec<DeniedField>,
    pub no_schema: bool,
    pub no_delete: bool,
}

/// Held by its permanent id, so that a rename does not uncover it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeniedField {
    #[serde(rename = "type")]
    pub slug: String,
    pub id: FieldId,
    /// What it was called when it was denied.
    pub name: String,
}

/// A kind of write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    Write,
    Schema,
    Delete,
}

pub fn denied(what: impl std::fmt::Display) -> Fault {
    Fault::of(
        Code::AgentScopeDenied,
        format!("This key may not {what}. An administrator can widen its scopes."),
    )
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let fields = self
            .deny_fields
            .iter()
            .map(|field| format!("not {}.{}", field.slug, field.name));
        let flags = [
            (self.read_only, "read only"),
            (self.no_schema, "no schema changes"),
            (self.no_delete, "no deletions"),
        ];
        let types = self.types.as_ref().map_or_else(
            || "all types".to_owned(),
            |types| format!("only {}", types.join(", ")),
        );
        let flags = flags
            .into_iter()
            .filter(|(on, _)| *on)
            .map(|(_, limit)| limit.to_owned());
        f.write_str(
            &std::iter::once(types)
                .chain(fields)
                .chain(flags)
                .collect::<Vec<_>>()
                .join("; "),
        )
    }
}

impl Scope {
    /// A person's.
    pub const UNLIMITED: &Self = &Self {
        read_only: false,
        types: None,
        deny_fields: Vec::new(),
        no_schema: false,
        no_delete: false,
    };

    pub fn allows(&self, power: Power) -> Result<(), Fault> {
        match power {
            _ if self.read_only => Err(denied("write")),
            Power::Schema if self.no_schema => Err(denied("change content types")),
            Power::Delete if self.no_delete => Err(denied("delete")),
            _ => Ok(()),
        }
    }

    pub fn hides_content(&self) -> bool {
        self.types.is_some() || !self.deny_fields.is_empty()
    }

    pub fn sees_type(&self, slug: &str) -> bool {
        slug == crate::media::MEDIA || self.lists(slug)
    }

    fn lists(&self, slug: &str) -> bool {
        self.types
            .as_ref()
            .is_none_or(|types| types.iter().any(|each| each == slug))
    }

    /// Any key may read and use media. One that is limited to some types changes it only if `media` is among them.
    pub fn allows_changing_media(&self) -> Result<(), Fault> {
        if self.lists("media") {
            Ok(())
        } else {
            Err(denied("change media"))
        }
    }

    pub fn allows_type(&self, slug: &str) -> Result<(), Fault> {
        if self.sees_type(slug) {
            Ok(())
        } else {
            Err(denied(format!("use the type `{}`", clip(slug, 80))))
        }
    }

    /// A definition is replaced whole, so one who cannot see all of a type cannot change it.
    pub fn allows_revising(&self, slug: &str) -> Result<(), Fault> {
        self.allows(Power::Schema)?;
        self.allows_type(slug)?;
        let is_whole = self.deny_fields.iter().all(|field| field.slug != slug);
        if is_whole {
            Ok(())
        } else {
            Err(denied(format!(
                "change the type `{slug}`, since some of its fields are denied to it"
            )))
        }
    }

    fn hides(&self, slug: &str, field: &Field) -> bool {
        self.deny_fields
            .iter()
            .any(|denied| denied.slug == slug && denied.id == field.id)
    }

    pub fn allows_field(&self, content_type: &ContentType, name: &str) -> Result<(), Fault> {
        match content_type.field(name) {
            Some(field) if self.hides(&content_type.slug, field) => {
                Err(denied(format!("use `{}.{name}`", content_type.slug)).at(name))
            }
            _ => Ok(()),
        }
    }

    pub fn allows_link(
        &self,
        site: &Snapshot,
        slug: &str,
        field: Option<&str>,
    ) -> Result<(), Fault> {
        self.allows_type(slug)?;
        site.content_type(slug)
            .zip(field)
            .map_or(Ok(()), |(target, name)| self.allows_field(target, name))
    }

    /// Refuses the links that `entry` has and `earlier` had not, if they lead out of the scope.
    pub fn allows_new_links(
        &self,
        site: &Snapshot,
        entry: &Entry,
        earlier: &Entry,
    ) -> Result<(), Fault> {
        let old: std::collections::HashSet<_> = earlier
            .links
            .iter()
            .map(|link| (&link.target, &link.field, &link.holder))
            .collect();
        let mut new = entry
            .links
            .iter()
            .filter(|link| !old.contains(&(&link.target, &link.field, &link.holder)));
        new.try_for_each(|link| {
            self.allows_link(site, &link.target.content_type, link.field.as_deref())
                .map_err(|fault| fault.at(&link.path))
        })
    }

    /// Refuses the `reference` fields that a type gains, if they lead out of the scope.
    pub fn allows_new_references(
        &self,
        site: &Snapshot,
        proposed: &ContentType,
        base: Option<&ContentType>,
    ) -> Result<(), Fault> {
        fn targets<'a>(
            fields: &'a [Field],
            found: &mut Vec<(&'a FieldId, &'a str, Option<&'a str>)>,
        ) {
            for field in fields {
                found.extend(
                    field
                        .innermost()
                        .reference()
                        .map(|each| (&field.id, each.target.as_str(), each.field.as_deref())),
                );
                targets(field.children(), found);
            }
        }
        let (mut old, mut new) = (Vec::new(), Vec::new());
        targets(base.map_or(&[], |base| &base.fields), &mut old);
        targets(&proposed.fields, &mut new);
        new.iter()
            .filter(|each| !old.contains(each))
            .try_for_each(|(_, slug, field)| self.allows_link(site, slug, *field))
    }

    /// Refuses a patch that names a denied field. An unknown name is answered from the visible fields alone.
    pub fn allows_patch(
        &self,
        content_type: &ContentType,
        patch: &Patch,
    ) -> Result<(), Vec<Fault>> {
        let names = || {
            patch
                .values
                .keys()
                .chain(&patch.unset)
                .chain(patch.facts.keys())
        };
        names().try_for_each(|name| self.allows_field(content_type, name))?;
        let visible = self.mask_type(content_type);
        let unknown =
            names().filter(|name| visible.is_some() && content_type.field(name).is_none());
        crate::fault::unless_faults(
            (),
            unknown
                .filter_map(|name| visible.as_ref()?.known_field(name).err())
                .collect(),
        )
    }

    /// A fault in a denied field would quote its value.
    pub fn mask_fault(&self, content_type: &ContentType, fault: Fault) -> Fault {
        match self.allows_field(
            content_type,
            top_field(fault.path.as_deref().unwrap_or_default()),
        ) {
            Ok(()) => fault,
            Err(_) => Fault::new(
                &fault.code,
                "A field outside this key's scope stands in the way. Ask a person to make this change.",
            ),
        }
    }

    /// The type without its denied fields; `None` if it has none.
    fn mask_type(&self, content_type: &ContentType) -> Option<ContentType> {
        let is_hidden = |field: &Field| self.hides(&content_type.slug, field);
        let fields = || {
            content_type
                .fields
                .iter()
                .filter(|field| !is_hidden(field))
                .cloned()
                .collect()
        };
        content_type
            .fields
            .iter()
            .any(is_hidden)
            .then(|| ContentType {
                fields: fields(),
                ..content_type.clone()
            })
    }

    pub fn visible_type(&self, content_type: &Arc<ContentType>) -> Arc<ContentType> {
        self.mask_type(content_type)
            .map_or_else(|| content_type.clone(), Arc::new)
    }

    /// Routing rules and rules about denied fields can tell what those hold. `sites` give the fields' present names.
    pub fn sees_rule(&self, rule: &Rule, sites: &[&Snapshot]) -> bool {
        let names: Vec<String> = rule
            .names()
            .into_iter()
            .chain(rule.fields().iter().cloned())
            .collect();
        let is_named = |denied: &DeniedField| {
            let current = sites
                .iter()
                .filter_map(|site| site.content_type(&denied.slug)?.field_by_id(&denied.id));
            current
                .map(|field| &field.name)
                .chain([&denied.name])
                .any(|name| names.contains(name))
        };
        let has_type =
            rule.types().is_empty() || rule.types().iter().any(|slug| self.sees_type(slug));
        let names_denied = self
            .deny_fields
            .iter()
            .any(|denied| rule.covers(&denied.slug) && is_named(denied));
        !self.hides_content() || (has_type && !names_denied && !rule.is_routing())
    }

    /// The version as the agent may see it, if at all. An entry keeps its values: a masked type does not read them.
    pub fn mask_version(
        &self,
        item: &ItemId,
        version: &Version,
        sites: &[&Snapshot],
    ) -> Option<Version> {
        let doc = match (&version.doc, item) {
            (Doc::Entry(_), ItemId::Entry(id)) if self.sees_type(&id.content_type) => {
                version.doc.clone()
            }
            (Doc::Schema(each), _) if self.sees_type(&each.slug) => {
                Doc::Schema(self.visible_type(each))
            }
            (Doc::Rule(rule), _) if self.sees_rule(rule, sites) => {
                let mut rule = Rule::clone(rule);
                rule.definition.examples.retain(|_| !self.hides_content());
                Doc::Rule(Arc::new(rule))
            }
            _ => return None,
        };
        Some(Version {
            doc,
            ..version.clone()
        })
    }

    pub fn mask(&self, site: &Snapshot) -> Snapshot {
        let types = site
            .collections()
            .map(|collection| &collection.content_type);
        let types = types.filter(|each| {
            !self.sees_type(&each.slug)
                || each
                    .fields
                    .iter()
                    .any(|field| self.hides(&each.slug, field))
        });
        let items = types.map(|each| ItemId::Schema(each.slug.clone())).chain(
            site.all_rules()
                .map(|(rule, _)| ItemId::Rule(rule.key.clone())),
        );
        let masked = |item: &ItemId| {
            let Published {
                version,
                provenance,
            } = site.item(item)?;
            Some(Published {
                version: self.mask_version(item, version, &[site])?,
                provenance: provenance.clone(),
            })
        };
        site.with(
            site.revision,
            items.map(|item| (item.clone(), masked(&item))).collect(),
        )
    }
}

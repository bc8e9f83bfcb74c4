//! Lets a file go on using a field's old name while that field says `renamed_from`.
//!
//! The site rewrites what names a renamed field, and the files do not learn of it. Without this,
//! the next push would ask for the old name back.

use std::sync::Arc;

use fluentcms_core::item::{Doc, Published};
use fluentcms_core::renames::{Renames, follow_own_renames};
use fluentcms_core::rules::Rule;
use fluentcms_core::schema::Lineage;
use fluentcms_core::settings::{self, SettingsWrite};
use fluentcms_core::snapshot::Snapshot;
use serde_json::Value;

use super::fields::{reversed, without_hints};
use super::item::{Bodies, Item, Kind};
use super::reading::{Parser, components_in};

pub struct Following<'a> {
    parser: &'a Parser,
    renames: Renames,
    /// The types under their old names.
    before: Snapshot,
}

impl<'a> Following<'a> {
    /// A type that cannot be read renames nothing, and its faults are reported later.
    pub fn new(parser: &'a Parser, bodies: &Bodies) -> Self {
        let components = components_in(bodies, without_hints);
        let old_components = components_in(bodies, |body| with_own_renames(None, reversed(body)));
        let mut renames = Renames::default();
        let mut old_types = Vec::new();
        for (item, body) in bodies.iter().filter(|(item, _)| item.kind == Kind::Type) {
            let slug = &item.name;
            let plain = without_hints(body);
            let Ok(new) = parser.content_type(slug, &plain, &Lineage::default(), &components)
            else {
                continue;
            };
            // Renaming it back gives the old type with the same ids, by which renames are found.
            let lineage = Lineage {
                base: Some(&new),
                ..Lineage::default()
            };
            let old_body = with_own_renames(Some(slug), reversed(body));
            let Ok(old) = parser.content_type(slug, &old_body, &lineage, &old_components) else {
                continue;
            };
            let old = Arc::new(old);
            renames.add(&old, &Arc::new(new));
            old_types.push((item.id(), Some(Published::draft(Doc::Schema(old)))));
        }
        Self {
            parser,
            renames,
            before: Snapshot::default().with(0, old_types),
        }
    }

    /// The body with the new names.
    pub fn apply(&self, item: &Item, body: &Value) -> Value {
        let followed = match item.kind {
            _ if self.renames.is_empty() => None,
            Kind::Component | Kind::Type => self.in_fields(body),
            Kind::Settings => self.in_settings(body),
            Kind::Rule => self.in_rule(&item.name, body),
        };
        followed.unwrap_or_else(|| body.clone())
    }

    fn in_fields(&self, body: &Value) -> Option<Value> {
        let mut body = body.clone();
        self.renames.in_fields(body.get_mut("fields")?);
        Some(body)
    }

    fn in_settings(&self, body: &Value) -> Option<Value> {
        let doc = SettingsWrite::new(None, None).apply(body).ok()?;
        let published = Published::draft(Doc::Entry(Arc::new(doc)));
        let update = (settings::item(), Some(published.clone()));
        let patch = self
            .renames
            .in_settings(&self.before.with(0, vec![update]))?;
        let write = SettingsWrite::new(Some(&published.version), None);
        Some(settings::to_json(&write.apply(&patch).ok()?))
    }

    fn in_rule(&self, key: &str, body: &Value) -> Option<Value> {
        let check_types = &self.parser.check_types;
        let rule = Rule::propose(key, body.clone(), check_types).ok()?;
        let definition = rule.following(&self.renames, &self.before)?;
        Some(rule.redefined(definition, check_types).to_json())
    }
}

/// The body, with its slugs and its references to itself following its own renames. A component has
/// no slug.
pub fn with_own_renames(slug: Option<&str>, mut body: Value) -> Value {
    if let Some(fields) = body.get_mut("fields") {
        follow_own_renames(slug, fields);
    }
    body
}

//! Reads bodies as the site would. That finds their faults before anything is stored, and gives the
//! normal form in which they can be compared with what is published.

use std::sync::Arc;

use fluentcms_core::check_types::CheckTypes;
use fluentcms_core::component::{Component, Components};
use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, Published, Version};
use fluentcms_core::proposal::{Operation, Proposal};
use fluentcms_core::rules::Rule;
use fluentcms_core::schema::{ContentType, Lineage};
use fluentcms_core::scope::Scope;
use fluentcms_core::settings::{self, SettingsWrite};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_tools::Fault;
use serde_json::{Value, json};

use super::fields::without_hints;
use super::item::{Bodies, Item, Kind};
use super::live::type_body;

pub struct Parser {
    pub field_types: FieldTypes,
    pub check_types: CheckTypes,
}

/// A site with no entries that has these bodies, less those that cannot be read.
pub struct Model<'a> {
    parser: &'a Parser,
    pub components: Components,
    operations: Vec<Operation>,
    is_whole: bool,
    site: Snapshot,
}

impl Parser {
    pub fn content_type(
        &self,
        slug: &str,
        body: &Value,
        lineage: &Lineage,
        components: &Components,
    ) -> Result<ContentType, Vec<Fault>> {
        let (name, definition) = split_type(body);
        let field_types = &self.field_types;
        ContentType::propose_using(slug, &name, definition, lineage, field_types, components)
    }

    pub fn model(&self, bodies: &Bodies) -> Model<'_> {
        let mut model = Model {
            parser: self,
            components: Components::default(),
            operations: Vec::new(),
            is_whole: true,
            site: Snapshot::default(),
        };
        for component in components_in(bodies, without_hints).in_use() {
            let normal = component.as_type(&self.field_types).definition()["fields"].take();
            let normal = Component::new(&component.name, normal, false);
            model.components.put(normal);
        }
        let mut updates = Vec::new();
        for (item, body) in bodies {
            let Ok(doc) = model.read(item, body) else {
                model.is_whole = false;
                continue;
            };
            let published = Published::draft(doc);
            model.operations.push(Operation {
                item: item.id(),
                base: None,
                proposed: Some(published.version.clone()),
                ai_involved: false,
            });
            updates.push((item.id(), Some(published)));
        }
        model.site = model.site.with(0, updates);
        model
    }
}

impl Model<'_> {
    pub fn read(&self, item: &Item, body: &Value) -> Result<Doc, Vec<Fault>> {
        let Parser {
            field_types,
            check_types,
        } = self.parser;
        let body = without_hints(body);
        let name = &item.name;
        let lineage = Lineage::default();
        Ok(match item.kind {
            Kind::Component => {
                let component = Component::new(name, body["fields"].clone(), false);
                let normal = component.checked(&self.components, &lineage, field_types)?;
                Doc::Entry(Arc::new(normal.to_doc()))
            }
            Kind::Type => {
                let parser = self.parser;
                let read = parser.content_type(name, &body, &lineage, &self.components)?;
                Doc::Schema(Arc::new(read))
            }
            Kind::Settings => Doc::Entry(Arc::new(SettingsWrite::new(None, None).apply(&body)?)),
            Kind::Rule => Doc::Rule(Arc::new(Rule::propose(name, body, check_types)?)),
        })
    }

    /// The body as a key with this scope would read it back once it is published, if at all.
    pub fn as_seen(
        &self,
        item: &Item,
        body: &Value,
        scope: &Scope,
    ) -> Result<Option<Value>, Vec<Fault>> {
        let version = Published::draft(self.read(item, body)?).version;
        let masked = scope.mask_version(&item.id(), &version, &[&self.site]);
        Ok(masked.map(|version| body_of(item, &version)))
    }

    /// What the items say of one another that does not hold, such as a reference to a type that is
    /// not there. `None` if one of them could not be read.
    pub fn findings(&self) -> Option<Vec<Finding>> {
        if !self.is_whole {
            return None;
        }
        let proposal = Proposal::new(Arc::default(), self.operations.clone(), false);
        let mut findings = proposal.findings();
        findings.retain(Finding::blocks);
        Some(findings)
    }
}

/// The components among the bodies, each after `prepare`.
pub fn components_in(bodies: &Bodies, prepare: impl Fn(&Value) -> Value) -> Components {
    let mut components = Components::default();
    for (item, body) in bodies {
        if item.kind == Kind::Component {
            let fields = prepare(body)["fields"].clone();
            components.put(Component::new(&item.name, fields, false));
        }
    }
    components
}

/// A type's name for people, and its definition.
pub fn split_type(body: &Value) -> (String, Value) {
    let mut definition = body.as_object().cloned().unwrap_or_default();
    let name = definition.shift_remove("name").unwrap_or_default();
    let name = name.as_str().unwrap_or_default().to_owned();
    (name, definition.into())
}

fn body_of(item: &Item, version: &Version) -> Value {
    match &version.doc {
        Doc::Schema(content_type) => type_body(&content_type.name, content_type.definition()),
        Doc::Rule(rule) => rule.to_json(),
        Doc::Entry(doc) if item.kind == Kind::Settings => settings::to_json(doc),
        Doc::Entry(_) => {
            json!({"fields": Component::of(&item.name, version).map(|it| it.fields)})
        }
    }
}

//! Groups of fields that are defined once and used in many types.
//!
//! A component has no field ids. Each type's copy has its own, so an `object` that becomes a
//! component keeps its values.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::entry::EntryDoc;
use crate::fault::{clip, suggest, unless_faults};
use crate::field_types::FieldTypes;
use crate::hidden::COMPONENT;
use crate::item::{EntryId, ItemId, Version};
use crate::schema::{ContentType, Field, Lineage, fields_to_json, is_block_name};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

/// The address `components/NAME`.
pub fn item(name: &str) -> ItemId {
    ItemId::Entry(EntryId::new(COMPONENT, name))
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Component {
    pub name: Arc<str>,
    pub version: i64,
    /// As a client sends them.
    pub fields: Value,
    pub retired: bool,
}

impl Component {
    /// One that is not checked or stored yet.
    pub fn new(name: &str, fields: Value, retired: bool) -> Self {
        Self {
            name: name.into(),
            version: 0,
            fields,
            retired,
        }
    }

    pub fn of(name: &str, version: &Version) -> Option<Self> {
        let values = &version.entry()?.values;
        Some(Self {
            name: name.into(),
            version: version.number,
            fields: values.get("fields")?.get("json")?.clone(),
            retired: values.contains_key("retired"),
        })
    }

    pub fn to_doc(&self) -> EntryDoc {
        let mut doc = EntryDoc::default();
        doc.values
            .insert("fields".into(), json!({"json": self.fields}));
        if self.retired {
            doc.values.insert("retired".into(), true.into());
        }
        doc
    }

    /// A type with just these fields, whose names are their ids. The components in it are empty.
    pub fn as_type(&self, field_types: &FieldTypes) -> ContentType {
        let stored = json!({"name": self.name, "definition": {"fields": self.fields}});
        ContentType::from_stored(COMPONENT, stored, field_types)
    }

    pub fn is_copied_in(&self, field: &Field) -> bool {
        fields_to_json(field.children(), false) == self.fields
    }

    /// Checks a proposed component among the `others`, and gives its normal form. `lineage` holds
    /// its earlier versions as types, whose fields `renamed_from` may name.
    pub fn checked(
        &self,
        others: &Components,
        lineage: &Lineage,
        field_types: &FieldTypes,
    ) -> Result<Self, Vec<Fault>> {
        others.check_name(&self.name)?;
        let mut all = others.clone();
        all.put(Self {
            retired: false,
            ..self.clone()
        });
        let definition = json!({"fields": self.fields});
        let read = ContentType::propose_using("a", "a", definition, lineage, field_types, &all)?;
        let mut faults = Vec::new();
        for field in read.fields.iter().filter(|field| field.unique) {
            let message = "Only a type's own top-level field can be `unique`. Remove `unique`.";
            let path = format!("fields.{}.unique", field.name);
            faults.push(Fault::of(Code::DefinitionMalformed, message).at(path));
        }
        for field in read.localized_fields() {
            let message = "Only a type's own top-level field can be `localized`. Move `localized` \
                           to the field that uses this component.";
            let path = format!("fields.{}.localized", field.name);
            faults.push(Fault::of(Code::DefinitionMalformed, message).at(path));
        }
        let normal = Self {
            fields: fields_to_json(&read.fields, false),
            ..self.clone()
        };
        unless_faults(normal, faults)
    }
}

/// By name, retired ones too.
#[derive(Clone, Default)]
pub struct Components(BTreeMap<Arc<str>, Component>);

impl Components {
    pub fn get(&self, name: &str) -> Option<&Component> {
        self.0.get(name)
    }

    pub fn put(&mut self, component: Component) {
        self.0.insert(component.name.clone(), component);
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|name, _| keep(name));
    }

    /// Those that are not retired.
    pub fn in_use(&self) -> impl Iterator<Item = &Component> {
        self.0.values().filter(|component| !component.retired)
    }

    pub fn usable(&self, name: &str) -> Result<&Component, Fault> {
        let message = match self.get(name) {
            Some(component) if !component.retired => return Ok(component),
            Some(_) => {
                format!("The component `{name}` is retired. Propose it again, or use another.")
            }
            None => {
                let advice = suggest(name, self.in_use().map(|known| &*known.name));
                format!("There is no component `{}`. {advice}", clip(name, 80))
            }
        };
        Err(Fault::of(Code::ComponentNotFound, message))
    }

    pub(crate) fn check_name(&self, name: &str) -> Result<(), Fault> {
        if !is_block_name(name) {
            let message = format!(
                "`{}` cannot be a component's name. Use up to 64 letters, digits, `_`, `-` and \
                 `.`, starting with a letter, such as `seo`.",
                clip(name, 80)
            );
            return Err(Fault::of(Code::NameInvalid, message).at("name"));
        }
        let own = letters(name);
        let mut names = self.in_use().map(|other| &*other.name);
        if let Some(other) = names.find(|other| *other != name && letters(other) == own) {
            let message = format!(
                "The component `{other}` differs from this one only in case or punctuation. Choose \
                 another name, or revise that one."
            );
            return Err(Fault::of(Code::NameTaken, message).at("name"));
        }
        Ok(())
    }
}

/// Names that share these would collide in generated code.
fn letters(name: &str) -> String {
    let letters = name.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|c| c.to_ascii_lowercase()).collect()
}

impl Snapshot {
    pub fn components(&self) -> Components {
        let mut components = Components::default();
        for entry in self
            .collection(COMPONENT)
            .iter()
            .flat_map(|all| all.entries())
        {
            if let Some(component) = Component::of(&entry.id.key, &entry.published.version) {
                components.put(component);
            }
        }
        components
    }

    /// The types that hold a copy of the component, at any depth.
    pub fn users_of_component(&self, name: &str) -> Vec<&Arc<ContentType>> {
        let types = self
            .collections()
            .map(|collection| &collection.content_type);
        types.filter(|user| user.uses_component(name)).collect()
    }
}

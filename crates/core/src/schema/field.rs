//! One field of a type, and the shape of its values.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::field_types::{Reference, ValueType};

/// A field's hidden, permanent name. Stored values are keyed by it, so a rename rewrites nothing.
pub type FieldId = Arc<str>;

/// Keys of `Field::settings` that no field type can have.
pub(super) const LABEL: &str = "$label";
pub(super) const GROUP: &str = "$group";
pub(super) const LOCALIZED: &str = "$localized";
pub(super) const COMPONENT: &str = "$component";
pub(super) const FORMER_TARGET: &str = "$former_target";

#[derive(Clone)]
pub struct Field {
    pub id: FieldId,
    /// Empty for the items of a list.
    pub name: String,
    pub type_name: String,
    pub required: bool,
    pub unique: bool,
    pub private: bool,
    pub description: Option<String>,
    pub default: Option<Value>,
    pub example: Option<Value>,
    /// What entries older than the field read: its default when it was added, in stored form.
    pub backfill: Option<Value>,
    pub renamed_from: Option<String>,
    /// Its settings as given, less those that hold fields. Its label, group, component and whether
    /// it is localised are kept here too, and `own_settings` leaves them out.
    pub settings: Map<String, Value>,
    pub shape: Shape,
}

#[derive(Clone)]
pub enum Shape {
    Leaf(Arc<dyn ValueType>),
    List {
        of: Box<Field>,
        min_items: Option<usize>,
        max_items: Option<usize>,
    },
    Object(Vec<Field>),
    /// Each kind of block is an object field, so it has a permanent id and can be renamed.
    Blocks(Vec<Field>),
}

impl Field {
    /// The named fields directly inside this one, looking through lists.
    pub fn children(&self) -> &[Field] {
        match &self.shape {
            Shape::Leaf(_) => &[],
            Shape::List { of, .. } => of.children(),
            Shape::Object(fields) | Shape::Blocks(fields) => fields,
        }
    }

    /// Whether its stored values have members. Those of an object do even when it has no fields
    /// left.
    pub(crate) fn holds_members(&self) -> bool {
        self.innermost().leaf().is_none()
    }

    pub(crate) fn children_mut(&mut self) -> &mut [Field] {
        match &mut self.shape {
            Shape::Leaf(_) => &mut [],
            Shape::List { of, .. } => of.children_mut(),
            Shape::Object(fields) | Shape::Blocks(fields) => fields,
        }
    }

    pub fn leaf(&self) -> Option<&dyn ValueType> {
        if let Shape::Leaf(leaf) = &self.shape {
            Some(leaf.as_ref())
        } else {
            None
        }
    }

    pub fn reference(&self) -> Option<&Reference> {
        self.leaf()?.reference()
    }

    /// The slugs of the types that its value may refer to; none unless it is a reference.
    pub fn targets(&self) -> &[String] {
        match self.reference() {
            Some(reference) => std::slice::from_ref(&reference.target),
            None => self.leaf().map_or(&[], ValueType::several_targets),
        }
    }

    /// What a person reads in place of its name.
    pub fn label(&self) -> Option<&str> {
        self.settings.get(LABEL)?.as_str()
    }

    /// Whether each locale has a value of its own. Only a top-level field can.
    pub fn is_localized(&self) -> bool {
        self.settings.contains_key(LOCALIZED)
    }

    pub(crate) fn localize(&mut self) {
        self.settings.insert(LOCALIZED.to_owned(), true.into());
    }

    /// The section of a form in which it stands.
    pub fn group(&self) -> Option<&str> {
        self.settings.get(GROUP)?.as_str()
    }

    /// The name of the component of which its fields are a copy.
    pub fn component(&self) -> Option<&str> {
        self.settings.get(COMPONENT)?.as_str()
    }

    /// For a reference to several types that had one: the type of the keys stored until then.
    pub(crate) fn former_target(&self) -> Option<&str> {
        self.settings.get(FORMER_TARGET)?.as_str()
    }

    /// The settings of its field type, less those that hold fields.
    pub fn own_settings(&self) -> Map<String, Value> {
        let mut own = self.settings.clone();
        let attributes = [LABEL, GROUP, LOCALIZED, COMPONENT, FORMER_TARGET];
        own.retain(|key, _| !attributes.contains(&key.as_str()));
        if let Some(name) = self.component() {
            own.insert("use".to_owned(), name.into());
        }
        own
    }

    /// Whether its value can be written out as a few words.
    pub(crate) fn is_single_value(&self) -> bool {
        self.leaf().is_some() && self.type_name != "json"
    }

    pub(crate) fn innermost_mut(&mut self) -> &mut Field {
        match self.shape {
            Shape::List { ref mut of, .. } => of.innermost_mut(),
            _ => self,
        }
    }

    /// The field itself or, for a list, the field of its items.
    pub fn innermost(&self) -> &Field {
        if let Shape::List { of, .. } = &self.shape {
            of.innermost()
        } else {
            self
        }
    }

    /// Only the stored form, `with_identity`, spells out a component's fields.
    pub fn to_json(&self, with_identity: bool) -> Value {
        let mut settings = self.own_settings();
        match &self.shape {
            Shape::Leaf(_) => {}
            Shape::Object(_) if self.component().is_some() && !with_identity => {}
            Shape::List { of, .. } => {
                settings.insert("of".to_owned(), of.to_json(with_identity));
            }
            Shape::Object(fields) => {
                settings.insert("fields".to_owned(), fields_to_json(fields, with_identity));
            }
            Shape::Blocks(blocks) => {
                let blocks = blocks
                    .iter()
                    .map(|block| block.block_to_json(with_identity));
                settings.insert("blocks".to_owned(), blocks.collect());
            }
        }
        let mut json = self.attributes(with_identity);
        if !settings.is_empty() {
            json.insert("settings".to_owned(), settings.into());
        }
        json.into()
    }

    fn block_to_json(&self, with_identity: bool) -> Value {
        let mut json = self.attributes(with_identity);
        json.shift_remove("type");
        if let Some(name) = self.component() {
            json.insert("use".to_owned(), name.into());
        }
        if self.component().is_none() || with_identity {
            let fields = fields_to_json(self.children(), with_identity);
            json.insert("fields".to_owned(), fields);
        }
        json.into()
    }

    /// Everything but its settings; what is unset is left out.
    pub(crate) fn attributes(&self, with_identity: bool) -> Map<String, Value> {
        let mut json = Map::new();
        if !self.name.is_empty() {
            if with_identity {
                json.insert("id".to_owned(), Value::from(&*self.id));
            }
            json.insert("name".to_owned(), self.name.as_str().into());
        }
        json.insert("type".to_owned(), self.type_name.as_str().into());
        let flags = [
            ("required", self.required),
            ("unique", self.unique),
            ("private", self.private),
            ("localized", self.is_localized()),
        ];
        for (key, is_set) in flags {
            if is_set {
                json.insert(key.to_owned(), true.into());
            }
        }
        for (key, text) in [("label", self.label()), ("group", self.group())] {
            if let Some(text) = text {
                json.insert(key.to_owned(), text.into());
            }
        }
        if let Some(description) = &self.description {
            json.insert("description".to_owned(), description.as_str().into());
        }
        if let Some(default) = &self.default {
            json.insert("default".to_owned(), default.clone());
        }
        if let Some(example) = &self.example {
            json.insert("example".to_owned(), example.clone());
        }
        if with_identity && let Some(backfill) = &self.backfill {
            json.insert("backfill".to_owned(), backfill.clone());
        }
        if with_identity && let Some(target) = self.former_target() {
            json.insert("former_target".to_owned(), target.into());
        }
        json
    }
}

pub(crate) fn fields_to_json(fields: &[Field], with_identity: bool) -> Value {
    fields
        .iter()
        .map(|field| field.to_json(with_identity))
        .collect()
}

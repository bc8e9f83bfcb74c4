//! Content types and their fields.

mod copies;
mod definition;
mod describe;
mod field;
mod identity;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde_json::{Map, Value, json};

pub use self::copies::ComponentCopy;
pub(crate) use self::copies::copies_in;
pub use self::definition::Nested;
pub(crate) use self::definition::is_block_name;
pub(crate) use self::field::fields_to_json;
pub use self::field::{Field, FieldId, Shape};
pub use self::identity::Lineage;
use crate::Code;
use crate::component::Components;
use crate::fault::{Fault, clip, suggest, unless_faults};
use crate::field_types::FieldTypes;
use crate::limits;

#[derive(Clone)]
pub struct ContentType {
    pub id: String,
    pub slug: Arc<str>,
    pub name: String,
    /// Its entries are the one home of facts that other entries quote.
    pub entity: bool,
    pub description: Option<String>,
    /// Where a front end shows an entry as a set would leave it, with `{key}` and `{change_set}`.
    pub preview_url: Option<String>,
    pub fields: Vec<Field>,
    /// What was wrong when the stored version was read, such as a field type whose plugin is gone.
    pub faults: Vec<Fault>,
}

impl ContentType {
    /// Reads a proposed type, reporting every fault in its slug, name and definition at once.
    pub fn propose(
        slug: &str,
        name: &str,
        definition: Value,
        lineage: &Lineage,
        field_types: &FieldTypes,
    ) -> Result<Self, Vec<Fault>> {
        let components = Components::default();
        Self::propose_using(slug, name, definition, lineage, field_types, &components)
    }

    /// The same for a type that may use components, whose fields are copied into it.
    pub fn propose_using(
        slug: &str,
        name: &str,
        definition: Value,
        lineage: &Lineage,
        field_types: &FieldTypes,
        components: &Components,
    ) -> Result<Self, Vec<Fault>> {
        within_limits(&definition)?;
        let components = Some(components);
        let mut proposed = definition::read(slug, name.trim(), definition, components, field_types);
        let mut faults = Vec::new();
        check_slug(slug, &mut faults);
        check_name(name, &mut faults);
        faults.append(&mut proposed.faults);
        identity::assign(&mut proposed, lineage, &mut faults);
        within_limits(&proposed.to_stored())?;
        unless_faults(proposed, faults)
    }

    pub fn from_stored(slug: &str, mut stored: Value, field_types: &FieldTypes) -> Self {
        let definition = stored
            .get_mut("definition")
            .map(Value::take)
            .unwrap_or_default();
        let text = |key: &str| stored[key].as_str().unwrap_or_default();
        Self {
            id: text("id").to_owned(),
            ..definition::read(slug, text("name"), definition, None, field_types)
        }
    }

    pub fn to_stored(&self) -> Value {
        json!({"id": self.id, "name": self.name, "definition": self.write_definition(true)})
    }

    /// The definition as a client sends it.
    pub fn definition(&self) -> Value {
        self.write_definition(false)
    }

    fn write_definition(&self, with_identity: bool) -> Value {
        let mut definition = Map::new();
        definition.insert("entity".to_owned(), self.entity.into());
        if let Some(description) = &self.description {
            definition.insert("description".to_owned(), description.as_str().into());
        }
        if let Some(url) = &self.preview_url {
            definition.insert("preview_url".to_owned(), url.as_str().into());
        }
        let fields = field::fields_to_json(&self.fields, with_identity);
        definition.insert("fields".to_owned(), fields);
        definition.into()
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn field_by_id(&self, id: &str) -> Option<&Field> {
        self.fields.iter().find(|field| *field.id == *id)
    }

    pub fn localized_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.is_localized())
    }

    pub fn known_field(&self, name: &str) -> Result<&Field, Fault> {
        self.field(name)
            .ok_or_else(|| unknown_field(&self.fields, name, name))
    }
}

pub(crate) fn unknown_field(fields: &[Field], name: &str, path: &str) -> Fault {
    let advice = suggest(name, fields.iter().map(|field| field.name.as_str()));
    let path = clip(path, 200);
    let message = format!("There is no field `{path}`. {advice}");
    Fault::of(Code::FieldUnknown, message).at(path)
}

/// Slugs that differ only in hyphens would collide as names in generated code.
pub fn same_slug(a: &str, b: &str) -> bool {
    let a = a.chars().filter(|c| *c != '-');
    let b = b.chars().filter(|c| *c != '-');
    a.eq(b)
}

/// The name of a type that was given none: `Blog post` for `blog-post`.
pub fn name_for_slug(slug: &str) -> String {
    let mut name = slug.replace('-', " ");
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}

pub fn is_slug(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.split('-').all(is_slug_word)
}

fn is_slug_word(word: &str) -> bool {
    !word.is_empty()
        && word
            .bytes()
            .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
}

pub fn is_field_name(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

fn check_slug(slug: &str, faults: &mut Vec<Fault>) {
    if is_slug(slug) {
        return;
    }
    let message = format!(
        "`{}` cannot be a slug. Use up to 64 lower-case letters, digits and single hyphens, \
         starting with a letter, such as `blog-post`.",
        clip(slug, 80)
    );
    faults.push(Fault::of(Code::SlugInvalid, message).at("slug"));
}

fn check_name(name: &str, faults: &mut Vec<Fault>) {
    let length = name.trim().chars().count();
    if (1..=200).contains(&length) && !name.contains(char::is_control) {
        return;
    }
    let message = "Give the type a name of 1 to 200 characters on one line, such as \"Blog post\".";
    faults.push(Fault::of(Code::NameInvalid, message).at("name"));
}

fn within_limits(definition: &Value) -> Result<(), Fault> {
    // Stored JSON must stay under the parser's limit of 128 levels; a level of fields takes three.
    let message = if limits::depth(definition) > 3 * limits::NESTING + 12 {
        definition::too_deep()
    } else if definition.to_string().len() > limits::ITEM_BYTES {
        "A definition may take 1 MB at most. Shorten it, or split the type.".to_owned()
    } else {
        return Ok(());
    };
    Err(Fault::of(Code::LimitExceeded, message).at("definition"))
}

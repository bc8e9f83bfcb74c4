//! The registry of field types. The built-in ones register as a plugin's would.

mod containers;
mod media;
mod numbers;
mod pattern;
mod plain;
mod reference;
mod slug;
mod text;

use std::sync::Arc;

use serde_json::Value;

pub use self::numbers::parse_decimal;
pub use self::pattern::compile_pattern;
pub(crate) use self::pattern::{build_pattern, limit_pattern};
pub(crate) use self::plain::parse_instant;
pub use self::reference::Reference;
pub use self::slug::slug_of;
use crate::Code;
use crate::fault::{Fault, child_path};
use crate::item::EntryId;
use crate::links::Prose;
use crate::schema::{Nested, Shape};

/// A kind of field that definitions can name.
pub trait FieldType: Send + Sync {
    fn name(&self) -> &'static str;
    /// One line for a model: the value and the settings that it takes.
    fn summary(&self) -> &'static str;
    /// Reads a field's settings, with a `Form`, into the shape of its values.
    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>>;
}

/// A configured field type whose values have no fields inside. An `Err` completes the sentence
/// "It must be …".
pub trait ValueType: Send + Sync {
    /// The normal form of a value that a client wrote.
    fn accept(&self, given: &Value) -> Result<Value, String>;

    /// Reads a stored value, which may have been written when the field had another type.
    fn convert(&self, stored: &Value) -> Result<Value, String> {
        self.accept(stored)
    }

    /// Holds a value in normal form to the field's settings.
    fn check(&self, _value: &Value) -> Result<(), String> {
        Ok(())
    }

    /// A form in which values that mean the same are equal.
    fn comparable(&self, value: &Value) -> Value {
        value.clone()
    }

    fn json_schema(&self) -> Value;

    /// A value that passes `check`, if one can be found.
    fn example(&self) -> Option<Value>;

    /// For text in which `{{type/key#field}}` stands for a fact.
    fn prose(&self) -> Option<Prose> {
        None
    }

    /// For a value that is another entry's key.
    fn reference(&self) -> Option<&Reference> {
        None
    }

    /// For a value that is `type/key`: the slugs of the types that it may name.
    fn several_targets(&self) -> &[String] {
        &[]
    }

    /// For a slug: the field beside it from which it is filled.
    fn slug_source(&self) -> Option<&str> {
        None
    }
}

impl dyn ValueType + '_ {
    /// The entry that a value refers to, if it is a reference of either kind.
    pub fn referred(&self, value: &str) -> Option<EntryId> {
        if let Some(reference) = self.reference() {
            return Some(EntryId::new(&reference.target, value));
        }
        if self.several_targets().is_empty() {
            return None;
        }
        let (slug, key) = value.split_once('/')?;
        Some(EntryId::new(slug, key))
    }
}

#[derive(Clone)]
pub struct FieldTypes {
    all: Vec<Arc<dyn FieldType>>,
    /// The built-in ones that are newer than a plugin may be, and so give way to its own.
    yielding: Vec<&'static str>,
}

impl Default for FieldTypes {
    fn default() -> Self {
        let all: Vec<Arc<dyn FieldType>> = vec![
            Arc::new(text::TextType::PLAIN),
            Arc::new(text::TextType::MARKDOWN),
            Arc::new(numbers::NumberType),
            Arc::new(numbers::DecimalType),
            Arc::new(plain::Plain::Boolean),
            Arc::new(plain::Plain::Date),
            Arc::new(plain::Plain::DateTime),
            Arc::new(plain::Plain::Json),
            Arc::new(text::EnumType),
            Arc::new(containers::ListType),
            Arc::new(containers::ObjectType),
            Arc::new(containers::BlocksType),
            Arc::new(reference::ReferenceType),
            Arc::new(media::MediaType),
            Arc::new(slug::SlugType),
            Arc::new(containers::ComponentType),
        ];
        Self {
            all,
            yielding: vec!["slug", "component"],
        }
    }
}

impl FieldTypes {
    pub fn add(&mut self, field_type: Arc<dyn FieldType>) -> Result<(), String> {
        let name = field_type.name();
        if self.yielding.contains(&name) {
            self.yielding.retain(|yielding| *yielding != name);
            self.all.retain(|built_in| built_in.name() != name);
        }
        if self.get(name).is_some() {
            return Err(format!(
                "Two field types are named `{}`. Rename one.",
                field_type.name()
            ));
        }
        self.all.push(field_type);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&dyn FieldType> {
        self.all().find(|field_type| field_type.name() == name)
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn FieldType> {
        self.all.iter().map(Arc::as_ref)
    }
}

/// Stands in for a field type that cannot be configured, and passes its values through.
pub(crate) fn opaque() -> Shape {
    Shape::Leaf(Arc::new(plain::Plain::Json))
}

fn invalid_setting(nested: &Nested, name: &str, wanted: &str) -> Fault {
    let path = child_path(nested.path(), name);
    Fault::of(Code::SettingInvalid, format!("`{path}` must be {wanted}.")).at(path)
}

/// Refuses bounds that no value could satisfy.
fn ordered<T: PartialOrd>(
    nested: &Nested,
    [low_name, high_name]: [&str; 2],
    low: &Option<T>,
    high: &Option<T>,
) -> Result<(), Fault> {
    if let (Some(low), Some(high)) = (low, high)
        && low > high
    {
        let wanted = format!("no more than `{high_name}`");
        return Err(invalid_setting(nested, low_name, &wanted));
    }
    Ok(())
}

/// Holds `value` to its bounds; `unit` follows the bound in the message.
pub(crate) fn within<T>(
    value: &T,
    low: &Option<T>,
    high: &Option<T>,
    unit: &str,
) -> Result<(), String>
where
    T: PartialOrd + std::fmt::Display,
{
    if let Some(low) = low
        && value < low
    {
        return Err(format!("at least {low}{unit}"));
    }
    if let Some(high) = high
        && value > high
    {
        return Err(format!("at most {high}{unit}"));
    }
    Ok(())
}

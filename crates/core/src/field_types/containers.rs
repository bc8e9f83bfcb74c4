//! The field types that hold other fields.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{FieldType, ordered};
use crate::fault::Fault;
use crate::form::{Form, Subject};
use crate::schema::{Nested, Shape};

pub struct ListType;

#[derive(Deserialize, JsonSchema)]
struct ListSettings {
    /// A field without a name, such as {"type": "text"}.
    of: Map<String, Value>,
    min_items: Option<usize>,
    max_items: Option<usize>,
}

impl FieldType for ListType {
    fn name(&self) -> &'static str {
        "list"
    }

    fn summary(&self) -> &'static str {
        "An array. Settings: of (required: a field without a name, such as {\"type\": \"text\"}), \
         min_items, max_items."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<ListSettings> = Form::new(Subject::SETTING);
        let ListSettings {
            of,
            min_items,
            max_items,
        } = FORM.read(settings, nested.path())?;
        let of = Box::new(nested.item(of));
        ordered(nested, ["min_items", "max_items"], &min_items, &max_items)?;
        Ok(Shape::List {
            of,
            min_items,
            max_items,
        })
    }
}

pub struct ObjectType;

#[derive(Deserialize, JsonSchema)]
struct ObjectSettings {
    /// Each is like {"name": "title", "type": "text"}.
    fields: Vec<Map<String, Value>>,
}

impl FieldType for ObjectType {
    fn name(&self) -> &'static str {
        "object"
    }

    fn summary(&self) -> &'static str {
        "Named fields. Settings: fields (required)."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<ObjectSettings> = Form::new(Subject::SETTING);
        let settings = FORM.read(settings, nested.path())?;
        Ok(Shape::Object(nested.fields(settings.fields)))
    }
}

pub struct BlocksType;

#[derive(Deserialize, JsonSchema)]
struct BlocksSettings {
    /// Each is like {"name": "hero", "fields": [{"name": "title", "type": "text"}]}.
    #[schemars(length(min = 1))]
    blocks: Vec<Map<String, Value>>,
}

impl FieldType for BlocksType {
    fn name(&self) -> &'static str {
        "blocks"
    }

    fn summary(&self) -> &'static str {
        "An array of {\"_block\": NAME, …its fields}. Settings: blocks (required: \
         [{name, fields}], or {name, use} for a component)."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<BlocksSettings> = Form::new(Subject::SETTING);
        let settings = FORM.read(settings, nested.path())?;
        Ok(Shape::Blocks(nested.blocks(settings.blocks)))
    }
}

pub struct ComponentType;

#[derive(Deserialize, JsonSchema)]
struct ComponentSettings {
    /// The component's name.
    #[serde(rename = "use")]
    name: String,
}

impl FieldType for ComponentType {
    fn name(&self) -> &'static str {
        "component"
    }

    fn summary(&self) -> &'static str {
        "A component's fields. Settings: use (required: its name)."
    }

    fn configure(&self, mut settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<ComponentSettings> = Form::new(Subject::SETTING);
        let copy = nested.take_copy(&mut settings);
        let settings = FORM.read(settings, nested.path())?;
        let path = nested.path().to_owned();
        Ok(Shape::Object(nested.component(&settings.name, copy, &path)))
    }
}

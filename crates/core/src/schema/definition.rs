//! Reads a definition into fields. Bad input still gives a value, beside its faults.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::field::{COMPONENT, FORMER_TARGET, GROUP, LABEL, LOCALIZED};
use super::{ContentType, Field, Shape, is_field_name};
use crate::Code;
use crate::component::Components;
use crate::fault::{Fault, child_path, clip, suggest};
use crate::field_types::{FieldTypes, opaque};
use crate::form::{Form, Subject};
use crate::limits;

pub(super) type Object = Map<String, Value>;

#[derive(Default, Deserialize, JsonSchema)]
struct Definition {
    entity: Option<bool>,
    description: Option<String>,
    preview_url: Option<String>,
    /// Each is like {"name": "title", "type": "text"}.
    fields: Vec<Object>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct FieldDefinition {
    name: Option<String>,
    /// The field type, such as "text".
    #[serde(rename = "type")]
    type_name: String,
    required: Option<bool>,
    unique: Option<bool>,
    private: Option<bool>,
    localized: Option<bool>,
    #[schemars(length(max = 200))]
    label: Option<String>,
    #[schemars(length(max = 200))]
    group: Option<String>,
    description: Option<String>,
    default: Option<Value>,
    example: Option<Value>,
    renamed_from: Option<String>,
    settings: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
struct BlockDefinition {
    /// What `_block` holds in a value, such as "hero".
    name: String,
    #[schemars(length(max = 200))]
    label: Option<String>,
    #[schemars(length(max = 200))]
    group: Option<String>,
    description: Option<String>,
    renamed_from: Option<String>,
    /// Each is like {"name": "title", "type": "text"}.
    fields: Option<Vec<Object>>,
    /// The name of a component, in place of `fields`.
    #[serde(rename = "use")]
    component: Option<String>,
}

/// Without `components`, it reads a stored definition, which has ids and its own copies of them.
pub(super) fn read(
    slug: &str,
    name: &str,
    definition: Value,
    components: Option<&Components>,
    field_types: &FieldTypes,
) -> ContentType {
    static FORM: Form<Definition> = Form::new(Subject::DEFINITION);
    let mut nested = Nested {
        field_types,
        components,
        copying: Vec::new(),
        last_copied: None,
        path: String::new(),
        depth: 0,
        count: 0,
        faults: Vec::new(),
    };
    let definition = nested.read_known(&FORM, definition, "").unwrap_or_default();
    let fields = nested.fields_at(definition.fields, "fields");
    if let Some(url) = &definition.preview_url
        && !url.starts_with("https://")
        && !url.starts_with("http://")
    {
        let message = "`preview_url` must be a web address, such as \
                       https://example.com/{key}?set={change_set}.";
        nested.malformed("preview_url", message);
    }
    ContentType {
        id: String::new(),
        slug: slug.into(),
        name: name.to_owned(),
        entity: definition.entity.unwrap_or(false),
        description: definition.description,
        preview_url: definition.preview_url,
        fields,
        faults: nested.faults,
    }
}

/// Reads the fields inside a field's settings, on behalf of its field type.
pub struct Nested<'a> {
    field_types: &'a FieldTypes,
    /// Absent for a stored definition.
    pub(super) components: Option<&'a Components>,
    /// The components whose fields are being read, the outermost first.
    pub(super) copying: Vec<String>,
    /// The component that the field in hand has turned out to use.
    pub(super) last_copied: Option<String>,
    path: String,
    depth: usize,
    count: usize,
    faults: Vec<Fault>,
}

impl Nested<'_> {
    /// The path of the settings being read, such as `fields.price.settings`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The named fields in the setting `fields`.
    pub fn fields(&mut self, fields: Vec<Object>) -> Vec<Field> {
        self.fields_at(fields, &child_path(&self.path, "fields"))
    }

    /// The field without a name in the setting `of`.
    pub fn item(&mut self, item: Object) -> Field {
        let path = child_path(&self.path, "of");
        let field = self.field(item, &path);
        if !field.name.is_empty() || field.private || field.renamed_from.is_some() {
            let message =
                "A list's items take no `name`, `private` or `renamed_from`. Put them on the list.";
            self.malformed(&path, message);
        }
        if field
            .leaf()
            .is_some_and(|leaf| leaf.slug_source().is_some())
        {
            let message = "A list's items have no field beside them. Remove `from`.";
            self.malformed(&format!("{path}.settings.from"), message);
        }
        field
    }

    /// The kinds of block in the setting `blocks`.
    pub fn blocks(&mut self, blocks: Vec<Object>) -> Vec<Field> {
        let path = child_path(&self.path, "blocks");
        self.named(blocks, &path, is_block_name, Self::block)
    }

    fn block(&mut self, mut given: Object, path: &str) -> Option<Field> {
        static FORM: Form<BlockDefinition> = Form::new(Subject::DEFINITION);
        let id = self.take_hidden(&mut given, "id");
        let block = self.read_known(&FORM, given.into(), path)?;
        let definition = FieldDefinition {
            name: Some(block.name),
            type_name: "object".to_owned(),
            label: block.label,
            group: block.group,
            description: block.description,
            renamed_from: block.renamed_from,
            ..FieldDefinition::default()
        };
        self.depth += 1;
        let fields = match (block.component, block.fields) {
            (None, Some(fields)) => self.fields_at(fields, &child_path(path, "fields")),
            (Some(name), copy) if copy.is_none() || self.is_stored() => {
                self.component(&name, copy.unwrap_or_default(), path)
            }
            _ => {
                let message = "Give a block either `fields`, or `use` with a component's name.";
                self.malformed(&child_path(path, "fields"), message);
                Vec::new()
            }
        };
        self.depth -= 1;
        Some(self.assemble(definition, id, Shape::Object(fields)))
    }

    pub(super) fn fields_at(&mut self, fields: Vec<Object>, path: &str) -> Vec<Field> {
        let fields = self.named(fields, path, is_field_name, |nested, field, path| {
            Some(nested.field(field, path))
        });
        self.check_slug_sources(&fields, path);
        fields
    }

    fn check_slug_sources(&mut self, fields: &[Field], parent: &str) {
        for field in fields {
            let Some(name) = field.leaf().and_then(|leaf| leaf.slug_source()) else {
                continue;
            };
            let sources = fields.iter().filter(|other| {
                other.name != field.name && !other.private && other.is_single_value()
            });
            if sources.clone().all(|source| source.name != name) {
                let advice = suggest(name, sources.map(|source| source.name.as_str()));
                let path = format!("{parent}.{}.settings.from", field.name);
                let message = format!(
                    "`{path}` must name a field beside the slug that has a single value and is \
                     not private. {advice}"
                );
                self.report(Code::SettingInvalid, &path, &message);
            }
        }
    }

    fn named(
        &mut self,
        members: Vec<Object>,
        parent: &str,
        is_name: fn(&str) -> bool,
        read: fn(&mut Self, Object, &str) -> Option<Field>,
    ) -> Vec<Field> {
        let mut seen = HashSet::new();
        let mut fields = Vec::new();
        for (index, member) in members.into_iter().enumerate() {
            self.count += 1;
            if self.count > limits::FIELDS {
                if self.count == limits::FIELDS + 1 {
                    let limit = limits::FIELDS;
                    let message = format!(
                        "A type may have {limit} fields at most, with those of its components. \
                         Split it."
                    );
                    self.report(Code::LimitExceeded, parent, &message);
                }
                break;
            }
            let name = member.get("name").and_then(Value::as_str);
            let name = clip(name.unwrap_or_default(), 80);
            let path = if name.is_empty() {
                format!("{parent}[{index}]")
            } else {
                child_path(parent, &name)
            };
            let name_path = child_path(&path, "name");
            if !is_name(&name) {
                let message = format!(
                    "{name:?} cannot be a field's name. Use up to 64 letters, digits and \
                     underscores, starting with a letter, such as `sale_price`."
                );
                self.report(Code::FieldNameInvalid, &name_path, &message);
            } else if !seen.insert(name.to_lowercase()) {
                let message =
                    format!("Two fields are named `{name}`, ignoring case. Rename or remove one.");
                self.report(Code::FieldNameDuplicate, &name_path, &message);
            }
            if let Some(field) = read(self, member, &path) {
                fields.push(field);
            }
        }
        fields
    }

    fn field(&mut self, mut given: Object, path: &str) -> Field {
        static FORM: Form<FieldDefinition> = Form::new(Subject::DEFINITION);
        let id = self.take_hidden(&mut given, "id");
        let backfill = self.take_hidden(&mut given, "backfill");
        let former_target = self.take_hidden(&mut given, "former_target");
        let Some(definition) = self.read_known(&FORM, given.into(), path) else {
            return self.assemble(FieldDefinition::default(), id, opaque());
        };
        let faults_before = self.faults.len();
        let shape = self.shape(&definition, path).unwrap_or_else(opaque);
        let mut field = Field {
            backfill,
            ..self.assemble(definition, id, shape)
        };
        if let Some(target) = former_target {
            field.settings.insert(FORMER_TARGET.to_owned(), target);
        }
        if field.unique && (self.depth > 0 || field.leaf().is_none()) {
            let message =
                "Only a top-level field with a single value can be `unique`. Remove `unique`.";
            self.malformed(&child_path(path, "unique"), message);
        }
        if field.is_localized() && self.depth > 0 {
            let message = "Only a top-level field can be `localized`. Move `localized` to the \
                           field that holds this one.";
            self.malformed(&child_path(path, "localized"), message);
        }
        if self.faults.len() == faults_before && !self.is_stored() {
            self.check_samples(&field, path);
        }
        field
    }

    fn shape(&mut self, definition: &FieldDefinition, path: &str) -> Option<Shape> {
        let field_types = self.field_types;
        let type_name = &definition.type_name;
        let Some(field_type) = field_types.get(type_name) else {
            let advice = suggest(type_name, field_types.all().map(|known| known.name()));
            let message = format!("There is no field type `{}`. {advice}", clip(type_name, 80));
            self.report(Code::FieldTypeUnknown, &child_path(path, "type"), &message);
            return None;
        };
        if self.depth > limits::NESTING {
            self.report(Code::LimitExceeded, path, &too_deep());
            return None;
        }
        let settings = json!(definition.settings.clone().unwrap_or_default());
        let outer = std::mem::replace(&mut self.path, child_path(path, "settings"));
        self.depth += 1;
        let configured = field_type.configure(settings, self);
        self.depth -= 1;
        self.path = outer;
        match configured {
            Ok(shape) => Some(shape),
            Err(faults) => {
                self.faults.extend(faults);
                None
            }
        }
    }

    fn check_samples(&mut self, field: &Field, path: &str) {
        for (key, sample) in [("default", &field.default), ("example", &field.example)] {
            let Some(sample) = sample else {
                continue;
            };
            for fault in field.faults_in(sample, key) {
                self.malformed(&child_path(path, key), &fault.message);
            }
        }
    }

    /// Reports unknown keys and reads the rest, so that one typo does not hide the faults behind
    /// it.
    fn read_known<T: JsonSchema + DeserializeOwned>(
        &mut self,
        form: &Form<T>,
        given: Value,
        path: &str,
    ) -> Option<T> {
        let faults = match form.read(given.clone(), path) {
            Ok(read) => return Some(read),
            Err(faults) => faults,
        };
        self.faults.extend(faults);
        let Value::Object(mut known) = given else {
            return None;
        };
        known.retain(|key, _| form.schema()["properties"].get(key).is_some());
        form.read(known.into(), path).ok()
    }

    fn assemble(&mut self, definition: FieldDefinition, id: Option<Value>, shape: Shape) -> Field {
        let mut field = assemble(definition, id, shape);
        if let Some(name) = self.last_copied.take() {
            field.settings.shift_remove("use");
            field.settings.insert(COMPONENT.to_owned(), name.into());
        }
        field
    }

    pub(super) fn is_stored(&self) -> bool {
        self.components.is_none()
    }

    fn take_hidden(&self, given: &mut Object, key: &str) -> Option<Value> {
        if !self.is_stored() {
            return None;
        }
        given.shift_remove(key)
    }

    fn malformed(&mut self, path: &str, message: &str) {
        self.report(Code::DefinitionMalformed, path, message);
    }

    pub(super) fn report(&mut self, code: Code, path: &str, message: &str) {
        self.faults.push(Fault::of(code, message).at(path));
    }
}

pub(super) fn too_deep() -> String {
    let limit = limits::NESTING;
    format!("Fields may nest {limit} levels deep at most. Flatten the definition.")
}

pub(crate) fn is_block_name(name: &str) -> bool {
    is_field_name(&name.replace(['-', '.'], "_"))
}

fn assemble(definition: FieldDefinition, id: Option<Value>, shape: Shape) -> Field {
    let name = definition.name.unwrap_or_default();
    let mut settings = definition.settings.unwrap_or_default();
    let holds_fields =
        |key: &str| !matches!(shape, Shape::Leaf(_)) && matches!(key, "of" | "fields" | "blocks");
    settings.retain(|key, value| !value.is_null() && !holds_fields(key));
    for (key, text) in [(LABEL, definition.label), (GROUP, definition.group)] {
        if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
            settings.insert(key.to_owned(), text.trim().into());
        }
    }
    if definition.localized == Some(true) {
        settings.insert(LOCALIZED.to_owned(), true.into());
    }
    Field {
        // Until a proposed field is given its id, its name stands in.
        id: id.as_ref().and_then(Value::as_str).unwrap_or(&name).into(),
        name,
        type_name: definition.type_name,
        required: definition.required.unwrap_or(false),
        unique: definition.unique.unwrap_or(false),
        private: definition.private.unwrap_or(false),
        description: definition.description,
        default: definition.default,
        example: definition.example,
        backfill: None,
        renamed_from: definition.renamed_from,
        settings,
        shape,
    }
}

//! A space's content types and their validations.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{id, tags};
use crate::export::names::{self, Names};
use crate::export::{Export, Field, Kind, Type};
use crate::json::{items, text};
use crate::report::Cause;

/// By a content type's id.
pub type Model<'a> = HashMap<&'a str, ContentType<'a>>;

pub struct ContentType<'a> {
    pub slug: String,
    /// The id of the field that stands for an entry.
    pub display_field: &'a str,
    pub fields: Vec<SourceField<'a>>,
    /// The names of the fields for what Contentful keeps beside an entry's own.
    pub created_at: Option<String>,
    pub tags: Option<String>,
}

pub struct SourceField<'a> {
    pub id: &'a str,
    pub is_rich_text: bool,
    pub field: Field,
}

/// What one field is read against.
struct Context<'a, 'b> {
    slugs: &'b HashMap<&'a str, String>,
    /// By an entry's id, that of its type.
    type_ids: &'b HashMap<&'a str, &'a str>,
    /// Its settings in the web app.
    control: &'a Value,
    /// All that it has, with those of a list one by one.
    values: Vec<&'a Value>,
}

pub fn type_id(entry: &Value) -> &str {
    id(&entry["sys"]["contentType"])
}

pub fn read<'a>(space: &'a Value, export: &mut Export) -> Model<'a> {
    let mut taken = Names::of_types();
    let mut slugs = HashMap::new();
    for own in items(&space["contentTypes"]) {
        // An old space's ids are random, and may start with a digit.
        let is_word = id(own).starts_with(|c: char| c.is_ascii_alphabetic());
        let name = if is_word { id(own) } else { text(&own["name"]) };
        slugs
            .entry(id(own))
            .or_insert_with(|| taken.take(&names::type_slug(name)));
    }
    let mut entries: HashMap<&str, Vec<&Value>> = HashMap::new();
    let mut type_ids = HashMap::new();
    for entry in items(&space["entries"]) {
        entries.entry(type_id(entry)).or_default().push(entry);
        type_ids.insert(id(entry), type_id(entry));
    }
    let interfaces = items(&space["editorInterfaces"]).iter();
    let controls: HashMap<&str, &[Value]> = interfaces
        .map(|own| (type_id(own), items(&own["controls"])))
        .collect();
    let mut model = Model::new();
    for own in items(&space["contentTypes"]) {
        let Some(slug) = slugs.get(id(own)).filter(|_| !model.contains_key(id(own))) else {
            continue;
        };
        let entries = entries.remove(id(own)).unwrap_or_default();
        let mut names = Names::of_fields();
        let mut fields = Vec::new();
        for source in items(&own["fields"])
            .iter()
            .filter(|source| source["deleted"] != true)
        {
            let field_id = text(&source["id"]);
            let mut own_controls = controls.get(id(own)).copied().unwrap_or_default().iter();
            let context = Context {
                slugs: &slugs,
                type_ids: &type_ids,
                control: own_controls
                    .find(|control| control["fieldId"] == field_id)
                    .unwrap_or(&Value::Null),
                values: values_of(&entries, field_id),
            };
            fields.push(context.field(
                source,
                &names.take(&names::field_name(field_id)),
                slug,
                export,
            ));
        }
        let has_times = entries
            .iter()
            .any(|entry| entry["sys"]["createdAt"].is_string());
        let has_tags = entries.iter().any(|entry| !tags(entry).is_empty());
        let content_type = ContentType {
            slug: slug.clone(),
            display_field: text(&own["displayField"]),
            fields,
            created_at: has_times.then(|| names.take("createdAt")),
            tags: has_tags.then(|| names.take("metadataTags")),
        };
        export.types.push(content_type.as_type(own));
        model.insert(id(own), content_type);
    }
    model
}

fn values_of<'a>(entries: &[&'a Value], field_id: &str) -> Vec<&'a Value> {
    let mut values = Vec::new();
    for by_locale in entries
        .iter()
        .filter_map(|entry| entry["fields"][field_id].as_object())
    {
        for value in by_locale.values() {
            match value {
                Value::Array(items) => values.extend(items),
                single => values.push(single),
            }
        }
    }
    values
}

impl ContentType<'_> {
    fn as_type(&self, source: &Value) -> Type {
        let mut fields: Vec<Field> = self.fields.iter().map(|own| own.field.clone()).collect();
        fields.extend(
            self.tags
                .as_ref()
                .map(|name| Field::list_of(name, Kind::Text)),
        );
        fields.extend(
            self.created_at
                .as_ref()
                .map(|name| Field::new(name, Kind::DateTime)),
        );
        let mut own = Type::new(&self.slug, text(&source["name"]), fields);
        own.description =
            Some(text(&source["description"]).trim().to_owned()).filter(|text| !text.is_empty());
        let shown = self
            .fields
            .iter()
            .find(|own| own.id == self.display_field)
            .map(|own| &own.field);
        let shown = shown.filter(|field| matches!(field.kind, Kind::Text) && !field.private);
        own.title = shown.map(|field| field.name.clone());
        own
    }
}

impl<'a> Context<'a, '_> {
    fn field(
        &self,
        source: &'a Value,
        name: &str,
        slug: &str,
        export: &mut Export,
    ) -> SourceField<'a> {
        let mut unsupported = BTreeSet::new();
        let mut field = self.shape(source, name, &mut unsupported);
        if !unsupported.is_empty() {
            let message = format!(
                "`{name}` has nothing like {}.",
                Vec::from_iter(unsupported).join(", ")
            );
            export.skip(&format!("schema/{slug}"), Cause::ConstraintDropped, message);
        }
        field.label = names::label(text(&source["name"]));
        field.description = self.control["settings"]["helpText"]
            .as_str()
            .map(str::to_owned);
        field.required = source["required"] == true;
        field.private = source["omitted"] == true;
        field.localized = source["localized"] == true;
        let base = export.locales.first().map_or("", |base| &base.code);
        field.default = source["defaultValue"]
            .get(base)
            .filter(|_| field.kind.is_plain())
            .cloned();
        SourceField {
            id: text(&source["id"]),
            is_rich_text: source["type"] == "RichText",
            field,
        }
    }

    /// `source` is a field, or the `items` of a list.
    fn shape(&self, source: &Value, name: &str, unsupported: &mut BTreeSet<String>) -> Field {
        let is_plain_widget = matches!(
            text(&self.control["widgetId"]),
            "singleLine" | "multipleLine"
        );
        let kind = match (text(&source["type"]), text(&source["linkType"])) {
            ("Symbol", _) => Kind::Text,
            ("Text", _) if is_plain_widget => Kind::Text,
            ("Text" | "RichText", _) => Kind::Markdown,
            ("Integer" | "Number", _) => Kind::Number,
            ("Boolean", _) => Kind::Boolean,
            ("Date", _) => self.date_kind(),
            ("Location", _) => Kind::Object(vec![
                Field::new("lat", Kind::Number),
                Field::new("lon", Kind::Number),
            ]),
            ("Link", "Asset") => Kind::Media,
            ("Link", "Entry") => Kind::Reference(self.targets(source)),
            ("Array", _) => Kind::List(Box::new(self.shape(&source["items"], "", unsupported))),
            _ => Kind::Json,
        };
        let mut field = Field::new(name, kind);
        if source["type"] == "Integer" {
            field.limit("integer", true);
        }
        let validations = items(&source["validations"])
            .iter()
            .filter_map(Value::as_object);
        for (rule, terms) in validations.flatten() {
            let is_empty =
                terms.is_null() || terms.as_object().is_some_and(|terms| terms.is_empty());
            if !is_empty && !validate(&mut field, rule, terms, source["type"] == "RichText") {
                unsupported.insert(format!("`{rule}`"));
            }
        }
        field
    }

    fn date_kind(&self) -> Kind {
        let is_day = |value: &&Value| text(value).len() == "2030-01-31".len();
        let is_asked = self.control["settings"]["format"] == "dateonly";
        if self.values.iter().all(is_day) && (is_asked || !self.values.is_empty()) {
            return Kind::Date;
        }
        Kind::DateTime
    }

    /// Those that its validation allows, and any other that an entry links to all the same.
    fn targets(&self, source: &Value) -> Vec<String> {
        let validations = items(&source["validations"]).iter();
        let allowed = validations.flat_map(|rule| match &rule["linkContentType"] {
            Value::Array(ids) => ids.as_slice(),
            single => std::slice::from_ref(single),
        });
        let mut slugs: BTreeSet<&String> = allowed
            .filter_map(|own| self.slugs.get(text(own)))
            .collect();
        if slugs.is_empty() {
            slugs.extend(self.slugs.values());
        }
        let linked = self
            .values
            .iter()
            .filter_map(|link| self.type_ids.get(id(link)));
        slugs.extend(linked.filter_map(|own| self.slugs.get(own)));
        slugs.into_iter().cloned().collect()
    }
}

/// False if no field here can have that rule.
fn validate(field: &mut Field, rule: &str, terms: &Value, is_rich_text: bool) -> bool {
    let is_text = matches!(field.kind, Kind::Text | Kind::Markdown) && !is_rich_text;
    let bounds = match (rule, &field.kind) {
        ("size", Kind::List(_)) => Some(["min_items", "max_items"]),
        ("size", _) if is_text => Some(["min_length", "max_length"]),
        ("range", Kind::Number) => Some(["min", "max"]),
        _ => None,
    };
    if let Some([least, most]) = bounds {
        field.limit(least, terms["min"].clone());
        field.limit(most, terms["max"].clone());
        return true;
    }
    match (rule, &field.kind) {
        ("message" | "linkContentType", _) => {}
        ("unique", kind) if kind.is_plain() && !field.name.is_empty() => {
            field.unique = *terms == true
        }
        ("in", Kind::Text) => field.limit("values", terms.clone()),
        ("regexp", _) if is_text => {
            let flags: String = text(&terms["flags"])
                .chars()
                .filter(|flag| "ims".contains(*flag))
                .collect();
            let start = if flags.is_empty() {
                flags
            } else {
                format!("(?{flags})")
            };
            field.limit("pattern", start + text(&terms["pattern"]));
        }
        ("linkMimetypeGroup", Kind::Media) => {
            let groups = terms
                .as_array()
                .map_or(std::slice::from_ref(terms), Vec::as_slice);
            let kinds: Option<Vec<&str>> =
                groups.iter().map(|group| accepted(text(group))).collect();
            field.limit("accept", kinds.clone());
            return kinds.is_some();
        }
        _ => return false,
    }
    true
}

fn accepted(group: &str) -> Option<&'static str> {
    match group {
        "image" => Some("image/*"),
        "video" => Some("video/*"),
        "audio" => Some("audio/*"),
        "pdfdocument" => Some("application/pdf"),
        _ => None,
    }
}

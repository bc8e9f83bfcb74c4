//! JSON Schemas of what is delivered. The OpenAPI document and the TypeScript types are both made
//! from these.

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::field_types::Reference;
use fluentcms_core::media::MEDIA;
use fluentcms_core::schema::{ContentType, Field, Shape};
use fluentcms_core::snapshot::{Collection, Snapshot};
use serde_json::{Map, Value, json};

pub const REFERENCE: &str = "#/components/schemas/";
/// As many facts as may quote one another.
const QUOTES: usize = 8;

/// `BlogPostEntry` for `blog-post`. Slugs differ in more than hyphens, so these differ too.
pub fn entry_name(slug: &str) -> String {
    let mut name = String::new();
    for word in slug.split('-') {
        let mut letters = word.chars();
        if let Some(first) = letters.next() {
            name.extend(first.to_uppercase());
        }
        name.extend(letters);
    }
    name + "Entry"
}

pub fn named(name: &str) -> Value {
    json!({"$ref": format!("{REFERENCE}{name}")})
}

pub fn text() -> Value {
    json!({"type": "string"})
}

pub fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

/// An object that has all of these members, but for the `optional` ones.
pub fn object(members: Value, optional: &[&str]) -> Value {
    let required: Vec<&String> = members
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .filter(|name| !optional.contains(&name.as_str()))
        .collect();
    json!({"type": "object", "required": required, "properties": members})
}

/// By name. With `is_whole`, a required field is always there: `fields=` was not used.
pub fn components(site: &Snapshot, is_whole: bool) -> Map<String, Value> {
    let mut components = Map::new();
    components.insert("Provenance".to_owned(), provenance());
    components.insert("Media".to_owned(), media());
    for collection in site.collections() {
        let content_type = &collection.content_type;
        let name = entry_name(&content_type.slug);
        components.insert(name, entry(site, content_type, is_whole));
    }
    components
}

fn provenance() -> Value {
    let members = json!({
        "ai_involved": {"type": "boolean"},
        "human_reviewed": {"type": "boolean"},
        "published_at": {"type": ["string", "null"]},
        "reviewers": list(text()),
        "sources": list(text()),
        "change_set_id": text(),
    });
    object(members, &["reviewers", "sources", "change_set_id"])
}

fn media() -> Value {
    let members = json!({
        "key": text(),
        "url": text(),
        "alt": text(),
        "caption": {"type": ["string", "null"]},
        "content_type": text(),
        "width": {"type": ["integer", "null"]},
        "height": {"type": ["integer", "null"]},
    });
    object(members, &[])
}

fn entry(site: &Snapshot, content_type: &ContentType, is_whole: bool) -> Value {
    let mut values = members(site, &content_type.fields, 0);
    if !is_whole {
        values["required"] = json!([]);
    }
    let entry = json!({
        "type": {"const": content_type.slug},
        "key": text(),
        "version": {"type": "integer"},
        "values": values,
        "provenance": named("Provenance"),
    });
    describing(object(entry, &[]), &content_type.description)
}

fn describing(mut schema: Value, description: &Option<String>) -> Value {
    if let Some(description) = description {
        schema["description"] = json!(description);
    }
    schema
}

fn members(site: &Snapshot, fields: &[Field], quotes: usize) -> Value {
    let mut members = Map::new();
    let mut optional = Vec::new();
    for field in fields.iter().filter(|field| !field.private) {
        let schema = describing(value(site, field, quotes), &field.description);
        members.insert(field.name.clone(), schema);
        if !field.required {
            optional.push(field.name.as_str());
        }
    }
    object(members.into(), &optional)
}

/// Without the settings' bounds, which hold for a text before its facts are filled in.
fn value(site: &Snapshot, field: &Field, quotes: usize) -> Value {
    if let Some(reference) = field.reference() {
        return referred(site, reference, quotes).unwrap_or(json!({}));
    }
    match &field.shape {
        Shape::Leaf(_) if field.type_name == "decimal" => text(),
        Shape::Leaf(leaf) => {
            let mut schema = leaf.json_schema().as_object().cloned().unwrap_or_default();
            schema.retain(|keyword, _| ["type", "enum", "format"].contains(&keyword.as_str()));
            schema.into()
        }
        Shape::List { of, .. } => list(value(site, of, quotes)),
        Shape::Object(fields) => members(site, fields, quotes),
        Shape::Blocks(blocks) => {
            let options = blocks.iter().map(|option| block(site, option, quotes));
            list(json!({"anyOf": options.collect::<Value>()}))
        }
    }
}

/// What a reference delivers, unless that must be left open.
fn referred(site: &Snapshot, reference: &Reference, quotes: usize) -> Option<Value> {
    if reference.target == MEDIA {
        return Some(named("Media"));
    }
    let target = site.content_type(&reference.target)?;
    let Some(name) = &reference.field else {
        let address = object(json!({"type": {"const": target.slug}, "key": text()}), &[]);
        return Some(json!({"anyOf": [named(&entry_name(&target.slug)), address]}));
    };
    let quoted = target.field(name)?;
    if quoted.private || quotes >= QUOTES {
        return None;
    }
    // Inside a quoted object, a second quote is left open: a type that quotes itself could grow
    // without end.
    let is_single = quoted.children().is_empty();
    let quotes = if is_single { quotes + 1 } else { QUOTES };
    Some(value(site, quoted, quotes))
}

fn block(site: &Snapshot, block: &Field, quotes: usize) -> Value {
    let mut schema = members(site, block.children(), quotes);
    schema["properties"][BLOCK_KEY] = json!({"const": block.name});
    if let Some(required) = schema["required"].as_array_mut() {
        required.push(BLOCK_KEY.into());
    }
    schema
}

/// A type as the public may know it.
pub fn described(collection: &Collection) -> Value {
    let content_type = &collection.content_type;
    json!({
        "slug": content_type.slug,
        "name": content_type.name,
        "version": collection.published.version.number,
        "entity": content_type.entity,
        "description": content_type.description,
        "fields": public_fields(&content_type.fields),
    })
}

fn public_fields(fields: &[Field]) -> Value {
    fields
        .iter()
        .filter(|field| !field.private)
        .map(public_field)
        .collect()
}

/// Without its default and example, which could hold the values of private fields inside it.
fn public_field(field: &Field) -> Value {
    let mut settings = field.settings.clone();
    match &field.shape {
        Shape::Leaf(_) => {}
        Shape::List { of, .. } => {
            settings.insert("of".to_owned(), public_field(of));
        }
        Shape::Object(fields) => {
            settings.insert("fields".to_owned(), public_fields(fields));
        }
        Shape::Blocks(blocks) => {
            let blocks = blocks.iter().map(public_block).collect();
            settings.insert("blocks".to_owned(), blocks);
        }
    }
    // A list's item has no name.
    let name = (!field.name.is_empty()).then_some(&field.name);
    json!({
        "name": name,
        "type": field.type_name,
        "required": field.required,
        "description": field.description,
        "settings": settings,
    })
}

fn public_block(block: &Field) -> Value {
    json!({"name": block.name, "fields": public_fields(block.children())})
}

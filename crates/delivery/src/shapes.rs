//! JSON Schemas of what is delivered. The OpenAPI document and the TypeScript types are both made
//! from these.

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::links::QUOTES;
use fluentcms_core::media::MEDIA;
use fluentcms_core::schema::{ContentType, Field, Shape};
use fluentcms_core::snapshot::{Collection, Snapshot};
use serde_json::{Map, Value, json};

pub const REFERENCE: &str = "#/components/schemas/";

/// `BlogPostEntry` for `blog-post`. Slugs differ in more than hyphens, so these differ too.
pub fn entry_name(slug: &str) -> String {
    in_pascal_case(slug) + "Entry"
}

pub fn component_name(name: &str) -> String {
    in_pascal_case(name) + "Component"
}

pub fn in_pascal_case(text: &str) -> String {
    let mut name = String::new();
    for word in text.split(['-', '.', '_']) {
        let mut letters = word.chars();
        if let Some(first) = letters.next() {
            name.extend(first.to_uppercase());
        }
        name.extend(letters);
    }
    name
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

pub fn map_of(values: Value) -> Value {
    json!({"type": "object", "additionalProperties": values})
}

/// `None` for a site that has no locales.
pub fn locale(site: &Snapshot) -> Option<Value> {
    let codes: Vec<&str> = site
        .locales()
        .all()
        .iter()
        .map(|locale| locale.code())
        .collect();
    (!codes.is_empty()).then(|| json!({"type": "string", "enum": codes}))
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
        components.insert(name, entry(site, collection, is_whole));
        add_copies(site, &content_type.fields, &mut components);
    }
    components
}

/// Names each component that is delivered. All its copies are alike, so the first stands for it.
fn add_copies(site: &Snapshot, fields: &[Field], components: &mut Map<String, Value>) {
    for field in fields.iter().filter(|field| !field.private) {
        if let Some(component) = field.innermost().component() {
            let name = component_name(component);
            components
                .entry(name)
                .or_insert_with(|| members(site, field.children(), 0));
        }
        add_copies(site, field.children(), components);
    }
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
        "focus": object(json!({"x": {"type": "number"}, "y": {"type": "number"}}), &[]),
    });
    object(members, &["focus"])
}

fn entry(site: &Snapshot, collection: &Collection, is_whole: bool) -> Value {
    let content_type = &collection.content_type;
    let mut values = members(site, &content_type.fields, 0);
    if !is_whole {
        values["required"] = json!([]);
    }
    let mut entry = json!({
        "type": {"const": content_type.slug},
        "key": text(),
        "version": {"type": "integer"},
        "values": values,
        "provenance": named("Provenance"),
    });
    let mut optional = Vec::new();
    let settings = collection.settings();
    if settings.has_urls() {
        entry["url"] = text();
        let mut names = settings.patterns().flat_map(|pattern| pattern.fields());
        if settings.url.is_none() || !names.all(|name| is_never_blank(content_type, name)) {
            optional.push("url");
        }
    }
    if let Some(locale) = locale(site) {
        entry["locale"] = locale.clone();
        entry["fallbacks"] = map_of(locale);
        entry["alternates"] = map_of(text());
        optional.extend(["locale", "fallbacks", "alternates"]);
    }
    describing(object(entry, &optional), &content_type.description)
}

fn is_never_blank(content_type: &ContentType, name: &str) -> bool {
    content_type.field(name).is_some_and(|field| {
        field.required && (field.type_name == "slug" || !field.targets().is_empty())
    })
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
    if field.reference().is_some() {
        return referred(site, field, quotes).unwrap_or(json!({}));
    }
    if !field.targets().is_empty() {
        return whole_entry(site, field.targets());
    }
    if let Some(component) = field.component() {
        return named(&component_name(component));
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
fn referred(site: &Snapshot, field: &Field, quotes: usize) -> Option<Value> {
    let reference = field.reference()?;
    if reference.target == MEDIA {
        return Some(named("Media"));
    }
    if reference.field.is_none() {
        site.content_type(&reference.target)?;
        return Some(whole_entry(site, std::slice::from_ref(&reference.target)));
    }
    let (quoted, quotes) = follow_quote(site, field, quotes)?;
    Some(value(site, quoted, quotes))
}

/// The field that this one stands for, and the count of `quotes` inside it. `None` if its shape
/// must be left open.
pub fn follow_quote<'a>(
    site: &'a Snapshot,
    field: &Field,
    quotes: usize,
) -> Option<(&'a Field, usize)> {
    if quotes >= QUOTES {
        return None;
    }
    let quoted = site.quoted_field(field)?;
    // Inside a quoted object, a second quote is left open: a type that quotes itself could grow
    // without end.
    let is_single = quoted.children().is_empty();
    Some((quoted, if is_single { quotes + 1 } else { QUOTES }))
}

/// An entry of one of these types or, past `depth`, its address.
fn whole_entry(site: &Snapshot, slugs: &[String]) -> Value {
    let mut options = Vec::new();
    for slug in slugs
        .iter()
        .filter(|slug| site.content_type(slug).is_some())
    {
        options.push(named(&entry_name(slug)));
        options.push(object(json!({"type": {"const": slug}, "key": text()}), &[]));
    }
    json!({"anyOf": options})
}

fn block(site: &Snapshot, block: &Field, quotes: usize) -> Value {
    if let Some(component) = block.component() {
        let kind = object(json!({BLOCK_KEY: {"const": block.name}}), &[]);
        return json!({"allOf": [kind, named(&component_name(component))]});
    }
    let mut schema = members(site, block.children(), quotes);
    schema["properties"][BLOCK_KEY] = json!({"const": block.name});
    if let Some(required) = schema["required"].as_array_mut() {
        required.push(BLOCK_KEY.into());
    }
    schema
}

//! JSON Schemas of what is delivered. The OpenAPI document and the TypeScript types are both made from these.

use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::media::MEDIA;
use fluentcms_core::schema::{ContentType, Field, Shape};
use fluentcms_core::snapshot::{Collection, Snapshot};
use serde_json::{Map, Value, json};

pub const REFERENCE: &str = "#/components/schemas/";
/// As many facts as may quote one another.
const QUOTES: usize = 8;

/// `BlogPostEntry` for `blog-post`. Slugs differ in more than hyphens, so these differ too.
pub fn entry_name(slug: &str) -> String {
    let capital = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    slug.split('-').map(capital).collect::<String>() + "Entry"
}

pub fn named(name: &str) -> Value {
    json!({"$ref": format!("{REFERENCE}{name}")})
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
    let (text, texts) = (
        json!({"type": "string"}),
        json!({"type": "array", "items": {"type": "string"}}),
    );
    let (flag, side) = (
        json!({"type": "boolean"}),
        json!({"type": ["integer", "null"]}),
    );
    let provenance = json!({"ai_involved": flag, "human_reviewed": flag, "published_at": {"type": ["string", "null"]},
        "reviewers": texts, "sources": texts, "change_set_id": text});
    let media = json!({"key": text, "url": text, "alt": text, "caption": {"type": ["string", "null"]}, "content_type": text, "width": side, "height": side});
    let mut components = Map::new();
    components.insert(
        "Provenance".to_owned(),
        object(provenance, &["reviewers", "sources", "change_set_id"]),
    );
    components.insert("Media".to_owned(), object(media, &[]));
    for ContentType {
        slug,
        description,
        fields,
        ..
    } in site
        .collections()
        .map(|collection| &*collection.content_type)
    {
        let mut values = members(site, fields, 0);
        if !is_whole {
            values["required"] = json!([]);
        }
        let entry = json!({"type": {"const": slug}, "key": text, "version": {"type": "integer"}, "values": values, "provenance": named("Provenance")});
        components.insert(
            entry_name(slug),
            describing(object(entry, &[]), description),
        );
    }
    components
}

fn describing(mut schema: Value, description: &Option<String>) -> Value {
    if let Some(description) = description {
        schema["description"] = json!(description);
    }
    schema
}

fn members(site: &Snapshot, fields: &[Field], quotes: usize) -> Value {
    let public = fields.iter().filter(|field| !field.private);
    let optional: Vec<&str> = public
        .clone()
        .filter(|field| !field.required)
        .map(|field| field.name.as_str())
        .collect();
    let members: Map<_, _> = public
        .map(|field| {
            (
                field.name.clone(),
                describing(value(site, field, quotes), &field.description),
            )
        })
        .collect();
    object(members.into(), &optional)
}

/// Without the settings' bounds, which hold for a text before its facts are filled in.
fn value(site: &Snapshot, field: &Field, quotes: usize) -> Value {
    match (&field.shape, field.reference()) {
        (_, Some(reference)) if reference.target == MEDIA => named("Media"),
        (_, Some(reference)) => match (site.content_type(&reference.target), &reference.field) {
            (Some(target), None) => {
                json!({"anyOf": [named(&entry_name(&target.slug)), object(json!({"type": {"const": target.slug}, "key": {"type": "string"}}), &[])]})
            }
            // Inside a quoted object, a second quote is left open: a type that quotes itself could grow without end.
            (Some(target), Some(name)) if quotes < QUOTES => target
                .field(name)
                .filter(|quoted| !quoted.private)
                .map_or(json!({}), |quoted| {
                    value(
                        site,
                        quoted,
                        if quoted.children().is_empty() {
                            quotes + 1
                        } else {
                            QUOTES
                        },
                    )
                }),
            _ => json!({}),
        },
        (Shape::Leaf(_), _) if field.type_name == "decimal" => json!({"type": "string"}),
        (Shape::Leaf(leaf), _) => {
            let mut schema = leaf.json_schema().as_object().cloned().unwrap_or_default();
            schema.retain(|keyword, _| ["type", "enum", "format"].contains(&keyword.as_str()));
            schema.into()
        }
        (Shape::List { of, .. }, _) => json!({"type": "array", "items": value(site, of, quotes)}),
        (Shape::Object(fields), _) => members(site, fields, quotes),
        (Shape::Blocks(blocks), _) => {
            let block = |block: &Field| {
                let mut schema = members(site, block.children(), quotes);
                schema["properties"][BLOCK_KEY] = json!({"const": block.name});
                schema["required"]
                    .as_array_mut()
                    .into_iter()
                    .for_each(|required| required.push(BLOCK_KEY.into()));
                schema
            };
            json!({"type": "array", "items": {"anyOf": blocks.iter().map(block).collect::<Value>()}})
        }
    }
}

/// A type as the public may know it.
pub fn described(collection: &Collection) -> Value {
    let ContentType {
        slug,
        name,
        entity,
        description,
        fields,
        ..
    } = &*collection.content_type;
    let version = collection.published.version.number;
    json!({"slug": slug, "name": name, "version": version, "entity": entity, "description": description, "fields": public_fields(fields)})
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
    settings.extend(match &field.shape {
        Shape::Leaf(_) => None,
        Shape::List { of, .. } => Some(("of".to_owned(), public_field(of))),
        Shape::Object(fields) => Some(("fields".to_owned(), public_fields(fields))),
        Shape::Blocks(blocks) => Some((
            "blocks".to_owned(),
            blocks
                .iter()
                .map(|block| json!({"name": block.name, "fields": public_fields(block.children())}))
                .collect(),
        )),
    });
    let name = Some(&field.name).filter(|name| !name.is_empty());
    json!({"name": name, "type": field.type_name, "required": field.required, "description": field.description, "settings": settings})
}

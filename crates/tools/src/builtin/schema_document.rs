//! The document from which an agent learns how to write entries.

use fluentcms_core::snapshot::Collection;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::paging::weight;
use super::shapes;
use crate::{Context, Resource, ResourceProvider, Tool, ToolProvider, ToolResult, UriParams};

/// More than other replies may take, since an agent reads this once and needs it whole.
const WHOLE_SITE_BYTES: usize = 55_000;

pub struct SchemaDocument;

impl ToolProvider for SchemaDocument {
    fn tools(&self) -> Vec<Tool> {
        vec![Tool::read(
            "get_schema_document",
            "Read the schema",
            "Start here. Describes the published content types: for each, its fields, its rules, a JSON Schema for `values` and a \
             valid example.",
            read,
        )]
    }
}

impl ResourceProvider for SchemaDocument {
    fn resources(&self) -> Vec<Resource> {
        let published = |context, slug| {
            read(
                context,
                Arguments {
                    slug,
                    change_set_id: None,
                },
            )
        };
        vec![
            Resource::new(
                "fluentcms://schema",
                "schema",
                "Every published content type, with its fields, a JSON Schema and an example.",
                "application/json",
                move |context, _| published(context, None),
            ),
            Resource::new(
                "fluentcms://schema/{slug}",
                "content_type_schema",
                "One published content type, with its fields, a JSON Schema and an example.",
                "application/json",
                move |context, params: UriParams| {
                    published(context, Some(params.get("slug").to_owned()))
                },
            ),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Only this type.
    #[schemars(example = &"product")]
    slug: Option<String>,
    /// Describe the schema as this set would leave it.
    change_set_id: Option<String>,
}

async fn read(context: Context, arguments: Arguments) -> ToolResult {
    let (engine, actor) = context.site()?;
    let view = engine
        .site_view(actor, arguments.change_set_id.as_deref())
        .await?;
    let collections = match &arguments.slug {
        Some(slug) => vec![view.collection(slug)?],
        None => view.collections().collect(),
    };
    let mut content_types = Vec::new();
    for collection in collections {
        let mut described = describe(collection);
        let rules = view
            .rules(Some(&collection.content_type.slug))?
            .into_iter()
            .filter(|(rule, _)| !rule.is_routing());
        described["rules"] = rules
            .map(|(rule, version)| without(shapes::rule(rule, version), "examples"))
            .collect();
        content_types.push(described);
    }
    let mut document = json!({"content_types": content_types});
    for detail in ["json_schema", "example", "rules", "fields"] {
        if arguments.slug.is_none() && weight(&document) > WHOLE_SITE_BYTES {
            content_types = content_types
                .into_iter()
                .map(|described| without(described, detail))
                .collect();
            document = json!({"content_types": content_types, "shortened": "The site is large. Pass `slug` to get one type whole."});
        }
    }
    Ok(document)
}

fn without(mut object: Value, key: &str) -> Value {
    object
        .as_object_mut()
        .map(|members| members.shift_remove(key));
    object
}

fn describe(collection: &Collection) -> Value {
    let content_type = &collection.content_type;
    json!({
        "slug": content_type.slug,
        "name": content_type.name,
        "version": collection.published.version.number,
        "entity": content_type.entity,
        "description": content_type.description,
        "fields": content_type.definition()["fields"],
        "json_schema": content_type.json_schema(),
        "example": content_type.example(),
    })
}

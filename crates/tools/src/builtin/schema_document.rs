//! The document from which an agent learns how to write entries.

use fluentcms_core::snapshot::Collection;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Context, Resource, ResourceProvider, Tool, ToolProvider, ToolResult, UriParams};

pub struct SchemaDocument;

impl ToolProvider for SchemaDocument {
    fn tools(&self) -> Vec<Tool> {
        vec![Tool::read(
            "get_schema_document",
            "Read the schema",
            "Start here. Describes the published content types: for each, its fields, a JSON Schema for `values` and a \
             valid example.",
            read,
        )]
    }
}

impl ResourceProvider for SchemaDocument {
    fn resources(&self) -> Vec<Resource> {
        let published = |context, slug| read(context, Arguments { slug, change_set_id: None });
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
                move |context, params: UriParams| published(context, Some(params.get("slug").to_owned())),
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
    let view = engine.site_view(actor, arguments.change_set_id.as_deref()).await?;
    let content_types: Vec<Value> = match &arguments.slug {
        Some(slug) => vec![describe(view.collection(slug)?)],
        None => view.collections().map(describe).collect(),
    };
    Ok(json!({"content_types": content_types}))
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
